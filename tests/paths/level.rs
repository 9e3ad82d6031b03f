//! A world with a navigator and one agent. Tests speak in Y-up metres, whatever units the world has.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles, vec3};
use underfoot::*;

pub const TILE: f32 = 19.2;

/// How a test's coordinates become the world's.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    pub z_up: bool,
    pub scale: f32,
    pub offset: Vec3,
}

impl Units {
    pub const PLAIN: Self = Self { z_up: false, scale: 1.0, offset: Vec3::ZERO };

    pub fn to_world(self, point: Vec3) -> [f32; 3] {
        let Vec3 { x, y, z } = (point + self.offset) * self.scale;
        if self.z_up { [x, -z, y] } else { [x, y, z] }
    }

    pub fn to_test(self, [x, y, z]: [f32; 3]) -> Vec3 {
        let turned = if self.z_up { vec3(x, z, -y) } else { vec3(x, y, z) };
        (turned.as_dvec3() / f64::from(self.scale) - self.offset.as_dvec3()).as_vec3()
    }
}

pub struct Level {
    pub world: Arc<World>,
    pub navigator: Navigator,
    pub units: Units,
    next_id: Cell<u64>,
}

#[derive(Debug)]
pub struct Route {
    pub status: PathStatus,
    pub corners: Vec<PathCorner>,
    pub points: Vec<Vec3>,
}

impl Route {
    /// In plan, except for links.
    pub fn length(&self) -> f32 {
        let legs = self.points.windows(2).zip(&self.corners);
        legs.map(
            |(leg, from)| if from.link.is_some() { leg[0].distance(leg[1]) } else { plan_distance(leg[0], leg[1]) },
        )
        .sum()
    }

    pub fn end(&self) -> Vec3 {
        *self.points.last().unwrap()
    }

    pub fn links(&self) -> Vec<u32> {
        self.corners.iter().filter_map(|corner| corner.link).collect()
    }
}

pub fn plan_distance(first: Vec3, second: Vec3) -> f32 {
    first.xz().distance(second.xz())
}

pub fn at(x: f32, z: f32) -> Vec3 {
    vec3(x, 0.0, z)
}

pub fn with<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}

impl Level {
    pub fn new() -> Self {
        Self::with(Units::PLAIN, 64, &NavigatorOptions::default())
    }

    pub fn with(units: Units, tile_size: u32, options: &NavigatorOptions) -> Self {
        Self::for_agent(units, tile_size, options, AgentOptions::default())
    }

    pub fn for_agent(units: Units, tile_size: u32, options: &NavigatorOptions, mut agent: AgentOptions) -> Self {
        let world = Arc::new(
            World::new(&with(|world: &mut WorldOptions| {
                world.up_axis = if units.z_up { UpAxis::Z } else { UpAxis::Y };
                (world.recast_scale, world.tile_size) = (units.scale.recip(), tile_size);
            }))
            .unwrap(),
        );
        let navigator = Navigator::new(Arc::clone(&world), options).unwrap();
        let AgentOptions { radius, height, max_climb, wade_depth, max_drop, max_jump, max_jump_up, .. } = &mut agent;
        [radius, height, max_climb, wade_depth, max_drop, max_jump, max_jump_up]
            .into_iter()
            .for_each(|size| *size *= units.scale);
        navigator.add_agent(&agent).unwrap();
        Self { world, navigator, units, next_id: Cell::new(0) }
    }

    pub fn add(&self, points: &[Vec3], triangles: &[[u32; 3]], area: u8) -> u64 {
        let points = points.iter().map(|&point| self.units.to_world(point)).collect();
        let up_axis = if self.units.z_up { UpAxis::Z } else { UpAxis::Y };
        let mesh =
            Mesh::new(points, triangles.to_vec(), &with(|mesh: &mut MeshOptions| mesh.up_axis = up_axis)).unwrap();
        let (id, options) =
            (self.next_id.replace(self.next_id.get() + 1), with(|object: &mut ObjectOptions| object.area = area));
        self.world.add_object(id, Arc::new(mesh), &Transform::IDENTITY, &options).unwrap();
        id
    }

