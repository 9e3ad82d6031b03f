//! A small level that can stand anywhere. Its own coordinates are metres with Y up, whatever the world's.

use std::sync::Arc;

use underfoot::{
    AgentOptions, Hit, Mesh, MeshOptions, Navigator, NavigatorOptions, NavigatorStats, ObjectOptions, PathOptions,
    PathStatus, Tile, Transform, UpAxis, WaterOptions, World, WorldOptions,
};

use crate::support::*;

pub const DOOR: u64 = 99;
/// On the ground, and on the platform.
pub const LINK: [[f64; 3]; 2] = [[28.3, 0.0, 20.1], [33.7, 3.0, 20.1]];
/// Both ends of the way between the walls, the platform, the top of the ramp and the pond.
pub const PLACES: [[f64; 3]; 5] =
    [[-36.0, 0.0, -36.0], [36.0, 0.0, 36.0], [35.0, 3.0, 21.0], [-20.0, 1.3, 32.0], [2.0, 0.0, 33.0]];

pub struct Level {
    pub world: Arc<World>,
    up: UpAxis,
    /// World units in a metre.
    pub unit: f64,
    /// The tile whose low corner is its middle.
    site: Tile,
}

impl Level {
    pub fn new(site: Tile, origin: Tile) -> Self {
        Self::with_axes(UpAxis::Y, 1.0, site, origin)
    }

    /// It is built with the origin there, as a game streams a level in.
    pub fn with_axes(up: UpAxis, recast_scale: f32, site: Tile, origin: Tile) -> Self {
        let mut options = WorldOptions::default();
        (options.up_axis, options.recast_scale) = (up, recast_scale);
        let world = Arc::new(World::new(&options).unwrap());
        if origin != tile(0, 0) {
            world.shift_origin(origin).unwrap();
        }
        let level = Self { world, up, unit: 1.0 / f64::from(recast_scale), site };
        level.add(1, [40.0, 0.5, 40.0], [0.0, -0.5, 0.0], 0.0);
        for row in 0..8 {
            let x = if row % 2 == 0 { -3.1 } else { 3.1 };
            level.add(2 + row, [37.0, 1.5, 0.3], [x, 1.5, -33.3 + 6.1 * row as f64], 0.0);
        }
        level.add(20, [4.0, 1.5, 4.0], [35.0, 1.5, 20.0], 0.0);
        level.add(21, [8.0, 0.3, 3.0], [-24.0, 0.0, 32.0], 0.25);
        level.add(DOOR, [0.9, 1.0, 0.9], [10.3, 1.0, 25.7], 0.0);
        let [a, b] = [[-3.0, 0.5, 30.0], [7.0, 0.5, 37.0]].map(|corner| level.at(corner));
        let (mut pond, across) = (WaterOptions::default(), if up == UpAxis::Y { 2 } else { 1 });
        pond.level = a[3 - across];
        pond.rect = Some([[a[0], a[across].min(b[across])], [b[0], a[across].max(b[across])]]);
        level.world.add_water(30, &pond).unwrap();
        level
    }

    fn turned(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        if self.up == UpAxis::Y { [x, y, z] } else { [x, -z, y] }.map(|metres| metres * self.unit)
    }

    /// A point of the level in today's world space. It is first rounded as a host that has no other origin would.
    pub fn at(&self, point: [f64; 3]) -> [f32; 3] {
        let corner = |of: Tile| self.turned([f64::from(of.x) * WIDTH, 0.0, f64::from(of.y) * WIDTH]);
        let (site, origin, point) = (corner(self.site), corner(self.world.origin()), self.turned(point));
        let is_near = site.iter().all(|at| at.abs() < 2e4 * self.unit);
        [0, 1, 2].map(|axis| match is_near {
            true => (f64::from((site[axis] + point[axis]) as f32) - origin[axis]) as f32,
            false => (site[axis] - origin[axis] + point[axis]) as f32,
        })
    }

    /// The inverse of `at`.
    pub fn own(&self, position: [f32; 3]) -> [f32; 3] {
        let [x, y, z] = position.map(|at| f64::from(at) / self.unit);
        let [x, y, z] = if self.up == UpAxis::Y { [x, y, z] } else { [x, z, -y] };
        let origin = self.world.origin();
        let step = |origin: i32, site: i32| (f64::from(origin) - f64::from(site)) * WIDTH;
        [x + step(origin.x, self.site.x), y, z + step(origin.y, self.site.y)].map(|at| at as f32)
    }

