//! The one test that decides when a moving capsule meets a triangle: in f64, in world space, in closed form.
//!
//! Seen from one end of the capsule, the triangle is a prism (itself, drawn out backwards along the axis) with a
//! rounded skin as thick as the radius. The sweep is a ray against that skin's flat faces, cylinders and spheres.
//! A round capsule is a lone edge, and its own radius adds to the skin.

use glam::DVec3;

use super::{Collider, Contact, SolidCapsule, Triangle};
use crate::util::maths::SameBits;

/// The relative rounding of the caller's numbers.
pub(super) const INPUT_ROUNDING: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    pub capsule: SolidCapsule,
    /// Unit length.
    pub direction: DVec3,
    /// How deep the capsule may be in a triangle and only be touching it. `None` is what rounding the capsule to f32
    /// can account for, and such a depth is given as 0.
    pub slop: Option<f64>,
}

impl Sweep {
    /// Where a collider stops the capsule, or minus the depth if it starts inside. One that the capsule would never do
    /// more than touch does not stop it. Contacts past `limit` may be left out.
    #[inline]
    pub fn contact(&self, collider: &Collider, limit: f64) -> Option<Contact> {
        match collider {
            Collider::Triangle(triangle) => self.triangle_contact(triangle, limit),
            Collider::Round(round) => self.round_contact(round, limit),
        }
    }

    /// As `contact`.
    pub fn triangle_contact(&self, triangle: &Triangle, limit: f64) -> Option<Contact> {
        let SolidCapsule { start, axis, radius } = self.capsule;
        let local = triangle.relative_to(start);
        let noise = self.capsule.noise(&local);
        // With some thickness, the cylinders seal the cracks that rounding leaves between faces.
        let prism = Prism { triangle: local, axis, radius: radius.fmax(4.0 * noise), direction: self.direction };
        let clearance = prism.radius + noise;

        // Most triangles are settled by their plane, those of a floor that the capsule glides over among them.
        let (height, approach) = prism.over_plane();
        let is_never_deep = self.slop.is_some_and(|slop| radius > slop && height > radius - slop && approach <= 1e-12);
        if is_never_deep || (height > clearance && height - clearance > approach * limit) {
            return None;
        }
        let nearest = (height <= clearance).then(|| local.nearest_to_axis(axis));
        let contact = match nearest.filter(|nearest| nearest.distance <= clearance) {
            Some(nearest) => Contact { distance: (nearest.distance - radius).fmin(0.0), ..nearest },
            None => prism.entry(limit)?,
        };
        self.if_it_stops(Contact { point: contact.point + start, ..contact }, radius, noise, |radius| {
            Prism { radius, ..prism }.entry(f64::INFINITY).is_some()
        })
    }

    fn round_contact(&self, round: &SolidCapsule, limit: f64) -> Option<Contact> {
        let SolidCapsule { start, axis, radius } = self.capsule;
        let (nearest, noise) = (round.nearest_to_capsule(&self.capsule), round.noise_beside(&self.capsule));
        let (corner, radius) = (round.start - start, radius + round.radius);
        let entry = |radius: f64, limit: f64| {
            let triangle = Triangle { corners: [corner; 3], mirrored: false };
            Prism { triangle, axis, radius, direction: self.direction }.edge_entry(corner, round.axis, limit)
        };
        let contact: Contact = if nearest.distance <= noise {
            Contact { distance: nearest.distance.fmin(0.0), ..nearest }
        } else {
            // The plane between the two settles most, and is the whole answer for two that only part.
            let approach: f64 = -nearest.normal.dot(self.direction);
            if approach <= 0.0 || nearest.distance - noise > approach * limit {
                return None;
            }
            let on_axis: Contact = entry(radius, limit)?;
            Contact { point: on_axis.point + on_axis.normal * round.radius + start, ..on_axis }
        };
        self.if_it_stops(contact, radius, noise, |radius| entry(radius, f64::INFINITY).is_some())
    }

