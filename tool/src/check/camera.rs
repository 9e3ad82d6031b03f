//! What the picture shows of a level: its frame, and the height at which it is cut open.

use glam::{Vec2, Vec3};
use underfoot::Ray;
use underfoot_level::{Level, Object, places_on};

use super::navmesh::Navmesh;
use crate::failure::Result;

/// In pixels.
const LONGER_SIDE: f32 = 1600.0;
const LEAST_WIDTH: f32 = 800.0;
const MARGIN: f32 = 24.0;
/// With more objects than this, their boxes frame the picture as well as their vertices would.
const FEW_OBJECTS: usize = 64;
/// How many places on the main island say how high it is, and whether it can be seen.
const SAMPLES: usize = 512;

/// An orthographic view from above and aslant.
pub struct Camera {
    right: Vec3,
    down: Vec3,
    forward: Vec3,
    up: Vec3,
    /// The top left corner, in front of everything.
    corner: Vec3,
    pixel_size: f32,
    pub size: [usize; 2],
    /// Nothing higher is drawn.
    pub cut: Option<f32>,
}

/// The box round some points, less the share of them that is furthest out on each side.
fn bounds(points: &mut [Vec3], share: f32) -> [Vec3; 2] {
    let skipped = (share * points.len() as f32) as usize;
    [skipped, points.len() - 1 - skipped].map(|rank| {
        Vec3::from(
            [0, 1, 2].map(|axis| points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]),
        )
    })
}

impl Camera {
    /// With no `cut`, it cuts a level open if most of the main island is hidden.
    pub fn new(level: &Level, navmesh: &Navmesh, cut: Option<f32>) -> Result<Self> {
        let (up, forward): (Vec3, Vec3) = (level.up(), level.turned(Vec3::new(-0.22, -0.82, -0.53).normalize()));
        let right: Vec3 = forward.cross(up).normalize();
        let down: Vec3 = forward.cross(right);
        let seen = |point: Vec3| Vec3::new(point.dot(right), point.dot(down), point.dot(forward));
        let outline = |object: &Object| match level.objects.len() <= FEW_OBJECTS {
            true => object.placed(object.mesh.positions()).collect(),
            false => object.box_corners(),
        };
        let mut points: Vec<Vec3> = level.objects.iter().flat_map(outline).map(|point| seen(point.into())).collect();
        let main: Vec<Vec3> = navmesh.islands.first().map_or(Vec::new(), |island| places_on(island, up, SAMPLES));
        // A sky box has few vertices, and would leave the level a speck in the middle.
        let ([low, high], [inner_low, inner_high]) = (bounds(&mut points, 0.0), bounds(&mut points, 0.02));
        let (spare, front): (Vec3, f32) = ((inner_high - inner_low) / 4.0, low.z);
        let tight: [Vec3; 2] = [low.max(inner_low - spare), high.min(inner_high + spare)];
        let [low, high] = main.iter().fold(tight, |[low, high], &at| [low.min(seen(at)), high.max(seen(at))]);

        let extent: Vec2 = (high - low).truncate();
        let pixel_size: f32 = extent.max_element().max(f32::MIN_POSITIVE) / (LONGER_SIDE - 2.0 * MARGIN);
        let size: Vec2 = (extent / pixel_size + 2.0 * MARGIN).round().max(Vec2::X * LEAST_WIDTH);
        let corner: Vec2 = low.midpoint(high).truncate() - size * pixel_size / 2.0;
        let corner: Vec3 = right * corner.x + down * corner.y + forward * (front - MARGIN * pixel_size);
        let mut camera =
            Self { right, down, forward, up, corner, pixel_size, size: [size.x as usize, size.y as usize], cut };
        if cut.is_none() {
            camera.cut = camera.opening(level, &main, navmesh.options.height)?;
        }
        Ok(camera)
    }

    /// The height that shows the most of some places, unless most of them can be seen as it is.
    fn opening(&self, level: &Level, places: &[Vec3], height: f32) -> Result<Option<f32>> {
        let sight = |&place: &Vec3| Ray {
            origin: (place + self.up * height / 2.0).into(),
            direction: (-self.forward).into(),
            max_distance: f32::INFINITY,
        };
        let (rays, mut hits): (Vec<Ray>, _) =
            (places.iter().map(sight).collect(), vec![underfoot::Hit::MISS; places.len()]);
        level.world.raycast(&rays, &Default::default(), &mut hits)?;
        if hits.iter().filter(|hit| hit.is_hit()).count() <= places.len() / 2 {
            return Ok(None);
        }
        let shown = |cut: f32| {
            let is_open = |hit: &underfoot::Hit| !hit.is_hit() || self.up.dot(hit.position.into()) > cut;
            places.iter().zip(&hits).filter(|(place, hit)| place.dot(self.up) < cut && is_open(hit)).count()
        };
        Ok(places.iter().map(|place| place.dot(self.up) + height / 2.0).max_by_key(|&cut| shown(cut)))
    }

    pub fn ray(&self, pixel: Vec2) -> Ray {
        let start: Vec3 = self.corner + (self.right * pixel.x + self.down * pixel.y) * self.pixel_size;
        let skipped: f32 =
            self.cut.map_or(0.0, |cut| ((cut - start.dot(self.up)) / self.forward.dot(self.up)).clamp(0.0, 1e9));
        Ray {
            origin: (start + self.forward * skipped).into(),
            direction: self.forward.into(),
            max_distance: f32::INFINITY,
        }
    }

    pub fn shows(&self, point: Vec3) -> bool {
        self.cut.is_none_or(|cut| point.dot(self.up) <= cut)
    }

    pub fn pixel(&self, point: Vec3) -> Vec2 {
        Vec2::new((point - self.corner).dot(self.right), (point - self.corner).dot(self.down)) / self.pixel_size
    }
}
