//! Crowds: walkers that follow paths on a navigator's navmesh, give way to each other, and stand on the true ground.
//!
//! | Part | Files |
//! |---|---|
//! | The calls | This one, `body_calls`, `options`, `report`, `saved`, `shift` |
//! | An update and its tasks | `simulation`, `roster`, `bodies`, `layers`, `navmeshes` |
//! | Planning | `dispatch`, `errands`, `planning`, `shared_search`, `long_search` |
//! | One walker | `walker`, `traits`, `route`, `following`, `turning`, `arrival`, `description` |
//! | What it stands on | `footing`, `ground`, `riding`, `links` |
//! | Decks | `frames`, `boarding`, `marks`, `footholds` |
//! | Its step among the others | `stride`, `neighbours`, `avoidance`, `velocity_obstacles`, `half_planes`, `segments`, `vectors` |
//! | What it does when they hold it up | `detours`, `refuge`, `link_queue` |

mod arrival;
mod avoidance;
mod boarding;
mod bodies;
mod body_calls;
mod description;
mod detours;
mod dispatch;
mod errands;
mod following;
mod footholds;
mod footing;
mod frames;
mod ground;
mod half_planes;
mod layers;
mod link_queue;
mod links;
mod long_search;
mod marks;
mod navmeshes;
mod neighbours;
mod options;
mod planning;
mod refuge;
mod report;
mod riding;
mod roster;
mod route;
mod saved;
mod segments;
mod shared_search;
mod shift;
mod simulation;
mod stride;
mod traits;
mod turning;
mod vectors;
mod velocity_obstacles;
mod walker;

use std::cell::Cell;
use std::sync::Arc;
use std::{fmt, ptr, slice};

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use self::boarding::Crossing;
pub use self::bodies::MAX_BODY_CORNERS;
use self::frames::Site;
use self::ground::Ground;
pub use self::layers::Avoidance;
use self::links::LinkCrossing;
use self::marks::Mark;
use self::navmeshes::NavmeshView;
use self::options::checked_magnitude;
pub use self::options::{CrowdBody, CrowdOptions, WalkerOptions};
pub use self::report::{CrowdStats, Walker, WalkerState};
use self::roster::Duty;
use self::simulation::{Simulation, broken_crowd};
use self::traits::{PathTerms, Traits};
use self::walker::{Footing, Order, SimulatedWalker};
use crate::error::{Error, Result};
use crate::navigator::Navigator;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::{HeldSize, Identity, NavmeshSet, checked_position, off_navmesh};
use crate::tiles::Grid;
use crate::util::filter_guard::check_not_in_filter;
use crate::util::mutex::{Mutex, MutexGuard};

/// The longest time that one update may cover, in seconds.
const MAX_SECONDS: f32 = 10.0;

thread_local! {
    /// The crowd whose update has called the host's parallel loop on this thread. Its lock is held meanwhile.
    static UPDATING: Cell<*const Crowd> = const { Cell::new(ptr::null()) };
}

/// Characters that walk a navigator's navmesh to their targets and give way to each other.
///
/// Any method may run on any thread, and each waits for the one before. Positions are in world space.
///
/// ```
/// use std::sync::Arc;
/// use underfoot::{Crowd, Mesh, Navigator, Transform, WalkerState, World};
///
/// let world = Arc::new(World::new(&Default::default())?);
/// let floor = Arc::new(Mesh::plane([10.0, 10.0], &Default::default())?);
/// world.add_object(1, floor, &Transform::from_translation([0.0, 3.0, 0.0]), &Default::default())?;
/// let navigator = Arc::new(Navigator::new(world, &Default::default())?);
/// let agent = navigator.add_agent(&Default::default())?;
/// navigator.wait(|_, _| {})?;
///
/// let crowd = Crowd::new(navigator, &Default::default())?;
/// crowd.add(7, agent, [-4.0, 3.0, 0.0], &Default::default())?;
/// crowd.set_target(7, [4.0, 3.0, 0.0])?;
/// while crowd.walker(7)?.state == WalkerState::Walking {
///     crowd.update(1.0 / 60.0)?;
/// }
/// assert_eq!(crowd.walker(7)?.state, WalkerState::Arrived);
/// # Ok::<(), underfoot::Error>(())
/// ```
pub struct Crowd {
    navmeshes: Arc<NavmeshSet>,
    ground: Ground,
    options: CrowdOptions,
    simulation: Mutex<Simulation>,
}

