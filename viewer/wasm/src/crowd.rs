//! The walkers, and the capsule that they keep clear of.

use glam::Vec3;
use serde_json::json;
use underfoot::{Capsule, CapsuleMove, CrowdBody, MoveResult, Walker, WalkerOptions, WalkerState};

use crate::host::attach;
use crate::scene::Scene;
use crate::{Point, Reply, Result};

/// As in model.ts.
const MAX_WALKERS: usize = 5000;
/// How far a walker with no target strolls, in metres.
const STROLL: f32 = 25.0;
/// Each is a search, so a large crowd gets its first over several steps.
const STROLLS_PER_STEP: usize = 8;

#[derive(Default)]
pub struct Walkers {
    /// From 0, in order.
    ids: Vec<u64>,
    speed: f32,
    target: Option<Point>,
    /// Those below this have had a new goal since the crowd lost its target.
    released: u64,
    draws: u64,
}

impl Scene {
    fn random_point(&mut self, centre: Point, radius: f32) -> underfoot::Result<Point> {
        self.walkers.draws += 1;
        self.navigator.random_point(self.agent, centre, radius, self.walkers.draws, &self.rules)
    }

    fn walker_options(&self, id: u64) -> WalkerOptions {
        let mut options = WalkerOptions::in_unit(self.level.scale());
        options.speed = self.walkers.speed * (0.8 + 0.04 * (id % 11) as f32);
        options.stop_distance = self.size.radius;
        (options.area_costs, options.excluded_areas) = (self.rules.area_costs, self.rules.excluded_areas);
        options
    }

    pub fn apply_rules_to_walkers(&self) -> Result<()> {
        Ok(self.walkers.ids.iter().try_for_each(|&id| self.crowd.set_walker_options(id, &self.walker_options(id)))?)
    }

    pub fn spawn(&mut self, centre: Point, radius: f32, count: usize, speed: f32) -> Result<()> {
        let first: usize = self.walkers.ids.len();
        if first + count > MAX_WALKERS {
            return Err("the viewer's limit is 5,000 walkers".into());
        }
        self.walkers.speed = speed;
        for id in (first as u64..).take(count) {
            let place: Point = self.random_point(centre, radius)?;
            self.crowd.add(id, self.agent, place, &self.walker_options(id))?;
            self.walkers.ids.push(id);
            // A target may have lost its navmesh since. The walker then stands.
            self.walkers.target.map(|target| self.crowd.set_target(id, target));
        }
        Ok(())
    }

    /// With no target, each strolls about.
    pub fn send(&mut self, target: Option<Point>) -> Result<()> {
        if let Some(target) = target {
            self.walkers.ids.iter().try_for_each(|&id| self.crowd.set_target(id, target))?;
        }
        (self.walkers.target, self.walkers.released) = (target, 0);
        Ok(())
    }

    pub fn clear_crowd(&mut self) -> Result<()> {
        Ok(std::mem::take(&mut self.walkers).ids.into_iter().try_for_each(|id| self.crowd.remove(id))?)
    }

    fn start_strolls(&mut self, walkers: &[Walker]) {
        let released: u64 = self.walkers.released;
        let is_free = |&(walker, id): &(&Walker, u64)| {
            id >= released || matches!(walker.state, WalkerState::Idle | WalkerState::Arrived | WalkerState::NoWay)
        };
        for (walker, id) in walkers.iter().zip(0..).filter(is_free).take(STROLLS_PER_STEP) {
            self.walkers.released = self.walkers.released.max(id + 1);
            // With a crate on top of it, it has nowhere to go, and tries again.
            let goal = self.random_point(walker.position, STROLL / self.level.scale());
            goal.and_then(|goal| self.crowd.set_target(id, goal)).ok();
        }
    }

    /// Gives each walker's position, and its place in WALKER_STATES of model.ts.
    pub fn step_crowd(&mut self, seconds: f32) -> Reply {
        if seconds > 0.0 {
            self.crowd.update(seconds)?;
        }
        let mut walkers: Vec<Walker> = Vec::with_capacity(self.walkers.ids.len());
        self.crowd.walkers(&self.walkers.ids, |walker| walkers.extend(walker))?;
        let strolls: bool = self.walkers.target.is_none();
        if strolls {
            self.start_strolls(&walkers);
        }
        let describe = |walker: &Walker| {
            let state: f32 = match walker.state {
                WalkerState::Idle | WalkerState::Arrived if !strolls => 1.0,
                WalkerState::OnLink => 2.0,
                WalkerState::NoWay | WalkerState::OffNavmesh => 3.0,
                _ => 0.0,
            };
            Vec3::from(walker.position).extend(state).to_array()
        };
        Ok(attach(&walkers.iter().flat_map(describe).collect::<Vec<f32>>()))
    }

    pub fn move_capsule(&self, feet: Point, previous_flags: u32, displacement: Point, seconds: f32) -> Reply {
        let (height, up) = (self.size.height, self.level.up());
        let radius: f32 = self.size.radius.clamp(height / 40.0, height / 2.0);
        let [a, b] = [radius, height - radius].map(|rise| (Vec3::from(feet) + up * rise).into());
        let wish = CapsuleMove { capsule: Capsule { a, b, radius }, displacement, previous_flags };
        let (mut results, (options, _)) = ([MoveResult::NONE], self.navigator.character_options(self.agent)?);
        self.level.world.move_capsule(&[wish], &options, &Default::default(), &mut results)?;

        let moved = Vec3::from(results[0].displacement);
        let feet: Point = (Vec3::from(feet) + moved).into();
        self.crowd.set_body(0, &CrowdBody::new(feet, (moved / seconds).into(), radius, height))?;
        Ok(json!({ "feet": feet, "flags": results[0].flags }))
    }
}
