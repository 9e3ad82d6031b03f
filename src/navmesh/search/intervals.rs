//! The shortest walk, by an interval search. It follows Polyanya (Cui, Harabor and Grastien, IJCAI 2017).
//!
//! A *root* is a point where a path may turn: the start, a wall's corner or the end of a link. A *cone* is a bundle of
//! straight lines from a root that enter one polygon together. A cone is pushed through that polygon's open sides, and
//! the ends of the walls that it meets become roots. Cones are bounded by the directions of mesh vertices and never by
//! computed points, so no error builds up, and two cones that part at a vertex leave no gap between them.

use std::hint::select_unpredictable;

use glam::{DVec2, Vec2};

use super::bounded::{Bounded, Growing, List};
use super::cone::{Cone, Estimate, Order};
use super::coverage::Coverage;
use super::frontier::{Frontier, Keyed, scramble};
use super::root::{Root, RootKind, RootState, just_inside};
use super::rules::Rules;
use super::shortcuts::Shortcuts;
use super::waypoints::{Exhausted, Waypoint};
use crate::navmesh::graph::{GoalBound, JoinedTile, LinkEnd, Place, Row, Side};
use crate::util::bits::set_bits;
use crate::util::maths::SameBits;

/// The most polygons round one corner.
const MAX_FAN: usize = 256;
/// A search that has made this many roots is flooding, and starts to compare cones with one another. Until then that
/// costs more than it saves.
/// With landmarks that are up to date, a long way has that many with no flood.
const FLOODING: [usize; 2] = [128, 2048];
/// The square of how much longer than the straight line a way must be for that line to be ignored.
const WINDING: f64 = 1.1;
/// The lanes that are tried on a wide link are at most this share of the whole way apart.
const LANE_SPACING: f32 = 0.04;
/// In the open list, this bit marks the number of a cone. Roots lack it, so the goal wins a tie.
const CONE: u32 = 1 << 31;

pub(super) struct IntervalMemory {
    roots: Bounded<Root>,
    /// For each visited corner or landing, its cheapest root.
    best_roots: Bounded<u32>,
    cones: Bounded<Cone>,
    unused_cones: Bounded<u32>,
    coverage: Coverage,
}

impl IntervalMemory {
    pub fn new(nodes: usize) -> Self {
        Self {
            roots: Bounded::new(nodes),
            best_roots: Bounded::new(nodes),
            cones: Bounded::new(nodes),
            unused_cones: Bounded::new(nodes),
            coverage: Coverage::new(nodes),
        }
    }
}

impl Growing for IntervalMemory {
    #[inline]
    fn visit_lists(&mut self, visit: &mut impl FnMut(&mut dyn List)) {
        visit(&mut self.roots);
        visit(&mut self.best_roots);
        visit(&mut self.cones);
        visit(&mut self.unused_cones);
        self.coverage.visit_lists(visit);
    }
}

/// Names a portal by its ends, in either order.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct PortalKey(pub Vec2);

impl PortalKey {
    /// It equals no key, not even itself.
    const NONE: Self = Self(Vec2::NAN);

    #[inline(always)]
    pub fn new(side: &Side, following: &Side) -> Self {
        Self(side.start + following.start)
    }
}

/// One search. All open ground costs 1 in it, and links cost what the rules say.
pub(super) struct IntervalSearch<'a> {
    rules: &'a Rules<'a>,
    memory: &'a mut IntervalMemory,
    frontier: &'a mut Frontier,
    /// As they were given.
    ends: [Place; 2],
    /// Strictly inside its polygon.
    goal: Place,
    bound: Option<GoalBound<'a>>,
    shortcuts: Shortcuts,
    /// The most roots, and the most polygons on one way.
    nodes: usize,
    order: Order,
    flooding: usize,
    closed: PortalKey,
    /// The most promising cone that the last step made, and its priority. It often goes next, without being queued.
    held: Option<(f64, Cone)>,
}

