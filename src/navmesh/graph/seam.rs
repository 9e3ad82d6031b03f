//! Finds where the polygons of two neighbouring tiles join.
//!
//! Each stretch of an edge joins at most one edge of the other tile: the one that is nearest in height. The two tiles
//! need not have their vertices on one grid.

use glam::{DVec2, Vec2};

use super::baked_tile::BakedTile;
use super::tolerances::Tolerances;
use crate::navmesh::tile::Across;
use crate::util::maths::SameBits;

/// A stretch of a seam where one polygon can be left for another.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub polygon: u16,
    /// The polygon of the other tile.
    pub other: u16,
    /// The lower and the higher coordinate along the seam.
    pub span: [f32; 2],
}

struct Edge {
    polygon: u16,
    span: [f32; 2],
    /// The coordinate across the seam.
    line: f32,
    /// The parts of `span` that have been joined.
    taken: Vec<[f32; 2]>,
}

/// The axis in plan along which a seam runs. Seams are numbered as in [`Across::Seam`].
pub(super) fn axis_along(seam: usize) -> usize {
    1 - seam % 2
}

/// The joins of `tile` with `next`, which lies across `seam`. Swapping the tiles gives the same joins, swapped.
pub(super) fn joins(tile: &BakedTile, next: &BakedTile, seam: usize, tolerances: &Tolerances) -> Vec<Join> {
    if seam >= 2 {
        return swapped(&joins(next, tile, seam - 2, tolerances));
    }
    let (mut ours, mut theirs) = (edges_on(tile, seam), edges_on(next, seam + 2));
    let mut pairs: Vec<(f32, usize, usize)> = Vec::new();
    for (our_index, our) in ours.iter().enumerate() {
        for (their_index, their) in theirs.iter().enumerate() {
            let found: Option<f32> = mismatch([(tile, our), (next, their)], seam, tolerances);
            pairs.extend(found.map(|mismatch| (mismatch, our_index, their_index)));
        }
    }
    pairs.sort_by(|first, second| first.0.total_cmp(&second.0));
    let mut joins: Vec<Join> = Vec::new();
    for (_, our, their) in pairs {
        let (our, their) = (&mut ours[our], &mut theirs[their]);
        let [mut from, end] = overlap(our, their);
        let mut taken: Vec<[f32; 2]> = [&our.taken[..], &their.taken[..], &[[end, end]]].concat();
        taken.sort_by(|first, second| first[0].total_cmp(&second[0]));
        for [taken_from, taken_to] in taken {
            let span: [f32; 2] = [from, taken_from.fmin(end)];
            if span[0] < span[1] {
                joins.push(Join { polygon: our.polygon, other: their.polygon, span });
                our.taken.push(span);
                their.taken.push(span);
            }
            from = from.fmax(taken_to);
        }
    }
    sorted(joins)
}

/// The same joins as the other tile sees them.
pub(super) fn swapped(joins: &[Join]) -> Vec<Join> {
    sorted(joins.iter().map(|join| Join { polygon: join.other, other: join.polygon, span: join.span }).collect())
}

fn sorted(mut joins: Vec<Join>) -> Vec<Join> {
    joins.sort_by(|first, second| first.polygon.cmp(&second.polygon).then(first.span[0].total_cmp(&second.span[0])));
    joins
}

fn edges_on(tile: &BakedTile, seam: usize) -> Vec<Edge> {
    let (sections, axis) = (tile.data.sections(), axis_along(seam));
    let mut edges: Vec<Edge> = Vec::new();
    for (polygon, &stored) in (0..).zip(&tile.stored_index) {
        for (ends, _) in sections.edges(stored.into()).filter(|&(_, across)| across == Across::Seam(seam)) {
            let [from, to] = ends.map(|[x, _, z]| Vec2::new(x, z));
            let span: [f32; 2] = [from[axis].fmin(to[axis]), from[axis].fmax(to[axis])];
            edges.push(Edge { polygon, span, line: from[1 - axis], taken: Vec::new() });
        }
    }
    edges
}

fn overlap(first: &Edge, second: &Edge) -> [f32; 2] {
    [first.span[0].fmax(second.span[0]), first.span[1].fmin(second.span[1])]
}

/// How badly two edges agree in height, if they overlap and belong to one surface.
fn mismatch(edges: [(&BakedTile, &Edge); 2], seam: usize, tolerances: &Tolerances) -> Option<f32> {
    let [(_, our), (_, their)] = edges;
    let [from, to] = overlap(our, their);
    let [below, above] = edges.map(|(tile, edge)| &tile.bounds[usize::from(edge.polygon)]);
    // The height detail strays from the ground, by up to a step on stairs. Floors are a whole height apart.
    let allowed: f32 = (2.0 * tolerances.climb).fmin(tolerances.height / 2.0).fmax(tolerances.climb);
    if from >= to || (above.min.y - below.max.y).fmax(below.min.y - above.max.y) > allowed {
        return None;
    }
    let gap_at = |along: f32| {
        // The two tiles' frames agree along the seam, but may not across it.
        let [first, second] = edges.map(|(tile, edge)| {
            let mut point = DVec2::splat(edge.line.into());
            point[axis_along(seam)] = along.into();
            tile.height(edge.polygon, point)
        });
        (first - second).abs()
    };
    let gaps: [f32; 3] = [from, from.midpoint(to), to].map(gap_at);
    // A vertex has the ground's own height, so two edges with the same ends get no allowance for the detail.
    let meet: bool = match our.span == their.span {
        true => gaps[0].fmin(gaps[2]) <= tolerances.climb,
        false => gaps.iter().any(|&gap| gap <= allowed),
    };
    meet.then(|| gaps.iter().sum())
}
