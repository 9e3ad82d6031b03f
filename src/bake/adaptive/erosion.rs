//! Keeps the agent's radius clear of every edge of the floor, by cutting a disc round each edge out of the strips.
//!
//! The cuts spread along joins, so they keep to the edge's own floor. The work follows the edges, not the area.

use super::field::Field;
use super::joins::Direction;
use super::settings::AdaptiveSettings;
use crate::util::maths::SameBits;

/// What is left of a strip, or one of several such parts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub z: i32,
    pub strip: u32,
    pub start: i32,
    pub end: i32,
}

/// Two runs in neighbouring rows join in the columns from `start` up to `end`.
#[derive(Clone, Copy, Debug)]
pub(super) struct RunJoin {
    /// In the earlier row, and in the later.
    pub runs: [u32; 2],
    pub start: i32,
    pub end: i32,
}

/// Where the agent's middle can be, within the tile. Runs are in order of rows, and joins in order of their first run.
pub(super) struct Runs {
    pub runs: Vec<Run>,
    pub joins: Vec<RunJoin>,
}

struct Eroder<'a> {
    field: &'a Field,
    /// For each row from an edge, how many columns to each side of the edge are too near it.
    disc: Vec<i32>,
    /// For each row, how many strips come before it. This numbers all the strips.
    first_strip: Vec<u32>,
    /// For each strip, what the cuts at its ends have left of it.
    left: Vec<[i32; 2]>,
    /// The other cuts: a strip, and columns from and up to.
    holes: Vec<(u32, i32, i32)>,
    /// For each strip, its latest cut in `holes`.
    latest_hole: Vec<u32>,
    /// Branches of a cut that wait their turn: rows from the edge, a strip, and columns from and up to.
    branches: Vec<(usize, u32, i32, i32)>,
}

pub(super) fn erode(field: &Field, settings: &AdaptiveSettings) -> Runs {
    // Distances run from the middle of a cell to the nearest point of a blocked one.
    let half_width = |distance: f64| ((settings.clearance.squared() - distance * distance).sqrt() + 0.5) as i32;
    let disc = (0..half_width(0.0)).map(|row| half_width(f64::from(row) + 0.5)).collect();
    let (tile_start, tile_end) = (settings.border, settings.border + settings.size);
    let (mut first_strip, mut left) = (Vec::with_capacity(field.rows.len() + 1), Vec::new());
    let margin = half_width(0.0);
    for row in &field.rows {
        first_strip.push(left.len() as u32);
        let ends = row.strips.iter().map(|strip| [strip.start + margin, strip.end - margin]);
        left.extend(ends.map(|[start, end]| [start.max(tile_start), end.min(tile_end)]));
    }
    first_strip.push(left.len() as u32);
    let latest_hole = vec![u32::MAX; left.len()];
    let mut eroder = Eroder { field, disc, first_strip, left, holes: Vec::new(), latest_hole, branches: Vec::new() };
    for z in (tile_start - margin - 1).max(0)..(tile_end + margin).min(field.joins.len() as i32) {
        let joins = &field.joins[z as usize];
        joins.for_each_edge(&field.rows[z as usize], Direction::Ahead, |strip, start, end| {
            eroder.spread(z, strip, [start, end], Direction::Back);
        });
        joins.for_each_edge(&field.rows[z as usize + 1], Direction::Back, |strip, start, end| {
            eroder.spread(z + 1, strip, [start, end], Direction::Ahead);
        });
    }
    eroder.finish(tile_start..tile_end)
}

impl Eroder<'_> {
    /// Cuts round an edge of a strip, in its row and the next ones away from the edge.
    fn spread(&mut self, first_z: i32, strip: u32, [start, end]: [i32; 2], direction: Direction) {
        let step = if direction == Direction::Ahead { 1 } else { -1 };
        // An empty edge is the tip of a step that grows too high to climb.
        let mut next = Some((0, strip, start.min(end - 1), end)).filter(|_| !self.disc.is_empty());
        while let Some((distance, strip, start, end)) = next.take().or_else(|| self.branches.pop()) {
            let (z, margin) = (first_z + step * distance as i32, self.disc[distance]);
            self.cut(self.first_strip[z as usize] + strip, start - margin, end + margin);
            if distance + 1 < self.disc.len() {
                for join in self.field.joins_of(z, strip, direction).filter(|join| join.start < end && start < join.end)
                {
                    let branch = (distance + 1, join.other, start.max(join.start), end.min(join.end));
                    self.branches.extend(next.replace(branch));
                }
            }
        }
    }

    fn cut(&mut self, strip: u32, start: i32, end: i32) {
        let left = &mut self.left[strip as usize];
        if start <= left[0] {
            left[0] = left[0].max(end);
        } else if end >= left[1] {
            left[1] = left[1].min(start);
        } else if let Some((_, from, to)) = self.holes.get_mut(self.latest_hole[strip as usize] as usize)
            && start <= *to
            && *from <= end
        {
            (*from, *to) = (start.min(*from), end.max(*to));
        } else {
            self.latest_hole[strip as usize] = self.holes.len() as u32;
            self.holes.push((strip, start, end));
        }
    }

    fn finish(mut self, rows: std::ops::Range<i32>) -> Runs {
        self.holes.sort_unstable();
        let mut holes = self.holes.iter().peekable();
        let mut runs: Vec<Run> = Vec::with_capacity(self.left.len());
        let mut first_run: Vec<u32> = Vec::with_capacity(self.left.len() + 1);
        for (z, strips) in (0..).zip(self.first_strip.windows(2)) {
            for number in strips[0]..strips[1] {
                first_run.push(runs.len() as u32);
                let [mut start, end] = if rows.contains(&z) { self.left[number as usize] } else { [0, 0] };
                let mut keep = |start: i32, end: i32| {
                    runs.extend((start < end).then_some(Run { z, strip: number - strips[0], start, end }));
                };
                while let Some(&(_, from, to)) = holes.next_if(|hole| hole.0 == number) {
                    keep(start, from.min(end));
                    start = start.max(to);
                }
                keep(start, end);
            }
        }
        first_run.push(runs.len() as u32);
        let runs_of = |z: i32, strip: u32| {
            let number = (self.first_strip[z as usize] + strip) as usize;
            first_run[number]..first_run[number + 1]
        };
        let mut joins: Vec<RunJoin> = Vec::with_capacity(runs.len() + 16);
        for z in rows.start..rows.end - 1 {
            for join in self.field.joins[z as usize].all(Direction::Ahead) {
                let (mut near, mut far) = (runs_of(z, join.strip), runs_of(z + 1, join.other));
                while !near.is_empty() && !far.is_empty() {
                    let (a, b) = (&runs[near.start as usize], &runs[far.start as usize]);
                    let (start, end) = (a.start.max(b.start).max(join.start), a.end.min(b.end).min(join.end));
                    joins.extend((start < end).then_some(RunJoin { runs: [near.start, far.start], start, end }));
                    if a.end < b.end { near.start += 1 } else { far.start += 1 }
                }
            }
        }
        Runs { runs, joins }
    }
}
