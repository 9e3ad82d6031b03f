//! The host's bodies, which walkers avoid and never push.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::neighbours::{Disc, Role};
use super::roster::{MAX_WALKERS, missing};
use super::segments::{gap_squared, offset_to};
use super::walker::Claim;
use crate::error::{Error, Result};
use crate::navmesh::LinkCurve;
use crate::util::maths::SameBits;
use crate::util::storage::{out_of_memory, reserve, table_bytes};

/// The most corners that a body's outline has.
pub const MAX_BODY_CORNERS: usize = 16;
/// The number of the first body's disc. Walkers have lower ones.
const FIRST_NUMBER: u32 = MAX_WALKERS as u32;

/// A convex polygon, counter-clockwise round its disc's centre. A cylinder's is empty.
#[derive(Clone, Default)]
pub(super) struct Outline(pub ArrayVec<Vec2, MAX_BODY_CORNERS>);

impl Outline {
    /// The convex hull of 1 to 16 points, and its centre.
    pub fn round(points: &[Vec2]) -> (Self, Vec2) {
        let center: Vec2 =
            points[0] + points.iter().map(|&point| point - points[0]).sum::<Vec2>() / points.len() as f32;
        let offsets = || points.iter().map(|&point| point - center);
        let lowest = |best: Vec2, next: Vec2| if (next.x, next.y) < (best.x, best.y) { next } else { best };
        let (mut hull, mut corner) = (Self::default(), offsets().reduce(lowest).unwrap_or_default());
        while !hull.0.contains(&corner) && hull.0.try_push(corner).is_ok() {
            corner = offsets().fold(corner, |best, next| {
                let turn: f32 = (best - corner).perp_dot(next - corner);
                let is_further: bool = turn == 0.0 && next.distance_squared(corner) > best.distance_squared(corner);
                if turn < 0.0 || is_further { next } else { best }
            });
        }
        (hull, center)
    }

    pub fn radius(&self) -> f32 {
        self.0.iter().map(|corner| corner.length()).fold(0.0, f32::fmax)
    }

    pub fn sides(&self) -> impl Iterator<Item = [Vec2; 2]> {
        (0..self.0.len()).map(|index| [self.0[index], self.0[(index + 1) % self.0.len()]])
    }

    /// From a point, which is relative to the centre, to the nearest side. Also whether the point is inside.
    pub fn offset_from(&self, point: Vec2) -> (Vec2, bool) {
        self.sides().fold((Vec2::INFINITY, true), |(best, is_inside), side @ [from, to]| {
            let offset: Vec2 = offset_to(side, point);
            let nearer: Vec2 = if offset.length_squared() < best.length_squared() { offset } else { best };
            (nearer, is_inside && (to - from).perp_dot(point - from) > 0.0)
        })
    }
}

impl Disc {
    /// `base` is the middle of the underside.
    pub fn of_body(base: Vec3, velocity: Vec2, [radius, height]: [f32; 2], layer: u8, outline: &Outline) -> Self {
        Self {
            center: base.xz(),
            velocity,
            claim: Claim { intent: velocity, ..Claim::default() },
            radius,
            span: [base.y, base.y + height],
            number: 0,
            goal: Vec3::NAN,
            frame: 0,
            layer,
            role: if outline.0.is_empty() { Role::Unyielding } else { Role::Outline },
        }
    }
}

/// Their ids are apart from the walkers'.
#[derive(Default)]
pub(super) struct Bodies {
    pub discs: Vec<Disc>,
    pub outlines: Vec<Outline>,
    pub ids: Vec<u64>,
    indices: FxHashMap<u64, u32>,
}

impl Bodies {
    pub fn disc_mut(&mut self, id: u64) -> Result<&mut Disc> {
        self.indices.get(&id).map(|&index| &mut self.discs[index as usize]).ok_or_else(|| missing("body", id))
    }

    pub fn has(&self, id: u64) -> bool {
        self.indices.contains_key(&id)
    }

