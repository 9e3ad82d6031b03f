//! Paths, nearest points and rays on a navmesh, in world space. Once there is a search memory to lend, none allocates.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Vec3, Vec3Swizzles};

use super::bake::MAX_CELL_COORDINATE;
use super::bridge::{Ending, PolygonRef, Rules, Search, SearchMemory};
use super::links::NO_LINK;
use super::path_options::PathOptions;
use super::position::checked_position;
use super::settings::BakeSettings;
use super::{Navigator, intact};
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{Grid, RecastPoint};

/// How far a query may look for the navmesh round a position, in tiles.
pub(crate) const MAX_SEARCH_TILES: f64 = 512.0;
/// The highest cost of an area. The lowest is 0.001.
pub(crate) const MAX_AREA_COST: f32 = 1e6;
const MIN_AREA_COST: f32 = 1e-3;

/// A point of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathCorner {
    /// In world space.
    pub position: [f32; 3],
    /// The area that the path enters here. At the end, the area that it ends in.
    pub area: u8,
    /// The off-mesh link that leads from here to the next corner.
    pub link: Option<u32>,
}

/// How far a path got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathStatus {
    /// It reaches the end.
    Complete,
    /// Nothing reaches the end, and this leads towards it.
    Partial,
    /// The search visited `max_search_nodes` polygons first. This is the most promising start that it found.
    OutOfNodes,
}

/// What a search for a path found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathSummary {
    /// How many corners the path has.
    pub corner_count: usize,
    /// How far it got.
    pub status: PathStatus,
}

/// Where a straight walk ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshRayHit {
    /// On the navmesh: at the wall, or else under or over the end.
    pub position: [f32; 3],
    /// The level, unit normal of the wall, towards the walker. Zero if there is none.
    pub normal: [f32; 3],
    /// How much of the way was walked, from 0 to 1.
    pub fraction: f32,
    /// Whether the navmesh ends on the way.
    pub blocked: bool,
}

/// What one query works in.
struct Scratch {
    memory: SearchMemory,
    /// A path waits here until the navmesh is unlocked.
    corners: Vec<PathCorner>,
}

impl Scratch {
    fn new(max_nodes: u16) -> Self {
        Self { memory: SearchMemory::new(max_nodes), corners: Vec::with_capacity(usize::from(max_nodes) + 3) }
    }
}

/// Search memories that no thread is using. There are as many as there have been queries at once.
pub(super) struct SearchPool {
    idle: Mutex<Vec<Scratch>>,
    made: AtomicUsize,
    max_nodes: u16,
}

impl SearchPool {
    /// The first is made now, so that a host with one querying thread sees no query allocate.
    pub fn new(max_nodes: u16) -> Self {
        Self { idle: Mutex::new(vec![Scratch::new(max_nodes)]), made: AtomicUsize::new(1), max_nodes }
    }

    pub fn memory_bytes(&self) -> usize {
        self.made.load(Ordering::Relaxed)
            * (SearchMemory::memory_bytes(self.max_nodes) + usize::from(self.max_nodes) * size_of::<PathCorner>())
    }

    fn lend<T>(&self, borrower: impl FnOnce(&mut Scratch) -> Result<T>) -> Result<T> {
        let idle = intact(self.idle.lock())?.pop();
        let mut memory = idle.unwrap_or_else(|| {
            self.made.fetch_add(1, Ordering::Relaxed);
            Scratch::new(self.max_nodes)
        });
        let result = borrower(&mut memory);
        intact(self.idle.lock())?.push(memory);
        result
    }
}

/// One query's hold on a navmesh, which no tile enters or leaves meanwhile.
pub(super) struct Query<'a> {
    pub search: Search<'a>,
    pub grid: Grid,
    half_extents: [f32; 3],
}

impl Query<'_> {
    /// The place on the navmesh that a position in world space stands for.
    pub fn locate(&self, position: [f32; 3], name: &'static str) -> Result<(PolygonRef, RecastPoint)> {
        let centre = checked_position(self.grid, position, name)?;
        let cells_out = f64::from(Vec3::from(centre.0).xz().abs().max_element()) / f64::from(self.grid.cell_size);
        // Further out there are no tiles, and Detour's tile coordinates could overflow.
        let nearest = (cells_out < 4.0 * MAX_CELL_COORDINATE).then(|| self.search.nearest(centre, self.half_extents));
        let too_far = || Error::new(ErrorKind::NotFound, "has no navmesh within search_radius and search_height");
        nearest.flatten().ok_or_else(|| too_far().about(name))
    }

    /// Moves a place a hair towards the middle of its polygon. On the very edge, rounding could put it outside.
    fn just_inside(&self, (polygon, point): (PolygonRef, RecastPoint)) -> RecastPoint {
        let view = self.search.describe(polygon).unwrap_or_default();
        let middle =
            view.corners().iter().map(|corner| Vec3::from(corner.0)).sum::<Vec3>() / view.corners().len() as f32;
        let point = Vec3::from(point.0);
        let hair = self.grid.cell_size * 1e-3 + point.xz().abs().max_element() * 4.0 * f32::EPSILON;
        RecastPoint(point.move_towards(middle, hair).into())
    }
}

