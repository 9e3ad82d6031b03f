//! Draws a level and its navmesh from above and aslant, with the library's own rays.

use std::collections::HashSet;
use std::iter::{from_fn, repeat, repeat_n};
use std::sync::Mutex;
use std::thread;

use glam::{U8Vec3, Vec2, Vec3};
use underfoot::{ErrorKind, Hit, Mesh, NavmeshTriangle, QueryOptions, Ray, Tile};
use underfoot_level::{Level, island_colour, mesh_options};

use super::camera::Camera;
use super::canvas::{Canvas, Colour};
use super::links::Kind;
use super::navmesh::{FAILED_COLOUR, Navmesh};
use super::points::Status;
use crate::failure::Result;
use crate::navigators::{FailedTile, core_count};

/// How far below the ground a navmesh may lie and still count as on it, in Recast space and along the view.
const SUNKEN: f32 = 0.6;

const BACKGROUND: Vec3 = Vec3::new(38.0, 42.0, 50.0);
const GROUND: Vec3 = Vec3::new(205.0, 200.0, 190.0);
const BACK_FACE: Vec3 = Vec3::new(105.0, 75.0, 85.0);
/// Where the cut goes through something solid.
const SECTION: Vec3 = Vec3::new(84.0, 82.0, 80.0);
const REACHED: Colour = [120, 255, 230];
const CULPRIT: Colour = [255, 255, 0];
/// So many islands have a colour of their own, and the rest share one.
const NAMED_ISLANDS: usize = 7;
const OTHER_ISLANDS: Colour = [110, 150, 145];
/// Pixels of a row that are tested together for the cut.
const RUN: usize = 8;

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
        let are_solid: Vec<bool> =
            if self.camera.cut.is_some() { self.section(&rays)? } else { vec![false; rays.len()] };
        for (column, colour) in colours.iter_mut().enumerate() {
            let ground: Vec3 = match (&fronts[column], &any_faces[column]) {
                _ if are_solid[column] => SECTION,
                (front, _) if front.is_hit() => self.lit(GROUND, front),
                (_, back) if back.is_hit() => self.lit(BACK_FACE, back),
                _ => BACKGROUND,
            };
            let front = fronts[column].is_hit().then_some(fronts[column].distance);
            let cover: f32 = if are_solid[column] { f32::NEG_INFINITY } else { front.unwrap_or(f32::INFINITY) };
            let painted: Vec3 = self.with_navmesh(ground, pixel(column), cover, &walkable[column]);
            *colour = painted.as_u8vec3().into();
        }
        Ok(())
    }

    /// Whether each of a row's rays starts inside something solid. That is slow to ask, and changes only at a face.
    fn section(&self, rays: &[Ray]) -> Result<Vec<bool>> {
        let (world, mut are_solid) = (&self.level.world, Vec::<bool>::new());
        for run in rays.chunks(RUN) {
            let (from, to) =
                (Vec3::from(rays[are_solid.len().saturating_sub(1)].origin), Vec3::from(run[run.len() - 1].origin));
            let along = Ray {
                origin: from.into(),
                direction: (to - from).normalize_or(Vec3::X).into(),
                max_distance: from.distance(to),
            };
            let (mut meets_face, mut counts) = ([false], vec![0; run.len()]);
            world.occluded(&[along], &Default::default(), &mut meets_face)?;
            if let (Some(&same), [false]) = (are_solid.last(), meets_face) {
                are_solid.extend(repeat_n(same, run.len()));
                continue;
            }
            let starts: Vec<[f32; 3]> = run.iter().map(|ray| ray.origin).collect();
            // Only the counts are wanted.
            match world.point_inside(&starts, &Default::default(), &mut [], &mut counts) {
                Err(cause) if cause.kind() != ErrorKind::BufferTooSmall => return Err(cause.into()),
                _ => are_solid.extend(counts.iter().map(|&count| count > 0)),
            }
        }
        Ok(are_solid)
    }

    fn lit(&self, colour: Vec3, hit: &Hit) -> Vec3 {
        let sun: Vec3 = self.level.turned(Vec3::new(-0.45, 0.8, 0.4));
        let has_failed: bool = self.level.world.tile_at(hit.position).is_ok_and(|tile| self.failed.contains(&tile));
        let colour: Vec3 = if has_failed { colour.lerp(shade(FAILED_COLOUR), 0.7) } else { colour };
        colour * (0.4 + 0.6 * sun.dot(hit.normal.into()).abs())
    }

    /// Navmesh that is further away than `cover` shows through faintly.
    fn with_navmesh(&self, ground: Vec3, pixel: Vec2, cover: f32, walkable: &Hit) -> Vec3 {
        let Some(&(triangle, rank)) = self.triangles.get(walkable.triangle as usize) else { return ground };
        let corners: [Vec2; 3] = triangle.corners.map(|corner| self.camera.pixel(corner.into()));
        let distance_to = |side: usize| {
            (corners[(side + 1) % 3] - corners[side]).normalize_or_zero().perp_dot(pixel - corners[side]).abs()
        };
        let to_outline: f32 = (0..3).filter(|&side| triangle.on_outline[side]).map(distance_to).fold(1.0, f32::min);
        let colour: Vec3 =
            shade(if rank < NAMED_ISLANDS { island_colour(rank) } else { OTHER_ISLANDS }) * (0.65 + 0.35 * to_outline);
        let is_hidden: bool = walkable.distance > cover + SUNKEN / self.level.scale();
        ground.lerp(colour, if is_hidden { 0.2 } else { 0.75 })
    }
}

