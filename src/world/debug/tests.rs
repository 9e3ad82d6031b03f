use std::sync::Arc;

use fastrand::Rng;
use glam::Vec3;

use crate::testing::Soup;
use crate::*;

fn holds(outer: &BvhBox, min: [f32; 3], max: [f32; 3]) -> bool {
    (0..3).all(|axis| outer.min[axis] <= min[axis] && max[axis] <= outer.max[axis])
}

fn assert_nested(boxes: &[BvhBox]) {
    let mut ancestors: Vec<&BvhBox> = Vec::new();
    for inner in boxes {
        assert!(inner.depth as usize <= ancestors.len());
        ancestors.truncate(inner.depth as usize);
        assert!(ancestors.iter().all(|outer| !outer.is_leaf && holds(outer, inner.min, inner.max)));
        ancestors.push(inner);
    }
}

#[test]
fn a_meshs_boxes_nest_and_their_leaves_hold_every_triangle() {
    let mesh = Soup::terrain(&mut Rng::with_seed(1), 24, 0.3).mesh();
    let all = mesh.bvh_boxes(u32::MAX);
    assert_nested(&all);
    assert!(all.iter().any(|found| found.depth > 2));
    for triangle in mesh.triangles() {
        let corners = triangle.map(|vertex| mesh.positions()[vertex as usize]);
        assert!(all.iter().any(|leaf| leaf.is_leaf && corners.iter().all(|&corner| holds(leaf, corner, corner))));
    }
    for max_depth in 0..3 {
        let shallow: Vec<_> = all.iter().copied().filter(|found| found.depth <= max_depth).collect();
        assert_eq!(mesh.bvh_boxes(max_depth), shallow);
    }
}

#[test]
fn a_worlds_leaves_are_its_objects() {
    let world = World::new(&WorldOptions::default()).unwrap();
    assert_eq!(world.bvh_boxes(u32::MAX).unwrap(), []);
    let cube = Arc::new(Mesh::cuboid([1.0; 3], &MeshOptions::default()).unwrap());
    for id in 0..200 {
        let place = Transform::from_translation([5.0 * id as f32, 0.0, 0.0]);
        world.add_object(id, cube.clone(), &place, &ObjectOptions::default()).unwrap();
    }
    (100..200).for_each(|id| world.remove_object(id).unwrap());

    let all = world.bvh_boxes(u32::MAX).unwrap();
    assert_nested(&all);
    let middle = |leaf: &BvhBox| ((leaf.min[0] + leaf.max[0]) / 2.0).round() as i32;
    let mut middles: Vec<i32> = all.iter().filter(|found| found.is_leaf).map(middle).collect();
    middles.sort_unstable();
    assert_eq!(middles, (0..100).map(|id| 5 * id).collect::<Vec<_>>());
}

/// Z up, at two world units to one of Recast's, with tiles 20 world units wide.
fn turned_world() -> World {
    let options =
        WorldOptions { up_axis: UpAxis::Z, recast_scale: 0.5, cell_size: 0.25, tile_size: 40, ..Default::default() };
    let world = World::new(&options).unwrap();
    let floor = Mesh::plane([4.0, 2.0], &MeshOptions { up_axis: UpAxis::Z, ..Default::default() }).unwrap();
    let floor = Arc::new(floor.with_areas(vec![7, AREA_OF_OBJECT]).unwrap());
    let mirrored = Transform { rows: [[-1.0, 0.0, 0.0, 30.0], [0.0, 1.0, 0.0, 10.0], [0.0, 0.0, 1.0, 6.0]] };
    world.add_object(1, floor.clone(), &mirrored, &ObjectOptions { area: 9, ..Default::default() }).unwrap();
    let unseen = ObjectOptions { usage: ObjectUsage::QueriesOnly, ..Default::default() };
    world.add_object(2, floor, &mirrored, &unseen).unwrap();
    world
}

const FLOOR_TILE: Tile = Tile { x: 1, y: -1 };

