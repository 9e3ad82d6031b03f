//! Random edits, focus moves and reports, seen by a host that learns only from the list of changes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;

use super::{Content, all_contents, content, small_tiles};
use crate::geometry::{Transform, UpAxis};
use crate::mesh::Mesh;
use crate::testing::{Soup, faces, offset, random_transform};
use crate::tiles::{Tile, TileChange, TileChangeKind, TileRect, Version};
use crate::world::{ObjectOptions, WaterOptions, World, WorldOptions};

#[derive(Clone)]
struct Object {
    mesh: Arc<Mesh>,
    home: Transform,
    transform: Transform,
    options: ObjectOptions,
}

impl Object {
    /// The tiles that the mesh's own box reaches once it is placed.
    fn reach(&self) -> TileRect {
        let (min, max) = (glam::Vec3::from(self.mesh.aabb().min), glam::Vec3::from(self.mesh.aabb().max));
        let hull = Soup::cube().map(|corner| (min + max + corner * (max - min)) / 2.0).mesh();
        let corners = faces(0, &hull, &self.transform).into_iter().flat_map(|face| face.corners);
        let (low, high) =
            corners.fold((glam::DVec3::MAX, glam::DVec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let index = |coordinate: f64| (coordinate / 4.0).floor() as i32;
        TileRect::new([low.x, low.z].map(|at| index(at - 0.501)), [high.x, high.z].map(|at| index(at + 0.501)))
    }
}

struct Game {
    rng: Rng,
    world: World,
    meshes: [Arc<Mesh>; 2],
    objects: BTreeMap<u64, Object>,
    has_sea: bool,
    active: Option<TileRect>,
    /// What the host holds.
    tiles: BTreeMap<Tile, Content>,
    /// Tiles that an edit or a focus move has reached since the world was last settled and drained.
    reached: BTreeSet<Tile>,
    seen: BTreeMap<Tile, (Version, Content)>,
    navmesh_revisions: BTreeMap<Tile, u64>,
    late_reports: Vec<(Tile, Version, Version)>,
}

const SEA: u64 = 100;
/// Holds every object.
const STAGE: TileRect = TileRect::new([-20; 2], [20; 2]);

impl Game {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            world: World::new(&WorldOptions { max_tiles: 3, settle_after: rng.u32(..6), ..small_tiles() }).unwrap(),
            meshes: [Soup::cube(), Soup::terrain(&mut rng, 5, 0.2)].map(|soup| Arc::new(soup.mesh())),
            rng,
            objects: BTreeMap::new(),
            has_sea: false,
            active: None,
            tiles: BTreeMap::new(),
            reached: BTreeSet::new(),
            seen: BTreeMap::new(),
            navmesh_revisions: BTreeMap::new(),
            late_reports: Vec::new(),
        }
    }

    fn edit_object(&mut self) {
        let (rng, world) = (&mut self.rng, &self.world);
        let id = rng.u64(..6);
        self.reached.extend(self.objects.get(&id).into_iter().flat_map(|object| object.reach().tiles()));
        match (self.objects.get_mut(&id), rng.u8(..40)) {
            (None, _) => {
                let (mesh, home) = (Arc::clone(&self.meshes[rng.usize(..2)]), random_transform(rng, UpAxis::Y, 8.0));
                let options = ObjectOptions { movable: rng.bool(), ..ObjectOptions::default() };
                world.add_object(id, Arc::clone(&mesh), &home, &options).unwrap();
                self.objects.insert(id, Object { mesh, home, transform: home, options });
            }
            (Some(_), 0) => {
                world.remove_object(id).unwrap();
                self.objects.remove(&id);
            }
            (Some(object), 1) => {
                object.options.area = rng.u8(..64);
                world.set_object_area(id, object.options.area).unwrap();
            }
            (Some(object), choice) => {
                if choice == 2 {
                    object.home = random_transform(rng, UpAxis::Y, 8.0);
                }
                object.transform = object.home;
                object.transform.rows[0][3] += [-3.0, 0.0, 0.5, 3.0][rng.usize(..4)];
                world.update_object(id, &object.transform).unwrap();
            }
        }
        self.reached.extend(self.objects.get(&id).into_iter().flat_map(|object| object.reach().tiles()));
    }