    /// Adds a body, or else moves it and leaves it its layer.
    pub fn set(&mut self, id: u64, disc: Disc, outline: Outline) -> Result<()> {
        if let Some(&index) = self.indices.get(&id) {
            let old: &mut Disc = &mut self.discs[index as usize];
            (*old, self.outlines[index as usize]) = (Disc { number: old.number, layer: old.layer, ..disc }, outline);
            return Ok(());
        }
        if self.ids.len() == MAX_WALKERS {
            return Err(Error::limit(format!("the crowd is at the limit of {MAX_WALKERS} bodies")));
        }
        self.indices.try_reserve(1).map_err(out_of_memory)?;
        reserve(&mut self.ids, 1)?;
        reserve(&mut self.discs, 1)?;
        reserve(&mut self.outlines, 1)?;
        self.indices.insert(id, self.ids.len() as u32);
        self.discs.push(Disc { number: FIRST_NUMBER + self.ids.len() as u32, ..disc });
        self.outlines.push(outline);
        self.ids.push(id);
        Ok(())
    }

    pub fn remove(&mut self, id: u64) -> Result<()> {
        let index: u32 = self.indices.remove(&id).ok_or_else(|| missing("body", id))?;
        self.ids.swap_remove(index as usize);
        self.discs.swap_remove(index as usize);
        self.outlines.swap_remove(index as usize);
        if let Some(moved) = self.ids.get(index as usize).and_then(|moved| self.indices.get_mut(moved)) {
            (*moved, self.discs[index as usize].number) = (index, FIRST_NUMBER + index);
        }
        Ok(())
    }

    /// For a disc whose role is [`Role::Outline`].
    pub fn outline_of(&self, disc: &Disc) -> &Outline {
        &self.outlines[(disc.number - FIRST_NUMBER) as usize]
    }

    /// The distance from a point to the edge of any disc or outline. It is negative inside.
    #[inline]
    pub fn distance_to(&self, disc: &Disc, point: Vec2) -> f32 {
        if disc.role != Role::Outline {
            return disc.center.distance(point) - disc.radius;
        }
        let (offset, is_inside) = self.outline_of(disc).offset_from(point - disc.center);
        if is_inside { -offset.length() } else { offset.length() }
    }

    /// Whether a walker of this radius and height would touch a disc or outline anywhere on a link's curve.
    #[inline]
    pub fn is_across(&self, disc: &Disc, curve: &LinkCurve, size: [f32; 2]) -> bool {
        let [start, end]: [Vec3; 2] = curve.ends();
        let mut from: Vec3 = start;
        // In plan every curve is straight.
        offset_to([start.xz(), end.xz()], disc.center).length_squared() < (disc.radius + size[0]).squared()
            && curve.points().skip(1).any(|to| self.touches(disc, [std::mem::replace(&mut from, to), to], size))
    }

    /// The same for a straight way. Only that part of it counts on which their heights overlap.
    pub fn touches(&self, disc: &Disc, [from, to]: [Vec3; 2], [radius, height]: [f32; 2]) -> bool {
        let [low, high]: [f32; 2] = [disc.span[0] - height, disc.span[1]];
        if from.y.fmax(to.y) <= low || from.y.fmin(to.y) >= high {
            return false;
        }
        let part: [Vec2; 2] = [(from, to), (to, from)].map(|(end, other)| {
            let excess: f32 = end.y.fmax(low).fmin(high) - end.y;
            let share: f32 = if excess == 0.0 { 0.0 } else { excess / (other.y - end.y) };
            (end.xz() - disc.center) + (other - end).xz() * share
        });
        if disc.role != Role::Outline {
            return offset_to(part, Vec2::ZERO).length() < disc.radius + radius;
        }
        let outline: &Outline = self.outline_of(disc);
        outline.offset_from(part[0]).1 || outline.sides().any(|side| gap_squared(part, side) < radius * radius)
    }

    /// An outline as one walker avoids it: as its nearest point. For one who is inside, that is just behind it.
    #[inline(never)]
    pub fn as_seen_by(&self, disc: &Disc, walker: &Disc) -> Disc {
        let (offset, is_inside) = self.outline_of(disc).offset_from(walker.center - disc.center);
        let offset: Vec2 = if is_inside { offset.normalize_or_zero() * (-0.1 * walker.radius) } else { offset };
        let is_on_goal: bool = self.distance_to(disc, walker.goal.xz()) < walker.radius;
        let goal: Vec3 = if is_on_goal { walker.goal } else { Vec3::NAN };
        Disc { center: walker.center + offset, radius: 0.0, goal, role: Role::Unyielding, ..*disc }
    }

    pub fn memory_bytes(&self) -> usize {
        self.discs.capacity() * (size_of::<Disc>() + size_of::<Outline>() + size_of::<u64>())
            + table_bytes::<(u64, u32)>(self.indices.capacity())
    }
}