    /// A rectangle whose height goes from `heights[0]` at its lower x to `heights[1]` at its higher x.
    pub fn slope(&self, [x0, x1]: [f32; 2], [z0, z1]: [f32; 2], [y0, y1]: [f32; 2], area: u8) -> u64 {
        self.add(
            &[vec3(x0, y0, z0), vec3(x0, y0, z1), vec3(x1, y1, z1), vec3(x1, y1, z0)],
            &[[0, 1, 2], [0, 2, 3]],
            area,
        )
    }

    pub fn floor(&self, x: [f32; 2], z: [f32; 2]) -> u64 {
        self.slope(x, z, [0.0; 2], 63)
    }

    /// A box that stands on `base`, turned about the up axis.
    pub fn block(&self, base: Vec3, size: Vec3, angle: f32, area: u8) -> u64 {
        let corner = |bits: u32| {
            let side = |bit: u32| (bits >> bit & 1) as f32;
            base + glam::Quat::from_rotation_y(angle) * (vec3(side(0) - 0.5, side(1), side(2) - 0.5) * size)
        };
        let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles: Vec<_> = faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        self.add(&(0..8).map(corner).collect::<Vec<_>>(), &triangles, area)
    }

    pub fn wall(&self, [x0, x1]: [f32; 2], [z0, z1]: [f32; 2], height: f32) -> u64 {
        self.block(at((x0 + x1) / 2.0, (z0 + z1) / 2.0), vec3(x1 - x0, height, z1 - z0), 0.0, 63)
    }

    pub fn link(&self, id: u32, start: Vec3, end: Vec3, options: &LinkOptions) {
        self.navigator.add_link(id, self.units.to_world(start), self.units.to_world(end), options).unwrap();
    }

    pub fn bake(&self) -> &Self {
        self.navigator.wait(|_, _| {}).unwrap();
        self
    }

    pub fn route(&self, start: Vec3, end: Vec3) -> Route {
        self.route_with(start, end, &PathOptions::default())
    }

    pub fn route_with(&self, start: Vec3, end: Vec3, options: &PathOptions) -> Route {
        let (start, end, mut corners) = (self.units.to_world(start), self.units.to_world(end), Vec::new());
        let status = self.navigator.find_path(0, start, end, options, |corner| corners.push(corner)).unwrap().status;
        Route { status, points: corners.iter().map(|corner| self.units.to_test(corner.position)).collect(), corners }
    }

    pub fn is_reachable(&self, start: Vec3, end: Vec3, options: &PathOptions) -> bool {
        self.navigator.is_reachable(0, self.units.to_world(start), self.units.to_world(end), options).unwrap()
    }

    pub fn is_blocked(&self, start: Vec3, end: Vec3) -> bool {
        let (start, end) = (self.units.to_world(start), self.units.to_world(end));
        self.navigator.raycast(0, start, end, &PathOptions::default()).unwrap().blocked
    }

    /// A navmesh ray along each leg is clear both ways, and the path passes its own check.
    pub fn assert_legs_are_clear(&self, route: &Route, options: &PathOptions) {
        for leg in route.corners.windows(2).filter(|leg| leg[0].link.is_none()) {
            for (from, to) in [(leg[0].position, leg[1].position), (leg[1].position, leg[0].position)] {
                let hit = self.navigator.raycast(0, from, to, options).unwrap();
                let gap = Vec3::from(hit.position).distance(to.into()) / self.units.scale;
                assert!(!hit.blocked && gap < 1.0, "{hit:?} from {from:?} to {to:?} in {:?}", route.points);
            }
        }
        assert_eq!(
            self.navigator.check_path(0, &route.corners, options),
            Ok(route.corners.len()),
            "{:?}",
            route.points
        );
    }
}
