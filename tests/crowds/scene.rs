//! A level of boxes with a crowd on it. Every update is checked against the promises that hold at all times.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles, vec3};
use underfoot::*;

pub const RADIUS: f32 = 0.3;
pub const HEIGHT: f32 = 1.8;
pub const PERSON: u32 = 0;
pub const JUMPER: u32 = 1;

/// A scene's angle to the tile grid and its offset, and its updates a second.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub angle: f32,
    pub offset: Vec3,
    pub rate: f32,
}

pub const PLAIN: Setting = Setting { angle: 0.0, offset: Vec3::ZERO, rate: 60.0 };
pub const SETTINGS: [Setting; 4] = [
    PLAIN,
    Setting { angle: 0.6, offset: vec3(7.3, 1.0, -4.1), rate: 10.0 },
    Setting { angle: 2.2, offset: vec3(9600.0, -20.0, 311.0), rate: 30.0 },
    Setting { angle: 4.0, offset: vec3(-50.0, 0.0, 18.0), rate: 240.0 },
];

pub fn at(x: f32, z: f32) -> Vec3 {
    vec3(x, 0.0, z)
}

pub fn changed<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}

pub struct Member {
    pub options: WalkerOptions,
    pub radius: f32,
    /// As last read, with its position in the scene's own frame.
    pub now: Walker,
    pub position: Vec3,
    /// Set until the next update, for one that the host has put somewhere.
    pub was_put: bool,
}

pub struct Scene {
    pub world: Arc<World>,
    pub navigator: Arc<Navigator>,
    pub crowd: Crowd,
    pub setting: Setting,
    pub members: Vec<Member>,
    /// Cylinders that stand still, with their radii.
    pub bodies: Vec<(Vec3, f32)>,
    pub seconds: f32,
    /// How fast the ground may carry a walker.
    pub ground_speed: f32,
    pub checks_overlaps: bool,
    radii: Vec<f32>,
    objects: u64,
}

impl Scene {
    pub fn new(setting: Setting) -> Self {
        let world = Arc::new(World::new(&Default::default()).unwrap());
        let navigator = Arc::new(Navigator::new(world.clone(), &Default::default()).unwrap());
        let crowd = Crowd::new(navigator.clone(), &Default::default()).unwrap();
        let (members, bodies, radii) = Default::default();
        let mut scene = Self {
            world,
            navigator,
            crowd,
            setting,
            members,
            bodies,
            seconds: 0.0,
            ground_speed: 0.0,
            checks_overlaps: true,
            radii,
            objects: 0,
        };
        scene.add_agent(RADIUS, false);
        scene
    }

    pub fn with_jumper(setting: Setting) -> Self {
        let mut scene = Self::new(setting);
        scene.add_agent(RADIUS, true);
        scene
    }

    /// With a floor between two corners.
    pub fn open(setting: Setting, low: Vec3, high: Vec3) -> Self {
        let mut scene = Self::new(setting);
        scene.floor(low, high);
        scene.bake();
        scene
    }

    pub fn add_agent(&mut self, radius: f32, jumps: bool) -> u32 {
        let options = changed(|options: &mut AgentOptions| {
            (options.radius, options.height) = (radius, HEIGHT);
            (options.max_drop, options.max_jump) = if jumps { (4.0, 2.5) } else { (0.0, 0.0) };
        });
        self.radii.push(radius);
        self.navigator.add_agent(&options).unwrap()
    }