    /// Drops a contact that is only a touch. `meets` says whether a skin of another radius would be met at all.
    #[inline(always)]
    fn if_it_stops(
        &self,
        contact: Contact,
        radius: f64,
        noise: f64,
        meets: impl FnOnce(f64) -> bool,
    ) -> Option<Contact> {
        let slop = self.slop_at(&contact) + noise;
        if contact.distance < -slop {
            return Some(contact);
        }
        if !self.approaches(contact.normal) {
            return None;
        }
        // The skin holds a ball that touches it here, so a steep approach is sure to go deep.
        let approach = contact.normal.dot(self.direction);
        let goes_deep =
            radius * approach * approach > 4.0 * slop || radius < 2.0 * slop || meets(radius - slop - noise);
        let is_rounding = self.slop.is_none() && contact.distance < 0.0;
        goes_deep.then_some(if is_rounding { Contact { distance: 0.0, ..contact } } else { contact })
    }

    pub fn approaches(&self, normal: DVec3) -> bool {
        approaches(self.direction, normal)
    }

    /// A capsule that moves is judged by its direction, as a ray is, and one that starts inside by its centre.
    pub fn is_from_behind(&self, collider: &Collider, contact: &Contact) -> bool {
        let Some(triangle) = collider.as_triangle() else { return false };
        if contact.distance < 0.0 {
            triangle.has_behind(self.capsule.center())
        } else {
            triangle.front().dot(self.direction) > 0.0
        }
    }

    fn slop_at(&self, contact: &Contact) -> f64 {
        self.slop.unwrap_or_else(|| {
            let magnitudes = self.capsule.magnitudes() + self.direction.abs() * (2.0 * contact.distance.fmax(0.0));
            INPUT_ROUNDING * (contact.normal.abs().dot(magnitudes) + self.capsule.radius)
        })
    }
}

/// Whether a unit direction leads into a surface by more than its own rounding.
#[inline]
pub(super) fn approaches(direction: DVec3, normal: DVec3) -> bool {
    normal.dot(direction) < -INPUT_ROUNDING * normal.abs().dot(direction.abs()) - 1e-12
}

/// The rounded prism, and a ray from the origin, which is outside it.
#[derive(Clone, Copy)]
struct Prism {
    triangle: Triangle,
    axis: DVec3,
    radius: f64,
    direction: DVec3,
}

impl Prism {
    /// How far the axis is from the triangle's plane, which is negative if it crosses it, and how fast it closes on it.
    #[inline]
    fn over_plane(&self) -> (f64, f64) {
        let winding = self.triangle.winding();
        let start = -winding.dot(self.triangle.corners[0]);
        let end = start + winding.dot(self.axis);
        let scale = (winding.length() + f64::MIN_POSITIVE).recip().copysign(start);
        ((start * scale).fmin(end * scale), -winding.dot(self.direction) * scale)
    }

    #[inline(never)]
    fn entry(&self, limit: f64) -> Option<Contact> {
        if let Some((normal, approach)) = self.facing(self.triangle.winding()) {
            let leading_end = if normal.dot(self.axis) < 0.0 { self.axis } else { DVec3::ZERO };
            let distance = (normal.dot(leading_end - self.triangle.corners[0]) - self.radius) / approach;
            let point = leading_end + self.direction * distance - normal * self.radius;
            if distance >= 0.0 && self.triangle.covers(point) {
                return (distance <= limit).then_some(Contact { distance, point, normal });
            }
        }
        // The normal is not yet of unit length.
        let mut first = Contact { distance: limit, point: DVec3::NAN, normal: DVec3::ZERO };
        // A floor, for one, can only meet the lower end. An endless move across the axis gives a NaN shift, which counts as none.
        let only_end: Option<DVec3> = self.triangle.beyond_end(self.axis, self.direction.dot(self.axis) * limit);
        for (corner, edge) in self.triangle.edges() {
            if let Some(end) = only_end {
                self.meet_edge(corner, edge, end, &mut first);
                self.meet_corner_with_end(corner, end, &mut first);
            } else {
                self.meet_edge(corner, edge, DVec3::ZERO, &mut first);
                self.meet_edge(corner, edge, self.axis, &mut first);
                self.meet_edge_with_side(corner, edge, &mut first);
                self.meet_corner(corner, &mut first);
            }
        }
        self.finish(first)
    }

    /// As `entry`, for one edge in place of the triangle.
    #[inline(never)]
    fn edge_entry(&self, corner: DVec3, edge: DVec3, limit: f64) -> Option<Contact> {
        let mut first = Contact { distance: limit, point: DVec3::NAN, normal: DVec3::ZERO };
        self.meet_edge(corner, edge, DVec3::ZERO, &mut first);
        self.meet_edge(corner, edge, self.axis, &mut first);
        self.meet_edge_with_side(corner, edge, &mut first);
        self.meet_corner(corner, &mut first);
        self.meet_corner(corner + edge, &mut first);
        self.finish(first)
    }

