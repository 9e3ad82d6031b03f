//! What other ground there is under a deck and beside it, found with a few rays in the deck's frame.

use glam::{DAffine3, DVec3, Vec3};

use super::hull::Parts;
use crate::error::Result;
use crate::geometry::{Aabb, Hit, Ray, UpAxis};
use crate::navmesh::{AgentSettings, DeckPose};
use crate::query::QueryOptions;
use crate::tiles::{BuildSource, Role, Tile};
use crate::util::maths::SameBits;
use crate::world::Lookout;

/// Of the nine rays under a deck, this many must find ground. A rail or a piston meets three at most.
const LEAST_HITS: usize = 4;
/// The most rays along one side of a deck.
const MOST_RAYS_A_SIDE: usize = 64;

/// What the agents need between them, in world units.
#[derive(Clone, Copy)]
pub(super) struct Gauge {
    pub cell: f64,
    pub least_radius: f64,
    pub height: f64,
    pub climb: f64,
    wade_depth: f64,
    min_flatness: f64,
}

impl Gauge {
    pub fn new(settings: &AgentSettings) -> Self {
        let length = |recast: f32| f64::from(recast / settings.grid.scale);
        Self {
            cell: length(settings.grid.cell_size),
            least_radius: length(settings.radius),
            height: length(settings.height),
            climb: length(settings.join_height()),
            wade_depth: length(settings.wade_depth),
            min_flatness: settings.min_flatness,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            cell: self.cell,
            least_radius: self.least_radius.fmin(other.least_radius),
            height: self.height.fmax(other.height),
            climb: self.climb.fmax(other.climb),
            wade_depth: self.wade_depth.fmax(other.wade_depth),
            min_flatness: self.min_flatness.fmin(other.min_flatness),
        }
    }
}

/// How a deck lies to the ground under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clearance {
    /// It is in nobody's way, as a ship is.
    Clear,
    /// It is in the way of those on that ground, as a wagon or a crate is.
    Over,
    /// They can step on to it anywhere, as on to a turntable.
    Flush,
}

/// An object, and the map from the deck's frame to its mesh.
struct Surface<'a> {
    source: &'a BuildSource,
    inwards: DAffine3,
}

pub(super) struct Soundings<'a> {
    lookout: &'a Lookout,
    gauge: Gauge,
    up_axis: UpAxis,
    parts: &'a Parts,
    /// The world's, which `pose` counts from.
    origin: Tile,
    pose: DeckPose,
}

impl<'a> Soundings<'a> {
    pub fn new(lookout: &'a Lookout, gauge: Gauge, parts: &'a Parts, pose: DeckPose) -> Self {
        let (grid, origin) = (lookout.world.grid(), lookout.world.origin());
        Self { lookout, gauge, up_axis: grid.up_axis, parts, origin, pose: pose.seen_from(grid, origin) }
    }

    /// `hull` is the box of the deck's own object, without what is attached.
    pub fn clearance(&self, hull: &Aabb) -> Result<Clearance> {
        let (Gauge { height, climb, .. }, up) = (self.gauge, self.up_axis.index());
        let (low, high) = (hull.min.as_dvec3(), hull.max.as_dvec3());
        let others: Vec<BuildSource> = self.others(low - self.up() * height, high + self.up() * climb)?;
        let (ground, mut own) = (self.surfaces(&others), Vec::new());
        let (mut over, mut flush) = (0, 0);
        for ray in 0..if ground.is_empty() { 0 } else { 9 } {
            let mut share = DVec3::splat(f64::from(1 + ray / 3) / 4.0);
            share.x = f64::from(1 + ray % 3) / 4.0;
            let point: DVec3 = low + (high - low) * share;
            // A movable object above its keel is cargo.
            let top = |surface: &Surface<'_>| climb + if surface.source.movable { low[up] } else { high[up] };
            let levels =
                ground.iter().filter_map(|surface| self.sound(surface, point, [top(surface), low[up] - height]));
            let Some(level) = levels.filter(|&level| self.is_dry(&others, point, level)).reduce(f64::fmax) else {
                continue;
            };
            if own.is_empty() {
                own.extend(
                    self.parts
                        .values()
                        .map(|source| Surface { source, inwards: source.transform.to_affine().inverse() }),
                );
            }
            over += 1;
            flush +=
                usize::from(own.iter().any(|part| self.sound(part, point, [level + climb, level - climb]).is_some()));
        }
        Ok(match (flush >= LEAST_HITS, over >= LEAST_HITS) {
            (true, _) => Clearance::Flush,
            (_, true) => Clearance::Over,
            _ => Clearance::Clear,
        })
    }

