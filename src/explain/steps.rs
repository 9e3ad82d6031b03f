//! The way from a floor to the one beside it, and what the agent lacks for it.

use arrayvec::ArrayVec;

use super::explanation::Reason;
use super::faces::Cell;
use super::floors::{Floor, FloorId, Floors};
use super::miss::Miss;
use crate::util::maths::SameBits;

pub(super) const DIRECTIONS: [Cell; 4] = [Cell::X, Cell::NEG_X, Cell::Y, Cell::NEG_Y];
/// The excess of a face that is turned over or has area 0. Either is more often a slip than not.
const SLIP: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// `None` at a wall, or at a brink that is deeper than the agent is high.
    pub to: Option<FloorId>,
    /// How high it is if that is too high, or else 0.
    rise: f32,
    pub is_clear: bool,
}

/// What a cell holds for one who comes from a floor.
#[derive(Clone, Copy)]
enum Ahead {
    Floor(FloorId),
    Void,
    Wall,
}

fn room_between(from: &Floor, to: &Floor) -> f32 {
    from.ceiling.fmin(to.ceiling) - from.top.fmax(to.top)
}

impl Floors<'_> {
    #[inline]
    pub fn step(&mut self, from: FloorId, direction: usize) -> Step {
        self[from].steps[direction].unwrap_or_else(|| {
            let step: Step = self.find_step(self[from], DIRECTIONS[direction]);
            *self.all[from as usize].steps[direction].insert(step)
        })
    }

    /// Like the baker, it walks over a crack or a steep strip if ground comes again in time.
    #[inline(never)]
    fn find_step(&mut self, from: Floor, direction: Cell) -> Step {
        let next: Ahead = self.ahead(&from, from.cell + direction);
        let nearest: Step = match next {
            Ahead::Floor(to) => self.step_to(&from, to, from.top, from.max_step.fmax(self[to].max_step)),
            _ => Step { to: None, rise: 0.0, is_clear: false },
        };
        if nearest.is_clear || from.fault.is_some() {
            return nearest;
        }
        let (mut highest, mut is_over_crack): (f32, bool) = (from.top, false);
        for cells in 1..=i64::from(self.settings.max_gap) + 1 {
            match if cells == 1 { next } else { self.ahead(&from, from.cell + direction * cells) } {
                Ahead::Wall => break,
                Ahead::Void => is_over_crack = true,
                Ahead::Floor(to) if self[to].fault.is_some() => highest = highest.fmax(self[to].top),
                Ahead::Floor(to) if self[to].top < from.ground - from.max_step && (is_over_crack || cells == 1) => {
                    is_over_crack = true;
                }
                Ahead::Floor(_) if cells == 1 => break,
                Ahead::Floor(to) => return self.step_to(&from, to, highest, self.settings.climb),
            }
        }
        nearest
    }

    fn step_to(&self, from: &Floor, id: FloorId, highest: f32, max_step: f32) -> Step {
        let to: &Floor = &self[id];
        let height: f32 = highest.fmax(to.top) - from.ground.fmin(to.ground);
        let is_clear: bool =
            height <= max_step && room_between(from, to) >= self.settings.headroom && to.fault.is_none();
        Step {
            to: (height < self.settings.headroom).then_some(id),
            rise: if height > max_step { height } else { 0.0 },
            is_clear,
        }
    }

    /// Where one could go both under and over something, it gives the way that misses by less.
    fn ahead(&mut self, from: &Floor, cell: Cell) -> Ahead {
        let (column, headroom) = (self.column(cell), self.settings.headroom);
        let over: FloorId = column.clone().find(|&id| self[id].top > from.top + from.max_step).unwrap_or(column.end);
        let excess = |&id: &FloorId| {
            let height: f32 = (self[id].top - from.top).abs();
            (height / from.max_step).fmax(headroom / room_between(from, &self[id]))
        };
        let is_near = |&id: &FloorId| {
            room_between(from, &self[id]) >= self.least_room() && (self[id].top - from.top).abs() < headroom
        };
        let candidates = (over.saturating_sub(1)..=over).filter(|id| column.contains(id)).filter(is_near);
        match candidates.min_by(|a, b| excess(a).total_cmp(&excess(b))) {
            Some(id) => Ahead::Floor(id),
            None if over < column.end && self[over].bottom < from.top + headroom => Ahead::Wall,
            None => Ahead::Void,
        }
    }

    /// What is wrong with a step, or `None` if no agent of a like size could take it.
    pub fn misses(&self, from: FloorId, step: Step) -> Option<ArrayVec<Miss, 3>> {
        let (to, mut misses): (FloorId, ArrayVec<Miss, 3>) = (step.to?, ArrayVec::new());
        let (position, face) = (self.position(to), self[to].face);
        match self[to].fault {
            None => {}
            Some(Reason::Wall) => return None,
            Some(Reason::TooSteep) => {
                let tangent = |flatness_squared: f64| (flatness_squared.recip() - 1.0).sqrt();
                let ratio: f64 =
                    tangent(self.faces[face].normal.y.squared()) / tangent(self.settings.min_flatness_squared);
                misses.push(
                    Miss::new(Reason::TooSteep, self.faces[face].slope_degrees(), position, Some(face))
                        .by(ratio as f32 - 1.0),
                );
            }
            Some(reason) => misses.push(Miss::new(reason, 0.0, position, Some(face)).by(SLIP)),
        }
        if step.rise > 0.0 {
            let upper: FloorId = if self[from].top > self[to].top { from } else { to };
            // An agent that cannot climb at all would make every step as bad as the next.
            let excess: f32 =
                (step.rise - self.settings.climb) / self.settings.climb.fmax(self.settings.headroom / 8.0);
            misses.push(Miss::new(Reason::Step, step.rise, self.position(upper), Some(self[upper].face)).by(excess));
        }
        let room: f32 = room_between(&self[from], &self[to]);
        if room < self.settings.headroom {
            // The floor over another is the next in its column.
            let roof: FloorId = 1 + if self[from].ceiling < self[to].ceiling { from } else { to };
            let position = self.position(roof).with_y(self[roof].bottom.into());
            let miss = Miss::new(Reason::LowCeiling, room, position, Some(self[roof].underside));
            misses.push(miss.by(self.settings.headroom / room - 1.0));
        }
        Some(misses)
    }
}
