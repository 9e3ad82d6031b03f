//! Makes one wide link of the crossings that lie side by side along a brink.

use glam::Vec3A;

use super::body::{Body, Crossing};
use super::takeoff::Crossings;
use crate::navmesh::DROP_LINK;
use crate::navmesh::tile::RecastLink;
use crate::tiles::RecastPoint;

/// How far a crossing may be from where a wide link would have it, in radii.
const TOLERANCE: Vec3A = Vec3A::new(0.08, 0.25, 0.08);

/// For each kind of crossing, those of one edge, with the numbers of their starts. As those rise, z falls.
#[derive(Default)]
pub(super) struct Rows([Vec<(u32, Crossing)>; 4]);

impl Rows {
    pub fn add(&mut self, number: u32, crossings: Crossings) {
        self.0.iter_mut().zip(crossings).for_each(|(row, crossing)| row.extend(crossing.map(|way| (number, way))));
    }

    pub fn are_empty(&self) -> [bool; 4] {
        self.0.each_ref().map(Vec::is_empty)
    }

    /// Leaves the rows empty.
    pub fn make_links(&mut self, body: &Body<'_>, links: &mut Vec<RecastLink>) {
        for (row, leads_up) in self.0.iter_mut().zip([false, false, true, true]) {
            for mut rest in row.chunk_by(|first, next| first.0 + 1 == next.0) {
                while !rest.is_empty() {
                    let (link, count) = first_link(rest, body);
                    links.push(if leads_up { link.backwards() } else { link });
                    rest = &rest[count..];
                }
            }
            row.clear();
        }
    }
}

/// The link down or over for as many of the first crossings as make one, and their count.
fn first_link(row: &[(u32, Crossing)], body: &Body<'_>) -> (RecastLink, usize) {
    let (strip, jumps, first) = (body.strip, body.strip.jumps, row[0].1);
    let straight = (2..=row.len()).take_while(|&count| is_straight(&row[..count], jumps.radius));
    let mut count: usize = straight.last().unwrap_or(1);
    // The graph moves an end on to the navmesh. It may move it far only where the body has room for that.
    let is_roomy: bool = body.is_clear_between([&first.shifted(jumps.snap), &row[count - 1].1.shifted(-jumps.snap)]);
    while !is_roomy && count > 1 && !body.is_clear_between([&first, &row[count - 1].1]) {
        count = count.div_ceil(2);
    }
    let [ends, other_ends] = [first, row[count - 1].1].map(|way| way.ends.map(|end| strip.to_recast(end).into()));
    let rounding = jumps.tolerances.rounding(RecastPoint(ends[0]).plan()) as f32;
    let radius: f32 = rounding + if is_roomy { jumps.snap } else { jumps.snap / 8.0 };
    let area: u16 = jumps.agent.options.jump_area.into();
    (RecastLink { ends, other_ends, radius, id: first.id, area, two_way: 0 }, count)
}

/// Whether the crossings between the first and the last are those that a wide link would have.
fn is_straight(row: &[(u32, Crossing)], radius: f32) -> bool {
    let ([first, last], gaps) = ([row[0].1, row[row.len() - 1].1], (row.len() - 1) as f32);
    let is_in_line = |(index, (_, way)): (usize, &(u32, Crossing))| {
        let expected = |end: usize| first.ends[end].lerp(last.ends[end], index as f32 / gaps);
        (0..2).all(|end| (way.ends[end] - expected(end)).abs().cmple(TOLERANCE * radius).all())
    };
    // A drop's curve changes evenly with its ends. A jump's does so only while they change little.
    let change: Vec3A = (last.ends[1] - last.ends[0] - (first.ends[1] - first.ends[0])).abs();
    let most_change: f32 = if first.id == DROP_LINK { 1.5 * gaps * radius } else { radius };
    change.x <= radius && change.y <= most_change && row.iter().enumerate().all(is_in_line)
}
