//! The ways from one region of a navmesh straight to another: those that are open, and those that the agent lacks.

use std::rc::Rc;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::explanation::Reason;
use super::faces::FaceId;
use super::miss::Miss;
use super::survey::{Survey, exact};
use crate::bake::{BakeOptions, BakeSettings, Leap, find_leaps};
use crate::error::{ErrorKind, Result};
use crate::navmesh::graph::{LinkEnd, LinkKey, Place, RegionRef, with_ends};
use crate::navmesh::{AgentOptions, AgentSettings, DROP_LINK, JUMP_LINK};
use crate::tiles::Tile;
use crate::util::maths::SameBits;

/// The longest drop or jump that is looked for, in the agent's heights, unless twice its own is longer.
const LONGEST_LEAP: f32 = 6.0;
/// The excess of a closed area or link, which someone has put there to be opened.
const CLOSED: f32 = 0.01;
/// That of a movable wall, which is most likely a door, and that of any other.
const DOOR: f32 = 0.2;
const WALL: f32 = 5.0;

#[derive(Clone)]
pub(super) struct Passage {
    pub to: RegionRef,
    /// None if it is open.
    pub misses: ArrayVec<Miss, 2>,
}

/// By the region that a search meets them in.
pub(super) type Passages = FxHashMap<RegionRef, Vec<Passage>>;

/// A point on the navmesh's edge, and the way out.
pub(super) type Rim = (DVec3, DVec2);

/// Which way a search goes along the path that is wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heading {
    Forwards,
    Backwards,
}

impl Heading {
    /// Turns the path's order into the search's, and back.
    pub fn ordered<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if self == Self::Forwards { [first, second] } else { [second, first] }
    }
}

