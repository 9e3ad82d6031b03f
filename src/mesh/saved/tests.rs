use fastrand::Rng;
use glam::Vec3;

use super::FORMAT;
use crate::saved::seal;
use crate::testing::{Face, Soup, Terrain, between, check_hit, faces, random_rays};
use crate::util::simd::on_each_path;
use crate::{Diagonal, ErrorKind, GridRect, Hit, Mesh, MeshOptions, QueryOptions, Ray, Transform, UpAxis};

/// A mesh's committed file of each version.
type Files = [&'static [u8]; 2];

macro_rules! files {
    ($name:literal) => {
        [
            include_bytes!(concat!("../../../tests/formats/", $name, "-1.ufmesh")),
            include_bytes!(concat!("../../../tests/formats/", $name, "-2.ufmesh")),
        ]
    };
}

fn any_up(rng: &mut Rng) -> UpAxis {
    if rng.bool() { UpAxis::Y } else { UpAxis::Z }
}

/// Has welded and unwelded triangles, walls, triangles with no area, unused vertices and a dense spot.
fn any_triangles(rng: &mut Rng, size: usize) -> Mesh {
    let (cells, loose, dense) = (rng.u32(1..=size.isqrt() as u32), rng.usize(..size), rng.usize(..size));
    let mut soup = Soup::terrain(rng, cells, 0.2).join(Soup::clutter(rng, loose)).join(Soup::cube());
    soup = soup.join(Soup::clutter(rng, dense).map(|point| point / 64.0));
    for at in 0..rng.usize(..=soup.triangles.len() / 4) {
        soup.add(soup.triangles[at].map(|vertex| Vec3::from(soup.positions[vertex as usize])));
    }
    if rng.bool() {
        soup.add([Vec3::ONE, Vec3::splat(2.0), Vec3::splat(3.0)]);
        soup.positions.push([7.0, -0.0, 7.0]);
    }
    soup.build(any_up(rng), rng.u8(..4) != 0)
}

fn any_terrain(rng: &mut Rng) -> Mesh {
    let (up, spacing) = (any_up(rng), [between(rng, 0.1, 3.0), between(rng, 0.1, 3.0)]);
    let mut terrain = Terrain::random(rng, up, spacing);
    (0..rng.u8(..5)).for_each(|_| terrain.edit(rng));
    std::sync::Arc::into_inner(terrain.mesh).unwrap()
}

fn with_any_areas(rng: &mut Rng, mesh: Mesh) -> Mesh {
    let areas = (0..mesh.triangle_count()).map(|_| if rng.bool() { 255 } else { rng.u8(..64) }).collect();
    if rng.bool() { mesh.with_areas(areas).unwrap() } else { mesh }
}

fn rays_at(rng: &mut Rng, mesh: &Mesh, count: usize) -> (Vec<Face>, Vec<Ray>) {
    let faces = faces(0, mesh, &Transform::IDENTITY);
    let mut rays = if faces.is_empty() { Vec::new() } else { random_rays(rng, &faces, count) };
    rays.retain(|ray| Vec3::from(ray.origin).abs().max_element() < 1e9 && Vec3::from(ray.direction).is_finite());
    (faces, rays)
}

/// Rays and clamps, batched and one a call.
fn answers(mesh: &Mesh, rays: &[Ray]) -> [Vec<Hit>; 4] {
    let (options, origins) = (QueryOptions::default(), rays.iter().map(|ray| ray.origin).collect::<Vec<_>>());
    let mut hits = [(); 4].map(|()| vec![Hit::MISS; rays.len()]);
    mesh.raycast(rays, &options, &mut hits[0]).unwrap();
    mesh.clamp(&origins, 30.0, 30.0, &options, &mut hits[1]).unwrap();
    for at in 0..rays.len() {
        mesh.raycast(&rays[at..=at], &options, &mut hits[2][at..=at]).unwrap();
        mesh.clamp(&origins[at..=at], 30.0, 30.0, &options, &mut hits[3][at..=at]).unwrap();
    }
    hits
}

#[track_caller]
fn assert_same(rng: &mut Rng, loaded: &Mesh, built: &Mesh) {
    let bits = |mesh: &Mesh| bytemuck::cast_slice::<_, u32>(mesh.positions()).to_vec();
    assert!(bits(loaded) == bits(built) && loaded.triangles() == built.triangles());
    assert_eq!((loaded.areas(), loaded.up_axis(), loaded.bounds()), (built.areas(), built.up_axis(), built.bounds()));
    let rays = rays_at(rng, built, 64).1;
    assert_eq!(answers(loaded, &rays), answers(built, &rays));
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = Mesh::load(bytes).unwrap_err();
    assert!(error.kind() == ErrorKind::Parse && error.to_string().contains(cause), "{error}");
}

#[test]
fn a_loaded_mesh_is_the_saved_one() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let built = match round {
            // Past 16-bit indices, and large enough for guesses.
            0 => Soup::terrain(&mut rng, 256, 0.2).mesh(),
            1 => Mesh::new(vec![[1.0; 3]], vec![[0; 3]], &MeshOptions::default()).unwrap(),
            2 => Mesh::plane([1.0; 2], &MeshOptions::default()).unwrap(),
            _ if round % 2 == 0 => any_terrain(&mut rng),
            _ => any_triangles(&mut rng, 900),
        };
        let built = with_any_areas(&mut rng, built);
        let bytes = built.save().unwrap();
        on_each_path(|| {
            let shifted = [&[0][..], &bytes].concat();
            let loaded = Mesh::load(&shifted[1..]).unwrap();
            assert!(loaded.save().unwrap() == bytes && loaded.bvh_boxes(99) == built.bvh_boxes(99));
            assert_eq!(loaded.ground_index_bytes(), built.ground_index_bytes());
            assert_same(&mut rng, &loaded, &built);
        });
    }
}

