//! The true ground, which walkers' feet are put on.

use std::sync::{Arc, RwLock, Weak};

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3, Vec3Swizzles};

use super::links::is_leap;
use super::options::CrowdOptions;
use super::walker::{Feet, Footing, SimulatedWalker};
use crate::error::Result;
use crate::geometry::{Hit, Ray, Transform, moved};
use crate::navmesh::graph::Graph;
use crate::navmesh::{DeckPose, Hull};
use crate::query::QueryOptions;
use crate::tiles::{Grid, RecastPoint, SharedOrigin, Tile};
use crate::util::intact;
use crate::util::maths::SameBits;
use crate::util::overdraft::on_credit;
use crate::world::{Presence, World};

/// Its pose at the last update, and its objects, which it must not keep alive.
type KnownDeck = (DeckPose, Weak<dyn Hull>);

/// The world as a crowd's walkers feel it.
pub(super) struct Ground {
    /// `None` for a navmesh that was loaded. Feet are then on the navmesh itself.
    world: Option<Arc<World>>,
    pub grid: Grid,
    /// The crowd's, which is behind the world's from a shift until the crowd's next call.
    pub origin: SharedOrigin,
    layers: u32,
    includes_query_objects: bool,
    /// By their frames. They change only between updates.
    decks: RwLock<Vec<Option<KnownDeck>>>,
}

/// Reads objects' transforms. Walkers in a row mostly stand on one object, which is then looked up once.
pub(super) struct Poses<'a> {
    ground: &'a Ground,
    origin: Tile,
    last: Option<((u16, u64), Option<Transform>)>,
}

impl Poses<'_> {
    /// From an object's mesh to a frame, in world units. In a deck's frame, only its own parts have one.
    #[inline]
    pub fn of(&mut self, frame: u16, object: u64) -> Option<&Transform> {
        if self.last.as_ref().is_none_or(|(known, _)| *known != (frame, object)) {
            self.last = Some(((frame, object), self.look_up(frame, object)));
        }
        self.last.as_ref()?.1.as_ref()
    }

    fn look_up(&self, frame: u16, object: u64) -> Option<Transform> {
        if frame == 0 {
            return self.ground.world.as_ref()?.transform_from(object, self.origin);
        }
        let hull: Arc<dyn Hull> = self.ground.decks.read().ok()?.get(usize::from(frame))?.as_ref()?.1.upgrade()?;
        hull.pose_of_part(object)
    }
}

impl Ground {
    pub fn new(world: Option<Arc<World>>, grid: Grid, options: &CrowdOptions) -> Self {
        Self {
            world,
            grid,
            origin: SharedOrigin::default(),
            layers: options.ground_layers,
            includes_query_objects: options.stand_on_query_objects,
            decks: RwLock::default(),
        }
    }

