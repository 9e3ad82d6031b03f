//! The links that the navigator makes: that they are there, and that a whole body can take them.

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use underfoot::{AgentOptions, Capsule, DROP_LINK, JUMP_LINK, NavigatorOptions, PathOptions, PathStatus, WaterOptions};

use crate::level::{Level, Route, Units, at, with};
use crate::towns::between;

/// A level whose content is turned by an angle, anywhere among the tiles.
struct Yard {
    level: Level,
    angle: f32,
    agent: AgentOptions,
}

impl Yard {
    /// The agent has this radius, `max_drop`, `max_jump` and `max_jump_up`.
    fn new(seed: u64, sizes: [f32; 4]) -> Self {
        let mut rng = Rng::with_seed(seed);
        let offset = at(between(&mut rng, -20.0, 20.0), between(&mut rng, -20.0, 20.0));
        let units = match seed % 5 {
            3 => Units { z_up: true, scale: 40.0, offset },
            4 => Units { offset: offset + vec3(9000.0, 200.0, -4000.0), ..Units::PLAIN },
            _ => Units { offset, ..Units::PLAIN },
        };
        let agent = with(|agent: &mut AgentOptions| {
            (agent.height, [agent.radius, agent.max_drop, agent.max_jump, agent.max_jump_up]) = (1.8, sizes);
        });
        let angle = [0.0, std::f32::consts::FRAC_PI_4, between(&mut rng, 0.0, 6.3)][seed as usize % 3];
        Self { level: Level::for_agent(units, 64, &NavigatorOptions::default(), agent.clone()), angle, agent }
    }

    fn turned(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(self.angle) * point
    }

    fn add_box(&self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2]) {
        let base = self.turned(vec3(x0.midpoint(x1), y0, z0.midpoint(z1)));
        self.level.block(base, vec3(x1 - x0, y1 - y0, z1 - z0), self.angle, 63);
    }

    fn add_floor(&self) {
        self.add_box([-9.0, 9.0], [-1.0, 0.0], [-7.0, 7.0]);
    }

    fn route(&self, start: Vec3, end: Vec3) -> Option<Route> {
        Some(self.level.bake().route(self.turned(start), self.turned(end)))
            .filter(|route| route.status == PathStatus::Complete)
    }

    /// Tries crossings all along each link, with the world's own overlap test. Gives how many links there are.
    fn assert_links_are_clear(&self) -> usize {
        let Level { navigator, world, units, .. } = self.level.bake();
        let (links, AgentOptions { radius, height, .. }) = (navigator.list_links(0).unwrap(), self.agent.clone());
        let mut touched = Vec::new();
        for (link, step) in links.iter().flat_map(|link| (0..=12_u8).map(move |step| (link, step))) {
            let [start, end] =
                [link.start, link.end].map(|[a, b]| Vec3::from(a).lerp(b.into(), f32::from(step) / 12.0));
            let curve = navigator.link_curve(0, link.id, start.into(), end.into()).unwrap();
            let curve: Vec<Vec3> = curve.map(|point| units.to_test(point)).collect();
            for feet in curve
                .windows(2)
                .flat_map(|piece| (0..=10_u8).map(|step| piece[0].lerp(piece[1], f32::from(step) / 10.0)))
            {
                let [a, b] = [radius + 0.015, height - radius].map(|rise| units.to_world(feet + Vec3::Y * rise));
                let mut touches = [false];
                world
                    .overlap_capsule(
                        &[Capsule { a, b, radius: radius * units.scale }],
                        &Default::default(),
                        &mut touches,
                    )
                    .unwrap();
                touched.extend(touches[0].then(|| format!("at {feet} on {curve:?}")));
            }
        }
        assert!(touched.is_empty(), "{} places, turned by {}: {}", touched.len(), self.angle, touched[0]);
        links.len()
    }
}

#[test]
fn a_narrow_pier_gets_its_jump_at_any_angle() {
    for seed in 0..120 {
        let (yard, half) = (Yard::new(seed, [0.3, 4.0, 2.5, 0.0]), if seed < 100 { 0.5 } else { 0.4 });
        // Some piers face a whole quay.
        yard.add_box(
            [-6.0, 0.0],
            [-1.0, 0.0],
            if seed % 4 == 0 && seed < 100 { [-3.0, 2.0 + seed as f32 / 50.0] } else { [-half, half] },
        );
        yard.add_box([1.5, 7.5], [-1.0, 0.0], [-half, half]);
        for (from, to) in [(-3.0, 4.5), (4.5, -3.0)] {
            assert_eq!(
                yard.route(at(from, 0.0), at(to, 0.0)).map(|route| route.links()),
                Some(vec![JUMP_LINK]),
                "{seed}"
            );
        }
    }
}