    pub fn cuboid(&self, half: [f64; 3]) -> Arc<Mesh> {
        let mut options = MeshOptions::default();
        options.up_axis = self.up;
        Arc::new(Mesh::cuboid(self.turned(half).map(|at| at.abs() as f32), &options).unwrap())
    }

    /// `slope` tilts it up along x.
    fn add(&self, id: u64, half: [f64; 3], center: [f64; 3], slope: f32) {
        let (mut pose, mut options) = (Transform::from_translation(self.at(center)), ObjectOptions::default());
        let ((sin, cos), up) = (slope.sin_cos(), if self.up == UpAxis::Y { 1 } else { 2 });
        (pose.rows[0][0], pose.rows[0][up], pose.rows[up][0], pose.rows[up][up]) = (cos, -sin, sin, cos);
        options.movable = id == DOOR;
        self.world.add_object(id, self.cuboid(half), &pose, &options).unwrap();
    }

    pub fn move_door(&self, x: f64) {
        self.world.update_object(DOOR, &Transform::from_translation(self.at([x, 1.0, 25.7]))).unwrap();
    }

    /// Its agent can drop from the platform, and has a link to get there.
    pub fn navigator(&self, options: &NavigatorOptions) -> Arc<Navigator> {
        let navigator = Navigator::new(Arc::clone(&self.world), options).unwrap();
        self.add_agent(&navigator, 0.6);
        navigator.add_link(7, self.at(LINK[0]), self.at(LINK[1]), &Default::default()).unwrap();
        Arc::new(navigator)
    }

    pub fn add_agent(&self, navigator: &Navigator, radius: f64) -> u32 {
        let mut agent = AgentOptions::default();
        [agent.radius, agent.height, agent.max_climb, agent.max_drop, agent.wade_depth] =
            [radius, 2.0, 0.4, 3.5, 1.0].map(|metres| (metres * self.unit) as f32);
        navigator.add_agent(&agent).unwrap()
    }

    pub fn baked(&self) -> Arc<Navigator> {
        let navigator = self.navigator(&Default::default());
        wait(&navigator);
        navigator
    }

    /// The corners of the paths between all the places, in the level's own coordinates.
    pub fn paths(&self, navigator: &Navigator, agent: u32) -> Vec<Vec<[f32; 3]>> {
        let pairs = PLACES.into_iter().flat_map(|start| PLACES.map(|end| (start, end)));
        let path = |(start, end): ([f64; 3], [f64; 3])| {
            let (mut corners, options) = (Vec::new(), PathOptions::default());
            let visit = |corner: underfoot::PathCorner| corners.push(self.own(corner.position));
            let found = navigator.find_path(agent, self.at(start), self.at(end), &options, visit).unwrap();
            assert_eq!(found.status, PathStatus::Complete, "from {start:?} to {end:?}");
            corners
        };
        pairs.map(path).collect()
    }

    /// What is under seeded points: the object, and the point in the level's own coordinates.
    pub fn ground(&self) -> Vec<(u64, [f32; 3])> {
        let mut rng = fastrand::Rng::with_seed(3);
        let points = Vec::from_iter((0..500).map(|_| self.at([rng.f64() * 78.0 - 39.0, 5.0, rng.f64() * 78.0 - 39.0])));
        let mut hits = vec![Hit::MISS; points.len()];
        self.world.clamp(&points, 0.0, 9.0 * self.unit as f32, &Default::default(), &mut hits).unwrap();
        hits.iter().map(|hit| (hit.object, self.own(hit.position))).collect()
    }

    pub fn tile_bytes(&self, navigator: &Navigator) -> Vec<Vec<u8>> {
        let tiles = (-3..3).flat_map(|x| (-3..3).map(move |y| tile(self.site.x + x, self.site.y + y)));
        tiles.map(|at| navigator.tile_data(0, at).unwrap()).collect()
    }
}

pub fn length(path: &[[f32; 3]]) -> f32 {
    path.windows(2).map(|leg| (0..3).map(|axis| (leg[1][axis] - leg[0][axis]).powi(2)).sum::<f32>().sqrt()).sum()
}

#[track_caller]
pub fn assert_same_paths(found: &[Vec<[f32; 3]>], expected: &[Vec<[f32; 3]>], tolerance: f32) {
    for (found, expected) in found.iter().zip(expected) {
        assert_near(found[0], expected[0], tolerance);
        assert_near(found[found.len() - 1], expected[expected.len() - 1], tolerance);
        assert!((length(found) - length(expected)).abs() <= 20.0 * tolerance, "{found:?} is not {expected:?}");
    }
}

/// After a wait.
pub fn stats(navigator: &Navigator) -> NavigatorStats {
    wait(navigator);
    navigator.stats().unwrap()
}
