//! Why there is no navmesh, and why there is no way. Each answer is known from how its scene was built.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use underfoot::*;

use crate::level::{Level, Units, at, with};

const START: Vec3 = vec3(-3.0, 0.0, 0.0);

/// A level that is turned about its origin, with a person in it.
struct Scene {
    level: Level,
    angle: f32,
}

fn person() -> AgentOptions {
    with(|agent: &mut AgentOptions| (agent.radius, agent.height) = (0.3, 1.8))
}

/// Square to the grid, at an angle to it, and in inches with Z up, far from the origin.
fn scenes(agent: &AgentOptions) -> [Scene; 3] {
    let far = Units { z_up: true, scale: 39.37, offset: vec3(1500.3, 40.0, -700.7) };
    [(Units::PLAIN, 0.0), (Units::PLAIN, 0.6), (far, 2.0)]
        .map(|(units, angle)| Scene { level: Level::for_agent(units, 64, &Default::default(), agent.clone()), angle })
}

impl Scene {
    fn turned(&self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(self.angle) * point
    }

    fn place(&self, point: Vec3) -> [f32; 3] {
        self.level.units.to_world(self.turned(point))
    }

    fn block(&self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2]) -> u64 {
        let base = self.turned(vec3(x0.midpoint(x1), y0, z0.midpoint(z1)));
        self.level.block(base, vec3(x1 - x0, y1 - y0, z1 - z0), self.angle, 63)
    }

    /// Four wide, from one height at the first x to another at the second. It faces down if those are swapped.
    fn strip(&self, [x0, x1]: [f32; 2], [y0, y1]: [f32; 2], area: u8) -> u64 {
        let corners = [vec3(x0, y0, -2.0), vec3(x0, y0, 2.0), vec3(x1, y1, 2.0), vec3(x1, y1, -2.0)];
        self.level.add(&corners.map(|corner| self.turned(corner)), &[[0, 1, 2], [0, 2, 3]], area)
    }

    fn floor(&self, x: [f32; 2], y: f32) -> u64 {
        self.strip(x, [y; 2], 63)
    }

    fn point(&self, point: Vec3) -> Explanation {
        self.level.bake().navigator.explain_point(0, self.place(point), &Default::default()).unwrap()
    }

    fn gap(&self, end: Vec3, options: &PathOptions) -> Explanation {
        self.level.bake().navigator.explain_gap(0, self.place(START), self.place(end), options).unwrap()
    }

    #[track_caller]
    fn expect(&self, found: Explanation, reason: Reason, objects: &[u64], measure: f32) {
        let scale = if matches!(reason, Reason::TooSteep | Reason::ClosedArea) { 1.0 } else { self.level.units.scale };
        let is_named = found.object.map_or(objects.is_empty(), |object| objects.contains(&object));
        let is_near = (found.measure / scale - measure).abs() <= 0.02 + 0.02 * measure;
        assert!(found.reason == reason && is_named && is_near, "at {}: {found:?}", self.angle);
    }
}

#[test]
fn a_point_is_told_what_is_wrong_with_it() {
    for scene in scenes(&person()) {
        let floor = scene.floor([-12.0, 0.0], 0.0);
        let (crate_, shelf) =
            (scene.block([-10.0, -9.0], [0.0, 1.5], [-1.0, 1.0]), scene.block([-7.0, -5.0], [1.2, 1.4], [-1.0, 1.0]));
        let ramp = scene.strip([2.0, 4.0], [0.0, 2.0 * 55_f32.to_radians().tan()], 63);
        let (flipped, lava) = (scene.strip([9.0, 6.0], [0.0; 2], 63), scene.strip([11.0, 14.0], [0.0; 2], 0));
        for (point, reason, objects, measure) in [
            (vec3(-3.0, 1.0, 0.3), Reason::None, &[floor][..], 0.0),
            (vec3(-9.5, 0.5, 0.2), Reason::InsideSolid, &[crate_], 1.0),
            (at(-8.8, 0.2), Reason::NearWall, &[crate_], 0.2),
            (at(-8.98, 0.2), Reason::NearWall, &[crate_], 0.02),
            (at(-4.85, 0.2), Reason::NearWall, &[shelf], 0.15),
            (at(-6.0, 0.2), Reason::LowCeiling, &[shelf], 1.2),
            (at(-0.17, 0.2), Reason::NearBrink, &[floor], 0.17),
            (vec3(3.0, 2.0, 0.2), Reason::TooSteep, &[ramp], 55.0),
            (at(7.0, 0.2), Reason::FacesDown, &[flipped], 0.0),
            (at(12.0, 0.2), Reason::NotWalkable, &[lava], 0.0),
            (at(1.0, 0.2), Reason::NoGround, &[], 0.0),
        ] {
            scene.expect(scene.point(point), reason, objects, measure);
        }
        // The box's +x face, and its underside.
        assert!(matches!(scene.point(at(-8.8, 0.2)).triangle, Some(2 | 3 | 6..=11)));
        assert!(matches!(scene.point(at(-6.0, 0.2)).triangle, Some(4 | 5)));
    }
}

