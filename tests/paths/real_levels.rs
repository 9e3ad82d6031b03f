//! What levels from shipped games need: their own unit and axis, and navmesh on small places.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec3, Vec3Swizzles, vec3};
use underfoot::*;

use crate::level::{Level, Units, at, with};

fn z_up_world(metres_per_unit: f32) -> Result<World> {
    World::new(&with(|world: &mut WorldOptions| (world.up_axis, world.metres_per_unit) = (UpAxis::Z, metres_per_unit)))
}

#[test]
fn a_ledge_and_a_pedestal_have_navmesh_unless_the_host_drops_small_islands() {
    for seed in 0..24 {
        let (mut rng, drops) = (Rng::with_seed(seed), seed % 4 == 3);
        let agent = with(|agent: &mut AgentOptions| {
            (agent.radius, agent.height, agent.max_climb) = (0.38, 1.42, 0.46);
            agent.max_drop = 4.0 * (seed % 2) as f32;
        });
        let options = with(|options: &mut NavigatorOptions| options.region_min_size = if drops { 8 } else { 0 });
        let level = Level::for_agent(Units::PLAIN, 64, &options, agent);
        level.floor([-20.0, 40.0], [-20.0, 40.0]);
        let places = [(5.0, vec3(7.0, 3.0, 1.6)), (13.0, Vec3::splat(3.0)), (32.0, vec3(1.2, 3.0, 1.2))]
            .map(|(z, size)| (at(6.0 + 6.0 * rng.f32(), z + rng.f32()), size));
        places.into_iter().for_each(|(base, size)| _ = level.block(base, size, 6.3 * rng.f32(), 63));
        for (base, _) in places {
            let top = base.with_y(3.0);
            let (found, _) =
                level.bake().navigator.nearest_point(0, top.into(), &Default::default()).unwrap_or_default();
            assert_eq!(top.distance(found.into()) < 0.2, !drops, "seed {seed}: {found:?} for {top}");
        }
    }
}

#[test]
fn a_world_in_inches_gives_what_one_in_metres_does_with_no_other_length_set() {
    let [in_metres, in_inches] = [1.0, 0.0254].map(|unit: f32| {
        let world = Arc::new(z_up_world(unit).unwrap());
        // These meshes are not told the axis.
        for (id, half, place) in [
            (0, [9.0, 9.0, 0.5], [0.0, 0.0, -0.5]),
            (1, [2.0, 9.0, 0.35], [4.0, 0.0, 0.0]),
            (2, [0.5, 4.0, 2.0], [0.0; 3]),
        ] {
            let mesh = Arc::new(Mesh::cuboid(half.map(|half| half / unit), &Default::default()).unwrap());
            world
                .add_object(id, mesh, &Transform::from_translation(place.map(|at| at / unit)), &Default::default())
                .unwrap();
        }
        let navigator = Navigator::new(Arc::clone(&world), &Default::default()).unwrap();
        let agent = navigator.add_agent(&AgentOptions::in_unit(world.metres_per_unit())).unwrap();
        navigator.wait(|_, _| {}).unwrap();
        let (start, end) = (vec3(-5.0, 1.0, 0.0) / unit, vec3(4.0, 1.0, 0.35) / unit);
        let mut corners = Vec::new();
        let path =
            navigator.find_path(agent, start.into(), end.into(), &Default::default(), |corner| corners.push(corner));
        assert_eq!(path.unwrap().status, PathStatus::Complete);

        let (moves, ground) = navigator.character_options(agent).unwrap();
        let (mut feet, mut results) = (start, [MoveResult::NONE]);
        for corner in corners.iter().flat_map(|corner| [Vec3::from(corner.position); 100]) {
            let [a, b] = [0.6, 1.4].map(|height| (feet + Vec3::Z * height / unit).into());
            let displacement = (corner - feet).with_z(0.0).clamp_length_max(0.1 / unit).with_z(-0.05 / unit).into();
            let wish = CapsuleMove {
                capsule: Capsule { a, b, radius: 0.6 / unit },
                displacement,
                previous_flags: results[0].flags,
            };
            world.move_capsule(&[wish], &moves, &Default::default(), &mut results).unwrap();
            feet += Vec3::from(results[0].displacement);
        }
        let mut grounds = [Ground::MISS];
        world.place_on_ground(&[feet.with_z(0.0).into()], &ground, &Default::default(), &mut grounds).unwrap();
        assert!(
            feet.distance(end) * unit < 0.02 && Vec3::from(grounds[0].position).distance(end) * unit < 1e-3,
            "{feet}"
        );
        corners.windows(2).map(|leg| Vec3::from(leg[0].position).distance(leg[1].position.into()) * unit).sum::<f32>()
    });
    assert!((in_metres - in_inches).abs() < 0.1 && in_metres > 11.0, "{in_metres}, {in_inches}");
    assert!(z_up_world(-1.0).unwrap_err().to_string().contains("metres_per_unit"));
}

