//! Finds where an agent can drop from a ledge or jump a gap, and makes an off-mesh link for each.
//!
//! Every link leads one way, straight out from a wall of the tile's navmesh. Whether there is navmesh where it lands
//! is left to the graph, which knows the other tiles.

mod section;
mod settings;
mod surroundings;

use glam::{DVec2, Vec3, Vec3Swizzles};

use self::section::Section;
pub(super) use self::settings::JumpSettings;
pub(super) use self::surroundings::Surroundings;
use super::polygon_mesh::PolygonMesh;
use crate::navmesh::tile::RecastLink;
use crate::navmesh::{AgentSettings, DROP_LINK, JUMP_LINK};

/// Drop and jump links that start in one tile.
pub(super) const MAX_JUMPS_PER_TILE: usize = 8192;

/// A wall of the navmesh is a little off the line of its ledge, and so measures a gap a little long.
const LENGTH_TOLERANCE: f64 = 1.02;
/// The straight pieces in which an arc is checked.
const ARC_PIECES: u32 = 6;

/// Stops one past the limit.
pub(super) fn find(
    polygons: &PolygonMesh,
    surroundings: &Surroundings,
    settings: &AgentSettings,
    jumps: &JumpSettings,
) -> Vec<RecastLink> {
    let (mut links, mut section) = (Vec::new(), Section::new(surroundings, settings, jumps));
    // The navmesh may end exactly on the tile's border, so a side there may face a ledge too.
    for (polygon, wall) in polygons.rim() {
        let [from, to] = wall.map(|corner| Vec3::from(corner).as_dvec3().xz());
        let (outwards, length) = ((to - from).perp().normalize(), from.distance(to));
        let count = if length < jumps.radius / 2.0 { 0.0 } else { (length / (2.0 * jumps.radius)).ceil() };
        for index in 0..count as u32 {
            let start = from.lerp(to, (f64::from(index) + 0.5) / count) - outwards * (jumps.radius / 32.0);
            section.cut(start, outwards, polygons.height(polygon, start));
            let Some(takeoff) = Takeoff::find(&section, settings, jumps) else { continue };
            for (id, landing) in [(DROP_LINK, takeoff.drop()), (JUMP_LINK, takeoff.jump())] {
                links.extend(landing.map(|landing| RecastLink {
                    ends: [takeoff.start, landing].map(|end| section.place(end).as_vec3().into()),
                    // The agent fits at each end, so no wall can be between an end and navmesh that is this near.
                    radius: (0.9 * jumps.radius) as f32,
                    id,
                    area: jumps.area.into(),
                    two_way: 0,
                }));
            }
            if links.len() > MAX_JUMPS_PER_TILE {
                return links;
            }
        }
    }
    links
}

/// A ledge in a section. Points are a distance along the section, and a height.
struct Takeoff<'a> {
    section: &'a Section<'a>,
    jumps: &'a JumpSettings,
    climb: f64,
    /// On the navmesh.
    start: DVec2,
    /// At the height of the highest ground on the way there.
    ledge: DVec2,
    /// The ground's own height at the ledge.
    floor: f64,
}

impl<'a> Takeoff<'a> {
    fn find(section: &'a Section<'a>, settings: &AgentSettings, jumps: &'a JumpSettings) -> Option<Self> {
        let (climb, step) = (f64::from(settings.climb).max(jumps.radius / 4.0), jumps.radius / 4.0);
        let start = section.ground(0.0, section.start_height + f64::from(settings.cell_height).max(climb))?;
        let (mut last, mut highest) = (start, start.y);
        let goes_on =
            |from: DVec2, along: f64| section.ground(along, from.y + climb).filter(|to| to.y >= from.y - climb);
        while let Some(next) = goes_on(last, last.x + step) {
            if next.x > jumps.max_ledge_distance {
                return None;
            }
            (last, highest) = (next, highest.max(next.y));
        }
        let ledge = DVec2::new(boundary(last.x, last.x + step, |along| goes_on(last, along).is_some()), highest);
        let takeoff = Self { section, jumps, climb, start, ledge, floor: last.y };
        section.is_clear(&[start, ledge]).then_some(takeoff)
    }