impl<'a> IntervalSearch<'a> {
    pub fn new(
        rules: &'a Rules<'a>,
        memory: &'a mut IntervalMemory,
        frontier: &'a mut Frontier,
        ends: [Place; 2],
        nodes: usize,
        bound: Option<GoalBound<'a>>,
    ) -> Self {
        memory.roots.clear();
        memory.best_roots.clear();
        memory.cones.clear();
        memory.unused_cones.clear();
        memory.coverage.clear();
        frontier.open.clear();
        frontier.visited.reset(nodes);
        let goal: Place = just_inside(rules, ends[1]);
        Self {
            shortcuts: Shortcuts::new(rules, ends[0].point, goal.point),
            order: Order::GREEDY,
            flooding: FLOODING[usize::from(bound.as_ref().is_some_and(|bound| bound.is_tight))],
            closed: PortalKey::NONE,
            rules,
            memory,
            frontier,
            ends,
            goal,
            bound,
            nodes,
            held: None,
        }
    }

    /// Makes it look only for a way that leaves out a portal and costs less than `limit`.
    pub fn avoiding(self, closed: PortalKey, limit: f64) -> Self {
        Self { closed, order: Order::proving(limit), ..self }
    }

    /// Appends the path to `path`, which ends at its start, and gives its cost. Each cone takes one of the `steps`.
    ///
    /// It also gives up if there is no way, since its callers know of one that rounding must have hidden.
    pub fn run(mut self, steps: &mut usize, path: &mut Bounded<Waypoint>) -> Result<f64, Exhausted> {
        let Place { polygon, point } = just_inside(self.rules, self.ends[0]);
        self.add_root(Root {
            point,
            cost: 0.0,
            remaining: 0.0,
            polygon,
            parent: 0,
            depth: 1,
            kind: RootKind::Start,
            state: RootState::Queued,
        })?;
        let first: Option<u32> = self.next_goal(steps)?;
        let best: Option<u32> = self.improve_on(first, steps).ok().flatten();
        // If the budget ends before the proof does, the first path is still a good one.
        self.write_path(best.or(first).ok_or(Exhausted)?, path)
    }

    /// Looks for a goal that beats the first by more than the tolerance.
    fn improve_on(&mut self, first: Option<u32>, steps: &mut usize) -> Result<Option<u32>, Exhausted> {
        let IntervalMemory { roots, cones, .. } = &*self.memory;
        self.order = Order::proving(first.map_or(f64::INFINITY, |goal| roots[goal as usize].cost));
        self.frontier.open.reorder(|number| match number & CONE {
            0 => self.order.priority(roots[number as usize].estimate()),
            _ => self.order.priority(cones[(number ^ CONE) as usize].estimate),
        });
        for number in 0..self.memory.roots.len() {
            if self.memory.roots[number].state == RootState::Deferred {
                self.queue_root(number)?;
            }
        }
        self.next_goal(steps)
    }

    /// Searches until a way to the goal is first in the order, or nothing is left to try.
    fn next_goal(&mut self, steps: &mut usize) -> Result<Option<u32>, Exhausted> {
        loop {
            let cone: Cone = match self.held.take() {
                Some((priority, cone)) if priority <= self.frontier.open.lowest_priority() => cone,
                held => {
                    held.map_or(Ok(()), |(priority, cone)| self.queue(priority, cone))?;
                    let Some(number) = self.frontier.open.pop() else { return Ok(None) };
                    if number & CONE == 0 {
                        if self.memory.roots[number as usize].kind == RootKind::Goal {
                            return Ok(Some(number));
                        }
                        self.expand_root(number)?;
                        continue;
                    }
                    self.memory.unused_cones.push(number ^ CONE)?;
                    self.memory.cones[(number ^ CONE) as usize]
                }
            };
            *steps = steps.checked_sub(1).ok_or(Exhausted)?;
            if self.order.is_greedy() || self.memory.roots[cone.root as usize].state != RootState::Beaten {
                self.expand_cone(&cone)?;
            }
        }
    }

    fn expand_root(&mut self, number: u32) -> Result<(), Exhausted> {
        let Root { polygon, depth, kind, state, .. } = self.memory.roots[number as usize];
        if state == RootState::Beaten {
            return Ok(());
        }
        self.memory.roots[number as usize].state = RootState::Expanded;
        // Zero directions make a cone that holds every direction.
        let all_round = |polygon| Cone {
            right: DVec2::ZERO,
            left: DVec2::ZERO,
            polygon,
            root: number,
            depth,
            estimate: Estimate::default(),
        };
        match kind {
            RootKind::Corner { side, turns_left } => self.turn_corner(number, side.into(), turns_left),
            RootKind::Landing { link, .. } => {
                let link = &self.rules.graph.tile(polygon.slot).links(polygon.index)[usize::from(link)];
                self.expand::<true>(&all_round(link.places[1].polygon))
            }
            RootKind::Start | RootKind::Goal => self.expand::<true>(&all_round(polygon)),
        }
    }