type Build = fn(&Scene) -> (Vec<u64>, Vec3);

#[test]
fn moving_the_named_limit_opens_the_way() {
    let cases: [(Reason, f32, Build); 9] = [
        (Reason::Step, 0.52, |scene| (vec![scene.block([0.0, 4.0], [0.0, 0.52], [-2.0, 2.0])], vec3(2.0, 0.52, 0.0))),
        // The worst of three steps, whose treads are too short for navmesh.
        (Reason::Step, 0.6, |scene| {
            let steps =
                [(0.0, 0.45), (0.4, 1.05), (0.8, 1.55)].map(|(x, y)| scene.block([x, 4.0], [0.0, y], [-2.0, 2.0]));
            (vec![steps[1]], vec3(3.0, 1.55, 0.0))
        }),
        (Reason::TooSteep, 50.0, |scene| {
            let top = 6.0 * 50_f32.to_radians().tan();
            scene.floor([6.0, 9.0], top);
            (vec![scene.strip([0.0, 6.0], [0.0, top], 63)], vec3(8.0, top, 0.0))
        }),
        (Reason::LowCeiling, 1.5, |scene| {
            scene.floor([0.0, 8.0], 0.0);
            (vec![scene.block([1.0, 4.0], [1.5, 12.0], [-3.0, 3.0])], at(6.0, 0.0))
        }),
        // Of two doors, the wider.
        (Reason::Narrow, 0.56, |scene| {
            scene.floor([0.0, 8.0], 0.0);
            let walls = [[-3.0, -1.0], [-0.6, 0.5], [1.06, 3.0]].map(|z| scene.block([1.0, 1.4], [0.0, 12.0], z));
            (walls[1..].to_vec(), at(6.0, 0.0))
        }),
        // A catwalk with two bends.
        (Reason::Narrow, 0.5, |scene| {
            scene.floor([3.0, 8.0], 0.0);
            let parts = [([0.0, 1.5], [-2.0, -1.5]), ([1.0, 1.5], [-2.0, 2.0]), ([1.0, 3.0], [1.5, 2.0])];
            (parts.map(|(x, z)| scene.block(x, [-0.1, 0.0], z)).into_iter().chain([0, 1]).collect(), at(6.0, 0.0))
        }),
        (Reason::Drop, 3.0, |scene| {
            scene.floor([-4.0, 6.0], -3.0);
            (vec![0], vec3(4.0, -3.0, 0.0))
        }),
        (Reason::Ledge, 2.5, |scene| (vec![scene.floor([-1.0, 4.0], 2.5)], vec3(3.0, 2.5, 0.0))),
        (Reason::Gap, 1.7, |scene| (vec![0, scene.floor([1.7, 6.0], 0.0)], at(4.0, 0.0))),
    ];
    for (reason, measure, build) in cases {
        for scene in scenes(&person()) {
            scene.floor([-6.0, 0.0], 0.0);
            let (objects, end) = build(&scene);
            let found = scene.gap(end, &Default::default());
            scene.expect(found, reason, &objects, measure);
            assert!(!found.has_more);
            let mut abler = AgentOptions::default();
            let scale = scene.level.units.scale;
            (abler.radius, abler.height, abler.max_climb) = (0.3 * scale, 1.8 * scale, 0.4 * scale);
            match reason {
                Reason::Step => abler.max_climb = 1.05 * found.measure,
                Reason::TooSteep => abler.max_slope_degrees = found.measure + 1.0,
                Reason::LowCeiling => abler.height = 0.95 * found.measure,
                Reason::Narrow => abler.radius = found.measure / 3.0,
                Reason::Drop => abler.max_drop = found.measure,
                Reason::Ledge => abler.max_jump_up = found.measure,
                _ => abler.max_jump = found.measure,
            }
            let (navigator, ends) = (&scene.level.navigator, [START, end].map(|point| scene.place(point)));
            let agent = navigator.add_agent(&abler).unwrap();
            scene.level.bake();
            assert!(navigator.is_reachable(agent, ends[0], ends[1], &Default::default()).unwrap(), "{found:?}");
            assert_eq!(
                navigator.explain_gap(agent, ends[0], ends[1], &Default::default()).unwrap().reason,
                Reason::None
            );
        }
    }
}

#[test]
fn a_step_reads_as_a_sentence_and_has_its_sides() {
    let [scene, ..] = scenes(&person());
    scene.floor([-6.0, 0.0], 0.0);
    scene.block([0.0, 8.0], [0.0, 0.52], [-2.0, 2.0]);
    let found = scene.gap(vec3(2.0, 0.52, 0.0), &Default::default());
    assert_eq!(found.to_string(), "a step of 0.52, and max_climb is 0.4");
    let [before, after] = found.sides;
    assert!(
        (-0.6..-0.2).contains(&before[0]) && (0.2..0.6).contains(&after[0]) && found.position[0].abs() < 0.1,
        "{found:?}"
    );
    // A low beam beyond it takes a second change.
    scene.block([3.0, 4.0], [2.2, 14.0], [-3.0, 3.0]);
    let found = scene.gap(vec3(6.0, 0.52, 0.0), &Default::default());
    assert!(found.reason == Reason::Step && found.has_more, "{found:?}");
}