    /// The agent walks out until it is clear of the ledge, and falls from there.
    fn drop(&self) -> Option<DVec2> {
        let (radius, max_fall) = (self.jumps.radius, self.jumps.max_drop * LENGTH_TOLERANCE);
        // Further out, in case the foot of the cliff is in the way.
        [1.3, 2.0, 3.0, 4.0].into_iter().find_map(|radii| {
            let landing = self.landing(self.ledge.x + radii * radius + self.jumps.inset, self.floor + self.climb)?;
            let (fall, clear) =
                (self.floor - landing.y, DVec2::new(landing.x.min(self.ledge.x + 2.0 * radius), self.ledge.y));
            (fall > self.climb && fall <= max_fall && self.section.is_clear(&[self.ledge, clear, landing]))
                .then_some(landing)
        })
    }

    /// The agent leaves one ledge and lands on the next, which is at most a step higher or a drop lower.
    fn jump(&self) -> Option<DVec2> {
        let (radius, step) = (self.jumps.radius, self.jumps.radius / 4.0);
        let (top, last) = (self.floor + self.climb, self.ledge.x + self.jumps.max_jump * LENGTH_TOLERANCE);
        let lowest = self.floor - self.climb.max(self.jumps.max_drop * LENGTH_TOLERANCE);
        let (mut along, mut before) = (self.ledge.x + step / 8.0, f64::NEG_INFINITY);
        // The lowest surface on the way. Only ground that is more than a step above that is beyond a gap.
        let mut deepest = f64::INFINITY;
        while along < last {
            let height = self.section.surface(along, top).map_or(f64::NEG_INFINITY, |(height, _)| height);
            (deepest, before) = (deepest.min(height), before.max(along));
            along = (along + step).min(last);
            let far_side = |along: f64| {
                self.section.ground(along, top).filter(|ground| ground.y >= lowest && ground.y > deepest + self.climb)
            };
            let Some(ground) = far_side(along) else { continue };
            let far_ledge = DVec2::new(boundary(before, along, |along| far_side(along).is_none()), ground.y);
            let Some(landing) =
                self.landing(far_ledge.x + 1.3 * radius + self.jumps.inset, ground.y + self.climb.max(radius * 1.3))
            else {
                continue;
            };
            if (landing.y - ground.y).abs() > self.climb.max(radius * 1.3) {
                continue;
            }
            let apex = ((far_ledge.x - self.ledge.x) / 4.0).min(self.section.agent_height / 4.0);
            let arc = (0..=ARC_PIECES).map(|piece| {
                let share = f64::from(piece) / f64::from(ARC_PIECES);
                let (rise, height) = (4.0 * share * (1.0 - share) * apex, far_ledge.y - self.ledge.y);
                // A fall comes late and a climb early, as they do under gravity.
                let change = if height < 0.0 { share * share } else { share * (2.0 - share) } * height;
                DVec2::new(self.ledge.x + (far_ledge.x - self.ledge.x) * share, self.ledge.y + rise + change)
            });
            let way: Vec<DVec2> = arc.chain([landing]).collect();
            return self.section.is_clear(&way).then_some(landing);
        }
        None
    }

    /// Walkable ground below `top`, which goes on for a radius.
    fn landing(&self, along: f64, top: f64) -> Option<DVec2> {
        let (landing, reach) = (self.section.ground(along, top)?, self.climb.max(self.jumps.radius));
        let beyond = self.section.ground(along + 0.75 * self.jumps.radius, landing.y + reach)?;
        (beyond.y >= landing.y - reach).then_some(landing)
    }
}

/// Bisects for the place where something that holds at `near` stops holding on the way to `far`.
fn boundary(mut near: f64, mut far: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..6 {
        let middle = near.midpoint(far);
        *if holds(middle) { &mut near } else { &mut far } = middle;
    }
    near
}
