//! Decks: navmeshes that move with an object, each in a frame of its own, and which of them a position is on.
//!
//! A deck that is moored is in the ordinary navmesh too, and that one answers for it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, RwLock};

use glam::{DAffine3, DVec2, Vec3, Vec3A};

use super::agent_size::AgentSize;
use super::graph::{Graph, Place, PolygonRef, Vicinity};
use super::query::SearchRange;
use super::set::NavmeshSet;
use crate::error::Result;
use crate::geometry::{Aabb, Transform};
use crate::tiles::{Grid, RecastPoint, Tile};
use crate::util::intact;
use crate::util::maths::SameBits;

/// Where a deck is: a rigid map from its own frame, which has the world's units and up axis, to world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DeckPose {
    pub outwards: DAffine3,
    inwards: DAffine3,
}

impl DeckPose {
    pub fn new(outwards: DAffine3) -> Self {
        Self { outwards, inwards: outwards.inverse() }
    }

    /// For one that counts from the first origin, as all do that a navigator keeps.
    #[inline]
    pub fn seen_from(mut self, grid: Grid, origin: Tile) -> Self {
        if origin != Tile::FIRST_ORIGIN {
            self.outwards.translation -= grid.position_of(origin);
            self.inwards.translation = -(self.inwards.matrix3 * self.outwards.translation);
        }
        self
    }

    #[inline]
    pub fn to_world(self, point: [f32; 3]) -> [f32; 3] {
        self.outwards.transform_point3(Vec3::from(point).as_dvec3()).as_vec3().into()
    }

    #[inline]
    pub fn to_deck(self, point: [f32; 3]) -> [f32; 3] {
        self.inwards.transform_point3(Vec3::from(point).as_dvec3()).as_vec3().into()
    }

    #[inline]
    pub fn vector_to_world(self, vector: [f32; 3]) -> [f32; 3] {
        self.outwards.transform_vector3(Vec3::from(vector).as_dvec3()).as_vec3().into()
    }
}

/// The objects that a deck is baked from.
pub(crate) trait Hull: Send + Sync {
    /// Where it is at this moment. `None` once it has gone, or has been stretched or tipped over.
    fn pose(&self) -> Option<DeckPose>;

    /// From the mesh of one of its objects to its own frame.
    fn pose_of_part(&self, object: u64) -> Option<Transform>;

    /// Whether it has a surface within `reach` under or over a point of its own frame.
    fn is_at(&self, point: [f32; 3], reach: f32) -> bool;
}

/// How a deck stands to the ordinary navmesh.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mooring {
    /// Where it lies, unless it is under way.
    pub berth: Option<DeckPose>,
    /// Whether the ordinary tiles have been baked with it there.
    pub is_complete: bool,
    /// How often it has left a berth, and the last that it left.
    pub departures: u64,
    pub last_berth: DeckPose,
    /// Whether the ordinary tiles may still show it at that berth.
    pub has_ghost: bool,
    /// Whether the ordinary tiles follow it. They do even under way if it is in the way of those on the ground.
    pub is_in_tiles: bool,
}

#[derive(Clone)]
pub(crate) struct Deck {
    pub object: u64,
    pub navmeshes: Arc<NavmeshSet>,
    /// For the id of each size of the ordinary set, an agent of that size in `navmeshes`.
    pub agents: Arc<[(u64, u32)]>,
    /// The ids of its object and of those attached to that, in rising order.
    pub parts: Arc<[u64]>,
    /// In its own frame.
    pub bounds: Aabb,
    pub hull: Arc<dyn Hull>,
    pub mooring: Mooring,
}

/// A set's decks, by their objects' ids. A list never changes once it can be seen.
#[derive(Default)]
pub(crate) struct Decks {
    list: RwLock<Option<Arc<[Deck]>>>,
    /// It spares most worlds the lock.
    has_any: AtomicBool,
}

impl Decks {
    #[inline]
    pub fn list(&self) -> Result<Option<Arc<[Deck]>>> {
        if self.has_any.load(Acquire) { Ok(intact(self.list.read())?.clone()) } else { Ok(None) }
    }

    pub fn publish(&self, decks: Arc<[Deck]>) -> Result<()> {
        let has_any: bool = !decks.is_empty();
        let _last = std::mem::replace(&mut *intact(self.list.write())?, has_any.then_some(decks));
        self.has_any.store(has_any, Release);
        Ok(())
    }
}

/// One who looks for navmesh, on the ground or on a deck.
pub(crate) struct Seeker<'a> {
    pub size: &'a AgentSize,
    pub agent: u32,
    /// The ordinary navmesh.
    pub ground: &'a Graph,
    pub range: SearchRange,
    pub open_areas: u64,
}