    fn move_focus(&mut self) {
        let position = offset(&mut self.rng, 12.0);
        self.world.set_focus(position.into()).unwrap();
        let centre = Tile { x: (position.x / 4.0).floor() as i32, y: (position.z / 4.0).floor() as i32 };
        let square = TileRect::around(centre, 2);
        let before = self.active.replace(square).unwrap_or(STAGE);
        self.reached.extend(STAGE.tiles().filter(|&tile| before.contains(tile) != square.contains(tile)));
    }

    /// One version never stands for two contents, and versions never go back.
    fn fetch(&mut self, tile: Tile) -> Option<(Version, Content)> {
        let mesh = self.world.tile_mesh(tile).unwrap()?;
        let now = (mesh.version(), content(&mesh));
        assert!(self.seen.insert(tile, now.clone()).is_none_or(|before| before.0 < now.0 || before == now));
        Some(now)
    }

    /// The reports mostly claim that nothing changed, whatever did: the worst case for the premise.
    fn take(&mut self, capacity: usize) -> usize {
        let mut changes = vec![TileChange::default(); capacity];
        let count = self.world.take_changed_tiles(&mut changes).unwrap();
        for &TileChange { tile, kind } in &changes[..count] {
            assert!(self.reached.contains(&tile), "nothing reached {tile:?}");
            assert_eq!(self.tiles.remove(&tile).is_none(), kind == TileChangeKind::Added);
            let fetched = self.fetch(tile);
            assert_eq!(fetched.is_none(), kind == TileChangeKind::Removed);
            let Some((version, content)) = fetched else { continue };
            self.tiles.insert(tile, content);
            let revision = self.navmesh_revisions.entry(tile).or_default();
            *revision += u64::from(self.rng.u8(..12) == 0);
            let navmesh = Version { generation: 0, revision: *revision };
            if self.rng.u8(..5) == 0 {
                self.late_reports.push((tile, version, navmesh));
            } else {
                self.world.report_navmesh(tile, version, navmesh).unwrap();
            }
        }
        count
    }

    fn step(&mut self) {
        match self.rng.u16(..1000) {
            0 => {
                self.world.clear().unwrap();
                (self.objects, self.has_sea) = (BTreeMap::new(), false);
                self.reached.extend(STAGE.tiles());
            }
            1..5 => {
                self.has_sea = !self.has_sea;
                let sea = WaterOptions::default();
                if self.has_sea { self.world.add_water(SEA, &sea) } else { self.world.remove_object(SEA) }.unwrap();
                self.reached.extend(STAGE.tiles());
            }
            5..20 => self.move_focus(),
            20..40 => self.settle_and_compare(),
            40..80 => {
                let tile = Tile { x: self.rng.i32(-3..3), y: self.rng.i32(-3..3) };
                self.fetch(tile);
            }
            80..180 if !self.late_reports.is_empty() => {
                let (tile, mesh, navmesh) = self.late_reports.swap_remove(self.rng.usize(..self.late_reports.len()));
                self.world.report_navmesh(tile, mesh, navmesh).unwrap();
            }
            180..500 => {
                let capacity = [0, 3, 500, 500][self.rng.usize(..4)];
                self.take(capacity);
            }
            _ => self.edit_object(),
        }
    }

    fn settle_and_compare(&mut self) {
        self.world.settle().unwrap();
        while self.take(7) > 0 {}
        self.reached.clear();
        let fresh = World::new(&small_tiles()).unwrap();
        fresh.set_tile_rect(self.active.map(|rect| [rect.min, rect.max])).unwrap();
        if self.has_sea {
            fresh.add_water(SEA, &WaterOptions::default()).unwrap();
        }
        for (&id, object) in self.objects.iter().rev() {
            fresh.add_object(id, Arc::clone(&object.mesh), &object.transform, &object.options).unwrap();
        }
        assert!(self.tiles == all_contents(&fresh));
    }
}

#[test]
fn a_host_that_follows_the_changes_ends_with_the_tiles_of_a_fresh_world() {
    let mut moves_held_back = 0;
    for seed in 0..40 {
        println!("seed {seed}");
        let mut game = Game::new(seed);
        game.world.reserve(seed as usize % 2).unwrap();
        (0..600).for_each(|_| game.step());
        game.settle_and_compare();
        moves_held_back += game.world.stats().unwrap().moves_held_back;
    }
    assert!(moves_held_back > 1000, "only {moves_held_back} moves were held back");
}
