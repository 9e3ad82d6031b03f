//! Sorts faces into shells: sets in which as many faces run along each edge one way as the other.
//!
//! Where just two faces meet, they are of one sheet. Any other edge is a junction, as where two boxes touch or a patch
//! hangs from a box. Sheets that leave a junction uneven are dropped, and the rest are paired round it.

use std::ops::Range;

use glam::DVec3;

use super::Points;
use super::edges::{Edges, HalfEdge, is_collapsed};
use crate::error::Result;
use crate::util::disjoint_sets::DisjointSets;
use crate::util::maths::SameBits;
use crate::util::storage::{filled_vec, large_vec, push};

pub(super) const NO_SHELL: u32 = u32::MAX;
/// Sheets are dropped in rounds: those first that are one too many at this share of their junctions.
const SURPLUS_SHARES: [f32; 5] = [1.0, 1.0, 0.7, 0.5, 0.3];
/// In quarter turns. Each solid is taken as this much thinner, so that two which touch do not overlap by rounding.
const SHRINKAGE: f64 = 1e-3;

struct Junction<'a> {
    ends: [u32; 2],
    halves: &'a [HalfEdge],
    /// How many of its halves that fall, and that rise, are of sheets that have not been dropped.
    counts: [u32; 2],
}

struct Sheets<'a> {
    sets: DisjointSets,
    /// By the sheet's first face.
    is_dropped: Vec<bool>,
    junctions: Vec<Junction<'a>>,
    /// For each half at a junction: its sheet, the junction, and whether it rises. In order.
    borders: Vec<(u32, u32, bool)>,
    doomed: Vec<u32>,
}

/// Gives each face's shell. They are numbered from 0, in the order of their first faces.
pub(super) fn find(points: Points<'_>, faces: &[[u32; 3]], edges: &Edges) -> Result<Vec<u32>> {
    let mut sheets = Sheets::new(faces, edges)?;
    sheets.drop_surplus()?;
    let Sheets { mut sets, mut is_dropped, junctions, .. } = sheets;
    let (mut fan, mut open, mut unopened): (Vec<(f64, HalfEdge)>, Vec<u32>, Vec<u32>) = Default::default();
    let mut unpaired: Vec<u32> = Vec::new();
    for Junction { ends, halves, .. } in junctions {
        fan.clear();
        fan.extend(halves.iter().filter(|half| !is_dropped[sets.root(half.face()) as usize]).map(|&half| (0.0, half)));
        if fan.len() > 2 {
            sort_round(points, faces, ends, &mut fan);
        }
        // Going round, a face that falls opens a solid and one that rises closes it. They pair as brackets do.
        for &(_, half) in &fan {
            if !half.rises() {
                open.push(half.face());
            } else if let Some(opener) = open.pop() {
                sets.join(opener, half.face());
            } else {
                unopened.push(half.face());
            }
        }
        for face in unopened.drain(..) {
            open.pop().map_or_else(|| unpaired.push(face), |opener| sets.join(opener, face));
        }
        unpaired.append(&mut open);
    }
    unpaired.into_iter().for_each(|face| is_dropped[sets.root(face) as usize] = true);

    let (mut shell_of, mut count): (Vec<u32>, u32) = (sets.0, 0);
    for face in 0..faces.len() {
        shell_of[face] = match shell_of[face] as usize {
            earlier if earlier != face => shell_of[earlier],
            _ if is_dropped[face] => NO_SHELL,
            _ => (count, count += 1).0,
        };
    }
    Ok(shell_of)
}

/// Orders the faces at an edge by their angles round it.
fn sort_round(points: Points<'_>, faces: &[[u32; 3]], [low, high]: [u32; 2], fan: &mut [(f64, HalfEdge)]) {
    let origin: DVec3 = points.at(low);
    let (first, second) = (points.at(high) - origin).normalize().any_orthonormal_pair();
    for (angle, half) in &mut *fan {
        let [a, b, c] = faces[half.face() as usize];
        let tip: DVec3 = points.at(a ^ b ^ c ^ low ^ high) - origin;
        let (x, y) = (tip.dot(first), tip.dot(second));
        // It grows with the true angle, from 0 to 4, and has the same bits on every platform.
        let turn: f64 = 2.0 + (1.0 - x / (x.abs() + y.abs()).fmax(f64::MIN_POSITIVE)).copysign(y);
        let shifted: f64 = turn + if half.rises() { -SHRINKAGE } else { SHRINKAGE };
        *angle = shifted + 4.0 * (f64::from(shifted < 0.0) - f64::from(shifted >= 4.0));
    }
    // Of solids whose faces coincide, the last to open is the first to close. So parts that were written apart stay apart.
    let rank = |half: HalfEdge| if half.rises() { !half.face() } else { half.face() };
    fan.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| rank(a.1).cmp(&rank(b.1))));
}