fn surface_of(triangles: &[(&NavmeshTriangle, usize)], level: &Level) -> underfoot::Result<Mesh> {
    let positions: Vec<[f32; 3]> = triangles.iter().flat_map(|(triangle, _)| triangle.corners).collect();
    let indices: Vec<[u32; 3]> = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    Mesh::new(positions, indices, &mesh_options(level.options.up_axis))
}

/// Only what the picture can have.
fn legend(navmesh: &Navmesh, has_failures: bool, cut: Option<f32>) -> Vec<(Option<Colour>, String)> {
    let count: usize = navmesh.islands.len();
    let name = |rank: usize| if rank == 0 { "Main island".into() } else { format!("Island {rank}") };
    let mut entries: Vec<(Option<Colour>, String)> =
        (0..count.min(NAMED_ISLANDS)).map(|rank| (Some(island_colour(rank)), name(rank))).collect();
    let has_link = |kind: Kind| navmesh.links.iter().any(|link| link.kind == kind);
    let has_point =
        |is_reached: bool| navmesh.points.iter().any(|point| (point.status == Status::Reached) == is_reached);
    let plain = |colour: Vec3| Some(colour.as_u8vec3().into());
    let others: [(bool, Option<Colour>, String); 11] = [
        (count > NAMED_ISLANDS, Some(OTHER_ISLANDS), format!("{} more", count.saturating_sub(NAMED_ISLANDS))),
        (true, plain(GROUND), "No navmesh".into()),
        (true, plain(BACK_FACE), "Back of a face".into()),
        (has_link(Kind::Drop), Some(Kind::Drop.colour()), "Drop".into()),
        (has_link(Kind::Jump), Some(Kind::Jump.colour()), "Jump".into()),
        (has_failures, Some(FAILED_COLOUR), "Failed tile".into()),
        (has_point(true), Some(REACHED), "Point reached".into()),
        (has_point(false), Some(FAILED_COLOUR), "Point not reached".into()),
        (has_point(false), Some(CULPRIT), "Its cause".into()),
        (cut.is_some(), plain(SECTION), format!("Cut at {:.2}", cut.unwrap_or(0.0))),
        (count > 0, None, "Covered navmesh is faint".into()),
    ];
    entries.extend(others.into_iter().filter(|(is_shown, ..)| *is_shown).map(|(_, colour, words)| (colour, words)));
    entries
}

fn draw_links_and_points(canvas: &mut Canvas, camera: &Camera, navmesh: &Navmesh) {
    for link in &navmesh.links {
        let shown = link.segments.iter().filter(|ends| ends.iter().all(|&end| camera.shows(end)));
        shown.for_each(|ends| canvas.line(ends.map(|end| camera.pixel(end)), link.kind.colour()));
    }
    let causes = navmesh.points.iter().filter_map(|point| Some((point.why.as_ref()?.position, CULPRIT)));
    let points = navmesh
        .points
        .iter()
        .map(|point| (point.footing, if point.status == Status::Reached { REACHED } else { FAILED_COLOUR }));
    causes.chain(points).for_each(|(position, colour)| canvas.mark(camera.pixel(position.into()), colour));
}

/// Gives a PNG file.
pub fn draw(level: &Level, navmesh: &Navmesh, failed: &[FailedTile], cut: Option<f32>) -> Result<Vec<u8>> {
    let ranked = navmesh.islands.iter().zip(0..).flat_map(|(island, rank)| island.triangles.iter().zip(repeat(rank)));
    let triangles: Vec<(&NavmeshTriangle, usize)> = ranked.collect();
    let surface: Option<Mesh> = (!triangles.is_empty()).then(|| surface_of(&triangles, level)).transpose()?;
    let failed = failed.iter().filter(|tile| tile.agent == navmesh.agent);
    let failed: HashSet<Tile> = failed.map(|&FailedTile { tile: [x, y], .. }| Tile { x, y }).collect();
    let painter = Painter { level, camera: Camera::new(level, navmesh, cut)?, triangles, surface, failed };

    let [width, height] = painter.camera.size;
    let mut pixels: Vec<[u8; 3]> = vec![[0; 3]; width * height];
    let rows = Mutex::new(pixels.chunks_mut(width).enumerate());
    let paint_rows =
        || from_fn(|| rows.lock().ok()?.next()).try_for_each(|(row, colours)| painter.paint_row(row, colours));
    thread::scope(|scope| {
        let threads: Vec<_> = (0..core_count()).map(|_| scope.spawn(paint_rows)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("painting does not panic"))
    })?;
    let mut canvas = Canvas { pixels, width };
    draw_links_and_points(&mut canvas, &painter.camera, navmesh);
    canvas.add_legend(&legend(navmesh, !painter.failed.is_empty(), painter.camera.cut));
    Ok(canvas.png().expect("the pixels fit the size, and memory takes any write"))
}
