//! Whether each of some points has navmesh and can be reached from the first, and if not, why.

use glam::Vec3;
use serde::Serialize;
use underfoot::{AgentOptions, Explanation, Navigator, PathOptions, Ray, Reason};
use underfoot_level::{Level, describe, point};

use super::point_file::Point;
use crate::failure::Result;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Reached,
    NoNavmesh,
    Unreachable,
    /// It has navmesh, but the entry has none.
    Untried,
}

#[derive(Serialize)]
pub struct PointReport {
    name: String,
    position: [f32; 3],
    pub status: Status,
    pub why: Option<Why>,
    /// On the navmesh, or else on the ground.
    #[serde(skip)]
    pub footing: [f32; 3],
}

#[derive(Serialize)]
pub struct Why {
    reason: &'static str,
    message: String,
    pub position: [f32; 3],
    object: Option<String>,
    triangle: Option<u32>,
    measure: f32,
    limit: f32,
    has_more: bool,
}

impl Why {
    fn new(level: &Level, explanation: &Explanation) -> Self {
        let &Explanation { reason, position, object, triangle, measure, limit, has_more, .. } = explanation;
        let (message, object) =
            (describe(explanation, |id| level.name_of(id)), object.and_then(|id| level.name_of(id)));
        Self { reason: reason.name(), message, position, object, triangle, measure, limit, has_more }
    }
}

impl PointReport {
    /// `None` if it has nothing wrong with it.
    pub fn row(&self) -> Option<String> {
        let trouble: &str = if self.status == Status::NoNavmesh { "has no navmesh" } else { "cannot be reached" };
        Some(format!("{:?} at {} {trouble}: {}", self.name, point(self.position), self.why.as_ref()?.message))
    }
}

/// The navmesh that an agent could touch a spot of the ground from: within two radii, and with nothing between them.
fn navmesh_beside(
    level: &Level,
    navigator: &Navigator,
    agent: u32,
    size: &AgentOptions,
    ground: [f32; 3],
) -> Option<[f32; 3]> {
    let mut near = PathOptions::default();
    (near.search_radius, near.search_height) = (Some(2.0 * size.radius), Some(size.height / 2.0));
    let (nearest, _) = navigator.nearest_point(agent, ground, &near).ok()?;
    let (from, to): (Vec3, Vec3) =
        (Vec3::from(nearest) + level.up() * size.height / 2.0, Vec3::from(ground) + level.up() * size.height / 8.0);
    let (sight, mut blocked) =
        (Ray { origin: from.into(), direction: (to - from).into(), max_distance: 0.99 * from.distance(to) }, [true]);
    level.world.occluded(&[sight], &Default::default(), &mut blocked).ok()?;
    (!blocked[0]).then_some(nearest)
}

pub fn check(
    level: &Level,
    navigator: &Navigator,
    agent: u32,
    size: &AgentOptions,
    points: &[Point],
) -> Result<Vec<PointReport>> {
    let (options, mut reports) = (PathOptions::default(), Vec::<PointReport>::new());
    let leads = |from: [f32; 3], to: [f32; 3]| navigator.is_reachable(agent, from, to, &options).unwrap_or(false);
    // An explanation takes long, and serves every point of its island.
    let mut explained: Vec<([f32; 3], Explanation)> = Vec::new();
    for Point { name, position } in points {
        let own: Explanation = navigator.explain_point(agent, *position, &options)?;
        let footing: Option<[f32; 3]> = match own.reason {
            Reason::None => Some(own.position),
            Reason::NearWall | Reason::NearBrink | Reason::LowCeiling | Reason::TooSteep => {
                navmesh_beside(level, navigator, agent, size, own.sides[0])
            }
            _ => None,
        };
        let (status, explanation): (Status, Option<Explanation>) = match (reports.first(), footing) {
            (_, None) => (Status::NoNavmesh, Some(own)),
            (Some(entry), _) if entry.status == Status::NoNavmesh => (Status::Untried, None),
            (Some(entry), Some(end)) if !leads(entry.footing, end) => {
                let known =
                    explained.iter().find(|&&(other, _)| leads(other, end) && leads(end, other)).map(|&(_, gap)| gap);
                let gap: Explanation =
                    known.map_or_else(|| navigator.explain_gap(agent, entry.footing, end, &options), Ok)?;
                explained.extend(known.is_none().then_some((end, gap)));
                if gap.reason == Reason::None { (Status::Reached, None) } else { (Status::Unreachable, Some(gap)) }
            }
            _ => (Status::Reached, None),
        };
        let why: Option<Why> = explanation.map(|explanation| Why::new(level, &explanation));
        reports.push(PointReport {
            name: name.clone(),
            position: *position,
            status,
            why,
            footing: footing.unwrap_or(own.sides[0]),
        });
    }
    Ok(reports)
}