impl Crowd {
    pub(crate) fn metres_per_unit(&self) -> f32 {
        self.navmeshes.grid().metres_per_unit
    }

    /// Makes an empty crowd. It keeps the navigator's navmeshes and world, and walks on when the navigator has gone.
    pub fn new(navigator: Arc<Navigator>, options: &CrowdOptions) -> Result<Self> {
        check_not_in_filter()?;
        if options.planning_budget == Some(0) {
            return Err(Error::invalid("must be above 0").about("planning_budget"));
        }
        let navmeshes: Arc<NavmeshSet> = Arc::clone(navigator.navmeshes());
        let ground = Ground::new(navigator.world().cloned(), navmeshes.grid(), options);
        let search_nodes = navmeshes.settings.limits.max_search_nodes as usize;
        let simulation = Mutex::new(Simulation::new(options.planning_budget, search_nodes));
        Ok(Self { navmeshes, ground, options: options.clone(), simulation })
    }

    /// Adds an idle walker of an agent's size, at the navmesh's nearest point to `position`.
    pub fn add(&self, id: u64, agent: u32, position: [f32; 3], options: &WalkerOptions) -> Result<()> {
        let simulation: &mut Simulation = &mut *self.lock()?;
        simulation.roster.check_is_new(id)?;
        let (held, agent): (HeldSize, Identity) = self.navmeshes.hold(agent)?;
        let size = &held.size;
        let (traits, terms) = (Traits::new(options, &size.settings)?, PathTerms::new(agent, options, &size.settings)?);
        let mut graph: Arc<Graph> = size.navmesh.graph()?;
        // Another thread may have shifted the origin during this call.
        while graph.tolerances.origin != self.ground.origin.get() {
            self.follow_origin(simulation)?;
            graph = size.navmesh.graph()?;
        }
        simulation.frames.refresh(&self.navmeshes, &self.ground)?;
        let Site { frame, graph, place, .. } = simulation.frames.locate((size, graph), &terms, position, "position")?;
        let place: Place = place.ok_or_else(|| off_navmesh("position"))?;
        simulation.reserve(simulation.roster.len() + 1, simulation.bodies.ids.len())?;
        let new_group = simulation.roster.reserve()?;
        let mut walker = SimulatedWalker::new(id, traits, &terms)?;
        walker.frame = frame;
        self.put(&mut walker, &graph, place)?;
        walker.view = simulation.frames.join(&mut simulation.views, frame, held)?;
        simulation.roster.add(walker, new_group);
        Ok(())
    }

    /// Removes a walker.
    pub fn remove(&self, id: u64) -> Result<()> {
        let simulation: &mut Simulation = &mut *self.lock()?;
        let walker: SimulatedWalker = simulation.roster.remove(id)?;
        simulation.dispatch.forget(id, simulation.views.leave(walker.view));
        Ok(())
    }

    /// Replaces a walker's options. It plans again if its areas or their costs have changed.
    pub fn set_walker_options(&self, id: u64, options: &WalkerOptions) -> Result<()> {
        self.edit(id, |walker, view| {
            let (old, settings) = (&walker.itinerary.terms, &view.held.size.settings);
            let (traits, terms) =
                (Traits::new(options, settings)?, PathTerms::new(old.agent.clone(), options, settings)?);
            let is_changed: bool = (terms.excluded_areas, terms.area_costs) != (old.excluded_areas, old.area_costs);
            (walker.traits, walker.itinerary.terms) = (traits, PathTerms { trespassed: old.trespassed, ..terms });
            if is_changed {
                walker.heed_area();
                walker.change_errand();
            }
            Ok(())
        })
    }

