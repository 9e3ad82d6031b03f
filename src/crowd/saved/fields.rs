//! The fields of a saved walker, body and search, in their order. docs/formats.md lists them too.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::transfer::Transfer;
use crate::crowd::bodies::Outline;
use crate::crowd::layers::LAYERS;
use crate::crowd::links::LinkCrossing;
use crate::crowd::long_search::{Job, Node, Purpose};
use crate::crowd::neighbours::{Disc, Role};
use crate::crowd::options::MAX_MAGNITUDE;
use crate::crowd::refuge::{Aside, Courtesy, Lane};
use crate::crowd::route::{Corner, Route, RouteEnd};
use crate::crowd::traits::{PathTerms, Traits};
use crate::crowd::walker::{Claim, Feet, Footing, Need, Order, Search, SimulatedWalker, Stage};
use crate::error::Result;
use crate::geometry::Transform;
use crate::navmesh::graph::{Graph, PolygonRef};

const LAST_AREA: u8 = 63;
const LAST_LAYER: u8 = LAYERS as u8 - 1;
const MAGNITUDES: [f32; 2] = [0.0, MAX_MAGNITUDE];
/// Those of the host, and that of a closed area.
const COSTS: [f32; 2] = [1e-3, 1e8];

/// Reading needs it empty.
#[inline(always)]
fn list<T: Default, Io: Transfer, const N: usize>(
    io: &mut Io,
    items: &mut ArrayVec<T, N>,
    fields: impl Fn(&mut Io, &mut T) -> Result<()>,
) -> Result<()> {
    let mut count = items.len() as u8;
    io.byte(&mut count, N as u8)?;
    for index in 0..count.into() {
        if Io::IS_READING {
            items.push(T::default());
        }
        fields(io, &mut items[index])?;
    }
    Ok(())
}

/// A deck's, which is rigid.
pub(super) fn pose(io: &mut impl Transfer, pose: &mut Transform) -> Result<()> {
    pose.rows
        .iter_mut()
        .try_for_each(|[x, y, z, place]| io.within([x, y, z], [-1.01, 1.01]).and_then(|()| io.numbers([place])))
}

/// All but the agent.
pub(super) fn terms(io: &mut impl Transfer, terms: &mut PathTerms, graph: &Graph) -> Result<()> {
    io.within([&mut terms.range.radius], [0.0, 513.0 * graph.tolerances.tile_width as f32])?;
    io.amounts([&mut terms.range.height])?;
    io.any(&mut terms.excluded_areas)?;
    io.byte(&mut terms.trespassed, LAST_AREA)?;
    io.any(&mut terms.area_costs)?;
    io.check(terms.area_costs.iter().all(|cost| (COSTS[0]..=COSTS[1]).contains(cost)), "a cost is out of its range")
}

/// All but its terms, and its size, which is its agent's.
pub(super) fn walker<Io: Transfer>(io: &mut Io, walker: &mut SimulatedWalker, graph: &Graph) -> Result<()> {
    io.any(&mut walker.id)?;
    traits(io, &mut walker.traits)?;
    footing(io, walker, graph)?;
    io.variant(&mut walker.order, [Order::Stand, Order::Velocity(Vec2::ZERO), Order::Target(Vec3::ZERO)])?;
    match &mut walker.order {
        Order::Stand => {}
        Order::Velocity(velocity) => io.vec2(velocity)?,
        Order::Target(target) => io.vec3(target)?,
    }
    io.flags([&mut walker.has_mark, &mut walker.is_mark_apart])?;
    if walker.has_mark {
        io.any(&mut walker.itinerary.mark.frame)?;
        io.vec3(&mut walker.itinerary.mark.point)?;
        if io.is_since(2) {
            io.optional(&mut walker.itinerary.mark.anchor, |io, (object, point)| {
                io.any(object).and_then(|()| io.vec3(point))
            })?;
        }
    }
    io.variant(&mut walker.need, [Need::Nothing, Need::Detour, Need::Review, Need::Path])?;
    io.variant(&mut walker.search, [Search::Quick, Search::Long, Search::RoundFixtures])?;
    io.any(&mut walker.errand)?;
    io.within([&mut walker.seconds_to_review, &mut walker.sight], [0.0, f32::INFINITY])?;
    progress(io, walker)?;
    manners(io, walker)
}