#[test]
fn a_loaded_round_capsule_is_still_round() {
    let mut rng = Rng::with_seed(1);
    for half_height in [0.0, 0.6, 0.0, 0.25] {
        let options = MeshOptions { up_axis: any_up(&mut rng), ..MeshOptions::default() };
        let built = with_any_areas(&mut rng, Mesh::round_capsule(0.3, half_height, &options).unwrap());
        let loaded = Mesh::load(&built.save().unwrap()).unwrap();
        assert!(loaded.round_size().is_some() && loaded.round_size() == built.round_size());
        assert_same(&mut rng, &loaded, &built);
    }
}

#[test]
fn a_round_capsule_has_the_bytes_of_its_latest_file() {
    let files: Files = files!("round-capsule");
    let built = Mesh::round_capsule(0.25, 0.5, &MeshOptions::default()).unwrap();
    let areas = (0..built.triangle_count()).map(|at| at as u8 % 64).collect();
    let built = built.with_areas(areas).unwrap();
    assert!(built.save().unwrap() == files[1]);
    files.iter().for_each(|bytes| assert_same(&mut Rng::with_seed(1), &Mesh::load(bytes).unwrap(), &built));
}

#[test]
fn an_edited_terrain_has_the_bytes_of_one_that_was_built_so() {
    let build = |height: f32| Mesh::heightfield(&[height; 70 * 40], 70, 40, [1.0; 2], &MeshOptions::default()).unwrap();
    let (all, cell) =
        (GridRect { column: 0, row: 0, columns: 70, rows: 40 }, GridRect { column: 66, row: 35, columns: 1, rows: 1 });
    let holed = build(1.0).with_holes(cell, &[true]).unwrap().with_heights(all, &[2.0; 70 * 40]).unwrap();
    assert!(holed.save() != build(2.0).save());
    let mended = Mesh::load(&holed.save().unwrap()).unwrap().with_holes(cell, &[false]).unwrap();
    assert!(mended.save() == build(2.0).save());
}

#[test]
fn any_changed_byte_and_any_cut_is_refused() {
    for (_, mesh) in samples() {
        let bytes = mesh.save().unwrap();
        for at in 0..bytes.len() {
            assert_refused(&bytes[..at], "saved mesh");
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            assert_refused(&damaged, "saved mesh");
        }
        assert_refused(&[&bytes[..], &[0]].concat(), "says that it has");
        let mut later = bytes;
        later[8] = 3;
        seal(&mut later);
        assert_refused(&later, "version 3");
    }
    assert_refused(b"v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n", "does not start as");
}

#[test]
fn forged_bytes_are_refused_or_give_a_mesh_whose_rays_are_right() {
    let (mut rng, mut accepted) = (Rng::with_seed(2), 0);
    for round in 0..3000 {
        let is_terrain = round % 10 == 0;
        let mut bytes = if is_terrain { samples().remove(1).1 } else { any_triangles(&mut rng, 40) }.save().unwrap();
        for _ in 0..rng.u8(1..3) {
            let (at, from) = (rng.usize(24..bytes.len() - 12), rng.usize(24..bytes.len() - 12));
            match rng.u8(..4) {
                0 => bytes[at] = rng.u8(..),
                1 => bytes[at] = bytes[at].wrapping_add(1),
                2 => bytes[at..at + 4].fill(255),
                _ => bytes.copy_within(from..from + 4, at),
            }
        }
        seal(&mut bytes);
        let Ok(mesh) = Mesh::load(&bytes).inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Parse)) else {
            continue;
        };
        accepted += 1;
        let rays = rays_at(&mut rng, &mesh, 16).1;
        let options = MeshOptions { up_axis: mesh.up_axis(), ..MeshOptions::default() };
        let built = Mesh::new(mesh.positions().to_vec(), mesh.triangles().to_vec(), &options).unwrap();
        let (found, expected) = (answers(&mesh, &rays), answers(&built, &rays));
        assert!(is_terrain || (found[0] == expected[0] && found[2] == expected[2]), "round {round}");
    }
    assert!((300..2700).contains(&accepted), "{accepted}");
}