    /// Sends a walker to the navmesh's nearest point to `target`. A later update plans its path.
    ///
    /// It may be called every frame. A walker keeps to its last path until the next is ready. A target on a movable object moves
    /// with that. One on land that is not loaded leads as near as the navmesh does, and on as tiles arrive.
    pub fn set_target(&self, id: u64, target: [f32; 3]) -> Result<()> {
        let (Simulation { roster, views, frames, .. }, grid) = (&mut *self.lock()?, self.grid());
        frames.catch_up(&self.navmeshes, &self.ground)?;
        roster.edit(roster.index_of(id)?, |walker| {
            let site: Site =
                frames.locate(views.get(walker.view).ordinary_graph()?, &walker.itinerary.terms, target, "target")?;
            if site.place.is_none() && !self.ground.may_get_navmesh(&site.graph, site.position)? {
                return Err(off_navmesh("target"));
            }
            walker.aim_for(Mark::new(target, &site, &self.ground), frames, grid, true);
            Ok(())
        })
    }

    /// Has a walker keep to a velocity, as far as its speed, the others and the navmesh allow. The upward part is
    /// ignored. Zero makes it idle: it brakes, or first finishes the link that it is on.
    pub fn set_velocity(&self, id: u64, velocity: [f32; 3]) -> Result<()> {
        let velocity: Vec2 = self.checked_velocity(velocity)?;
        self.edit(id, |walker, _| {
            let velocity: Vec2 = self.in_frame_of(walker, velocity);
            walker.set_mark(None);
            walker.give_order(if velocity == Vec2::ZERO { Order::Stand } else { Order::Velocity(velocity) });
            Ok(())
        })
    }

    /// Turns a walker at once to face a direction, of any length. The upward part is ignored. A new walker faces +x.
    pub fn set_heading(&self, id: u64, direction: [f32; 3]) -> Result<()> {
        let direction: Vec3 = Grid { scale: 1.0, ..self.grid() }.to_recast(direction).0.into();
        let heading: Option<DVec2> = direction.xz().as_dvec2().try_normalize().filter(|_| direction.is_finite());
        let heading = heading.ok_or_else(|| Error::invalid("must be finite, and not upright").about("direction"))?;
        self.edit(id, |walker, _| {
            walker.heading = self.in_frame_of(walker, heading.as_vec2());
            Ok(())
        })
    }

    /// Puts a walker at the navmesh's nearest point to `position`, at rest and off any link. It keeps its target.
    pub fn teleport(&self, id: u64, position: [f32; 3]) -> Result<()> {
        let simulation: &mut Simulation = &mut *self.lock()?;
        simulation.frames.refresh(&self.navmeshes, &self.ground)?;
        let index: usize = simulation.roster.index_of(id)?;
        let walker: &SimulatedWalker = simulation.roster.walker(index);
        let ordinary = simulation.views.get(walker.view).ordinary_graph()?;
        let Site { frame, graph, place, .. } =
            simulation.frames.locate(ordinary, &walker.itinerary.terms, position, "position")?;
        let place: Place = place.ok_or_else(|| off_navmesh("position"))?;
        let crossing = Crossing::new(self.grid(), self.ground.deck_pose(walker.frame), self.ground.deck_pose(frame));
        simulation.change_frame(index, frame, &crossing)?;
        simulation.roster.edit(index, |walker| self.put(walker, &graph, place))
    }