impl Survey<'_> {
    fn position(&self, place: Place) -> DVec3 {
        exact(self.graph.position(place))
    }

    /// Points at most `spacing` apart.
    pub fn rim(&self, region: RegionRef, spacing: f64) -> Vec<Rim> {
        let mut rim: Vec<Rim> = Vec::new();
        for polygon in self.graph.region_polygons(region) {
            for (_, [from, to]) in with_ends(self.graph.sides(polygon)).filter(|(side, _)| side.next_area == 0) {
                let (count, outwards) = ((from.distance(to) / spacing).ceil(), (from - to).normalize_or_zero().perp());
                let points = (0..count as u32).map(|index| from.lerp(to, (f64::from(index) + 0.5) / count));
                rim.extend(points.map(|point| (self.position(Place { polygon, point }), outwards)));
            }
        }
        rim
    }

    /// Into the regions beside one, and by the links that the graph has.
    pub fn graph_passages(&self, region: RegionRef, heading: Heading) -> Vec<Passage> {
        let (tile, mut passages) = (self.graph.tile(region.slot), Vec::<Passage>::new());
        for portal in tile.region_portals(region.index) {
            let closed = (!self.is_open(portal.next_area)).then(|| {
                let point: DVec2 = portal.ends[0].midpoint(portal.ends[1]).as_dvec2();
                let places =
                    self.graph.region_polygons(portal.next).map(|polygon| self.graph.closest_place(polygon, point));
                let nearest = places.min_by(|a, b| a.point.distance(point).total_cmp(&b.point.distance(point)))?;
                // Well inside, where the volume that is to blame is over it.
                let inside: DVec2 =
                    self.graph.sides(nearest.polygon).iter().map(|side| side.start.as_dvec2()).sum::<DVec2>()
                        / self.graph.sides(nearest.polygon).len() as f64;
                let miss = Miss::new(
                    Reason::ClosedArea,
                    portal.next_area.into(),
                    self.position(Place { point: inside, ..nearest }),
                    None,
                );
                Some(Miss { sides: [self.position(nearest); 2], ..miss.by(CLOSED) })
            });
            passages.push(Passage { to: portal.next, misses: closed.flatten().into_iter().collect() });
        }
        for link in tile.region_links(region.index) {
            let LinkEnd { places, area, .. } = link.at(0.5);
            let sides: [DVec3; 2] = heading.ordered(places.map(|place| self.position(place)));
            let leads: bool =
                heading.ordered([link.departs, link.arrives])[0] && !self.graph.excludes(link, self.agent);
            let id: Option<u32> = matches!(link.key, LinkKey::Host(_)).then_some(link.id);
            let closed: Option<u8> =
                [area, self.graph.area(places[1].polygon)].into_iter().find(|&area| !self.is_open(area));
            let miss: Option<Miss> = match closed {
                _ if !leads && id.is_none() => continue,
                _ if !leads => Some(Miss::new(Reason::ClosedLink, 0.0, sides[0], None)),
                closed => closed.map(|area| Miss::new(Reason::ClosedArea, area.into(), sides[0], None)),
            };
            let misses = miss.map(|miss| Miss { sides, link: id, ..miss.by(CLOSED) }).into_iter().collect();
            passages.push(Passage { to: self.graph.region(places[1].polygon), misses });
        }
        passages
    }

    /// Adds a way between two points of the navmesh, which are in the path's order.
    fn add(&self, passages: &mut Passages, ends: [Option<Place>; 2], heading: Heading, mut misses: ArrayVec<Miss, 2>) {
        let [Some(start), Some(end)] = ends else { return };
        let [from, to] = heading.ordered([start, end].map(|place| self.graph.region(place.polygon)));
        misses.iter_mut().for_each(|miss| miss.sides = [start, end].map(|place| self.position(place)));
        if from != to && !misses.is_empty() {
            passages.entry(from).or_default().push(Passage { to, misses });
        }
    }

    /// The host's links that are switched off, which the graph leaves out.
    pub fn add_idle_links(&self, heading: Heading, passages: &mut Passages) -> Result<()> {
        for link in self.navigator.list_links(self.agent)? {
            if link.enabled || matches!(link.id, DROP_LINK | JUMP_LINK) {
                continue;
            }
            let middle = |[a, b]: [[f32; 3]; 2]| Ok(self.checked(a, "link")?.midpoint(self.checked(b, "link")?));
            let [start, end]: [Result<DVec3>; 2] = [link.start, link.end].map(middle);
            let [start, end]: [DVec3; 2] = [start?, end?];
            for ends in [[start, end], [end, start]].into_iter().take(if link.one_way { 1 } else { 2 }) {
                let miss = Miss { link: Some(link.id), ..Miss::new(Reason::ClosedLink, 0.0, ends[0], None).by(CLOSED) };
                let places: [Option<Place>; 2] = ends.map(|end| self.navmesh_on(end, self.settings.reach()));
                self.add(passages, places, heading, [miss].into_iter().collect());
            }
        }
        Ok(())
    }

    /// The drops and jumps that the baker finds in some tiles for an agent that goes much further.
    pub fn add_leaps(&mut self, tiles: &[Tile], heading: Heading, passages: &mut Passages) -> Result<()> {
        let (mut bold, grid) = (self.settings.options.clone(), self.settings.grid);
        for limit in [&mut bold.max_drop, &mut bold.max_jump, &mut bold.max_jump_up] {
            *limit = (2.0 * *limit).fmax(LONGEST_LEAP * bold.height);
        }
        let baking = BakeOptions { pin_voxels: false, ..self.baking };
        let bold =
            AgentSettings::new(&bold, grid, baking.cell_height).and_then(|bold| BakeSettings::new(&bold, &baking));
        // With tiny tiles, no bake may look so far.
        let Ok(bold) = bold else { return Ok(()) };
        for &tile in tiles {
            let mesh = self.world.cut_wider(tile, bold.border_size)?;
            let leaps: Vec<Leap> =
                match find_leaps(tile.counted_from(mesh.origin()), &mesh, &bold, &self.floors.settings) {
                    Err(cause) if cause.kind() == ErrorKind::Limit && !cause.is_out_of_memory() => continue,
                    leaps => leaps?,
                };
            let offset: DVec2 = mesh.origin().corner_in(self.graph.tolerances.origin, grid.tile_width());
            let moved = |point: glam::Vec3| point.as_dvec3() + offset.extend(0.0).xzy();
            for leap in leaps {
                let ends = leap.ends.map(|end| self.navmesh_on(moved(end), 0.3 * self.graph.tolerances.radius));
                self.add(passages, ends, heading, self.misses_of(&leap, moved(leap.brink)));
            }
            self.floors.check()?;
        }
        Ok(())
    }

    fn misses_of(&self, &Leap { fall, gap, .. }: &Leap, brink: DVec3) -> ArrayVec<Miss, 2> {
        let AgentOptions { max_drop, max_jump, max_jump_up, .. } = self.settings.options;
        let vertical = if fall > 0.0 { (Reason::Drop, fall, max_drop) } else { (Reason::Ledge, -fall, max_jump_up) };
        let needs =
            [(Reason::Gap, gap, max_jump)].into_iter().chain((fall.abs() > self.settings.climb).then_some(vertical));
        let miss = |(reason, measure, limit): (Reason, f32, f32)| {
            let limit: f32 = self.settings.grid.length_to_recast(limit);
            // To leap at all is a larger change than to climb twice as high.
            let untried: f32 = 1.0 + measure / self.settings.height;
            (measure > limit).then(|| Miss::new(reason, measure, brink, None).by(untried.fmin(measure / limit - 1.0)))
        };
        needs.filter_map(miss).collect()
    }

    /// Through each wall round a region that has navmesh close behind it.
    pub fn walls(&mut self, region: RegionRef, heading: Heading) -> Rc<[Passage]> {
        let (radius, height) = (f64::from(self.graph.tolerances.radius), f64::from(self.settings.height));
        let mut passages: Vec<Passage> = Vec::new();
        for (from, outwards) in self.rim(region, radius) {
            let probes =
                (2..=4 + (height / radius).fmin(16.0) as u32).map(|radii| outwards * radius * f64::from(radii));
            let behind = probes
                .filter_map(|offset| self.navmesh_on(from + offset.extend(0.0).xzy(), radius as f32 / 2.0))
                .next();
            let Some(place) = behind.filter(|place| self.graph.region(place.polygon) != region) else { continue };
            let sides: [DVec3; 2] = heading.ordered([from, self.position(place)]);
            let near: Vec<FaceId> = self.floors.faces.between(sides.map(|side| side.xz()));
            let faces = &self.floors.faces;
            let wall = [0.5, 0.9].into_iter().find_map(|share: f64| {
                let line: [DVec3; 2] = sides.map(|side| side + DVec3::Y * share * height);
                let solid = near.iter().filter(|&&id| faces[id].is_geometry());
                let hits: Vec<(f64, FaceId)> = solid.filter_map(|&id| Some((faces[id].crossing(line)?, id))).collect();
                let &(first, face) = hits.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
                let thickness: f64 =
                    hits.iter().map(|hit| hit.0 - first).fold(0.0, f64::fmax) * line[0].distance(line[1]);
                let share = (thickness / height) as f32;
                let excess: f32 = if hits.iter().all(|hit| faces[hit.1].is_movable) {
                    DOOR + share / 4.0
                } else {
                    WALL + 4.0 * share
                };
                Some(Miss {
                    sides,
                    ..Miss::new(Reason::Wall, thickness as f32, line[0].lerp(line[1], first), Some(face)).by(excess)
                })
            });
            passages.extend(
                wall.map(|wall| Passage { to: self.graph.region(place.polygon), misses: [wall].into_iter().collect() }),
            );
        }
        passages.into()
    }
}