/// A mesh of level triangles with a block each, in a tree that has one of them on each of `depth` levels.
fn chain(depth: u32) -> Vec<u8> {
    let saved = FORMAT.save(|writer| {
        writer.put([0, 0, super::TRIANGLES, 0, 0, 3]);
        writer.put([[0.0_f32; 3], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
        writer.put(depth + 1);
        (0..=depth).for_each(|_| writer.put([0_u16, 1, 2]));
        writer.put([1, depth]);
        (1..=depth).for_each(|level| writer.put([2_u8, if level == depth { 3 } else { 1 }]));
        writer.put(depth + 1);
        for triangle in 0..=depth {
            writer.put([triangle, !0, !0, !0, !0, !0, !0, !0]);
            writer.put([0x210_u16, 0, 0, 0, 0, 0, 0, 0]);
            writer.put([0_u8, 8, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
        }
        Ok(())
    });
    saved.unwrap()
}

#[test]
fn a_tree_may_be_as_deep_as_the_stacks_and_no_deeper() {
    let ray = Ray { origin: [0.2, 1.0, 0.2], direction: [0.0, -1.0, 0.0], max_distance: 2.0 };
    let hits = answers(&Mesh::load(&chain(64)).unwrap(), &[ray; 20]);
    assert!(hits.iter().flatten().all(|hit| (hit.triangle, hit.position[1]) == (0, 0.0)));
    assert_refused(&chain(65), "too deep");
    assert_refused(&chain(100_000), "too deep");
}

#[test]
fn a_mesh_with_another_layout_is_built_from_its_arrays() {
    let mut rng = Rng::with_seed(3);
    for (_, built) in samples().into_iter().take(2) {
        let (bytes, areas) = (built.save().unwrap(), built.areas().unwrap().len());
        let arrays = match built.as_terrains(&built) {
            // One closed part has a box and a word of triangles.
            None => 40 + 12 + 12 * built.positions().len() + 6 * built.triangles().len(),
            Some(_) => 24 + 4 * built.positions().len() + 8 * 2 * 2,
        };
        let other = FORMAT.save(|writer| {
            writer.put_all(&bytes[24..36 + areas + arrays]);
            writer.put([77_u32, 1, 2, 3]);
            Ok(())
        });
        let loaded = Mesh::load(&other.unwrap()).unwrap();
        assert!(loaded.save().unwrap() == bytes);
        assert_same(&mut rng, &loaded, &built);
    }
}

/// The meshes of the committed files. They must never change.
fn samples() -> Vec<(Files, Mesh)> {
    let height = |at: u32| (at * at % 13) as f32 / 8.0;
    let mut soup = Soup::cube();
    for at in 0..36 {
        soup.positions.push([(at % 6) as f32, height(at), (at / 6) as f32]);
        let (here, next) = (8 + at, 8 + at + 6);
        soup.triangles
            .extend([[here, next, next + 1], [here, next + 1, here + 1]].iter().filter(|_| at % 6 < 5 && at < 30));
    }
    soup.add([Vec3::ZERO, Vec3::X, Vec3::X * 2.0]);
    let options = MeshOptions { up_axis: UpAxis::Z, diagonal: Diagonal::AlternatingAnti, ..MeshOptions::default() };
    let terrain = Mesh::heightfield(&(0..67 * 3).map(height).collect::<Vec<_>>(), 67, 3, [0.5, 2.0], &options).unwrap();
    let terrain = terrain.with_holes(GridRect { column: 63, row: 1, columns: 2, rows: 1 }, &[true; 2]).unwrap();
    let with_areas = |mesh: Mesh| {
        let areas = (0..mesh.triangle_count()).map(|at| if at % 5 == 0 { 255 } else { at as u8 % 64 }).collect();
        mesh.with_areas(areas).unwrap()
    };
    vec![(files!("triangles"), with_areas(soup.mesh())), (files!("heightfield"), with_areas(terrain))]
}

#[test]
fn the_files_of_every_version_open_whole() {
    let mut rng = Rng::with_seed(4);
    for (files, built) in samples() {
        for bytes in files {
            let loaded = Mesh::load(bytes).unwrap();
            assert!(loaded.save() == built.save());
            assert_same(&mut rng, &loaded, &built);
            let (faces, rays) = rays_at(&mut rng, &built, 200);
            rays.iter().zip(&answers(&loaded, &rays)[0]).for_each(|(ray, hit)| check_hit(&faces, ray, hit));
        }
    }
}

/// A release that changes how meshes are built or saved adds new files for this test, and keeps the old ones.
#[test]
fn every_platform_saves_the_bytes_of_the_latest_files() {
    for (index, (files, built)) in samples().into_iter().enumerate() {
        assert!(built.save().unwrap() == files[1], "sample {index}");
    }
}
