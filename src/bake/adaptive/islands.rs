//! Drops the islands that are too small, and those that are inside something solid.
//!
//! No face crosses the room over an island, so all of it is inside or none is. One point decides.

use glam::{DVec3, Vec3};

use super::erosion::{Run, Runs};
use super::settings::AdaptiveSettings;
use crate::geometry::{Triangle, UpAxis};

const DROPPED: u32 = u32::MAX;

impl Runs {
    /// A small island that reaches the tile's edge stays, as it may go on in the next tile. `are_buried` is asked about
    /// the first run of each island that is left.
    pub fn keep_islands(&mut self, settings: &AdaptiveSettings, are_buried: impl FnOnce(&[Run]) -> Vec<bool>) {
        let mut first_of: Vec<u32> = self.first_runs();
        let (low, high) = (settings.border, settings.border + settings.size);
        let mut areas = vec![0_i64; self.runs.len()];
        for (run, &first) in self.runs.iter().zip(&first_of) {
            let reaches_edge = run.start == low || run.end == high || run.z == low || run.z == high - 1;
            areas[first as usize] += if reaches_edge { settings.min_island_area } else { (run.end - run.start).into() };
        }
        let mut stays: Vec<bool> = (0..)
            .zip(&first_of)
            .zip(areas)
            .map(|((run, &first), area)| run == first && area >= settings.min_island_area)
            .collect();
        let large: Vec<Run> = self.runs.iter().zip(&stays).filter(|(_, stays)| **stays).map(|(&run, _)| run).collect();
        stays
            .iter_mut()
            .filter(|stays| **stays)
            .zip(are_buried(&large))
            .for_each(|(stays, is_buried)| *stays = !is_buried);

        // The same array now gives each run that stays its new index.
        let mut count = 0;
        for (index, place) in first_of.iter_mut().enumerate() {
            if stays[*place as usize] {
                (self.runs[count], *place) = (self.runs[index], count as u32);
                count += 1;
            } else {
                *place = DROPPED;
            }
        }
        self.runs.truncate(count);
        self.joins.retain_mut(|join| {
            join.runs = join.runs.map(|run| first_of[run as usize]);
            join.runs[0] != DROPPED
        });
    }

    /// For each run, the first of its island.
    fn first_runs(&self) -> Vec<u32> {
        // Each run points to an earlier one of its island, or to itself.
        let mut parent: Vec<u32> = (0..self.runs.len() as u32).collect();
        for join in &self.joins {
            let [a, b] = join.runs.map(|mut run| {
                while parent[run as usize] != run {
                    parent[run as usize] = parent[parent[run as usize] as usize];
                    run = parent[run as usize];
                }
                run
            });
            parent[a.max(b) as usize] = a.min(b);
        }
        (0..parent.len()).for_each(|run| parent[run] = parent[parent[run] as usize]);
        parent
    }
}

/// Counts the faces over and under each point, as queries do. All are in Recast space.
pub(super) fn are_in_solids(
    points: impl Iterator<Item = DVec3>,
    faces: impl Iterator<Item = [[f32; 3]; 3]>,
) -> Vec<bool> {
    let mut points: Vec<(usize, DVec3)> = points.enumerate().collect();
    let plan = |point: &DVec3| (point.x, point.z);
    points.sort_unstable_by(|(_, a), (_, b)| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)).then(a.y.total_cmp(&b.y)));
    // The floors of a tower have their points on one line, which crosses each face once for them all.
    let lines: Vec<&[(usize, DVec3)]> = points.chunk_by(|a, b| plan(&a.1) == plan(&b.1)).collect();
    let mut crossings: Vec<Vec<(f64, i32)>> = vec![Vec::new(); lines.len()];
    for face in faces {
        let corners @ [a, b, c] = face.map(|corner| Vec3::from(corner).as_dvec3());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let first: usize = lines.partition_point(|line| line[0].1.x < low.x);
        for (line, crossings) in
            lines[first..].iter().zip(&mut crossings[first..]).take_while(|(line, _)| line[0].1.x <= high.x)
        {
            if (low.z..=high.z).contains(&line[0].1.z) {
                crossings.extend(Triangle { corners, mirrored: false }.crossing_over(line[0].1.with_y(0.0), UpAxis::Y));
            }
        }
    }
    let mut are_inside: Vec<bool> = vec![false; points.len()];
    for (line, mut crossings) in lines.into_iter().zip(crossings) {
        crossings.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (all, mut below): (i32, i32) = (crossings.iter().map(|&(_, winding)| winding).sum(), 0);
        for &(index, point) in line {
            while let Some((_, winding)) = crossings.pop_if(|&mut (height, _)| height <= point.y) {
                below += winding;
            }
            are_inside[index] = below < 0 && all - below > 0;
        }
    }
    are_inside
}