impl Navigator {
    /// Finds a low-cost path, and hands its corners to `visit` in order, from the navmesh's nearest point to `start`.
    ///
    /// No lock is held while `visit` runs, so it may call anything.
    pub fn find_path(
        &self,
        agent: u32,
        start: [f32; 3],
        end: [f32; 3],
        options: &PathOptions,
        visit: impl FnMut(PathCorner),
    ) -> Result<PathSummary> {
        let agent = self.scheduler.agent(agent)?;
        let (rules, half_extents) = (rules(options)?, half_extents(options, &agent.settings)?);
        self.searches.lend(|Scratch { memory, corners }| {
            let navmesh = intact(agent.navmesh.read())?;
            let mut query = Query { search: memory.attach(&navmesh, &rules), grid: agent.settings.grid, half_extents };
            corners.clear();
            checked_position(query.grid, end, "end")?;
            let (start, end) = (query.locate(start, "start")?, query.locate(end, "end")?);
            let search = &mut query.search;
            let ending = search.find_corridor(start, end);
            search.trim_corridor();
            let last = search.polygons().last().copied().unwrap_or(start.0);
            let finish = if ending == Ending::Finished { end.1 } else { search.closest_on(last, end.1) };
            let status = match (search.find_corners(start.1, finish, options.corners_at_area_changes), ending) {
                (true, Ending::Finished) => PathStatus::Complete,
                (true, Ending::Unreachable) => PathStatus::Partial,
                _ => PathStatus::OutOfNodes,
            };
            for (position, entered) in search.corners() {
                let view = search.describe(entered).or_else(|| search.describe(last)).unwrap_or_default();
                let link = Some(view.link).filter(|&link| link != NO_LINK);
                corners.push(PathCorner { position: query.grid.to_world(position), area: view.area as u8, link });
            }
            drop(navmesh);
            corners.iter().copied().for_each(visit);
            Ok(PathSummary { corner_count: corners.len(), status })
        })
    }

    /// The navmesh's nearest point, and its area. A polygon straight under or over the position counts as nearest.
    pub fn nearest_point(&self, agent: u32, position: [f32; 3], options: &PathOptions) -> Result<([f32; 3], u8)> {
        self.query(agent, options, |query| {
            let (polygon, point) = query.locate(position, "position")?;
            Ok((query.grid.to_world(point), query.search.describe(polygon).unwrap_or_default().area as u8))
        })
    }

    /// Walks straight along the navmesh from its nearest point to `start`, until it is under or over `end`.
    pub fn raycast(&self, agent: u32, start: [f32; 3], end: [f32; 3], options: &PathOptions) -> Result<NavmeshRayHit> {
        self.query(agent, options, |query| {
            let end = checked_position(query.grid, end, "end")?;
            let place = query.locate(start, "start")?;
            let start = query.just_inside(place);
            let too_long = || Error::limit("the ray crosses more polygons than max_search_nodes");
            let ray = query.search.cast_ray(place.0, start, end).ok_or_else(too_long)?;
            let (blocked, fraction) = (ray.fraction < 1.0, ray.fraction.clamp(0.0, 1.0));
            let stop = if blocked { RecastPoint(Vec3::from(start.0).lerp(end.0.into(), fraction).into()) } else { end };
            let normal = Vec3::from(query.grid.to_world(RecastPoint(ray.normal))).normalize_or_zero();
            let position = query.grid.to_world(query.search.closest_on(ray.last, stop));
            Ok(NavmeshRayHit { position, normal: if blocked { normal.into() } else { [0.0; 3] }, fraction, blocked })
        })
    }

    pub(super) fn query<T>(
        &self,
        agent: u32,
        options: &PathOptions,
        body: impl FnOnce(&mut Query<'_>) -> Result<T>,
    ) -> Result<T> {
        let agent = self.scheduler.agent(agent)?;
        let (rules, half_extents) = (rules(options)?, half_extents(options, &agent.settings)?);
        self.searches.lend(|Scratch { memory, .. }| {
            let navmesh = intact(agent.navmesh.read())?;
            body(&mut Query { search: memory.attach(&navmesh, &rules), grid: agent.settings.grid, half_extents })
        })
    }
}

fn rules(options: &PathOptions) -> Result<Rules> {
    let costs = &options.area_costs;
    if let Some(area) = costs.iter().position(|cost| !(MIN_AREA_COST..=MAX_AREA_COST).contains(cost)) {
        return Err(Error::invalid("its entry in area_costs is not from 0.001 to 1,000,000").at("area", area));
    }
    // Scaled so that the cheapest area costs 1, which is what Detour's estimate of the remaining way assumes.
    let open = (1..64).filter(|area| options.excluded_areas >> area & 1 == 0);
    let cheapest = open.map(|area| costs[area]).fold(MAX_AREA_COST, f32::min);
    Ok(Rules { excluded_areas: options.excluded_areas, costs: costs.map(|cost| cost / cheapest) })
}

fn half_extents(options: &PathOptions, settings: &BakeSettings) -> Result<[f32; 3]> {
    let extent =
        |chosen: Option<f32>, default: f32, name| match chosen.map(|length| settings.grid.length_to_recast(length)) {
            None => Ok(default),
            Some(length) if length > 0.0 => Ok(length.min(1e30)),
            Some(_) => Err(Error::invalid("must be above 0").about(name)),
        };
    let radius = extent(options.search_radius, settings.reach(), "search_radius")?;
    if f64::from(radius) > MAX_SEARCH_TILES * settings.grid.tile_width() {
        return Err(Error::limit("is past the limit of 512 tiles").about("search_radius"));
    }
    Ok([radius, extent(options.search_height, 2.0 * settings.height, "search_height")?, radius])
}