    /// Goes through the polygons round a corner, and starts a cone in each that the corner hid from the parent.
    fn turn_corner(&mut self, number: u32, mut vertex: usize, turns_left: bool) -> Result<(), Exhausted> {
        let Root { point, mut polygon, parent, depth, .. } = self.memory.roots[number as usize];
        let estimate: Estimate = self.memory.roots[number as usize].estimate();
        let onwards: DVec2 = point - self.memory.roots[parent as usize].point;
        let turn =
            |direction: DVec2| if turns_left { onwards.perp_dot(direction) } else { direction.perp_dot(onwards) };
        let mut sides: &[Side] = self.rules.graph.sides(polygon);
        let mut is_hidden: bool = false;
        for _ in 0..MAX_FAN {
            let before: &Side = &sides[vertex.checked_sub(1).unwrap_or(sides.len() - 1)];
            let after: &Side = sides.get(vertex + 1).unwrap_or(&sides[0]);
            let (to_before, to_after) = (before.start.as_dvec2() - point, after.start.as_dvec2() - point);
            let (first, last, exit) =
                if turns_left { (to_after, to_before, before) } else { (to_before, to_after, &sides[vertex]) };
            // Rounding can make a straight vertex a little more than half a turn, from just behind to just ahead.
            let starts_in_view: bool = turn(first) <= 0.0 || (first.dot(onwards) < 0.0 && last.dot(onwards) > 0.0);
            if is_hidden || (starts_in_view && turn(last) > 0.0) {
                let first: DVec2 = if is_hidden { first } else { onwards };
                let (right, left) = if turns_left { (first, last) } else { (last, first) };
                self.expand_cone(&Cone { right, left, polygon, root: number, depth, estimate })?;
                is_hidden = true;
            }
            let is_closed: bool =
                PortalKey::new(&sides[vertex], if turns_left { before } else { after }) == self.closed;
            let Some(next) = self.rules.beyond(exit).filter(|_| !is_closed) else { break };
            (polygon, sides) = (next, self.rules.graph.sides(next));
            let Some(found) = sides.iter().position(|side| side.start.as_dvec2() == point) else { break };
            vertex = found;
        }
        Ok(())
    }

    #[inline(never)]
    fn expand_cone(&mut self, cone: &Cone) -> Result<(), Exhausted> {
        self.expand::<false>(cone)
    }