    /// Tells the crowd where the host has moved some walkers whose options have `moved_by_host`. Each bad id or position
    /// is skipped, and the error names the first.
    pub fn set_positions(&self, ids: &[u64], positions: &[[f32; 3]]) -> Result<()> {
        if ids.len() != positions.len() {
            return Err(Error::invalid(format!("there are {} ids, but {} positions", ids.len(), positions.len())));
        }
        let simulation: &mut Simulation = &mut *self.lock()?;
        simulation.frames.refresh(&self.navmeshes, &self.ground)?;
        let outcomes = ids.iter().zip(positions).map(|(&id, &position)| {
            checked_position(self.grid(), position, "positions")?;
            let index: usize = simulation.roster.index_of(id)?;
            if !simulation.roster.walker(index).traits.is_moved_by_host {
                return Err(Error::invalid(format!("the walker with id {id} does not have moved_by_host")));
            }
            simulation.follow_host(index, position, self.grid())
        });
        outcomes.fold(Ok(()), Result::and)
    }

    /// Has a walker plan its path again, as if it had just been given its target. It keeps walking meanwhile.
    pub fn replan(&self, id: u64) -> Result<()> {
        self.edit(id, |walker, _| {
            walker.detour = None;
            walker.change_errand();
            Ok(())
        })
    }

    /// Puts a walker at the end of the link that it is on, from where it walks on.
    pub fn finish_link(&self, id: u64) -> Result<()> {
        self.edit(id, |walker, view| {
            let graph: Arc<Graph> = view.latest_graph()?;
            crossing_of(walker)?.is_returning = false;
            walker.leave_link();
            walker.feet.position = self.ground.to_world(walker.frame, walker.position());
            walker.find_footing(&graph, &self.ground);
            walker.needs_place = true;
            self.ground.put_feet_down::<1>(slice::from_mut(walker))
        })
    }

    /// Has a walker give up the link that it is on, and its order. One that has set out goes back along the link.
    pub fn leave_link(&self, id: u64) -> Result<()> {
        self.edit(id, |walker, _| {
            let crossing: &mut LinkCrossing = crossing_of(walker)?;
            crossing.is_returning = true;
            if crossing.distance == 0.0 {
                walker.leave_link();
            }
            walker.give_order(Order::Stand);
            Ok(())
        })
    }

    /// Plans some paths, and moves every walker on by `seconds`, which may be from 0 to 10.
    pub fn update(&self, seconds: f32) -> Result<()> {
        check_seconds(seconds)?;
        self.lock()?.update(seconds, (&self.navmeshes, &self.ground), None)
    }

    /// As [`update`](Self::update), with the same result, but `parallel_for` runs its tasks. It gets a count and a
    /// task, calls the task once with each index below the count, on any threads, and returns when all those calls
    /// have. It must not call this crowd.
    pub fn update_parallel(&self, seconds: f32, parallel_for: impl Fn(usize, &(dyn Fn(usize) + Sync))) -> Result<()> {
        struct Restore(*const Crowd);
        impl Drop for Restore {
            fn drop(&mut self) {
                UPDATING.set(self.0);
            }
        }
        check_seconds(seconds)?;
        let mut simulation = self.lock()?;
        let _restore = Restore(UPDATING.replace(self));
        simulation.update(seconds, (&self.navmeshes, &self.ground), Some(&parallel_for))
    }

    /// A walker as it is now.
    pub fn walker(&self, id: u64) -> Result<Walker> {
        self.edit(id, |walker, _| Ok(walker.describe(&self.ground)))
    }

    /// Hands each of these walkers to `visit`, in order, or `None` for an unknown id. The error names the first such
    /// id. `visit` must not call this crowd.
    pub fn walkers(&self, ids: &[u64], mut visit: impl FnMut(Option<Walker>)) -> Result<()> {
        let roster = &mut self.lock()?.roster;
        let mut outcome: Result<()> = Ok(());
        let mut expected: usize = 0;
        for &id in ids {
            let index: Option<usize> = roster.find(id, expected);
            if index.is_none() && outcome.is_ok() {
                outcome = roster.index_of(id).map(drop);
            }
            expected = index.map_or(0, |index| index + 1);
            visit(index.map(|index| roster.walker(index).describe(&self.ground)));
        }
        outcome
    }