#[test]
fn what_has_no_limit_is_named_too() {
    let cases: [(Reason, f32, Build); 5] = [
        (Reason::FacesDown, 0.0, |scene| (vec![scene.strip([2.0, 0.0], [0.0; 2], 63)], at(4.0, 0.0))),
        (Reason::NotWalkable, 0.0, |scene| (vec![scene.strip([0.0, 2.0], [0.0; 2], 0)], at(4.0, 0.0))),
        (Reason::ClosedArea, 7.0, |scene| (vec![scene.strip([0.0, 2.0], [0.0; 2], 7)], at(4.0, 0.0))),
        (Reason::Wall, 0.3, |scene| {
            scene.floor([0.0, 2.0], 0.0);
            (vec![scene.block([1.0, 1.3], [0.0, 14.0], [-3.0, 3.0])], at(4.0, 0.0))
        }),
        (Reason::Apart, 24.7, |scene| {
            scene.floor([24.0, 30.0], 0.0);
            scene.block([1.0, 1.3], [0.0, 14.0], [-3.0, 3.0]);
            (vec![], at(27.0, 0.0))
        }),
    ];
    for (reason, measure, build) in cases {
        for scene in scenes(&person()) {
            scene.floor([-6.0, 0.0], 0.0);
            scene.floor([2.0, 6.0], 0.0);
            let (objects, end) = build(&scene);
            let options = with(|options: &mut PathOptions| options.excluded_areas = 1 << 7);
            scene.expect(scene.gap(end, &options), reason, &objects, measure);
        }
    }
}

#[test]
fn links_entry_points_and_tiles_are_causes() {
    let [scene, ..] = scenes(&person());
    let (level, end) = (&scene.level, at(50.0, 0.0));
    scene.floor([-6.0, 0.0], 0.0);
    scene.floor([40.0, 70.0], 0.0);
    level.link(5, end, START, &with(|link: &mut LinkOptions| link.one_way = true));
    let found = scene.gap(end, &Default::default());
    assert_eq!((found.reason, found.link, found.sides[1]), (Reason::ClosedLink, Some(5), end.into()));
    level.navigator.remove_link(5).unwrap();
    level.link(6, START, end, &Default::default());
    assert_eq!(scene.gap(end, &Default::default()).reason, Reason::None);
    level.navigator.set_link_enabled(6, false).unwrap();
    level.navigator.set_entry_points(&[START.into()]).unwrap();
    assert_eq!(scene.gap(end, &Default::default()).link, Some(6));
    assert_eq!(scene.point(end).reason, Reason::NotEntered);

    level.world.set_tile_rect(Some([Tile { x: -1, y: -1 }, Tile { x: 2, y: 0 }])).unwrap();
    assert_eq!(scene.point(at(65.0, 0.0)).reason, Reason::NotBaked);
    assert_eq!(scene.gap(at(65.0, 0.0), &Default::default()).reason, Reason::NotBaked);
    let loaded = Navigator::load(&level.navigator.save().unwrap(), None).unwrap();
    assert!(loaded.explain_point(0, [0.0; 3], &Default::default()).unwrap_err().to_string().contains("no geometry"));
}

#[test]
fn volumes_water_and_unseen_objects_are_causes() {
    let [scene, ..] = scenes(&person());
    let (world, cube) = (&scene.level.world, Arc::new(Mesh::cuboid([1.0; 3], &Default::default()).unwrap()));
    scene.floor([-6.0, 30.0], 0.0);
    for (id, usage, area) in
        [(10, ObjectUsage::AreaVolume, 0), (14, ObjectUsage::AreaVolume, 7), (18, ObjectUsage::NavmeshOnly, 63)]
    {
        let options = with(|object: &mut ObjectOptions| (object.usage, object.area) = (usage, area));
        world.add_object(id, Arc::clone(&cube), &Transform::from_translation([id as f32, 0.5, 0.0]), &options).unwrap();
    }
    let acid = with(|water: &mut WaterOptions| {
        (water.level, water.area, water.rect) = (1.0, 0, Some([[22.0, -2.0], [26.0, 2.0]]))
    });
    world.add_water(24, &acid).unwrap();
    let closing = with(|options: &mut PathOptions| options.excluded_areas = 1 << 7);
    for (id, reason) in
        [(10, Reason::NotWalkable), (14, Reason::ClosedArea), (18, Reason::InsideSolid), (24, Reason::NotWalkable)]
    {
        let found = scene.level.bake().navigator.explain_point(0, [id as f32, 0.0, 0.1], &closing).unwrap();
        assert_eq!((found.reason, found.object), (reason, Some(id)));
    }
}