#[test]
fn a_hole_has_a_drop_only_if_the_body_fits() {
    for (seed, [x, z], fits) in (0..15).flat_map(|seed| [(seed, [0.65, 0.9], false), (seed, [1.0, 1.2], true)]) {
        let yard = Yard::new(seed, [0.38, 4.0, 0.0, 0.0]);
        yard.add_floor();
        for (x, z) in
            [([-4.0, 0.0], [-4.0, 4.0]), ([x, 4.0], [-4.0, 4.0]), ([0.0, x], [-4.0, 0.0]), ([0.0, x], [z, 4.0])]
        {
            yard.add_box(x, [2.8, 3.0], z);
        }
        let route = yard.route(vec3(-1.5, 3.0, 0.5), at(0.5, 0.5)).unwrap();
        assert_eq!((route.links(), route.length() < 6.0), (vec![DROP_LINK], fits), "{seed}: {route:?}");
        yard.assert_links_are_clear();
    }
}

#[test]
fn a_narrow_gate_in_a_long_rail_has_a_drop() {
    for seed in 0..20 {
        let (yard, z) = (Yard::new(seed, [0.3, 4.0, 0.0, 0.0]), seed as f32 * 0.07);
        yard.add_floor();
        yard.add_box([-6.0, 0.0], [0.0, 2.0], [-5.0, 5.0]);
        [[-5.0, z], [z + 0.8, 5.0]].into_iter().for_each(|z| yard.add_box([-0.02, 0.0], [2.9, 3.0], z));
        let route = yard.route(vec3(-1.0, 2.0, z + 0.4), at(1.5, z + 0.4)).unwrap();
        assert!(route.length() < 5.0, "{seed}: {route:?}");
    }
}

#[test]
fn a_drop_leads_over_a_kerb_off_a_ramp_and_on_to_stairs() {
    for seed in 0..6 {
        let yard = Yard::new(seed, [0.3, 4.0, 0.0, 0.0]);
        yard.add_floor();
        yard.add_box([-6.0, 0.0], [0.0, 3.0], [-5.0, 5.0]);
        yard.add_box([-0.2, 0.0], [3.0, 3.3], [-5.0, 0.0]);
        let ramp =
            [[-1.0, 3.0, 0.0], [-1.0, 3.0, 5.0], [0.0, 3.6, 5.0], [0.0, 3.6, 0.0]].map(|at| yard.turned(at.into()));
        yard.level.add(&ramp, &[[0, 1, 2], [0, 2, 3]], 63);
        (0..5_u8)
            .map(f32::from)
            .for_each(|step| yard.add_box([0.0, 3.0], [0.0, 0.2 + 0.2 * step], [1.5 + 0.3 * step, 5.0]));
        for end in [at(1.0, -3.0), vec3(1.0, 0.6, 2.25)] {
            let route = yard.route(vec3(-1.5, 3.0, end.z), end).unwrap();
            assert!(route.links() == [DROP_LINK] && route.length() < 5.2, "{seed}: {route:?}");
        }
    }
}

#[test]
fn a_whole_brink_is_a_few_wide_links_and_is_left_on_the_straight_line() {
    for seed in 0..15 {
        let yard = Yard::new(seed, [0.3, 4.0, 2.5, 0.0]);
        yard.add_floor();
        yard.add_box([-6.0, 0.0], [0.0, 3.8], [-5.0, 5.0]);
        let count = yard.assert_links_are_clear();
        assert!((4..=24).contains(&count), "{seed}: {count}");
        for z in [-3.1, 0.2, 1.7] {
            let route = yard.route(vec3(-1.0, 3.8, z), at(1.5, z)).unwrap();
            let strays = route.points.iter().map(|&point| (Quat::from_rotation_y(-yard.angle) * point).z - z);
            assert!(strays.map(f32::abs).fold(0.0, f32::max) < 0.25, "{seed}: {route:?}");
        }
    }
}