    pub fn poses(&self) -> Poses<'_> {
        self.poses_from(self.origin.get())
    }

    pub fn poses_from(&self, origin: Tile) -> Poses<'_> {
        Poses { ground: self, origin, last: None }
    }

    /// Only a crowd with a world has an origin that can be shifted.
    pub fn has_world(&self) -> bool {
        self.world.is_some()
    }

    /// What takes a position to a world whose scene is held. It is zero unless a shift has come during this call.
    fn offset_to(&self, world: &World) -> DVec3 {
        self.grid.world_offset(self.origin.get(), world.origin())
    }

    pub fn set_deck(&self, frame: u16, pose: DeckPose, hull: &Arc<dyn Hull>) -> Result<()> {
        let mut decks = intact(self.decks.write())?;
        if decks.len() <= frame.into() {
            on_credit(|| decks.resize(usize::from(frame) + 1, None));
        }
        decks[usize::from(frame)] = Some((pose, Arc::downgrade(hull)));
        Ok(())
    }

    /// `None` for the world's frame.
    #[inline(always)]
    pub fn deck_pose(&self, frame: u16) -> Option<DeckPose> {
        if frame == 0 { None } else { Some(self.decks.read().ok()?.get(usize::from(frame))?.as_ref()?.0) }
    }

    /// From a frame's Recast space.
    #[inline(always)]
    pub fn to_world(&self, frame: u16, point: Vec3) -> [f32; 3] {
        let point: [f32; 3] = self.grid.to_world(RecastPoint(point.into()));
        self.deck_pose(frame).map_or(point, |pose| pose.to_world(point))
    }

    /// Whether a point's tile is missing from a graph, and may be land that is not loaded or not baked yet.
    pub fn may_get_navmesh(&self, graph: &Graph, point: Vec3) -> Result<bool> {
        let point = point.xz().as_dvec2();
        let world = self.world.as_ref().filter(|_| !graph.has_tile_at(point));
        world.map_or(Ok(false), |world| world.may_fill(graph.tolerances.tile_at(point)))
    }

    /// Whether navmesh with no object under it may be water's, or is that of a crowd with no world.
    pub fn may_float(&self, tile: Tile) -> bool {
        self.world.as_ref().is_none_or(|world| world.has_water_in(tile) == Ok(true))
    }

    /// Whether the navmesh on an object stays where it is, since that only sways at its berth.
    pub fn is_held(&self, object: u64) -> bool {
        self.world.as_ref().is_some_and(|world| world.presence_of(object) == Ok(Presence::Held))
    }

    /// Whether an object is `movable`, or attached to another.
    pub fn may_move(&self, object: u64) -> bool {
        self.world.as_ref().is_some_and(|world| world.may_move(object))
    }

    /// The highest object of the tiles under a position, from so far above it to so far below in Recast units.
    pub fn object_at(&self, position: [f32; 3], [above, below]: [f32; 2]) -> Option<u64> {
        let (world, mut hit) = (self.world.as_ref()?, [Hit::MISS]);
        let (scene, options) = (world.scene().ok()?, QueryOptions { only_ground: true, ..QueryOptions::DEFAULT });
        let reach: (f32, f32) = (above / self.grid.scale, below / self.grid.scale);
        scene.clamp(&[moved(position, self.offset_to(world))], reach, &options, (&mut hit[..]).into()).ok()?;
        hit[0].is_hit().then_some(hit[0].object)
    }

    fn options(&self) -> QueryOptions<'static> {
        QueryOptions { layer_mask: self.layers, only_ground: !self.includes_query_objects, ..QueryOptions::DEFAULT }
    }

    /// Whether no surface faces one who goes from one position to another. So the way out of a crate is clear.
    pub fn is_way_clear(&self, frame: u16, from: Vec3, to: Vec3) -> bool {
        let Some(world) = &self.world else { return true };
        let [from, to] = [from, to].map(|position| Vec3::from(self.to_world(frame, position)));
        let Ok(scene) = world.scene() else { return true };
        let ray = Ray {
            origin: moved(from.into(), self.offset_to(world)),
            direction: (to - from).into(),
            max_distance: from.distance(to),
        };
        let options = QueryOptions { cull_back_faces: true, ..self.options() };
        let mut blocked: [bool; 1] = [false];
        // A ray of no length is refused, and nothing blocks it.
        scene.cast_rays(&[ray], &options, (&mut blocked[..]).into()).ok();
        !blocked[0]
    }

    /// Whether an object that a walker is inside has run into it, and so is no ground for it.
    pub fn has_overrun(&self, walker: &SimulatedWalker, object: u64) -> bool {
        walker.feet.ground.is_none_or(|(own, _)| own != object) && self.may_move(object)
    }

    /// Clamps up to `N` walkers in one batch. The ground counts if it is within half a walker's height of the navmesh.
    pub fn put_feet_down<const N: usize>(&self, walkers: &mut [SimulatedWalker]) -> Result<()> {
        let (grid, up): (Grid, Vec3) = (self.grid, self.grid.up_axis.vector());
        let lifted = |walker: &SimulatedWalker, lift: f32| {
            if walker.frame == 0 {
                return self.to_world(0, walker.position() + Vec3::Y * lift);
            }
            // Straight up, however the deck leans.
            (Vec3::from(self.to_world(walker.frame, walker.position())) + up * (lift / grid.scale)).into()
        };
        let mut waists: ArrayVec<[f32; 3], N> =
            walkers.iter().map(|walker| lifted(walker, walker.traits.height / 2.0)).collect();
        let tallest: f32 = walkers.iter().map(|walker| walker.traits.height).fold(0.0, f32::fmax);
        let mut hits: [Hit; N] = [Hit::MISS; N];
        if let Some(world) = &self.world {
            let (scene, hits) = (world.scene()?, &mut hits[..walkers.len()]);
            let offset: DVec3 = self.offset_to(world);
            waists.iter_mut().for_each(|waist| *waist = moved(*waist, offset));
            scene.clamp(&waists, (0.0, tallest / grid.scale), &self.options(), (&mut *hits).into())?;
            hits.iter_mut().for_each(|hit| hit.position = moved(hit.position, -offset));
        }
        let mut poses: Poses<'_> = self.poses();
        for (walker, hit) in walkers.iter_mut().zip(&hits) {
            let (depth, height) = (hit.distance * grid.scale, walker.traits.height);
            let stands: bool = match walker.footing {
                // A kerb or a stair at the end of a leap may be above its curve.
                Footing::Link(crossing) if crossing.distance > 0.0 => is_leap(crossing.id) && depth <= height / 2.0,
                _ => {
                    let step: Vec3 = Vec3::from(hit.position) - Vec3::from(walker.feet.position);
                    let rise: f32 = (height / 2.0 - depth).fmin(step.dot(up) * grid.scale);
                    // From inside a tall object, the clamp meets its underside.
                    let is_inside: bool = rise > walker.traits.climb || Vec3::from(hit.normal).dot(up) < 0.0;
                    depth <= height && !(is_inside && self.has_overrun(walker, hit.object))
                }
            };
            let mut feet = if stands {
                Feet { position: hit.position, normal: hit.normal, ground: Some((hit.object, hit.triangle)) }
            } else {
                Feet { position: lifted(walker, 0.0), normal: up.into(), ground: None }
            };
            if walker.traits.is_moved_by_host
                || (!stands && walker.frame == 0 && matches!(walker.footing, Footing::Lost))
            {
                feet.position = walker.feet.position;
            }
            let is_new_ground: bool = walker.feet.ground.is_none_or(|(object, _)| object != hit.object);
            if stands
                && is_new_ground
                && let Some(pose) = poses.of(walker.frame, hit.object)
            {
                walker.ground_pose = *pose;
            }
            walker.feet = feet;
        }
        Ok(())
    }
}