impl<'a> Sheets<'a> {
    fn new(faces: &[[u32; 3]], edges: &'a Edges) -> Result<Self> {
        let mut sets = DisjointSets(large_vec(faces.len())?);
        sets.0.extend(0..faces.len() as u32);
        let (mut junctions, mut is_open): (Vec<Junction<'a>>, Vec<bool>) = (Vec::new(), large_vec(faces.len())?);
        is_open.extend(faces.iter().map(|&face| is_collapsed(face)));
        edges.for_each(|ends, halves| {
            match *halves {
                [a, b] if a.rises() != b.rises() => sets.join(a.face(), b.face()),
                _ if halves.iter().all(|half| half.rises() == halves[0].rises()) => {
                    halves.iter().for_each(|half| is_open[half.face() as usize] = true);
                }
                _ => push(&mut junctions, Junction { ends, halves, counts: [0; 2] })?,
            }
            Ok(())
        })?;
        let mut is_dropped: Vec<bool> = filled_vec(faces.len(), false)?;
        for face in (0..faces.len() as u32).filter(|&face| is_open[face as usize]) {
            is_dropped[sets.root(face) as usize] = true;
        }
        for Junction { halves, counts, .. } in &mut junctions {
            halves.iter().for_each(|half| {
                counts[usize::from(half.rises())] += u32::from(!is_dropped[sets.root(half.face()) as usize])
            });
        }
        Ok(Self { sets, is_dropped, junctions, borders: Vec::new(), doomed: Vec::new() })
    }

    fn drop_surplus(&mut self) -> Result<()> {
        let is_even = |junctions: &[Junction<'_>]| junctions.iter().all(|at| at.counts[0] == at.counts[1]);
        if is_even(&self.junctions) {
            return Ok(());
        }
        for (index, junction) in (0..).zip(&self.junctions) {
            for half in junction.halves {
                push(&mut self.borders, (self.sets.root(half.face()), index, half.rises()))?;
            }
        }
        self.borders.sort_unstable();
        for junction in 0..self.junctions.len() {
            if self.junctions[junction].counts.contains(&0) {
                self.doom(junction);
                self.drop_doomed();
            }
        }
        for share in SURPLUS_SHARES {
            let mut next: usize = if is_even(&self.junctions) { break } else { 0 };
            while let Some(&(sheet, ..)) = self.borders.get(next) {
                let border: &[(u32, u32, bool)] = &self.borders[self.border_from(next)];
                let is_surplus = |&&(_, junction, rises): &&(u32, u32, bool)| {
                    let counts: [u32; 2] = self.junctions[junction as usize].counts;
                    counts[usize::from(rises)] > counts[usize::from(!rises)]
                };
                next += border.len();
                if border.iter().filter(is_surplus).count() as f32 >= share * border.len() as f32 {
                    self.doomed.push(sheet);
                    self.drop_doomed();
                }
            }
        }
        Ok(())
    }

    /// The part of `borders` that one sheet has.
    fn border_from(&self, start: usize) -> Range<usize> {
        start..start + self.borders[start..].iter().take_while(|other| other.0 == self.borders[start].0).count()
    }

    fn doom(&mut self, junction: usize) {
        self.doomed.extend(self.junctions[junction].halves.iter().map(|half| self.sets.root(half.face())));
    }

    /// Also drops the sheets that are then left with no partner at some junction.
    fn drop_doomed(&mut self) {
        while let Some(sheet) = self.doomed.pop() {
            if std::mem::replace(&mut self.is_dropped[sheet as usize], true) {
                continue;
            }
            for place in self.border_from(self.borders.partition_point(|other| other.0 < sheet)) {
                let (_, junction, rises) = self.borders[place];
                let count: &mut u32 = &mut self.junctions[junction as usize].counts[usize::from(rises)];
                *count -= 1;
                if *count == 0 {
                    self.doom(junction as usize);
                }
            }
        }
    }
}
