//! Draws a level and its navmesh from above and aslant, with the library's own rays.

use std::collections::HashSet;
use std::iter::{from_fn, repeat};
use std::sync::Mutex;
use std::thread;

use glam::{U8Vec3, Vec2, Vec3};
use underfoot::{Hit, Mesh, NavmeshTriangle, QueryOptions, Ray, Tile};

use super::navmesh::{FAILED_COLOUR, Navmesh, island_colour};
use crate::failure::Result;
use crate::level::Level;
use crate::navigators::{FailedTile, core_count};
use crate::object::{Object, mesh_options};

/// In pixels.
const LONGER_SIDE: f32 = 1600.0;
const MARGIN: f32 = 24.0;
/// With more objects than this, their boxes frame the picture as well as their vertices would.
const FEW_OBJECTS: usize = 64;
/// How far below the ground a navmesh may lie and still count as on it, in Recast space and along the view.
const SUNKEN: f32 = 0.6;

const BACKGROUND: Vec3 = Vec3::new(38.0, 42.0, 50.0);
const GROUND: Vec3 = Vec3::new(205.0, 200.0, 190.0);
const BACK_FACE: Vec3 = Vec3::new(105.0, 75.0, 85.0);

/// An orthographic view that holds the whole level.
struct Camera {
    right: Vec3,
    down: Vec3,
    forward: Vec3,
    /// The top left corner, in front of everything.
    corner: Vec3,
    pixel_size: f32,
    size: [usize; 2],
}

impl Camera {
    fn new(level: &Level) -> Self {
        let forward: Vec3 = level.turned(Vec3::new(-0.22, -0.82, -0.53).normalize());
        let right: Vec3 = forward.cross(level.up()).normalize();
        let down: Vec3 = forward.cross(right);
        let outline = |object: &Object| match level.objects.len() <= FEW_OBJECTS {
            true => object.placed(object.mesh.positions()).collect(),
            false => object.box_corners(),
        };
        let points = level.objects.iter().flat_map(outline).map(Vec3::from);
        let seen = points.map(|point| Vec3::new(point.dot(right), point.dot(down), point.dot(forward)));
        let [low, high] = seen.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
        let extent: Vec3 = high - low;
        let pixel_size: f32 = extent.x.max(extent.y).max(f32::MIN_POSITIVE) / (LONGER_SIDE - 2.0 * MARGIN);
        let low: Vec3 = low - MARGIN * pixel_size;
        let size = [extent.x, extent.y].map(|length| (length / pixel_size + 2.0 * MARGIN).round() as usize);
        Self { right, down, forward, corner: right * low.x + down * low.y + forward * low.z, pixel_size, size }
    }

    fn ray(&self, pixel: Vec2) -> Ray {
        let origin: Vec3 = self.corner + (self.right * pixel.x + self.down * pixel.y) * self.pixel_size;
        Ray { origin: origin.into(), direction: self.forward.into(), max_distance: f32::INFINITY }
    }

    fn pixel(&self, point: Vec3) -> Vec2 {
        Vec2::new((point - self.corner).dot(self.right), (point - self.corner).dot(self.down)) / self.pixel_size
    }
}

struct Painter<'a> {
    level: &'a Level,
    camera: Camera,
    /// The navmesh's triangles, each with its island's rank, and the same as a mesh.
    triangles: Vec<(&'a NavmeshTriangle, usize)>,
    surface: Option<Mesh>,
    failed: HashSet<Tile>,
}

fn shade(colour: [u8; 3]) -> Vec3 {
    U8Vec3::from(colour).as_vec3()
}