fn traits(io: &mut impl Transfer, traits: &mut Traits) -> Result<()> {
    let Traits { speed, acceleration, stop_distance, turn_rate, .. } = traits;
    io.within([speed, acceleration, stop_distance, turn_rate], MAGNITUDES)?;
    io.check(traits.acceleration > 0.0, "a walker has no acceleration")?;
    io.any(&mut traits.priority)?;
    io.byte(&mut traits.layer, LAST_LAYER)?;
    io.flags([&mut traits.walks_anywhere, &mut traits.manual_links, &mut traits.is_moved_by_host])
}

fn footing<Io: Transfer>(io: &mut Io, walker: &mut SimulatedWalker, graph: &Graph) -> Result<()> {
    let blanks = [Footing::Navmesh, Footing::Link(LinkCrossing::default()), Footing::Astray(Vec3::ZERO), Footing::Lost];
    io.variant(&mut walker.footing, blanks)?;
    io.flags([&mut walker.needs_place])?;
    io.dvec2(&mut walker.place.point)?;
    io.check(walker.place.point.abs().cmple(glam::DVec2::splat(1e17)).all(), "a position is out of range")?;
    io.numbers([&mut walker.level])?;
    io.byte(&mut walker.area, LAST_AREA)?;
    match &mut walker.footing {
        Footing::Navmesh => {
            let mut polygon: Option<PolygonRef> = (!walker.needs_place).then_some(walker.place.polygon);
            io.polygon(&mut polygon, graph)?;
            if Io::IS_READING {
                let (point, rounding) = (walker.place.point, graph.tolerances.rounding(walker.place.point));
                let place = polygon.map(|polygon| graph.closest_place(polygon, point)).filter(|&place| {
                    place.point.distance(point) <= rounding
                        && graph.tolerances.is_same_floor(graph.height(place), walker.level)
                });
                (walker.place.polygon, walker.needs_place) = (polygon.unwrap_or_default(), place.is_none());
            }
        }
        Footing::Link(crossing) => {
            io.any(&mut crossing.id)?;
            crossing.points.iter_mut().try_for_each(|point| io.vec3(point))?;
            io.amounts([&mut crossing.distance, &mut crossing.length])?;
            io.numbers([&mut crossing.climb_rate])?;
            io.flags([&mut crossing.is_returning])?;
            io.counter(&mut crossing.first_update)?;
        }
        Footing::Astray(to) => io.vec3(to)?,
        Footing::Lost => {}
    }
    let Feet { position, normal, ground } = &mut walker.feet;
    io.numbers(position.each_mut())?;
    io.numbers(normal.each_mut())?;
    io.optional(ground, |io, (object, triangle)| {
        io.any(object)?;
        io.any(triangle)?;
        io.any(&mut walker.ground_pose.rows)
    })?;
    io.amounts([&mut walker.seconds_to_ride])?;
    io.vec2(&mut walker.velocity)?;
    io.within([&mut walker.heading.x, &mut walker.heading.y], [-1.01, 1.01])
}

#[inline(always)]
fn corner(io: &mut impl Transfer, corner: &mut Corner) -> Result<()> {
    let Corner { position, link, distance_left, onwards, turn, run_out, room, area } = corner;
    io.vec3(position)?;
    io.optional(link, Transfer::any)?;
    io.numbers([distance_left, &mut onwards.x, &mut onwards.y, turn, run_out, &mut room.x, &mut room.y])?;
    io.byte(area, LAST_AREA)
}

/// Its route, and how far it has got.
fn progress<Io: Transfer>(io: &mut Io, walker: &mut SimulatedWalker) -> Result<()> {
    let Route { corners, end, is_partial, target } = &mut walker.itinerary.route;
    io.count(&mut walker.next, corners.capacity())?;
    io.vec3(target)?;
    if walker.next != 0 {
        list(io, corners, corner)?;
        let ends_well: bool = corners.last().is_some_and(|last| last.link.is_none() && last.onwards == Vec2::ZERO);
        io.check(ends_well && walker.next < corners.len(), "a route has no end")?;
        io.variant(end, [RouteEnd::Target, RouteEnd::Nearest, RouteEnd::Unfinished])?;
        io.flags([is_partial])?;
        io.vec2(&mut walker.corner.room)?;
        if Io::IS_READING {
            walker.corner = Corner { room: walker.corner.room, ..corners[walker.next] };
            (walker.goal, walker.is_route_partial) = (corners[corners.len() - 1].position, *is_partial);
        }
    }
    io.variant(&mut walker.stage, [Stage::Underway, Stage::Resting(0.0), Stage::Returning])?;
    if let Stage::Resting(distance) = &mut walker.stage {
        io.amounts([distance])?;
    }
    io.dvec2(&mut walker.seen_from)?;
    io.amounts([&mut walker.seconds_unseen, &mut walker.seconds_waited, &mut walker.seconds_delayed])?;
    io.numbers([&mut walker.distance_left, &mut walker.least_distance_left, &mut walker.circling, &mut walker.lane])?;
    io.any(&mut walker.returns)?;
    io.flags([&mut walker.has_rivals])?;
    io.optional(&mut walker.seconds_blocked, |io, seconds| io.amounts([seconds]))
}

