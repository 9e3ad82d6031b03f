//! What levels from shipped games need: their own unit and axis, and navmesh on small places.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec3, vec3};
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
