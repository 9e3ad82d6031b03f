//! Tells from a deck's poses whether it travels, rests, or only sways at its moorings. Its clock is the host's updates.

use glam::DVec3;

use crate::geometry::Aabb;
use crate::navmesh::DeckPose;
use crate::util::maths::SameBits;

/// Two moves that are no more than this many updates apart are a journey. One alone puts the object somewhere.
const LONGEST_STRIDE: u64 = 30;
/// A deck is at rest once it has missed three of its moves, and at least this many updates have passed.
const LEAST_REST: u64 = 8;
/// It sways if it stays near one pose for this many updates, and meanwhile covers this many times its widest swing.
const SWAY_UPDATES: u64 = 120;
const SWAY_SWINGS: f64 = 3.0;

/// How far any corner of a box is from itself between two poses.
pub(super) fn distance(bounds: &Aabb, first: &DeckPose, second: &DeckPose) -> f64 {
    let (low, high) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
    let gap = |corner: usize| {
        let corner = DVec3::select([1, 2, 4].map(|bit| corner & bit != 0).into(), high, low);
        first.outwards.transform_point3(corner).distance_squared(second.outwards.transform_point3(corner))
    };
    (0..8).map(gap).fold(0.0, f64::fmax).sqrt()
}

/// The poses round one since some update.
#[derive(Clone, Copy)]
pub(super) struct Sway {
    pub center: DeckPose,
    pub widest: f64,
    covered: f64,
    since: u64,
}

pub(super) struct Motion {
    pub pose: DeckPose,
    moved_at: Option<u64>,
    /// The updates between its last two moves.
    stride: u64,
    sway: Sway,
}

impl Motion {
    pub fn new(pose: DeckPose) -> Self {
        Self {
            pose,
            moved_at: None,
            stride: u64::MAX,
            sway: Sway { center: pose, widest: 0.0, covered: 0.0, since: 0 },
        }
    }

    /// A sway is no wider than `most_sway`.
    pub fn note(&mut self, pose: DeckPose, now: u64, bounds: &Aabb, most_sway: f64) {
        if pose == self.pose {
            return;
        }
        self.stride = self.moved_at.replace(now).map_or(u64::MAX, |before| now - before);
        self.sway.widest = self.sway.widest.fmax(distance(bounds, &self.sway.center, &pose));
        self.sway.covered += distance(bounds, &self.pose, &pose);
        self.pose = pose;
        if self.sway.widest > most_sway || !self.is_travelling() {
            self.sway = Sway { center: pose, widest: 0.0, covered: 0.0, since: now };
        }
    }

    pub fn is_travelling(&self) -> bool {
        self.stride <= LONGEST_STRIDE
    }

    pub fn is_at_rest(&self, now: u64) -> bool {
        let rest: u64 = self.stride.saturating_mul(3).clamp(LEAST_REST, LONGEST_STRIDE);
        self.moved_at.is_none_or(|moved_at| now - moved_at >= rest)
    }

    /// Gives a sway once, and then watches for the next.
    pub fn take_sway(&mut self, now: u64) -> Option<Sway> {
        let has_swayed: bool =
            now - self.sway.since >= SWAY_UPDATES && self.sway.covered > SWAY_SWINGS * self.sway.widest;
        has_swayed.then(|| {
            std::mem::replace(&mut self.sway, Sway { center: self.pose, widest: 0.0, covered: 0.0, since: now })
        })
    }
}