    fn frame(&self) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(self.setting.angle), self.setting.offset)
    }

    pub fn to_world(&self, point: Vec3) -> [f32; 3] {
        self.frame().transform_point3(point).into()
    }

    pub fn to_scene(&self, point: [f32; 3]) -> Vec3 {
        Quat::from_rotation_y(-self.setting.angle) * (Vec3::from(point) - self.setting.offset)
    }

    pub fn pose(&self, middle: Vec3, angle: f32) -> Transform {
        let pose = self.frame() * Affine3A::from_rotation_translation(Quat::from_rotation_y(angle), middle);
        let columns = pose.to_cols_array_2d();
        Transform { rows: [0, 1, 2].map(|row| columns.map(|column| column[row])) }
    }

    pub fn add_box(&mut self, low: Vec3, high: Vec3, angle: f32, options: &ObjectOptions) -> u64 {
        let mesh = Arc::new(Mesh::cuboid(((high - low) / 2.0).into(), &Default::default()).unwrap());
        self.objects += 1;
        self.world.add_object(self.objects, mesh, &self.pose(low.midpoint(high), angle), options).unwrap();
        self.objects
    }

    /// A box that stands on `low`'s level.
    pub fn block(&mut self, low: Vec3, high: Vec3, height: f32) -> u64 {
        self.add_box(low, high.with_y(low.y + height), 0.0, &Default::default())
    }

    pub fn floor(&mut self, low: Vec3, high: Vec3) -> u64 {
        self.floor_of(low, high, ObjectOptions::default().area)
    }

    pub fn floor_of(&mut self, low: Vec3, high: Vec3, area: u8) -> u64 {
        self.add_box(
            low - Vec3::Y * 0.2,
            high.with_y(low.y),
            0.0,
            &changed(|options: &mut ObjectOptions| options.area = area),
        )
    }

    pub fn link(&self, id: u32, start: Vec3, end: Vec3) {
        self.navigator.add_link(id, self.to_world(start), self.to_world(end), &Default::default()).unwrap();
    }

    pub fn bake(&self) {
        self.navigator.wait(|_, _| {}).unwrap();
    }

    pub fn body(&mut self, position: Vec3, radius: f32) {
        let body = CrowdBody::new(self.to_world(position), [0.0; 3], radius, HEIGHT);
        self.crowd.set_body(self.bodies.len() as u64, &body).unwrap();
        self.bodies.push((position, radius));
    }

    pub fn add(&mut self, agent: u32, position: Vec3, options: &WalkerOptions) -> usize {
        let id = self.members.len();
        self.crowd.add(id as u64, agent, self.to_world(position), options).unwrap();
        let (now, radius) = (self.crowd.walker(id as u64).unwrap(), self.radii[agent as usize]);
        let position = self.to_scene(now.position);
        self.members.push(Member { options: options.clone(), radius, now, position, was_put: false });
        id
    }

    pub fn aim(&self, id: usize, target: Vec3) {
        self.crowd.set_target(id as u64, self.to_world(target)).unwrap();
    }

    pub fn send_with(&mut self, agent: u32, [start, target]: [Vec3; 2], options: &WalkerOptions) -> usize {
        let id = self.add(agent, start, options);
        self.aim(id, target);
        id
    }

    pub fn send(&mut self, start: Vec3, target: Vec3) -> usize {
        self.send_with(PERSON, [start, target], &Default::default())
    }

    pub fn guard(&mut self, position: Vec3) -> usize {
        self.add(PERSON, position, &changed(|options: &mut WalkerOptions| options.speed = 0.0))
    }

    pub fn set_options(&mut self, id: usize, change: impl FnOnce(&mut WalkerOptions)) {
        change(&mut self.members[id].options);
        self.crowd.set_walker_options(id as u64, &self.members[id].options).unwrap();
    }

    pub fn update(&mut self) {
        let seconds = self.setting.rate.recip();
        self.crowd.update(seconds).unwrap();
        self.seconds += seconds;
        let rounding = 1e-3 + 8.0 * f32::EPSILON * self.setting.offset.length();
        let before: Vec<Vec3> = self.members.iter().map(|member| member.position).collect();
        for (id, &before) in before.iter().enumerate() {
            let now = self.crowd.walker(id as u64).unwrap();
            let position = self.to_scene(now.position);
            let member = &mut self.members[id];
            (member.now, member.position) = (now, position);
            let (step, most) = (position - before, (member.options.speed + self.ground_speed) * seconds + rounding);
            let is_short = step.xz().length() <= most && step.y.abs() <= most + HEIGHT / 2.0;
            assert!(is_short || member.was_put, "{id} leaps by {step}: {}", self.describe(id));
        }
        if self.checks_overlaps {
            self.check_overlaps(&before, 0.01 + rounding);
        }
        self.members.iter_mut().for_each(|member| member.was_put = false);
    }

    /// Those that the host has put on top of each other may only come apart.
    fn check_overlaps(&self, before: &[Vec3], slack: f32) {
        let overlap = |first: Vec3, second: Vec3, reach: f32| {
            (reach - first.xz().distance(second.xz())).min(HEIGHT - 0.2 - (first.y - second.y).abs())
        };
        let mut order: Vec<usize> = (0..self.members.len()).collect();
        order.sort_by(|&a, &b| self.members[a].position.x.total_cmp(&self.members[b].position.x));
        for (place, &id) in order.iter().enumerate().filter(|(_, id)| !self.members[**id].was_put) {
            let own = &self.members[id];
            let near =
                order[place + 1..].iter().take_while(|&&other| self.members[other].position.x < own.position.x + 1.5);
            for (&other_id, other) in near.map(|id| (id, &self.members[*id])).filter(|(_, other)| !other.was_put) {
                let reach = own.radius + other.radius;
                assert!(
                    overlap(own.position, other.position, reach) <= slack
                        || overlap(before[id], before[other_id], reach) > slack,
                    "they overlap:\n{}\n{}",
                    self.describe(id),
                    self.describe(other_id)
                );
            }
            for &(body, radius) in &self.bodies {
                let is_outside = |position: Vec3| overlap(position, body, own.radius + radius) <= slack;
                assert!(is_outside(own.position) || !is_outside(before[id]), "in a body: {}", self.describe(id));
            }
        }
    }

    pub fn run(&mut self, seconds: f32, mut each_update: impl FnMut(&mut Self)) {
        for _ in 0..(seconds * self.setting.rate).round() as usize {
            self.update();
            each_update(self);
        }
    }

    /// Runs until no walker is on its way, and fails if that takes longer than `limit`. Gives the seconds.
    #[track_caller]
    pub fn finish_with(&mut self, limit: f32, mut each_update: impl FnMut(&mut Self)) -> f32 {
        let start = self.seconds;
        loop {
            self.update();
            each_update(self);
            let is_done = |member: &Member| matches!(member.now.state, WalkerState::Arrived | WalkerState::Idle);
            let late = (0..self.members.len()).filter(|&id| !is_done(&self.members[id]));
            if late.clone().next().is_none() {
                return self.seconds - start;
            }
            let list = || late.clone().take(8).map(|id| self.describe(id)).collect::<Vec<_>>().join("\n");
            assert!(self.seconds - start < limit, "{} are late:\n{}", late.clone().count(), list());
        }
    }

    #[track_caller]
    pub fn finish(&mut self, limit: f32) -> f32 {
        self.finish_with(limit, |_| {})
    }

    #[track_caller]
    pub fn assert_at(&self, id: usize, target: Vec3) {
        let member = &self.members[id];
        let is_there = member.now.state == WalkerState::Arrived && member.position.distance(target) < RADIUS + 0.05;
        assert!(is_there, "not at {target}: {}", self.describe(id));
    }

    pub fn describe(&self, id: usize) -> String {
        let Member { now, position, options, .. } = &self.members[id];
        format!(
            "{id} is {:?} at {position:.2}, bound for {:.2} with {:.1} left, at {:.2} of {:.1}, blocked {} for {:.1} s, \
             planning {}, after {:.2} s in {:?}",
            now.state,
            self.to_scene(now.next_corner),
            now.distance_left,
            Vec3::from(now.velocity).length(),
            options.speed,
            now.is_blocked,
            now.blocked_seconds,
            now.is_planning,
            self.seconds,
            self.setting
        )
    }
}
