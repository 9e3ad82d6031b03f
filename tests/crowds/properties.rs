//! Random levels, links, edits, orders, sizes and frame rates. `UNDERFOOT_SEED` picks one seed of the long run.

use fastrand::Rng;
use glam::{Vec3, Vec3Swizzles, vec3};
use underfoot::*;

use crate::scene::*;

const MUD: u8 = 5;
const DECK: [Vec3; 2] = [vec3(4.0, 2.5, -12.0), vec3(12.0, 2.5, -2.0)];

/// A yard with walls, mud, a deck and an island, and a host that keeps changing it.
pub struct Game {
    pub scene: Scene,
    random: Rng,
    agents: Vec<u32>,
    targets: Vec<Vec3>,
    walls: Vec<u64>,
}

impl Game {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let offset = vec3(random.f32(), 0.001, random.f32()) * [20.0, 20.0, 1000.0, 10_000.0][random.usize(..4)];
        let rate = [10.0, 20.0, 30.0, 60.0, 60.0, 144.0, 240.0][random.usize(..7)];
        let mut scene = Scene::with_jumper(Setting { angle: random.f32() * 6.3, offset, rate });
        scene.add_agent(0.4 + 0.3 * random.f32(), false);
        scene.floor(at(-14.0, -14.0), at(14.0, 6.0));
        scene.floor(at(-14.0, 6.0), at(-4.0, 14.0));
        scene.floor_of(at(-4.0, 6.0), at(14.0, 14.0), MUD);
        scene.floor(DECK[0], DECK[1]);
        scene.floor(at(-26.0, -5.0), at(-16.0, 5.0));
        let mut game = Self { scene, random, agents: Vec::new(), targets: Vec::new(), walls: Vec::new() };
        let [first, second] = [game.between(-4.0, 4.0), game.between(-11.0, -3.0)];
        game.scene.link(1, at(-13.0, first), at(-17.0, first));
        game.scene.link(2, at(2.5, second), vec3(5.0, 2.5, second));
        game.scene.link(3, vec3(8.0, 2.5, -3.0), at(8.0, -0.5));
        (0..game.random.usize(3..10)).for_each(|_| game.add_wall());
        game.scene.bake();
        for _ in 0..game.random.usize(0..4) {
            let (place, radius) = (game.anywhere(PERSON), game.between(0.2, 1.0));
            game.scene.body(place, radius);
        }
        (0..game.random.usize(4..28)).for_each(|_| game.add_walker());
        game
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    /// It keeps off the walkers, who could not help being inside it, and from under the deck.
    fn add_wall(&mut self) {
        let (middle, length) = (at(self.between(-10.0, 12.0), self.between(-12.0, 12.0)), self.between(0.5, 4.0));
        let half = vec3(length, 2.2, self.between(0.1, 0.6));
        let is_clear =
            self.scene.members.iter().all(|member| member.position.xz().distance(middle.xz()) > length + 1.5);
        if is_clear && (middle.x + length < 1.0 || middle.z - length > 1.0) && middle.x - length > -12.0 {
            let angle = self.between(0.0, 3.2);
            self.walls.push(self.scene.add_box(
                middle - half,
                middle + half,
                angle,
                &changed(|options: &mut ObjectOptions| options.area = 0),
            ));
        }
    }

    fn anywhere(&mut self, agent: u32) -> Vec3 {
        loop {
            let point = vec3(self.between(-26.0, 14.0), 2.5 * self.random.u8(0..2) as f32, self.between(-14.0, 14.0));
            let options = changed(|options: &mut PathOptions| options.search_height = Some(0.3));
            if let Ok((point, _)) = self.scene.navigator.nearest_point(agent, self.scene.to_world(point), &options) {
                return self.scene.to_scene(point);
            }
        }
    }

    fn free_place(&mut self, agent: u32) -> Vec3 {
        loop {
            let place = self.anywhere(agent);
            let taken = self
                .scene
                .members
                .iter()
                .map(|member| member.position)
                .chain(self.scene.bodies.iter().map(|body| body.0));
            if taken.chain(self.targets.iter().copied()).all(|other| other.xz().distance(place.xz()) > 2.0) {
                return place;
            }
        }
    }

    fn add_walker(&mut self) {
        let mut options = WalkerOptions::default();
        (options.speed, options.acceleration) = (self.between(1.5, 8.0), self.between(1.0, 30.0));
        options.area_costs[usize::from(MUD)] = [1.0, 3.0, 50.0][self.random.usize(..3)];
        options.turn_rate_degrees = if self.random.u8(..8) == 0 { self.between(90.0, 720.0) } else { 0.0 };
        options.priority = u8::from(self.random.u8(..8) == 0);
        let agent = [PERSON, PERSON, JUMPER, JUMPER, 2][self.random.usize(..5)];
        let ends = [self.free_place(agent), self.free_place(agent)];
        self.scene.send_with(agent, ends, &options);
        self.agents.push(agent);
        self.targets.push(ends[1]);
    }

