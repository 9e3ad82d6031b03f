//! A move along the ground: strides that each slide, step up where they must, and come down again.

use glam::DVec3;

use super::{MoveResult, Mover, Progress};
use crate::query::contact::Found;
use crate::query::ground_placement::LEAST_TREAD;
use crate::util::maths::SameBits;

/// A longer move takes longer strides. It follows the ground less closely, but passes through nothing.
const MAX_STRIDES: f64 = 32.0;

/// A stride that landed more than a step up. It may have passed over a stair that a shorter one would land on.
struct TooLong;

impl<'a> Mover<'_, 'a> {
    /// `rise` is not positive, and counts only once the ground is left.
    pub(super) fn walk(&self, progress: &mut Progress<'a>, rise: f64) {
        let length = self.heading.length();
        if length <= self.negligible() {
            return;
        }
        // Short strides make a fast character, or a long frame, take the same way as a slow one.
        let mut strides = (length / self.body.radius).ceil().fmin(MAX_STRIDES);
        let (mut left, most) = (strides, strides / LEAST_TREAD);
        while left > 0.0 {
            let from = progress.position;
            let may_shorten = strides < most && length / strides > self.toe();
            if self.take_stride(progress, self.heading / strides, may_shorten).is_err() {
                (strides, left) = (2.0 * strides, 2.0 * left);
                continue;
            }
            left -= 1.0;
            if progress.ground.is_none() {
                return self.fly(progress, self.heading * (left / strides), rise * ((left + 1.0) / strides));
            }
            if progress.position.distance(from) <= self.negligible() {
                return;
            }
        }
    }

    fn take_stride(&self, progress: &mut Progress<'a>, stride: DVec3, may_shorten: bool) -> Result<(), TooLong> {
        let (from, ground) = (progress.position, progress.ground);
        let plain = self.slide(from, stride, 0.0, f64::INFINITY);
        if let Some(step) = self.best_step(progress, stride, &plain, may_shorten)? {
            progress.go_on(&step);
            progress.ground = step.ground;
        } else {
            progress.go_on(&plain);
            self.settle(progress, self.snap_distance + self.height(plain.position - from).fmax(0.0));
            // An edge that it ran into ties with the floor, and the next stride would measure its step from there.
            if plain.obstacle.is_some() && progress.ground.is_some_and(|edge| !self.slope.allows(edge.contact.normal)) {
                progress.ground = self.contacts(progress.position).1.or(progress.ground);
            }
        }
        // Coming down a steep side can undo more than the stride gained. Going only forwards rules out all jitter.
        if (progress.position - from).dot(stride) < 0.0 {
            (progress.position, progress.ground) = (from, ground);
        }
        Ok(())
    }

    /// A stride over what was in the way of `plain`, if that gets farther.
    fn best_step(
        &self,
        start: &Progress<'a>,
        stride: DVec3,
        plain: &Progress<'a>,
        may_shorten: bool,
    ) -> Result<Option<Progress<'a>>, TooLong> {
        let (Some(ground), Some(obstacle)) = (&start.ground, &plain.obstacle) else { return Ok(None) };
        let lost = (start.position + stride - plain.position).dot(stride);
        if !plain.may_step || self.step_height == 0.0 || lost <= 1e-3 * stride.length_squared() {
            return Ok(None);
        }
        // Steps are measured between the points touched, since the round end would ride up higher ones.
        let stood = self.height(ground.contact.point);
        // It touches the ground short of the step, and a ramp or a low tread may rise in between.
        let foot = self.foot_of(&obstacle.contact, self.height(obstacle.contact.point) - stood);
        let base = foot.filter(|foot| (stood..=stood + self.step_height).contains(foot)).unwrap_or(stood);
        let highest_floor = base + self.step_height + self.slop;
        let feet = self.height(self.lower_end(start.position)) - self.body.radius;
        let gain = |step: &Progress<'_>| (step.position - plain.position).dot(stride);
        // Beside a wall that takes most of the stride, all that a step can win is the little that is left along the wall.
        let is_worth = |step: &Progress<'_>| {
            let won: f64 = self.level_part(step.position - plain.position).length_squared();
            gain(step) > 0.01 * lost
                || (step.flags & MoveResult::STEPPED_UP != 0 && gain(step) > (0.5 * won).fmax(1e-6 * lost))
        };
        let attempt = |top: f64| {
            let is_too_high = |landing: &Found<'a>| self.height(landing.contact.point) > highest_floor;
            let is_wall = |landing: &Found<'a>| is_too_high(landing) || self.only_grazes(landing);
            let mut step = self.step(start.position, stride, top - feet, highest_floor);
            if may_shorten && step.ground.as_ref().is_some_and(is_too_high) {
                return Err(TooLong);
            }
            let first_below = || Some(self.advance(&mut { step.position }, self.up * (feet - top), &|_, _| false)?.0);
            if let Some(wall) = step.ground.map_or_else(first_below, |landing| Some(landing).filter(is_wall)) {
                // The raised capsule has gone over the top of a low wall. It goes along that instead, just clear of it.
                let away: DVec3 = self.level_part(wall.contact.normal).normalize_or_zero();
                let along: DVec3 = stride - away * (stride.dot(away) - 2.0 * self.slop).fmin(0.0);
                step = self.step(start.position, along, top - feet, highest_floor);
                step.ground = step.ground.filter(|landing| !is_wall(landing));
            }
            Ok((step.ground.is_some() && is_worth(&step)).then_some(step))
        };
        let high = attempt(highest_floor)?;
        // Under a low lintel there may be room to clear a sill, though not to rise a whole step.
        let sill = self.height(obstacle.contact.point) + self.slop;
        let has_sill = sill < highest_floor && obstacle.contact.normal.dot(self.up) > 1e-3;
        if !has_sill || high.as_ref().is_some_and(|step| step.obstacle.is_none()) {
            return Ok(high);
        }
        Ok(attempt(sill)?.into_iter().chain(high).max_by(|a, b| gain(a).total_cmp(&gain(b))))
    }

    /// Up by `lift`, along the stride, and down again. It walks up nothing above `highest_floor`.
    fn step(&self, from: DVec3, stride: DVec3, lift: f64, highest_floor: f64) -> Progress<'a> {
        let mut raised = from;
        self.advance(&mut raised, self.up * lift.fmax(0.0), &|_, _| false);
        let mut step = self.slide(raised, stride, 0.0, highest_floor);
        let reach = self.height(step.position - from).fmax(0.0) + self.snap_distance;
        self.settle(&mut step, reach);
        if self.height(step.position - from) > self.slop {
            step.flags |= MoveResult::STEPPED_UP;
        }
        step
    }
}