/// What it is doing about the others.
fn manners(io: &mut impl Transfer, walker: &mut SimulatedWalker) -> Result<()> {
    let Claim { intent, rank, insistence, owner, seconds_stuck, hops, priority } = &mut walker.claim;
    io.vec2(intent)?;
    io.within([rank], [-MAX_MAGNITUDE, f32::INFINITY])?;
    io.within([insistence, &mut walker.impatience], [0.0, 1.0])?;
    io.any(owner)?;
    io.amounts([seconds_stuck])?;
    io.any(hops)?;
    io.any(priority)?;
    io.optional(&mut walker.detour, |io, detour| {
        io.vec2(&mut detour.portal.0).and_then(|()| io.amounts([&mut detour.slack]))
    })?;
    io.optional(&mut walker.ticket, |io, ticket| {
        io.counter(&mut ticket.number)?;
        io.flags([&mut ticket.is_booked, &mut ticket.is_landing_free, &mut ticket.is_cleared])
    })?;
    let blanks = [Courtesy::None, Courtesy::Asked(0), Courtesy::Aside(Aside::default()), Courtesy::Cornered(0.0)];
    io.variant(&mut walker.courtesy, blanks)?;
    match &mut walker.courtesy {
        Courtesy::None => Ok(()),
        Courtesy::Asked(other) => io.any(other),
        Courtesy::Aside(fields) => aside(io, fields),
        Courtesy::Cornered(seconds) => io.amounts([seconds]),
    }
}

fn aside(io: &mut impl Transfer, Aside { other, passed_at, rank, is_trapped }: &mut Aside) -> Result<()> {
    io.any(other)?;
    io.numbers([passed_at])?;
    io.within([rank], [-MAX_MAGNITUDE, f32::INFINITY])?;
    io.flags([is_trapped])
}

/// Where a body or a walker stands, and its layer.
fn stance(io: &mut impl Transfer, disc: &mut Disc) -> Result<()> {
    io.vec2(&mut disc.center)?;
    io.numbers(disc.span.each_mut())?;
    io.within([&mut disc.radius], [0.0, 1e9])?;
    io.any(&mut disc.frame)?;
    io.byte(&mut disc.layer, LAST_LAYER)
}

pub(super) fn body(io: &mut impl Transfer, disc: &mut Disc, outline: &mut Outline) -> Result<()> {
    stance(io, disc)?;
    io.vec2(&mut disc.velocity)?;
    list(io, &mut outline.0, Transfer::vec2)
}

/// All but its errand.
pub(super) fn job(io: &mut impl Transfer, job: &mut Job) -> Result<()> {
    io.any(&mut job.walker.0)?;
    io.any(&mut job.walker.1)?;
    stance(io, &mut job.own)?;
    io.any(&mut job.own.claim.priority)?;
    io.variant(&mut job.own.role, [Role::Moving, Role::Unyielding])?;
    io.vec3(&mut job.aim)?;
    io.flags([&mut job.is_aim_short, &mut job.heeds_obstacles, &mut job.has_met_obstacles])?;
    io.any(&mut job.nearest.0)?;
    io.vec3(&mut job.nearest.1)?;
    io.variant(&mut job.purpose, [Purpose::Path, Purpose::Refuge(Lane::default())])?;
    let Purpose::Refuge(lane) = &mut job.purpose else { return Ok(()) };
    list(io, &mut lane.points, Transfer::vec3)?;
    io.amounts([&mut lane.reach, &mut lane.height, &mut lane.depth])?;
    aside(io, &mut lane.aside)
}

pub(super) fn node(io: &mut impl Transfer, node: &mut Node, graph: &Graph) -> Result<()> {
    io.any(&mut node.key)?;
    io.any(&mut node.parent)?;
    io.polygon(&mut node.polygon, graph)?;
    let Node { ends: [right, left], point, bend, opening: [inner_right, inner_left], .. } = node;
    [right, left, point, bend, inner_right, inner_left].into_iter().try_for_each(|point| io.vec2(point))?;
    io.numbers([&mut node.level, &mut node.bend_cost, &mut node.merit, &mut node.cost, &mut node.remaining])?;
    io.optional(&mut node.link, Transfer::any)?;
    io.flags([&mut node.is_closed])
}
