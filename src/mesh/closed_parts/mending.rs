//! Closes the cracks in a surface that looks closed: corners that were rounded apart, and T-junctions.

use glam::DVec3;

use super::Points;
use super::edges::Edges;
use crate::error::Result;
use crate::util::maths::SameBits;
use crate::util::storage::{filled_vec, large_vec, push};

/// The widest crack, as a share of its length.
const MAX_WIDTH: f64 = 4e-3;
/// How many neighbours are tried for each vertex or edge, which keeps the work linear.
const MAX_TRIES: usize = 32;
/// A unit vector to which no wall or floor of a level is square.
const SKEW: DVec3 = DVec3::new(0.538_516_480_713_450_4, 0.608_276_253_029_821_9, 0.583_095_189_484_530_1);
const NONE: u32 = u32::MAX;

/// Gives the edges of the mended faces.
pub(super) fn mend(points: Points<'_>, faces: &mut Vec<[u32; 3]>) -> Result<Edges> {
    let edges = Edges::new(faces, points.0.len())?;
    let (mut rim, count): (Vec<[u32; 2]>, usize) = (edges.rim()?, faces.len());
    if rim.is_empty() {
        return Ok(edges);
    }
    let merged: Option<Vec<u32>> = merge_corners(points, &rim)?;
    if let Some(merged) = &merged {
        let vertices = faces.as_flattened_mut().iter_mut().chain(rim.as_flattened_mut());
        vertices.for_each(|vertex| *vertex = merged[*vertex as usize]);
        cancel_opposites(&mut rim);
    }
    zip_slits(points, faces, rim)?;
    if merged.is_none() && faces.len() == count {
        return Ok(edges);
    }
    drop(edges);
    Edges::new(faces, points.0.len())
}

fn cancel_opposites(rim: &mut Vec<[u32; 2]>) {
    rim.sort_unstable_by_key(|&[from, to]| u64::from(from.min(to)) << 32 | u64::from(from.max(to)));
    let mut kept: usize = 0;
    for place in 0..rim.len() {
        let [from, to] = rim[place];
        if kept > 0 && rim[kept - 1] == [to, from] {
            kept -= 1;
        } else {
            (rim[kept], kept) = ([from, to], kept + 1);
        }
    }
    rim.truncate(kept);
}

/// For each vertex, the one that takes its place. `None` if no two on the rim are close.
fn merge_corners(points: Points<'_>, rim: &[[u32; 2]]) -> Result<Option<Vec<u32>>> {
    let mut reach: Vec<f32> = filled_vec(points.0.len(), 0.0)?;
    for &[from, to] in rim {
        let width = (MAX_WIDTH * points.at(from).distance(points.at(to))) as f32;
        [from, to].into_iter().for_each(|end| reach[end as usize] = reach[end as usize].fmax(width));
    }
    // A corner that was rounded into several leaves specks of edges, and some of those ends have no long edge.
    for &[from, to] in rim {
        let length = points.at(from).distance(points.at(to)) as f32;
        if 8.0 * length < reach[from as usize].fmax(reach[to as usize]) {
            [from, to].into_iter().for_each(|end| reach[end as usize] = reach[end as usize].fmax(2.0 * length));
        }
    }
    let on_rim = || (0..reach.len() as u32).filter(|&vertex| reach[vertex as usize] > 0.0);
    // The bits of numbers that are not negative sort as the numbers do.
    let least: f64 = on_rim().map(|vertex| points.at(vertex).dot(SKEW)).fold(f64::INFINITY, f64::fmin);
    let key =
        |vertex: u32| u64::from(((points.at(vertex).dot(SKEW) - least) as f32).to_bits()) << 32 | u64::from(vertex);
    let mut order: Vec<u64> = large_vec(on_rim().count())?;
    order.extend(on_rim().map(key));
    order.sort_unstable();

    let (mut merged, mut has_merged): (Vec<u32>, bool) = (large_vec(reach.len())?, false);
    merged.extend(0..reach.len() as u32);
    let along = |key: u64| f32::from_bits((key >> 32) as u32);
    for (place, &key) in order.iter().enumerate() {
        let (vertex, own) = (key as u32, reach[key as u32 as usize]);
        let later = order[place + 1..].iter().take(MAX_TRIES).take_while(|&&other| along(other) - along(key) <= own);
        for other in later.map(|&other| other as u32) {
            let most: f64 = own.fmin(reach[other as usize]).into();
            if points.at(vertex).distance_squared(points.at(other)) <= most * most {
                (merged[other as usize], has_merged) = (merged[vertex as usize], true);
            }
        }
    }
    Ok(has_merged.then_some(merged))
}

/// Wherever the rim doubles back on itself, a face with no area joins its two edges and leaves one shorter edge.
fn zip_slits(points: Points<'_>, faces: &mut Vec<[u32; 3]>, mut rim: Vec<[u32; 2]>) -> Result<()> {
    // Lists of the edges that start at each vertex. An edge that has been used ends where it starts.
    let mut first: Vec<u32> = filled_vec(points.0.len(), NONE)?;
    let mut next: Vec<u32> = large_vec(rim.len())?;
    next.extend((0..).zip(&rim).map(|(edge, &[from, _])| std::mem::replace(&mut first[from as usize], edge)));
    for edge in 0..rim.len() {
        while let [from, tip] = rim[edge]
            && from != tip
        {
            let back: DVec3 = points.at(from) - points.at(tip);
            let doubles_back = |&onward: &u32| {
                let way: DVec3 = points.at(rim[onward as usize][1]) - points.at(tip);
                let along: f64 = way.dot(back);
                along > 0.0 && way.cross(back).length_squared() <= (MAX_WIDTH * along).squared()
            };
            let onwards = std::iter::successors(Some(first[tip as usize]), |&edge| next.get(edge as usize).copied());
            let Some(onward) = onwards.take_while(|&edge| edge != NONE).take(MAX_TRIES).find(doubles_back) else {
                break;
            };
            let to: u32 = std::mem::replace(&mut rim[onward as usize][1], tip);
            rim[edge][1] = to;
            if to != from {
                push(faces, [to, tip, from])?;
            }
        }
    }
    Ok(())
}