fn normal([a, b, c]: [[f32; 3]; 3]) -> Vec3 {
    (Vec3::from(b) - Vec3::from(a)).cross(Vec3::from(c) - Vec3::from(a))
}

#[test]
fn tiles_are_drawn_in_world_space() {
    let world = turned_world();
    assert_eq!(world.tile_at([30.0, 10.0, -500.0]), Ok(FLOOR_TILE));
    assert_eq!(world.tile_at([f32::NAN; 3]).unwrap_err().kind(), ErrorKind::InvalidArgument);

    assert_eq!(world.tile_grid(3.0).unwrap(), []);
    world.take_changed_tiles(&mut [TileChange::default(); 4]).unwrap();
    let corners = [[20.0, 20.0, 3.0], [20.0, 0.0, 3.0], [40.0, 0.0, 3.0], [40.0, 20.0, 3.0]];
    assert_eq!(world.tile_grid(3.0).unwrap(), [TileOutline { corners, tile: FLOOR_TILE }]);

    let triangles = world.tile_triangles(FLOOR_TILE).unwrap();
    assert_eq!(triangles.iter().map(|triangle| triangle.area).collect::<Vec<_>>(), [7, 9]);
    for triangle in triangles {
        assert_eq!(normal(triangle.corners), Vec3::Z * 32.0);
        assert!(triangle.corners.iter().all(|&[x, y, z]| ((x - 30.0).abs(), (y - 10.0).abs(), z) == (4.0, 2.0, 6.0)));
    }
    assert_eq!(world.tile_triangles(Tile { x: 5, y: 5 }).unwrap(), []);
}

/// Each triangle's corners and area, as our own reader finds them in the file that `dump` writes.
fn read_back(name: &str, dump: impl FnOnce(&std::path::Path) -> Result<()>) -> Vec<([[f32; 3]; 3], u8)> {
    let path = std::env::temp_dir().join(format!("underfoot {name} é {}.obj", std::process::id()));
    dump(&path).unwrap();
    let names: Vec<String> = (0..64).map(|area| format!("area_{area}")).collect();
    let areas: Vec<_> = names.iter().map(|name| ObjName::Material(name)).zip(0..).collect();
    let mesh = Mesh::load_obj(&path, &areas, &MeshOptions::default()).unwrap();
    std::fs::remove_file(path).unwrap();
    let corners = mesh.triangles().iter().map(|triangle| triangle.map(|vertex| mesh.positions()[vertex as usize]));
    corners.zip(mesh.areas().unwrap().iter().copied()).collect()
}

#[test]
fn dumps_load_back_in_recast_space_with_their_areas() {
    let world = turned_world();
    let pond = WaterOptions { level: 2.0, rect: Some([[26.0, 8.0], [34.0, 12.0]]), area: 5 };
    world.add_water(3, &pond).unwrap();
    let tile = read_back("tile", |path| world.dump_obj(Some(FLOOR_TILE), path));
    world.add_water(4, &WaterOptions { rect: None, ..pond }).unwrap();
    let whole = read_back("world", |path| world.dump_obj(None, path));

    for dumped in [tile, whole] {
        let heights_and_areas: Vec<_> = dumped.iter().map(|(corners, area)| (corners[0][1], *area)).collect();
        assert_eq!(heights_and_areas, [(3.0, 7), (3.0, 9), (1.0, 5), (1.0, 5)]);
        for (corners, _) in dumped {
            assert_eq!(normal(corners), Vec3::Y * 8.0);
            assert!(corners.iter().all(|&[x, _, z]| ((x - 15.0).abs(), (z + 5.0).abs()) == (2.0, 1.0)));
        }
    }
}

#[test]
fn a_dump_that_cannot_be_written_names_its_path() {
    let error = turned_world().dump_obj(None, "no such folder/world.obj").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(error.to_string().starts_with("no such folder/world.obj: cannot be written"), "{error}");
}