    /// Whether there is ground just outside a box, at any of its heights.
    pub fn has_ground_beside(&self, bounds: &Aabb) -> Result<bool> {
        let (Gauge { cell, climb, .. }, up) = (self.gauge, self.up_axis.index());
        let margin: DVec3 = (1.0 - self.up()) * (2.0 * cell) + self.up() * climb;
        let (low, high) = (bounds.min.as_dvec3() - margin, bounds.max.as_dvec3() + margin);
        let others: Vec<BuildSource> = self.others(low, high)?;
        let ground: Vec<Surface<'_>> = self.surfaces(&others);
        let corners: [DVec3; 5] = [low, low.with_x(high.x), high, high.with_x(low.x), low];
        let mut points = corners.windows(2).flat_map(|side| {
            let length: f64 = ((side[1] - side[0]) * (1.0 - self.up())).length();
            let count: usize = ((length / (3.0 * cell)) as usize).clamp(2, MOST_RAYS_A_SIDE);
            (0..count).map(move |ray| side[0].lerp(side[1], ray as f64 / count as f64))
        });
        Ok(points.any(|point| {
            let mut levels = ground.iter().filter_map(|surface| self.sound(surface, point, [high[up], low[up]]));
            levels.any(|level| self.is_dry(&others, point, level))
        }))
    }

    fn up(&self) -> DVec3 {
        self.up_axis.vector().as_dvec3()
    }

    /// The objects that reach into a box of the deck's frame and may have ground, and all the water there.
    fn others(&self, low: DVec3, high: DVec3) -> Result<Vec<BuildSource>> {
        let bounds: Aabb = Aabb::enclosing(low, high).under(&self.pose.outwards);
        self.lookout.sources_round(&bounds, self.origin, |source, own| {
            let meets: bool = (own.min.cmple(bounds.max) & own.max.cmpge(bounds.min)).all();
            source.mesh.is_none() || (meets && source.area != 0 && !self.parts.contains_key(&source.id))
        })
    }

    fn surfaces<'s>(&self, sources: &'s [BuildSource]) -> Vec<Surface<'s>> {
        let objects = sources.iter().filter(|source| source.mesh.is_some());
        objects
            .map(|source| Surface { source, inwards: source.transform.to_affine().inverse() * self.pose.outwards })
            .collect()
    }

    /// The height of an object's first surface from `top` down to `bottom`, if it is walkable.
    fn sound(&self, surface: &Surface<'_>, mut point: DVec3, [top, bottom]: [f64; 2]) -> Option<f64> {
        let (Surface { source, inwards }, mut hit) = (surface, [Hit::MISS]);
        let mesh = source.mesh.as_ref().filter(|_| source.role != Role::AreaVolume)?;
        point[self.up_axis.index()] = top;
        let down: DVec3 = inwards.transform_vector3(-self.up());
        let ray = Ray {
            origin: inwards.transform_point3(point).as_vec3().into(),
            direction: down.as_vec3().into(),
            max_distance: (down.length() * (top - bottom)) as f32,
        };
        mesh.raycast(&[ray], &QueryOptions { cull_back_faces: true, ..QueryOptions::DEFAULT }, &mut hit).ok()?;
        let hit: Hit = Some(hit[0]).filter(|hit| hit.is_hit() && mesh.area_of(hit.triangle, source.area) != 0)?;
        let normal: DVec3 = (inwards.matrix3.transpose() * Vec3::from(hit.normal).as_dvec3()).normalize();
        (normal.dot(self.up()) >= self.gauge.min_flatness).then(|| top - f64::from(hit.distance) / down.length())
    }

    /// A sea bed is no ground, and ships pay no heed to swimmers.
    fn is_dry(&self, sources: &[BuildSource], mut point: DVec3, level: f64) -> bool {
        let up: usize = self.up_axis.index();
        point[up] = level;
        let point: DVec3 = self.pose.outwards.transform_point3(point);
        !sources.iter().filter(|source| source.mesh.is_none()).any(|water| {
            let (mut low, mut high) = (water.bounds.min.as_dvec3(), water.bounds.max.as_dvec3());
            (low[up], high[up]) = (f64::NEG_INFINITY, high[up] - self.gauge.wade_depth);
            (low.cmple(point) & point.cmple(high)).all()
        })
    }
}
