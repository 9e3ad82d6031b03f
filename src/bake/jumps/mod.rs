//! Finds where an agent can drop from a ledge, jump a gap or get up on to a ledge, and makes off-mesh links there.
//!
//! Every link leads one way, and is found from its upper end: a jump up is a way down that is taken backwards. So only
//! brinks need a closer look, and walls none.
//!
//! | File | Job |
//! |---|---|
//! | `rim` | The navmesh's edges, and whether a point is on it |
//! | `surroundings`, `strip`, `section` | The geometry round the tile, in front of one edge, and along one line |
//! | `takeoff` | Where a brink is, and where one could land from it |
//! | `body` | Whether the agent touches anything on the way |
//! | `rows` | Makes one wide link of crossings that lie side by side |
//! | `leaps` | The crossings themselves, for explanations |

mod body;
mod leaps;
mod rim;
mod rows;
mod section;
mod settings;
mod strip;
mod surroundings;
mod takeoff;

use glam::{Vec2, Vec3};

use self::body::Body;
pub(crate) use self::leaps::{Leap, find_leaps};
use self::rim::{Edge, Footing};
use self::rows::Rows;
use self::section::Section;
pub(super) use self::settings::JumpSettings;
use self::strip::Strip;
pub(super) use self::surroundings::Surroundings;
use self::surroundings::TriangleTree;
use self::takeoff::Takeoff;
use super::polygon_mesh::PolygonMesh;
use crate::navmesh::tile::RecastLink;

/// Drop and jump links that are found from one tile. A wide one takes two of a tile's connections.
pub(super) const MAX_JUMPS_PER_TILE: usize = 4096;
/// An edge of up to this many radii may be the side of a hole.
const HOLE: f32 = 6.0;

/// Stops soon after it is past the limit.
pub(super) fn find(polygons: &PolygonMesh, surroundings: &Surroundings, jumps: &JumpSettings) -> Vec<RecastLink> {
    let (tree, footing) = (TriangleTree::new(surroundings), Footing::new(polygons, surroundings.tile, jumps));
    let strip = Strip::new(surroundings, &tree, jumps);
    let mut finder =
        Finder { polygons, footing, strip, section: Section::default(), starts: Vec::new(), rows: Rows::default() };
    let mut links: Vec<RecastLink> = Vec::new();
    for edge in rim::edges(polygons, jumps) {
        if let Some(direction) = finder.find_brink(&edge) {
            finder.add_links(&edge, direction, &mut links);
        }
        if links.len() > MAX_JUMPS_PER_TILE {
            break;
        }
    }
    links
}

struct Finder<'a> {
    polygons: &'a PolygonMesh,
    footing: Footing<'a>,
    strip: Strip<'a>,
    section: Section,
    /// On the current edge. Those whose numbers follow one another are evenly spaced.
    starts: Vec<(u32, Vec3)>,
    rows: Rows,
}

impl Finder<'_> {
    /// Leaves the starts that have a brink before them, and gives the direction to go in. Most edges are at walls or on
    /// open ground, and a look at what is close by tells so.
    fn find_brink(&mut self, edge: &Edge) -> Option<Vec2> {
        let Self { polygons, strip, section, starts, .. } = self;
        let jumps: &JumpSettings = strip.jumps;
        starts.clear();
        starts.extend((0..).zip(edge.stations(jumps).map(|at| edge.start_at(at, polygons, jumps))));
        strip.gather(starts, edge.outwards, jumps.near, jumps.body_radius + jumps.radius);
        let (count, first) = (starts.len() as u32, edge.stations(jumps).next()?);
        let openings = strip.narrow_openings(starts).into_iter().map(|z| edge.start_at(first - z, polygons, jumps));
        starts.extend((count + 1..).step_by(2).zip(openings));
        let mut direction: Option<Vec2> = None;
        starts.retain(|&(number, start)| {
            section.cut(strip, start);
            let takeoff: Option<Takeoff<'_>> = Takeoff::find(strip, section, edge);
            if let Some(takeoff) = takeoff.as_ref().filter(|_| number <= count / 2 || direction.is_none()) {
                direction = Some(squared_up(edge, takeoff.brink_normal(), jumps));
            }
            takeoff.is_some()
        });
        direction
    }

    fn add_links(&mut self, edge: &Edge, direction: Vec2, links: &mut Vec<RecastLink>) {
        let jumps: &JumpSettings = self.strip.jumps;
        let was_hindered: bool = self.try_starts(edge, direction, true);
        let [drop, _, climb, _] = self.rows.are_empty();
        self.rows.make_links(&Body::new(&self.strip), links);
        // The way down a hole that is only just wide enough may lie between two starts.
        if was_hindered && drop && climb && edge.length() <= HOLE * jumps.radius {
            let stations = (-2..=2_i8).map(|index| edge.length() / 2.0 + f32::from(index) * jumps.radius / 3.0);
            let stations = stations.filter(|at| (0.0..=edge.length()).contains(at));
            self.starts.clear();
            self.starts.extend((0..).zip(stations.map(|at| edge.start_at(at, self.polygons, jumps))));
            self.try_starts(edge, direction, false);
            self.rows.make_links(&Body::new(&self.strip), links);
        }
    }

    /// Adds the starts' crossings to the rows. Gives whether anything was in the way to a landing straight below.
    fn try_starts(&mut self, edge: &Edge, direction: Vec2, with_gaps: bool) -> bool {
        let JumpSettings { far, body_radius, snap, .. } = *self.strip.jumps;
        self.strip.gather(&self.starts, direction, far, body_radius + snap);
        let mut was_hindered: bool = false;
        for &(number, start) in &self.starts {
            self.section.cut(&self.strip, start);
            if let Some(takeoff) = Takeoff::find(&self.strip, &self.section, edge) {
                self.rows.add(number, takeoff.crossings(&self.footing, with_gaps));
                was_hindered |= takeoff.was_hindered.get();
            }
        }
        was_hindered
    }
}

/// A short edge of the navmesh can be well off the line of its brink, and a jump straight out from it would miss a narrow
/// far side. So the brink gives the direction, if the edge could be that far off.
fn squared_up(edge: &Edge, brink_normal: Option<Vec2>, jumps: &JumpSettings) -> Vec2 {
    let could_be = |normal: &Vec2| {
        normal.dot(edge.outwards) > 0.5 && normal.perp_dot(edge.outwards).abs() * edge.length() <= jumps.radius
    };
    brink_normal.filter(could_be).unwrap_or(edge.outwards)
}