    /// One of the things that a host does.
    pub fn meddle(&mut self) {
        let (id, link) = (self.random.usize(..self.agents.len()), self.random.u32(1..4));
        match self.random.u8(..10) {
            0 => self.add_wall(),
            1 => self.walls.pop().into_iter().for_each(|wall| self.scene.world.remove_object(wall).unwrap()),
            2 => self.scene.navigator.set_link_enabled(link, self.random.bool()).unwrap(),
            3 => {
                let velocity = at(self.between(-3.0, 3.0), self.between(-3.0, 3.0));
                self.scene.crowd.set_velocity(id as u64, velocity.into()).unwrap();
            }
            4 => {
                let place = self.free_place(self.agents[id]);
                self.scene.crowd.teleport(id as u64, self.scene.to_world(place)).unwrap();
                self.scene.members[id].was_put = true;
            }
            5 => _ = self.scene.crowd.leave_link(id as u64),
            6 => self.scene.crowd.replan(id as u64).unwrap(),
            _ => {
                self.targets[id] = self.free_place(self.agents[id]);
                self.scene.aim(id, self.targets[id]);
            }
        }
        self.scene.bake();
    }

    /// The scene's own checks cover leaps and overlaps. These cover the level and the budget.
    fn run(&mut self, seconds: f32) {
        let mut steps = self.scene.crowd.stats().unwrap().planning_steps;
        self.scene.run(seconds, |scene| {
            let before = std::mem::replace(&mut steps, scene.crowd.stats().unwrap().planning_steps);
            assert!(steps - before < 3 * 1024, "{} steps", steps - before);
        });
        for (id, member) in self.scene.members.iter().enumerate().filter(|(_, member)| member.now.link.is_none()) {
            let mut hit = [Hit::MISS];
            let waist = Vec3::from(member.now.position) + Vec3::Y;
            self.scene
                .world
                .closest_point(&[waist.into()], 0.7 * member.radius, &Default::default(), &mut hit)
                .unwrap();
            assert!(!hit[0].is_hit(), "in a wall: {}", self.scene.describe(id));
        }
    }

    /// Whether a walker is where it should end, or truly has no way there.
    fn has_ended(&self, id: usize) -> bool {
        let (member, target) = (&self.scene.members[id], self.targets[id]);
        let has_way = || {
            let to = self.scene.to_world(target);
            self.scene
                .navigator
                .is_reachable(self.agents[id], member.now.position, to, &Default::default())
                .unwrap_or(false)
        };
        member.now.velocity == [0.0; 3]
            && match member.now.state {
                WalkerState::Arrived => member.position.distance(target) < 5.0 * member.radius,
                WalkerState::NoWay => !has_way(),
                WalkerState::Walking => member.now.is_blocked && self.could_be_shut_out(id),
                _ => false,
            }
    }

    /// Only a body or one of a higher priority can shut a way for good, and it must be near a link or a wall to do so.
    fn could_be_shut_out(&self, id: usize) -> bool {
        let own = &self.scene.members[id];
        let superiors = self.scene.members.iter().filter(|other| other.options.priority > own.options.priority);
        let mut fixtures =
            superiors.map(|other| (other.position, other.radius)).chain(self.scene.bodies.iter().copied());
        fixtures.any(|(place, radius)| place.distance(own.position) < radius + 12.0)
    }
}

/// Gives how many walkers arrive, how many end blocked, and how many there are.
fn play(seed: u64) -> [usize; 3] {
    let mut game = Game::new(seed);
    for _ in 0..20 {
        game.run(0.5);
        game.meddle();
    }
    let ids = 0..game.targets.len();
    for id in ids.clone() {
        if game.scene.crowd.set_target(id as u64, game.scene.to_world(game.targets[id])).is_err() {
            game.targets[id] = game.free_place(game.agents[id]);
            game.scene.aim(id, game.targets[id]);
        }
    }
    loop {
        game.run(0.5);
        let late: Vec<usize> = ids.clone().filter(|&id| !game.has_ended(id)).collect();
        if late.is_empty() {
            let count = |is: fn(&Walker) -> bool| game.scene.members.iter().filter(|member| is(&member.now)).count();
            return [count(|now| now.state == WalkerState::Arrived), count(|now| now.is_blocked), ids.len()];
        }
        let list = || {
            late.iter()
                .map(|&id| format!("to {:.2}: {}", game.targets[id], game.scene.describe(id)))
                .collect::<Vec<_>>()
        };
        assert!(game.scene.seconds < 150.0, "late:\n{}", list().join("\n"));
    }
}

fn play_all(seeds: impl IntoIterator<Item = u64>) {
    let (mut sums, mut failed) = ([0; 3], Vec::new());
    for seed in seeds {
        match std::panic::catch_unwind(|| play(seed)) {
            Ok(counts) => sums = [0, 1, 2].map(|index| sums[index] + counts[index]),
            Err(_) => {
                println!("That was seed {seed}.");
                failed.push(seed);
            }
        }
    }
    let [arrived, blocked, all] = sums;
    println!("Of {all} walkers, {arrived} arrive and {blocked} are blocked.");
    assert!(failed.is_empty(), "seeds {failed:?} fail");
    assert!(all < 100 || (10 * arrived > 8 * all && 20 * blocked < all));
}

#[test]
fn random_games_keep_the_promises() {
    play_all(0..16);
}

#[test]
fn games_with_someone_in_the_way_at_a_link_keep_the_promises() {
    play_all([139, 156, 285, 656, 704, 770]);
}

#[test]
#[ignore = "slow"]
fn many_random_games_keep_the_promises() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let first = number("UNDERFOOT_SEED");
    let count = number("UNDERFOOT_SEEDS").unwrap_or(if first.is_some() { 1 } else { 1000 });
    play_all(first.unwrap_or(16)..first.unwrap_or(16) + count);
}