impl Painter<'_> {
    fn paint_row(&self, row: usize, colours: &mut [[u8; 3]]) -> Result<()> {
        let pixel = |column: usize| Vec2::new(column as f32, row as f32);
        let rays: Vec<Ray> = (0..colours.len()).map(|column| self.camera.ray(pixel(column))).collect();
        let [mut fronts, mut any_faces, mut walkable] = [(); 3].map(|()| vec![Hit::MISS; rays.len()]);
        // Culling opens up caves and rooms, whose ceilings are seen from behind.
        let mut culling = QueryOptions::default();
        culling.cull_back_faces = true;
        self.level.world.raycast(&rays, &culling, &mut fronts)?;
        self.level.world.raycast(&rays, &Default::default(), &mut any_faces)?;
        if let Some(surface) = &self.surface {
            surface.raycast(&rays, &Default::default(), &mut walkable)?;
        }
        for (column, colour) in colours.iter_mut().enumerate() {
            let ground: Vec3 = match (&fronts[column], &any_faces[column]) {
                (front, _) if front.is_hit() => self.lit(GROUND, front),
                (_, back) if back.is_hit() => self.lit(BACK_FACE, back),
                _ => BACKGROUND,
            };
            let painted: Vec3 = self.with_navmesh(ground, pixel(column), &fronts[column], &walkable[column]);
            *colour = painted.as_u8vec3().into();
        }
        Ok(())
    }

    fn lit(&self, colour: Vec3, hit: &Hit) -> Vec3 {
        let sun: Vec3 = self.level.turned(Vec3::new(-0.45, 0.8, 0.4));
        let has_failed: bool = self.level.world.tile_at(hit.position).is_ok_and(|tile| self.failed.contains(&tile));
        let colour: Vec3 = if has_failed { colour.lerp(shade(FAILED_COLOUR), 0.7) } else { colour };
        colour * (0.4 + 0.6 * sun.dot(hit.normal.into()).abs())
    }

    /// Navmesh that lies behind something shows through faintly.
    fn with_navmesh(&self, ground: Vec3, pixel: Vec2, front: &Hit, walkable: &Hit) -> Vec3 {
        let Some(&(triangle, rank)) = self.triangles.get(walkable.triangle as usize) else { return ground };
        let corners: [Vec2; 3] = triangle.corners.map(|corner| self.camera.pixel(corner.into()));
        let distance_to = |side: usize| {
            (corners[(side + 1) % 3] - corners[side]).normalize_or_zero().perp_dot(pixel - corners[side]).abs()
        };
        let to_outline: f32 = (0..3).filter(|&side| triangle.on_outline[side]).map(distance_to).fold(1.0, f32::min);
        let colour: Vec3 = shade(island_colour(rank)) * (0.65 + 0.35 * to_outline);
        let is_hidden = front.is_hit() && walkable.distance > front.distance + SUNKEN / self.level.options.recast_scale;
        ground.lerp(colour, if is_hidden { 0.2 } else { 0.75 })
    }

    fn draw_line(&self, pixels: &mut [[u8; 3]], ends: [Vec3; 2], colour: [u8; 3]) {
        let ([from, to], [width, height]) = (ends.map(|end| self.camera.pixel(end)), self.camera.size);
        let steps: f32 = from.distance(to).ceil().clamp(1.0, 2.0 * LONGER_SIDE);
        for at in (0..=steps as u32).map(|step| from.lerp(to, step as f32 / steps).round()) {
            if at.min_element() >= 0.0 && at.x < width as f32 && at.y < height as f32 {
                pixels[at.y as usize * width + at.x as usize] = colour;
            }
        }
    }
}

fn surface_of(triangles: &[(&NavmeshTriangle, usize)], level: &Level) -> underfoot::Result<Mesh> {
    let positions: Vec<[f32; 3]> = triangles.iter().flat_map(|(triangle, _)| triangle.corners).collect();
    let indices: Vec<[u32; 3]> = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    Mesh::new(positions, indices, &mesh_options(level.options.up_axis))
}

fn encode(pixels: &[[u8; 3]], [width, height]: [usize; 2]) -> std::result::Result<Vec<u8>, png::EncodingError> {
    let mut bytes: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

/// Gives a PNG file.
pub fn draw(level: &Level, navmesh: &Navmesh, failed: &[FailedTile]) -> Result<Vec<u8>> {
    let ranked = navmesh.islands.iter().zip(0..).flat_map(|(island, rank)| island.triangles.iter().zip(repeat(rank)));
    let triangles: Vec<(&NavmeshTriangle, usize)> = ranked.collect();
    let surface: Option<Mesh> = (!triangles.is_empty()).then(|| surface_of(&triangles, level)).transpose()?;
    let failed = failed.iter().filter(|tile| tile.agent == navmesh.agent);
    let failed: HashSet<Tile> = failed.map(|&FailedTile { tile: [x, y], .. }| Tile { x, y }).collect();
    let painter = Painter { level, camera: Camera::new(level), triangles, surface, failed };

    let [width, height] = painter.camera.size;
    let mut pixels: Vec<[u8; 3]> = vec![[0; 3]; width * height];
    let rows = Mutex::new(pixels.chunks_mut(width).enumerate());
    let paint_rows =
        || from_fn(|| rows.lock().ok()?.next()).try_for_each(|(row, colours)| painter.paint_row(row, colours));
    thread::scope(|scope| {
        let threads: Vec<_> = (0..core_count()).map(|_| scope.spawn(paint_rows)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("painting does not panic"))
    })?;
    for link in &navmesh.links {
        link.segments.iter().for_each(|&segment| painter.draw_line(&mut pixels, segment, link.kind.colour()));
    }
    Ok(encode(&pixels, painter.camera.size).expect("the pixels fit the size, and memory takes any write"))
}