    /// Hands the corners that a walker has yet to pass to `visit`, which must not call this crowd. Of a long path, it
    /// keeps the next 31 at most.
    pub fn path(&self, id: u64, mut visit: impl FnMut([f32; 3])) -> Result<()> {
        self.edit(id, |walker, _| {
            walker.corners_ahead().iter().for_each(|corner| visit(self.ground.to_world(walker.frame, corner.position)));
            Ok(())
        })
    }

    /// What the crowd holds and has done.
    pub fn stats(&self) -> Result<CrowdStats> {
        let mut simulation = self.lock()?;
        Ok(CrowdStats {
            walkers: simulation.roster.len(),
            bodies: simulation.bodies.discs.len(),
            planning: simulation.roster.count(&[Duty::QuickSearch, Duty::LongSearch]),
            plans: simulation.dispatch.turns.plans,
            planning_steps: simulation.dispatch.turns.steps,
            memory_bytes: size_of::<Self>() + simulation.memory_bytes(),
        })
    }

    fn lock(&self) -> Result<MutexGuard<'_, Simulation>> {
        check_not_in_filter()?;
        if ptr::eq(UPDATING.get(), self) {
            return Err(Error::invalid("a crowd cannot be called from the parallel loop of its own update"));
        }
        let mut simulation =
            self.simulation.lock().ok().filter(|simulation| !simulation.is_broken).ok_or_else(broken_crowd)?;
        if self.navmeshes.origin.get() != self.ground.origin.get() {
            self.follow_origin(&mut simulation)?;
        }
        Ok(simulation)
    }

    fn edit<T>(&self, id: u64, change: impl FnOnce(&mut SimulatedWalker, &NavmeshView) -> Result<T>) -> Result<T> {
        let Simulation { roster, views, .. } = &mut *self.lock()?;
        roster.edit(roster.index_of(id)?, |walker| change(walker, views.get(walker.view)))
    }

    fn grid(&self) -> Grid {
        self.ground.grid
    }

    /// The next update may see another graph, so it finds the place again.
    fn put(&self, walker: &mut SimulatedWalker, graph: &Graph, place: Place) -> Result<()> {
        walker.stand_at(graph, place);
        (walker.needs_place, walker.feet.position) = (true, self.ground.to_world(walker.frame, walker.position()));
        self.ground.put_feet_down::<1>(slice::from_mut(walker))
    }

    /// Takes a vector from the world's axes to those of the deck that a walker is on, if it is on one.
    fn in_frame_of(&self, walker: &SimulatedWalker, vector: Vec2) -> Vec2 {
        let on_deck = |pose| Crossing::new(self.grid(), None, Some(pose)).vector(vector);
        self.ground.deck_pose(walker.frame).map_or(vector, on_deck)
    }

    fn checked_velocity(&self, velocity: [f32; 3]) -> Result<Vec2> {
        if !Vec3::from(velocity).is_finite() {
            return Err(Error::invalid("holds a number that is not finite").about("velocity"));
        }
        checked_magnitude(Vec3::from(velocity).abs().max_element(), self.grid().scale, "velocity")?;
        Ok(Vec3::from(self.grid().to_recast(velocity).0).xz())
    }
}

impl fmt::Debug for Crowd {
    /// Takes no lock, so it is safe to call from anywhere.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Crowd").field("options", &self.options).finish_non_exhaustive()
    }
}

fn crossing_of(walker: &mut SimulatedWalker) -> Result<&mut LinkCrossing> {
    match &mut walker.footing {
        Footing::Link(crossing) => Ok(crossing),
        _ => Err(Error::invalid(format!("the walker with id {} is not on a link", walker.id))),
    }
}

fn check_seconds(seconds: f32) -> Result<()> {
    if !(seconds.is_finite() && seconds >= 0.0) {
        return Err(Error::invalid(format!("seconds is {seconds}, but must be finite and not negative")));
    }
    if seconds > MAX_SECONDS {
        return Err(Error::limit(format!("seconds is {seconds}, past the limit of {MAX_SECONDS}")));
    }
    Ok(())
}