#[test]
fn a_mesh_that_would_lie_on_its_side_is_refused() {
    let (world, y_up) = (z_up_world(1.0).unwrap(), MeshOptions::default());
    let turned = Transform { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, 0.0]] };
    let add = |id, mesh: &Arc<Mesh>, transform| world.add_object(id, Arc::clone(mesh), transform, &Default::default());
    let ball = Arc::new(Mesh::round_capsule(1.0, 0.0, &y_up).unwrap());
    add(9, &ball, &Transform::IDENTITY).unwrap();
    let meshes = [
        Mesh::heightfield(&[0.0; 4], 2, 2, [1.0; 2], &y_up),
        Mesh::plane([1.0; 2], &y_up),
        Mesh::cylinder(1.0, 1.0, 8, &y_up),
        Mesh::round_capsule(1.0, 1.0, &y_up),
    ];
    for (id, mesh) in (0..).zip(meshes.map(|mesh| Arc::new(mesh.unwrap()))) {
        assert!(
            add(id, &mesh, &Transform::IDENTITY).unwrap_err().to_string().contains("up_axis is Y and the world's is Z")
        );
        assert_eq!(world.set_object_mesh(9, Arc::clone(&mesh)).unwrap_err().kind(), ErrorKind::InvalidArgument);
        add(id, &mesh, &turned).unwrap();
    }
}

#[test]
fn a_swimmer_has_its_feet_under_the_surface_and_climbs_out_at_the_edge() {
    let places = [(0.0, 0.0), (-0.01, 0.0), (3.37, 0.0), (19.2, 0.5), (7.1, 1.6)];
    for ((edge, wade_depth), turns) in places.into_iter().flat_map(|place| (0..4).map(move |turns| (place, turns))) {
        let agent = with(|agent: &mut AgentOptions| {
            (agent.radius, agent.height, agent.wade_depth, agent.swim_depth) = (0.3, 1.8, wade_depth, 1.2);
        });
        let level = Level::for_agent(Units::PLAIN, 64, &NavigatorOptions::default(), agent);
        let place = |x: f32, y: f32, z: f32| (0..turns).fold(vec3(edge + x, y, z), |at, _| vec3(at.z, at.y, -at.x));
        let strip = |[x0, x1]: [f32; 2], [y0, y1]: [f32; 2]| {
            let corners = [place(x0, y0, -6.0), place(x0, y0, 6.0), place(x1, y1, 6.0), place(x1, y1, -6.0)];
            level.add(&corners, &[[0, 1, 2], [0, 2, 3]], 63)
        };
        // A quay with its wall, deep water under a low bridge, and a beach. A cellar lies under the shallows.
        strip([-10.0, 0.0], [0.2; 2]);
        strip([0.0, 0.0], [0.2, -4.0]);
        strip([0.0, 12.0], [-4.0; 2]);
        strip([5.5, 6.5], [0.8; 2]);
        strip([12.0, 32.0], [-4.0, 1.0]);
        strip([25.0, 28.0], [-5.0; 2]);
        let [a, b] = [place(-0.01, 0.0, -6.0), place(27.9, 0.0, 6.0)].map(Vec3::xz);
        let water = with(|water: &mut WaterOptions| water.rect = Some([a.min(b).into(), a.max(b).into()]));
        level.world.add_water(99, &water).unwrap();
        level.bake();
        for (x, y, area) in [(3.0, -1.2, 62), (6.0, -1.2, 62), (18.0, -1.2, 62), (26.0, -0.5, 63), (26.5, -5.0, 63)] {
            let found = level.navigator.nearest_point(0, place(x, y, 0.0).into(), &Default::default()).unwrap();
            assert!((found.0[1] - y).abs() < 0.2 && found.1 == area, "edge {edge}, {turns} turns, x {x}: {found:?}");
        }
        let ends = [place(-5.0, 0.2, 0.0), place(31.0, 0.75, 0.0)];
        for [start, end] in [ends, [ends[1], ends[0]]] {
            let route = level.route(start, end);
            assert!(route.status == PathStatus::Complete && route.length() < 36.0 * 1.05, "{edge}, {turns}: {route:?}");
            assert_eq!(level.navigator.check_path(0, &route.corners, &Default::default()), Ok(route.corners.len()));
        }
    }
}
