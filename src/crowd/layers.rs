//! Avoidance layers: who gives way to whom, and who ignores whom.

use crate::error::{Error, Result};

pub(super) const LAYERS: usize = 32;

/// What the walkers of one avoidance layer do about the walkers and bodies of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Avoidance {
    /// They avoid them, and priorities say who gives way.
    #[default]
    Avoid,
    /// They give way to them, whatever their priorities are.
    GiveWay,
    /// They walk as if those were not there.
    Ignore,
}

/// How one layer stands to the others. Each mask has a bit for each of those.
#[derive(Clone, Copy, Default)]
pub(super) struct Manners {
    pub ignores: u32,
    pub gives_way: u32,
    ignored_by: u32,
    given_way_by: u32,
}

impl Manners {
    #[inline(always)]
    pub fn ignores(&self, layer: u8) -> bool {
        self.ignores >> (layer & 31) & 1 != 0
    }

    #[inline(always)]
    pub fn is_ignored_by(&self, layer: u8) -> bool {
        self.ignored_by >> (layer & 31) & 1 != 0
    }

    /// What another's priority counts as. Two layers that give way to each other are left with their priorities.
    #[inline(always)]
    pub fn priority_of(&self, layer: u8, priority: u8) -> i32 {
        let bit = |mask: u32| (mask >> (layer & 31) & 1) as i32;
        i32::from(priority) + 256 * (bit(self.gives_way) - bit(self.given_way_by))
    }
}

#[derive(Clone, Default)]
pub(super) struct Layers([Manners; LAYERS]);

impl Layers {
    #[inline(always)]
    pub fn of(&self, layer: u8) -> Manners {
        self.0[usize::from(layer & 31)]
    }

    pub fn set(&mut self, layer: u8, other: u8, avoidance: Avoidance) {
        let set = |mask: &mut u32, bit: u8, is_set: bool| *mask = *mask & !(1 << bit) | u32::from(is_set) << bit;
        let (ignores, gives_way) = (avoidance == Avoidance::Ignore, avoidance == Avoidance::GiveWay);
        set(&mut self.0[usize::from(layer)].ignores, other, ignores);
        set(&mut self.0[usize::from(layer)].gives_way, other, gives_way);
        set(&mut self.0[usize::from(other)].ignored_by, layer, ignores);
        set(&mut self.0[usize::from(other)].given_way_by, layer, gives_way);
    }
}

/// An error calls it `name`.
pub(super) fn checked_layer(layer: u8, name: &'static str) -> Result<u8> {
    if usize::from(layer) < LAYERS { Ok(layer) } else { Err(Error::invalid("must be from 0 to 31").about(name)) }
}