    #[inline(always)]
    fn finish(&self, first: Contact) -> Option<Contact> {
        (!first.point.is_nan()).then(|| Contact { normal: first.normal.normalize_or(-self.direction), ..first })
    }

    /// A plane's unit normal on the side that the ray comes from, and how fast the ray closes on it.
    #[inline]
    fn facing(&self, normal: DVec3) -> Option<(DVec3, f64)> {
        let along = normal.dot(self.direction);
        let scale = normal.length_recip().copysign(-along);
        (along != 0.0 && scale.is_finite()).then(|| (normal * scale, -along * scale))
    }

    /// Where the ray enters the endless cylinder round `start + share * line`: the distance and the share.
    #[inline]
    fn enter_cylinder(&self, start: DVec3, line: DVec3) -> Option<(f64, f64)> {
        let across = self.direction.cross(line);
        let (across_squared, line_squared) = (across.length_squared(), line.length_squared());
        let room = self.radius * self.radius * across_squared - start.dot(across).squared();
        (room >= 0.0 && !is_parallel(across_squared, line_squared)).then(|| {
            let distance = (start.cross(line).dot(across) - (room * line_squared).sqrt()) / across_squared;
            (distance, (self.direction * distance - start).dot(line) / line_squared)
        })
    }

    /// Keeps the contact between a point of the triangle and one of the axis, if it is the first so far.
    #[inline]
    fn offer(&self, distance: f64, point: DVec3, on_axis: DVec3, first: &mut Contact) {
        if distance >= 0.0 && distance <= first.distance {
            *first = Contact { distance, point, normal: on_axis + self.direction * distance - point };
        }
    }

    #[inline(always)]
    fn meet_edge(&self, corner: DVec3, edge: DVec3, end: DVec3, first: &mut Contact) {
        if let Some((distance, share)) = self.enter_cylinder(corner - end, edge)
            && (0.0..=1.0).contains(&share)
        {
            self.offer(distance, corner + edge * share, end, first);
        }
    }

    #[inline(always)]
    fn meet_edge_with_side(&self, corner: DVec3, edge: DVec3, first: &mut Contact) {
        let across = edge.cross(self.axis);
        let whole = across.length_squared();
        let Some((normal, approach)) = self.facing(across) else { return };
        let distance = (-normal.dot(corner) - self.radius) / approach;
        let offset = self.direction * distance - corner;
        let (along_edge, along_axis) = (offset.cross(self.axis).dot(across), offset.cross(edge).dot(across));
        if (0.0..=first.distance).contains(&distance)
            && along_edge.fmin(along_axis) >= 0.0
            && along_edge.fmax(along_axis) <= whole
            && !is_parallel(whole, edge.length_squared() * self.axis.length_squared())
        {
            *first = Contact { distance, point: corner + edge * (along_edge / whole), normal };
        }
    }

    #[inline(always)]
    fn meet_corner(&self, corner: DVec3, first: &mut Contact) {
        // A ray that misses the cylinder misses the spheres in it.
        let across = self.direction.cross(self.axis);
        let across_squared = across.length_squared();
        if corner.dot(across).squared() > self.radius * self.radius * across_squared
            && !is_parallel(across_squared, 1e12 * self.axis.length_squared())
        {
            return;
        }
        match self.enter_cylinder(corner, -self.axis) {
            Some((distance, share)) if (0.0..=1.0).contains(&share) => {
                self.offer(distance, corner, self.axis * share, first);
            }
            _ => {
                self.meet_corner_with_end(corner, DVec3::ZERO, first);
                self.meet_corner_with_end(corner, self.axis, first);
            }
        }
    }

    #[inline]
    fn meet_corner_with_end(&self, corner: DVec3, end: DVec3, first: &mut Contact) {
        let center = corner - end;
        let room = self.radius * self.radius - center.cross(self.direction).length_squared();
        if room >= 0.0 {
            self.offer(center.dot(self.direction) - room.sqrt(), corner, end, first);
        }
    }
}

/// Whether a cross product is mostly rounding, given its square and the product of its factors' squares.
#[inline]
pub(super) fn is_parallel(cross_squared: f64, factors_squared: f64) -> bool {
    cross_squared <= 1e-24 * factors_squared
}
