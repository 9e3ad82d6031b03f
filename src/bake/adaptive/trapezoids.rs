//! Turns runs into a first triangle mesh. Runs that follow each other with straight sides become one trapezoid.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::erosion::{Run, RunJoin, Runs};
use super::field::Field;
use super::ground::Anchor;
use super::mesh::{LATTICE, NONE, SurfaceMesh, Vertex};
use super::settings::AdaptiveSettings;
use super::simplify::Chord;

/// Where an area starts along a run. A run's last divider is its end, with area 0.
#[derive(Clone, Copy)]
struct Divider {
    x: i32,
    area: u8,
}

struct Builder<'a> {
    runs: &'a Runs,
    settings: &'a AdaptiveSettings,
    dividers: Vec<Divider>,
    first_divider: Vec<u32>,
    /// For each run, its first join to the next row and to the previous one, or `NONE`.
    first_join: Vec<[u32; 2]>,
    /// For each join, the next one of its first run and of its second.
    next_join: Vec<[u32; 2]>,
    /// Half-edges along joins that wait for their twin, by the join and their left end.
    unpaired: FxHashMap<(u32, i32), u32>,
    /// The x of the vertices along a trapezoid's front and back.
    ends: [Vec<i32>; 2],
    corners: Vec<IVec2>,
    mesh: SurfaceMesh,
}

pub(super) fn triangulate(field: &Field, runs: &Runs, settings: &AdaptiveSettings) -> SurfaceMesh {
    let mut builder = Builder::new(field, runs, settings);
    let mut is_taken = vec![false; runs.runs.len()];
    let (mut band, mut parts) = (Vec::<u32>::new(), Vec::<Range<usize>>::new());
    for first in 0..runs.runs.len() as u32 {
        if is_taken[first as usize] {
            continue;
        }
        band.clear();
        band.extend(std::iter::successors(Some(first), |&run| builder.continuation(run)));
        band.iter().for_each(|&run| is_taken[run as usize] = true);
        // This is Douglas and Peucker's simplification, on all the sides of the band at once.
        parts.push(0..band.len());
        while let Some(part) = parts.pop() {
            match builder.worst_row(&band[part.clone()]) {
                Some(row) => parts.extend([part.start + row..part.end, part.start..part.start + row]),
                None => builder.add_trapezoid(&band[part]),
            }
        }
    }
    builder.finish()
}

impl<'a> Builder<'a> {
    fn new(field: &Field, runs: &'a Runs, settings: &'a AdaptiveSettings) -> Self {
        let count = runs.runs.len();
        let (mut dividers, mut first_divider) = (Vec::with_capacity(2 * count), Vec::with_capacity(count + 1));
        for run in &runs.runs {
            first_divider.push(dividers.len() as u32);
            let (mut x, mut area) = (run.start, 0);
            let profile = field.rows[run.z as usize].profile(run.strip);
            for piece in &profile[profile.partition_point(|piece| piece.end <= run.start)..] {
                if piece.area != area {
                    area = piece.area;
                    dividers.push(Divider { x, area });
                }
                x = piece.end;
                if x >= run.end {
                    break;
                }
            }
            dividers.push(Divider { x: run.end, area: 0 });
        }
        first_divider.push(dividers.len() as u32);
        let (mut first_join, mut next_join) = (vec![[NONE; 2]; count], vec![[NONE; 2]; runs.joins.len()]);
        for (index, join) in runs.joins.iter().enumerate() {
            for side in 0..2 {
                next_join[index][side] =
                    std::mem::replace(&mut first_join[join.runs[side] as usize][side], index as u32);
            }
        }
        let (unpaired, ends, corners, mesh) = Default::default();
        Self { runs, settings, dividers, first_divider, first_join, next_join, unpaired, ends, corners, mesh }
    }

    fn dividers(&self, run: u32) -> &[Divider] {
        &self.dividers[self.first_divider[run as usize] as usize..self.first_divider[run as usize + 1] as usize]
    }

    /// A run's joins to the next row for side 0, and to the previous one for side 1.
    fn joins(&self, run: u32, side: usize) -> impl Iterator<Item = (u32, &RunJoin)> {
        let known = |join: u32| Some(join).filter(|&join| join != NONE);
        let indices = std::iter::successors(known(self.first_join[run as usize][side]), move |&join| {
            known(self.next_join[join as usize][side])
        });
        indices.map(|index| (index, &self.runs.joins[index as usize]))
    }

    /// The run in the next row, if the two join each other alone, wherever they meet, and have the same areas.
    fn continuation(&self, run: u32) -> Option<u32> {
        let (index, join) = self.joins(run, 0).next()?;
        let after = join.runs[1];
        let [a, b] = [run, after].map(|run| &self.runs.runs[run as usize]);
        let areas = |run: u32| self.dividers(run).iter().map(|divider| divider.area);
        // A side that is on a seam must stay exactly there.
        let on_seams = |run: &Run| [run.start, run.end - self.settings.size].map(|x| x == self.settings.border);
        (self.next_join[index as usize] == [NONE; 2]
            && on_seams(a) == on_seams(b)
            && self.first_join[after as usize][1] == index
            && (join.start, join.end) == (a.start.max(b.start), a.end.min(b.end))
            && areas(run).eq(areas(after)))
        .then_some(after)
    }

    /// The two ends of a divider through several runs, in lattice steps.
    fn side(&self, runs: &[u32], divider: usize) -> [IVec2; 2] {
        let z = self.runs.runs[runs[0] as usize].z;
        [(runs[0], z), (runs[runs.len() - 1], z + runs.len() as i32)]
            .map(|(run, z)| IVec2::new(self.dividers(run)[divider].x, z) * LATTICE)
    }

