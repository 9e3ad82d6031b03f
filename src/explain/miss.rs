//! An explanation in Recast space, and how it compares with others.

use glam::DVec3;

use super::explanation::Reason;
use super::faces::FaceId;
use crate::util::maths::SameBits;

/// The least excess of anything that is past a limit, so that it differs from an open way.
pub(super) const LEAST_EXCESS: f32 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Miss {
    pub reason: Reason,
    /// By what share it is past its limit. What has no limit has the share that makes it as likely to be the answer.
    pub excess: f32,
    pub measure: f32,
    pub position: DVec3,
    pub sides: [DVec3; 2],
    pub face: Option<FaceId>,
    pub link: Option<u32>,
    pub has_more: bool,
}

/// What one search may pass: misses of one reason, or with `None` of all.
pub(super) type Allowance = Option<Reason>;

impl Miss {
    pub fn new(reason: Reason, measure: f32, position: DVec3, face: Option<FaceId>) -> Self {
        Self { reason, excess: 0.0, measure, position, sides: [position; 2], face, link: None, has_more: false }
    }

    pub fn by(self, excess: f32) -> Self {
        Self { excess: excess.fmax(LEAST_EXCESS), ..self }
    }
}

/// The worst excess of some misses, or infinity if one of them is not allowed.
pub(super) fn cost(misses: &[Miss], allowance: Allowance) -> f32 {
    let of =
        |miss: &Miss| if allowance.is_none_or(|reason| reason == miss.reason) { miss.excess } else { f32::INFINITY };
    misses.iter().map(of).fold(0.0, f32::fmax)
}

pub(super) fn worst(misses: &[Miss]) -> Option<Miss> {
    misses.iter().copied().max_by(|a, b| a.excess.total_cmp(&b.excess))
}