    /// Follows a cone across its polygon. With `ALL_ROUND`, the root is inside the polygon and sees all of it.
    #[inline(always)]
    fn expand<const ALL_ROUND: bool>(&mut self, cone: &Cone) -> Result<(), Exhausted> {
        let Root { point: origin, cost, remaining, .. } = self.memory.roots[cone.root as usize];
        let tile: &JoinedTile = self.rules.graph.tile(cone.polygon.slot);
        let sides: &[Side] = tile.sides(cone.polygon.index);
        if cone.depth as usize > self.nodes {
            return Err(Exhausted);
        }
        if cone.polygon == self.goal.polygon && cone.contains(self.goal.point - origin) {
            self.add_root(self.child(cone, self.goal.point, RootKind::Goal))?;
        }
        if !tile.links(cone.polygon.index).is_empty() {
            self.take_links(cone, tile)?;
        }
        let to_goal: DVec2 = self.goal.point - origin;
        let rows: Option<&[Row]> = self.bound.as_ref().and_then(|bound| bound.rows(cone.polygon, tile));
        // Where landmarks know of a long way round, the straight line to the goal adds nothing to them.
        let is_winding: bool = rows.is_some() && f64::from(remaining).squared() > WINDING * to_goal.length_squared();
        for first in (0..sides.len()).step_by(32) {
            for index in set_bits::<32>(cone.sides_in_view(origin, sides, first)).map(|bit| first + bit) {
                let following: usize = if index + 1 == sides.len() { 0 } else { index + 1 };
                let (side, side_after) = (&sides[index], &sides[following]);
                let (from, to) = (side.start.as_dvec2() - origin, side_after.start.as_dvec2() - origin);
                let is_in_line: bool = from.perp_dot(to) == 0.0;
                if let Some(polygon) = self.rules.beyond(side) {
                    let right: DVec2 = select_unpredictable(cone.right.perp_dot(from) >= 0.0, from, cone.right);
                    let left: DVec2 = select_unpredictable(to.perp_dot(cone.left) >= 0.0, to, cone.left);
                    if !is_in_line & (right.perp_dot(left) > 0.0) & (PortalKey::new(side, side_after) != self.closed) {
                        let mut estimate = Estimate::default();
                        if !is_winding {
                            estimate = Estimate::through(cost, [right, left], [from, to], to_goal);
                            if self.shortcuts.are_any {
                                estimate = estimate.or_by(&self.shortcuts, (origin, cost), [right, left], [from, to]);
                            }
                        }
                        if let (Some(bound), Some(rows)) = (&self.bound, rows) {
                            let bounds: [f32; 2] = [bound.at(&rows[index]), bound.at(&rows[following])];
                            let own = estimate.max(Estimate::past_ends(cost, [right, left], [from, to], bounds));
                            estimate = cone.estimate.raise(own);
                        }
                        let next = Cone { right, left, polygon, root: cone.root, depth: cone.depth + 1, estimate };
                        self.rules.graph.prefetch_polygon(polygon);
                        if self.memory.roots.len() < self.flooding || self.is_worth_following(&next, [from, to]) {
                            self.add_cone(next)?;
                        }
                    }
                    continue;
                }
                // Of a wall that is in line with the root, only the far end can be turned round.
                let is_receding: bool = to.length_squared() > from.length_squared();
                if (cone.contains(from) & !(is_in_line & is_receding))
                    && tile.may_hide(side.wall_before(), origin, from, 1.0)
                {
                    self.add_corner(cone, side, index, rows, true)?;
                }
                if (cone.contains(to) & (!is_in_line | is_receding))
                    && tile.may_hide(side.wall_after(), origin, to, -1.0)
                {
                    self.add_corner(cone, side_after, following, rows, false)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn is_worth_following(&mut self, cone: &Cone, side: [DVec2; 2]) -> bool {
        let IntervalMemory { roots, coverage, .. } = &mut *self.memory;
        coverage.admits(cone, side, |root| (roots[root as usize].point, roots[root as usize].cost))
    }

    #[cold]
    fn take_links(&mut self, cone: &Cone, tile: &JoinedTile) -> Result<(), Exhausted> {
        let Root { point: origin, cost, remaining, .. } = self.memory.roots[cone.root as usize];
        let spacing: f32 = LANE_SPACING * (cost as f32 + remaining);
        for (number, link) in (0..=u16::MAX).zip(tile.links(cone.polygon.index)) {
            if !self.rules.may_depart(link) {
                continue;
            }
            for lane in link.lanes(spacing, self.rules.graph.tolerances.cell_size) {
                let crossing: LinkEnd = link.lane(lane);
                let departure: DVec2 = just_inside(self.rules, crossing.places[0]).point;
                if cone.contains(departure - origin) {
                    let mut root: Root = self.child(cone, departure, RootKind::Landing { link: number, lane });
                    root.point = just_inside(self.rules, crossing.places[1]).point;
                    root.cost += self.rules.link_cost(&crossing);
                    let which: u64 = u64::from(number) << 8 | u64::from(lane);
                    self.add_if_cheapest(root, 1 << 63 | scramble(scramble(cone.polygon.key()) ^ which))?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_corner(
        &mut self,
        cone: &Cone,
        side: &Side,
        index: usize,
        rows: Option<&[Row]>,
        turns_left: bool,
    ) -> Result<(), Exhausted> {
        let mut root: Root =
            self.child(cone, side.start.as_dvec2(), RootKind::Corner { side: index as u16, turns_left });
        if let (Some(bound), Some(rows)) = (&self.bound, rows) {
            root.remaining = bound.at(&rows[index]).fmax(cone.estimate.after(root.cost));
        }
        // That leaves 30 bits for the slot.
        self.add_if_cheapest(root, u64::from(turns_left) << 62 | (index as u64) << 46 | cone.polygon.key())
    }

    #[inline(always)]
    fn child(&self, cone: &Cone, point: DVec2, kind: RootKind) -> Root {
        let parent: &Root = &self.memory.roots[cone.root as usize];
        let cost: f64 = parent.cost + parent.point.distance(point);
        Root {
            point,
            cost,
            remaining: 0.0,
            polygon: cone.polygon,
            parent: cone.root,
            depth: cone.depth,
            kind,
            state: RootState::Queued,
        }
    }

    /// `key` names its corner or its landing.
    fn add_if_cheapest(&mut self, mut root: Root, key: u64) -> Result<(), Exhausted> {
        let number = self.memory.roots.len() as u32;
        match self.frontier.visited.number(key).ok_or(Exhausted)? {
            (_, true) => self.memory.best_roots.push(number)?,
            (known, false) => {
                let rival: &mut Root = &mut self.memory.roots[self.memory.best_roots[known] as usize];
                if rival.cost <= root.cost * (1.0 + 1e-12) {
                    return Ok(());
                }
                if self.order.is_greedy() && rival.state != RootState::Queued {
                    root.state = RootState::Deferred;
                }
                (rival.state, self.memory.best_roots[known]) = (RootState::Beaten, number);
            }
        }
        self.add_root(root)
    }

    #[inline(always)]
    fn add_root(&mut self, mut root: Root) -> Result<(), Exhausted> {
        let number: usize = self.memory.roots.len();
        if number >= self.nodes {
            return Err(Exhausted);
        }
        root.remaining = root.remaining.fmax(self.shortcuts.bound(root.point) as f32);
        self.memory.roots.push(root)?;
        if root.state == RootState::Queued { self.queue_root(number) } else { Ok(()) }
    }

    #[inline(always)]
    fn queue_root(&mut self, number: usize) -> Result<(), Exhausted> {
        let priority: Option<f64> = self.order.priority(self.memory.roots[number].estimate());
        priority.map_or(Ok(()), |priority| self.frontier.open.push(priority, number as u32))
    }

    #[inline(always)]
    fn add_cone(&mut self, cone: Cone) -> Result<(), Exhausted> {
        let Some(priority) = self.order.priority(cone.estimate) else { return Ok(()) };
        match self.held {
            Some((held, _)) if held <= priority => self.queue(priority, cone),
            _ => self.held.replace((priority, cone)).map_or(Ok(()), |(priority, cone)| self.queue(priority, cone)),
        }
    }

    #[inline(always)]
    fn queue(&mut self, priority: f64, cone: Cone) -> Result<(), Exhausted> {
        let number: u32 = match self.memory.unused_cones.pop() {
            Some(number) => {
                self.memory.cones[number as usize] = cone;
                number
            }
            None => self.memory.cones.push(cone).map(|()| self.memory.cones.len() as u32 - 1)?,
        };
        self.frontier.open.push(priority, number | CONE)
    }

    fn write_path(&self, goal: u32, path: &mut Bounded<Waypoint>) -> Result<f64, Exhausted> {
        let (first, mut root) = (path.len(), &self.memory.roots[goal as usize]);
        let cost: f64 = root.cost;
        loop {
            let written: Result<(), Exhausted> = match root.kind {
                RootKind::Start => break,
                RootKind::Goal => path.push(self.ends[1].into()),
                RootKind::Corner { .. } => path.push(Place { polygon: root.polygon, point: root.point }.into()),
                RootKind::Landing { link, lane } => {
                    let links: &[LinkEnd] = self.rules.graph.tile(root.polygon.slot).links(root.polygon.index);
                    let link: &LinkEnd = &links[usize::from(link)].lane(lane);
                    let departure = Waypoint { place: link.places[0], link: Some(link.into()) };
                    path.push(link.places[1].into()).and_then(|()| path.push(departure))
                }
            };
            written.inspect_err(|_| path.truncate(first))?;
            root = &self.memory.roots[root.parent as usize];
        }
        path[first..].reverse();
        Ok(cost)
    }
}