    /// Visits the corners of the cells along a divider, each with the index of the run after it.
    fn for_each_corner(&self, runs: &[u32], divider: usize, mut visit: impl FnMut(usize, IVec2)) {
        let (z, mut x) = (self.runs.runs[runs[0] as usize].z, self.dividers(runs[0])[divider].x);
        for (row, &run) in runs.iter().enumerate().skip(1) {
            let next_x = self.dividers[self.first_divider[run as usize] as usize + divider].x;
            if next_x != x {
                [x, next_x].into_iter().for_each(|x| visit(row, IVec2::new(x, z + row as i32) * LATTICE));
                x = next_x;
            }
        }
    }

    /// The run before which to part these, if they do not make a trapezoid.
    fn worst_row(&self, runs: &[u32]) -> Option<usize> {
        let count = self.dividers(runs[0]).len();
        let (mut worst, mut worst_error) = (None, 1.0);
        for divider in (0..count).filter(|_| runs.len() > 1) {
            let [front, back] = self.side(runs, divider);
            let ends = if divider == 0 { [back, front] } else { [front, back] };
            let chord = Chord::new(ends, divider == 0 || divider == count - 1, self.settings);
            self.for_each_corner(runs, divider, |row, corner| {
                let error = chord.error(corner);
                if error > worst_error {
                    (worst, worst_error) = (Some(row), error);
                }
            });
        }
        worst
    }

    fn add_trapezoid(&mut self, runs: &[u32]) {
        let end_runs = [runs[0], runs[runs.len() - 1]];
        let first_vertices = [0, 1].map(|end| self.add_vertices(end_runs[end], end));
        let vertex = |end: usize, index: usize| first_vertices[end] + index as u32;
        // The two ends are zipped together from the left. `open` is the right side of the latest triangle.
        let (mut at, mut open) = ([0_usize; 2], NONE);
        for divider in 0..self.dividers(runs[0]).len() {
            let mut corners = std::mem::take(&mut self.corners);
            corners.clear();
            self.for_each_corner(runs, divider, |_, corner| corners.push(corner));
            let mut outline = self.mesh.outlines.add(&corners);
            self.corners = corners;
            let area = self.dividers(runs[0])[divider].area;
            if area == 0 {
                return self.mesh.link(open, NONE, outline);
            }
            let limits = end_runs.map(|run| self.dividers(run)[divider + 1].x);
            loop {
                let next_x = [0, 1].map(|end| self.ends[end].get(at[end] + 1).filter(|&&x| x <= limits[end]).copied());
                let end = match next_x {
                    [None, None] => break,
                    [Some(front), Some(back)] => usize::from(back < front),
                    [front, _] => usize::from(front.is_none()),
                };
                let (front, back, new) = (vertex(0, at[0]), vertex(1, at[1]), vertex(end, at[end] + 1));
                let left = self.mesh.add_triangle([back, front, new], area);
                self.mesh.link(left, open, std::mem::replace(&mut outline, NONE));
                let (along, right) = if end == 0 { (left + 1, left + 2) } else { (left + 2, left + 1) };
                self.pair(along, end_runs[end], end, self.ends[end][at[end]]);
                (at[end], open) = (at[end] + 1, right);
            }
        }
    }

    /// Adds the vertices of a trapezoid's front, for end 0, or its back: its own, and those of what it joins there.
    fn add_vertices(&mut self, run: u32, end: usize) -> u32 {
        let mut xs = std::mem::take(&mut self.ends[end]);
        xs.clear();
        xs.extend(self.dividers(run).iter().map(|divider| divider.x));
        for (_, join) in self.joins(run, 1 - end) {
            let theirs = self.dividers(join.runs[end]).iter().map(|divider| divider.x);
            xs.extend(theirs.filter(|x| (join.start..join.end).contains(x)).chain([join.start, join.end]));
        }
        xs.sort_unstable();
        xs.dedup();
        let (run, first) = (&self.runs.runs[run as usize], self.mesh.vertices.len() as u32);
        let anchor = Anchor { z: run.z, strip: run.strip };
        let vertex = |&x: &i32| Vertex { position: IVec2::new(x, run.z + end as i32) * LATTICE, anchor };
        self.mesh.vertices.extend(xs.iter().map(vertex));
        self.ends[end] = xs;
        first
    }

    /// Finds the twin of a half-edge on a trapezoid's front or back, or makes it a wall. Its left end is at `x`.
    fn pair(&mut self, edge: u32, run: u32, end: usize, x: i32) {
        let join = self.joins(run, 1 - end).find(|(_, join)| (join.start..join.end).contains(&x));
        let twin = match join.map(|(index, _)| (index, x)) {
            None => NONE,
            Some(key) => match self.unpaired.remove(&key) {
                Some(twin) => twin,
                None => {
                    self.unpaired.insert(key, edge);
                    return;
                }
            },
        };
        let is_outline = twin == NONE || self.mesh.area(twin) != self.mesh.area(edge);
        let outline = if is_outline { self.mesh.outlines.add(&[]) } else { NONE };
        self.mesh.link(edge, twin, outline);
    }

    /// Each trapezoid came with vertices of its own, so those that are joined become one.
    fn finish(self) -> SurfaceMesh {
        let (mut mesh, mut fan) = (self.mesh, Vec::new());
        let mut is_done = vec![false; mesh.edges.len()];
        for edge in 0..mesh.edges.len() as u32 {
            if !is_done[edge as usize] {
                mesh.fan(edge, &mut fan);
                let origin = mesh.edge(edge).origin;
                for &spoke in &fan {
                    (mesh.edges[spoke as usize].origin, is_done[spoke as usize]) = (origin, true);
                }
            }
            mesh.suspects.extend((mesh.edge(edge).twin < edge).then_some(edge));
        }
        mesh.restore_delaunay();
        mesh
    }
}