impl Deck {
    /// Where it is at this moment, or where it is moored.
    #[inline]
    pub fn pose(&self, origin: Tile) -> Option<DeckPose> {
        Some(self.mooring.berth.or_else(|| self.hull.pose())?.seen_from(self.navmeshes.grid(), origin))
    }

    /// Its own agent of an ordinary size.
    pub fn agent_like(&self, size: &AgentSize) -> Option<u32> {
        self.agents.iter().find(|&&(id, _)| id == size.id).map(|&(_, agent)| agent)
    }

    /// Whether a point of its own frame is within `margin` of its box.
    #[inline]
    pub fn is_near(&self, point: [f32; 3], margin: f32) -> bool {
        Vec3A::from(self.gap_to(point)).max_element() <= margin
    }

    /// How far outside its box a point of its own frame is, along each axis.
    #[inline]
    pub fn gap_to(&self, point: [f32; 3]) -> [f32; 3] {
        let point = Vec3A::from(point);
        (self.bounds.min - point).max(point - self.bounds.max).max(Vec3A::ZERO).into()
    }

    /// Whether the ordinary navmesh answers for it, as it does for a moored deck unless that has sailed to where no entry
    /// point leads. One that is buried or sunk then has no navmesh. `graph` is its own.
    pub fn is_ashore(&self, graph: &Graph, ground: &Graph, grid: Grid, agent: u32) -> bool {
        let Some(berth) = self.mooring.berth.filter(|_| self.mooring.is_complete) else { return false };
        let berth: DeckPose = berth.seen_from(grid, ground.tolerances.origin);
        let mut is_hidden: bool = false;
        let is_shown = |polygon: PolygonRef| {
            let sides = graph.sides(polygon);
            let point: DVec2 = sides.iter().map(|side| side.start.as_dvec2()).sum::<DVec2>() / sides.len() as f64;
            let center: RecastPoint =
                grid.to_recast(berth.to_world(grid.to_world(graph.position(Place { polygon, point }))));
            let vicinity = Vicinity { center, radius: grid.cell_size, height: ground.tolerances.climb, underfoot: 0.0 };
            is_hidden = is_hidden || ground.nearest(vicinity, !0).is_some();
            ground.nearest_entered(vicinity, !0, agent).is_some()
        };
        // One that has never left has brought nobody, so the entry points leave it out as they would any roof.
        self.mooring.departures == 0 || graph.polygons().any(is_shown) || !is_hidden
    }
}

impl Seeker<'_> {
    /// How far the navmesh is from a position, by the measure of `Graph::nearest`.
    fn gap(&self, graph: &Graph, position: [f32; 3]) -> Option<f32> {
        let (center, SearchRange { radius, height }) = (self.size.settings.grid.to_recast(position), self.range);
        let vicinity = Vicinity { center, radius, height, underfoot: graph.tolerances.climb };
        let place: Place = graph.nearest_entered(vicinity, self.open_areas, self.agent)?;
        let gap: f32 = Vec3::from(graph.position(place).0).distance(center.0.into());
        Some(if place.point == center.plan() { (gap - vicinity.underfoot).fmax(0.0) } else { gap })
    }

    /// The deck that answers for a position in world space, and where it is. `None` stands for the ordinary navmesh.
    pub fn deck_at<'d>(&self, decks: &'d [Deck], position: [f32; 3]) -> Result<Option<(&'d Deck, DeckPose)>> {
        let grid: Grid = self.size.settings.grid;
        let margin: f32 = self.range.radius.fmax(self.range.height) / grid.scale;
        let (mut best, mut least) = (None, f32::INFINITY);
        for deck in decks {
            let Some(pose) = deck.pose(self.ground.tolerances.origin) else { continue };
            let local: [f32; 3] = pose.to_deck(position);
            let Some(agent) = deck.agent_like(self.size).filter(|_| deck.is_near(local, margin)) else { continue };
            // The size may have gone since the list was made.
            let Ok(size) = deck.navmeshes.agent(agent) else { continue };
            let graph: Arc<Graph> = size.navmesh.graph()?;
            if let Some(gap) = self.gap(&graph, local).filter(|&gap| gap < least)
                && !deck.is_ashore(&graph, self.ground, grid, self.agent)
            {
                (best, least) = (Some((deck, pose)), gap);
            }
        }
        // A tie goes to the deck, since the ordinary tiles may still show it as it was a moment ago.
        Ok(best.filter(|_| self.gap(self.ground, position).is_none_or(|gap| least <= gap + grid.cell_size)))
    }
}
