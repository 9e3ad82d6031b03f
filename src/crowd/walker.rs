//! A walker as the crowd keeps it. Everything here is in Recast space.

use glam::{DVec2, Vec2, Vec3};

use super::options::{WalkerOptions, checked_magnitude};
use super::route::{Corner, Route};
use crate::error::{Error, Result};
use crate::navmesh::graph::{Graph, Place, Vicinity};
use crate::navmesh::search::{PortalKey, Rules};
use crate::navmesh::{AgentSettings, Identity, SearchRange};
use crate::tiles::RecastPoint;
use crate::util::storage::check_room;

/// What a walker's paths depend on.
#[derive(Clone)]
pub(super) struct PathTerms {
    pub agent: Identity,
    pub range: SearchRange,
    pub excluded_areas: u64,
    pub area_costs: [f32; 64],
}

impl PathTerms {
    pub fn new(agent: Identity, options: &WalkerOptions, settings: &AgentSettings) -> Result<Self> {
        let range: SearchRange = options.for_paths().check(settings)?;
        Ok(Self { agent, range, excluded_areas: options.excluded_areas, area_costs: options.area_costs })
    }

    /// Whether they give the same paths on one navmesh.
    pub fn are_like(&self, other: &Self) -> bool {
        let terms = |terms: &Self| (terms.agent.number(), terms.range.radius, terms.range.height, terms.excluded_areas);
        terms(self) == terms(other) && self.area_costs == other.area_costs
    }

    pub fn rules<'a>(&'a self, graph: &'a Graph) -> Rules<'a> {
        Rules::new(graph, self.agent.number(), self.excluded_areas, &self.area_costs)
    }

    /// The place on the navmesh that a position stands for.
    pub fn find_place(&self, graph: &Graph, position: Vec3) -> Option<Place> {
        let (center, SearchRange { radius, height }) = (RecastPoint(position.into()), self.range);
        graph.nearest(Vicinity { center, radius, height, underfoot: graph.tolerances.climb }, !self.excluded_areas)
    }
}

/// A walker's size, and the options that every step reads.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub radius: f32,
    pub height: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub stop_distance: f32,
    /// A copy of that in its terms, which are seldom in the cache.
    pub excluded_areas: u64,
    pub priority: u8,
    pub manual_links: bool,
}

impl Traits {
    pub fn new(options: &WalkerOptions, settings: &AgentSettings) -> Result<Self> {
        let scale: f32 = settings.grid.scale;
        let acceleration: f32 = checked_magnitude(options.acceleration, scale, "acceleration")?;
        if acceleration == 0.0 {
            return Err(Error::invalid("must be above 0").about("acceleration"));
        }
        Ok(Self {
            // Every tolerance is a share of the radius, which an agent may leave at zero.
            radius: settings.radius.max(settings.grid.cell_size / 16.0),
            height: settings.height,
            speed: checked_magnitude(options.speed, scale, "speed")?,
            acceleration,
            stop_distance: checked_magnitude(options.stop_distance, scale, "stop_distance")?,
            excluded_areas: options.excluded_areas,
            priority: options.priority,
            manual_links: options.manual_links,
        })
    }
}

/// What the host has asked of a walker.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Stand,
    Velocity(Vec2),
    Target(Vec3),
}

/// How far a walker has got with its target.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Underway,
    /// It has stopped at this distance from the end of its route.
    Resting(f32),
    /// It had stopped, and was pushed off or has found more room.
    Returning,
}

/// Why a walker waits for the planner.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Nothing,
    /// Its route is partial, and the navmesh has changed elsewhere. It needs a path only if that would arrive.
    WayIfOpen,
    /// It is held up. It needs a path only if there is a short enough way round.
    Detour,
    Path,
}

/// A way round that a walker has asked for, or is on.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    pub portal: PortalKey,
    /// How much longer than the rest of its route a path may be.
    pub slack: f32,
}

/// A walker's way along an off-mesh link.
#[derive(Clone, Copy)]
pub(super) struct LinkCrossing {
    pub id: u32,
    pub ends: [Vec3; 2],
    pub progress: f32,
    /// The number of the update in which it began. It lasts beyond that one, so that the host sees it.
    pub first_update: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Footing {
    Navmesh,
    Link(LinkCrossing),
    Lost,
}

/// The true ground under a walker, in world space.
#[derive(Clone, Copy)]
pub(super) struct Feet {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub ground: Option<(u64, u32)>,
}

/// The large parts of a walker, which most steps do not read.
pub(super) struct Itinerary {
    pub terms: PathTerms,
    pub route: Route,
}

pub(super) struct SimulatedWalker {
    pub id: u64,
    /// The number of its navmesh's view.
    pub view: u32,
    pub traits: Traits,
    pub footing: Footing,
    /// The polygon means something only on the navmesh, and unless `needs_place` is set.
    pub place: Place,
    /// Whether the place is from another graph than the view's, or from other rules.
    pub needs_place: bool,
    /// The height of the navmesh or of the link.
    pub level: f32,
    pub area: u8,
    pub feet: Feet,
    pub velocity: Vec2,
    pub heading: Vec2,