#[test]
fn jumps_lead_up_as_far_as_their_limit() {
    // The ledge's underside and top, and the gap before it: a box, a balcony, and the far side of a pit.
    let ledges = |top: f32| [([0.0, top], 0.0), ([top - 0.2, top], 0.0), ([-1.0, top], 1.5)];
    for (seed, limit) in (0..10).map(|seed| (seed, [1.2, 2.4][seed as usize % 2])) {
        for (top, (y, gap)) in
            [0.7, limit, limit + 0.1].into_iter().flat_map(|top| ledges(top).map(|ledge| (top, ledge)))
        {
            let yard = Yard::new(seed, [0.3, 0.0, gap, limit]);
            yard.add_box([-6.0, if gap > 0.0 { 0.0 } else { 6.0 }], [-1.0, 0.0], [-2.0, 2.0]);
            yard.add_box([gap, 6.0], y, [-2.0, 2.0]);
            let (low, high) = (at(-3.0, 0.0), vec3(4.0, top, 0.0));
            let links = yard.route(low, high).map(|route| route.links());
            assert_eq!(links, (top <= limit).then_some(vec![JUMP_LINK]), "{seed}: {y:?} {gap}");
            assert!(yard.route(high, low).is_none(), "{seed}: {y:?} {gap}");
            yard.assert_links_are_clear();
        }
    }
}

#[test]
fn no_jump_leads_up_through_a_ceiling_or_a_rail() {
    for (seed, (x, y)) in (0..6).zip([([-3.0, -0.2], [2.2, 2.4]), ([0.0, 0.05], [2.0, 2.05])].into_iter().cycle()) {
        let yard = Yard::new(seed, [0.3, 0.0, 0.0, 1.2]);
        yard.add_box([-6.0, 6.0], [-1.0, 0.0], [-2.0, 2.0]);
        yard.add_box([0.0, 6.0], [0.0, 1.0], [-2.0, 2.0]);
        assert!(yard.route(at(-4.0, 0.0), vec3(4.0, 1.0, 0.0)).is_some());
        yard.add_box(x, y, [-3.0, 3.0]);
        assert!(yard.route(at(-4.0, 0.0), vec3(4.0, 1.0, 0.0)).is_none(), "{seed}");
    }
}

#[test]
fn a_swimmer_drops_from_a_quay_and_climbs_back() {
    let yard = Yard::new(2, [0.3, 2.0, 0.0, 1.2]);
    yard.add_floor();
    yard.add_box([0.0, 6.0], [0.0, 4.0], [-3.0, 3.0]);
    yard.level.world.add_water(99, &with(|water: &mut WaterOptions| water.level = 3.0)).unwrap();
    let (afloat, ashore) = (vec3(-3.0, 3.0, 0.0), vec3(3.0, 4.0, 0.0));
    assert_eq!(yard.route(ashore, afloat).unwrap().links(), [DROP_LINK]);
    assert_eq!(yard.route(afloat, ashore).unwrap().links(), [JUMP_LINK]);
}

/// The boxes' tops are more than a step apart, so no ground holds the feet over a curve.
fn check_clutter(seeds: std::ops::Range<u64>) {
    let mut count = 0;
    for seed in seeds {
        let (yard, mut rng) = (Yard::new(seed, [[0.3, 0.5][seed as usize % 2], 4.0, 2.5, 1.6]), Rng::with_seed(seed));
        yard.add_floor();
        for index in 0..30 {
            let (top, side) = (0.8 * f32::from(rng.u8(1..5)), if index < 18 { [1.0, 4.0] } else { [0.04, 0.3] });
            let size = vec3(between(&mut rng, side[0], side[1]), top, between(&mut rng, side[0], side[1]));
            yard.level.block(at(between(&mut rng, -7.0, 7.0), between(&mut rng, -7.0, 7.0)), size, 6.3 * rng.f32(), 63);
        }
        count += yard.assert_links_are_clear();
        let navigator = &yard.level.navigator;
        for end in navigator.list_links(0).unwrap().iter().flat_map(|link| [link.start, link.end]).flatten() {
            let (nearest, _) = navigator.nearest_point(0, end, &PathOptions::default()).unwrap();
            assert!(Vec3::from(nearest).distance(end.into()) < 0.01 * yard.level.units.scale, "{seed}: {end:?}");
        }
    }
    assert!(count > 500, "{count}");
}

#[test]
fn in_clutter_the_whole_body_touches_nothing_and_lands_on_navmesh() {
    check_clutter(0..10);
}

#[test]
#[ignore = "slow"]
fn in_clutter_the_whole_body_touches_nothing_with_many_seeds() {
    check_clutter(10..120);
}