    pub order: Order,
    pub stage: Stage,
    /// How often it has gone back to its goal since it last had a long rest.
    pub returns: u8,
    /// Whether it has seen another settle for its goal.
    pub has_rivals: bool,
    /// 1 or -1 while it goes round a gathering to where there is more room, and 0 otherwise.
    pub circling: f32,
    pub need: Need,
    pub itinerary: Box<Itinerary>,
    /// The index of the corner that it makes for, or 0 if it has no route, and a copy of that corner.
    pub next: usize,
    pub corner: Corner,
    /// Where its route ends, in plan, and whether that is short of its target.
    pub goal: Vec2,
    pub is_route_partial: bool,
    /// Where it last saw that corner from, and how long ago.
    pub seen_from: DVec2,
    pub seconds_unseen: f32,
    pub distance_left: f32,
    /// The least that `distance_left` has lately been, and how long ago. At rest, how long it has been left in peace.
    pub least_distance_left: f32,
    pub seconds_waited: f32,
    /// How long it has had right of way and still been held up.
    pub seconds_stuck: f32,
    /// About how much time it has lately lost to others.
    pub seconds_delayed: f32,
    pub detour: Option<Detour>,

    /// From 0 to 1. It grows while the walker is held up.
    pub impatience: f32,
    pub claim: Claim,
    /// How far it swings out at corners that turn away from the hand that it keeps to.
    pub lane: f32,
    /// For this long it slips through the others.
    pub seconds_to_slip: f32,
    /// How far it looks for neighbours. It looks less far in a throng.
    pub sight: f32,
}

/// A walker's claim to right of way. One that is being pushed passes the pusher's claim on.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    /// The velocity that it would take if those who must give way did.
    pub intent: Vec2,
    /// Among equal priorities, the lowest rank goes first. It is the distance that the walker has left.
    pub rank: f32,
    /// From 0, where two walkers share the avoiding equally, to 1, where the other does it all.
    pub insistence: f32,
    pub priority: u8,
}

impl SimulatedWalker {
    /// It has no place until it is put somewhere.
    pub fn new(id: u64, traits: Traits, terms: PathTerms) -> Result<Self> {
        check_room(size_of::<Itinerary>())?;
        Ok(Self {
            id,
            view: 0,
            traits,
            footing: Footing::Lost,
            place: Place::default(),
            needs_place: false,
            level: 0.0,
            area: 0,
            feet: Feet { position: [0.0; 3], normal: [0.0; 3], ground: None },
            velocity: Vec2::ZERO,
            heading: Vec2::X,
            order: Order::Stand,
            stage: Stage::Underway,
            returns: 0,
            has_rivals: false,
            circling: 0.0,
            need: Need::Nothing,
            itinerary: Box::new(Itinerary { terms, route: Route::default() }),
            next: 0,
            corner: Corner::default(),
            goal: Vec2::NAN,
            is_route_partial: false,
            seen_from: DVec2::ZERO,
            seconds_unseen: 0.0,
            distance_left: 0.0,
            least_distance_left: 0.0,
            seconds_waited: 0.0,
            seconds_stuck: 0.0,
            seconds_delayed: 0.0,
            detour: None,
            impatience: 0.0,
            claim: Claim { rank: f32::INFINITY, priority: traits.priority, ..Claim::default() },
            lane: 0.0,
            seconds_to_slip: 0.0,
            sight: f32::INFINITY,
        })
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.place.point.x as f32, self.level, self.place.point.y as f32)
    }

    #[inline(always)]
    pub fn stand_at(&mut self, graph: &Graph, place: Place) {
        (self.footing, self.place) = (Footing::Navmesh, place);
        (self.level, self.area) = (graph.height(place), graph.area(place.polygon));
    }

    pub fn give_order(&mut self, order: Order) {
        if order == self.order {
            return;
        }
        // One who chases a moving target keeps to its last route until the next is ready.
        if !matches!(order, Order::Target(_)) || self.stage != Stage::Underway {
            self.drop_route();
        }
        if matches!(order, Order::Target(to) if to.distance(self.itinerary.route.target) > 4.0 * self.traits.radius) {
            self.detour = None;
        }
        self.order = order;
        self.ask_for_path();
    }

    pub fn drop_route(&mut self) {
        (self.next, self.stage, self.distance_left, self.seconds_waited) = (0, Stage::Underway, 0.0, 0.0);
        (self.goal, self.returns, self.has_rivals, self.circling) = (Vec2::NAN, 0, false, 0.0);
        (self.seconds_delayed, self.detour) = (0.0, None);
    }

    pub fn ask_for_path(&mut self) {
        self.need = if matches!(self.order, Order::Target(_)) { Need::Path } else { Need::Nothing };
    }

    /// Whether the planner can do something for it now.
    #[inline(always)]
    pub fn awaits_planner(&self) -> bool {
        self.need != Need::Nothing && matches!(self.footing, Footing::Navmesh)
    }

    /// Makes for one of its route's corners, which it can see from where it is.
    pub fn aim_at(&mut self, index: usize) {
        (self.next, self.corner) = (index, self.itinerary.route.corners[index]);
        (self.seen_from, self.seconds_unseen) = (self.place.point, 0.0);
        self.distance_left = self.place.point.distance(self.corner.point()) as f32 + self.corner.distance_left;
    }

    /// The corners that it has yet to pass.
    pub fn corners_ahead(&self) -> &[Corner] {
        if self.next == 0 { &[] } else { &self.itinerary.route.corners[self.next..] }
    }

    pub fn take_route(&mut self, route: &Route) {
        let (had_route, before) = (self.next != 0, self.distance_left);
        let goal: Vec2 = route.corners[route.corners.len() - 1].point().as_vec2();
        let has_same_end: bool = had_route && goal.distance(self.goal) < self.traits.radius;
        self.itinerary.route.clone_from(route);
        (self.goal, self.is_route_partial) = (goal, route.is_partial);
        self.aim_at(1);
        // Planning again is no progress, so one that is held up stays so.
        if !had_route || (self.distance_left - before).abs() > 2.0 * self.traits.radius {
            (self.least_distance_left, self.seconds_waited) = (self.distance_left, 0.0);
        }
        if !has_same_end {
            self.stage = Stage::Underway;
        }
    }
}
