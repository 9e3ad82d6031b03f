//! A triangle in world space and f64, and its nearest point to a point or a segment.

use glam::DVec3;

use crate::util::maths::SameBits;

/// Lengths below this share of the lengths that they were computed from are rounding.
pub(super) const NOISE: f64 = 1.0 / (1_u64 << 46) as f64;

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    /// In the mesh's order.
    pub corners: [DVec3; 3],
    /// Whether a mirror has made the clockwise side the front.
    pub mirrored: bool,
}

/// Where a shape meets a triangle, or comes nearest to it.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    pub distance: f64,
    /// On the triangle, or on whatever else the shape meets.
    pub point: DVec3,
    /// Unit length, from the triangle to the shape.
    pub normal: DVec3,
}

impl Triangle {
    /// Of the counter-clockwise side, not normalised.
    #[inline]
    pub(super) fn winding(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    /// The normal of the front, not normalised.
    #[inline]
    pub fn front(&self) -> DVec3 {
        if self.mirrored { -self.winding() } else { self.winding() }
    }

    /// Any direction serves for a triangle that a transform's rounding has left with no area.
    #[inline]
    pub fn unit_front(&self) -> DVec3 {
        self.front().normalize_or(DVec3::Y)
    }

    pub fn has_behind(&self, point: DVec3) -> bool {
        self.front().dot(point - self.corners[0]) < 0.0
    }

    #[inline]
    pub(super) fn relative_to(&self, origin: DVec3) -> Self {
        let [a, b, c] = self.corners;
        Self { corners: [a - origin, b - origin, c - origin], mirrored: self.mirrored }
    }

    /// Each edge's start, and the way to its end.
    #[inline]
    pub(super) fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    /// The largest coordinate.
    #[inline]
    pub(super) fn magnitude(&self) -> f64 {
        let [a, b, c] = self.corners;
        a.abs().max(b.abs()).max(c.abs()).max_element()
    }

    /// The corners' weights for a point's projection on the plane, not normalised.
    #[inline]
    fn areas(&self, point: DVec3) -> DVec3 {
        let winding = self.winding();
        let area = |(start, edge): (DVec3, DVec3)| edge.cross(point - start).dot(winding);
        let [ab, bc, ca] = self.edges();
        DVec3::new(area(bc), area(ca), area(ab))
    }

    /// Whether a point lies straight over or under the triangle.
    #[inline]
    pub(super) fn covers(&self, point: DVec3) -> bool {
        let areas = self.areas(point);
        (areas.x >= 0.0) & (areas.y >= 0.0) & (areas.z >= 0.0) & (areas.element_sum() > 0.0)
    }

    /// The corners' weights in the triangle's nearest point to `point`.
    pub fn weights(&self, point: DVec3) -> DVec3 {
        let areas = self.areas(point);
        if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
            return areas / areas.element_sum();
        }
        let (mut least, mut weights) = (f64::INFINITY, DVec3::X);
        for (index, (start, edge)) in self.edges().into_iter().enumerate() {
            let share = share_along(edge, point - start);
            let squared = (start + edge * share).distance_squared(point);
            if squared < least {
                (least, weights) = (squared, DVec3::AXES[index].lerp(DVec3::AXES[(index + 1) % 3], share));
            }
        }
        weights
    }

    /// The end of the segment from the origin to `axis` that the whole triangle lies beyond, so that no other point of
    /// the segment is nearer to it. That must hold while the segment moves by up to `shift`, as a dot product with `axis`.
    #[inline]
    pub(super) fn beyond_end(&self, axis: DVec3, shift: f64) -> Option<DVec3> {
        let [a, b, c] = self.corners;
        let along = DVec3::new(a.dot(axis), b.dot(axis), c.dot(axis));
        if along.max_element() <= if shift < 0.0 { shift } else { 0.0 } {
            Some(DVec3::ZERO)
        } else {
            (along.min_element() >= axis.length_squared() + if shift > 0.0 { shift } else { 0.0 }).then_some(axis)
        }
    }

    /// The nearest point to `point`. The normal is the front's if `point` lies on the triangle.
    pub fn nearest_to_point(&self, point: DVec3) -> Contact {
        let contact = self.relative_to(point).nearest_to_axis(DVec3::ZERO);
        Contact { distance: contact.distance.fmax(0.0), point: contact.point + point, ..contact }
    }

    /// The nearest point to the segment from the origin to `axis`.
    ///
    /// A segment that pierces the triangle gets minus the shorter way out along the normal. A way out past an edge
    /// might be shorter still, but would lead into the next triangle of the surface.
    pub(super) fn nearest_to_axis(&self, axis: DVec3) -> Contact {
        let noise = NOISE * (self.magnitude() + axis.abs().max_element());
        let front = self.unit_front();
        let start_height = -front.dot(self.corners[0]);
        let end_height = start_height + front.dot(axis);
        let side = if start_height + end_height < -noise { -1.0 } else { 1.0 };
        let normal = front * side;
        let (low_end, low) = if side * end_height < side * start_height {
            (axis, side * end_height)
        } else {
            (DVec3::ZERO, side * start_height)
        };
        let crosses = low < 0.0 && start_height * end_height < 0.0;
        let over = if crosses { axis * (start_height / (start_height - end_height)) } else { low_end - normal * low };
        if self.covers(over) {
            return Contact { distance: low, point: over, normal };
        }

        let (mut least, mut point, mut apart) = (f64::INFINITY, DVec3::ZERO, DVec3::ZERO);
        let only_end: Option<DVec3> = self.beyond_end(axis, 0.0);
        for (start, edge) in self.edges() {
            let (on_edge, on_axis) = match only_end {
                Some(end) => (start + edge * share_along(edge, end - start), end),
                None => nearest_between(start, edge, axis),
            };
            let squared = on_edge.distance_squared(on_axis);
            if squared < least {
                (least, point, apart) = (squared, on_edge, on_axis - on_edge);
            }
        }
        // A segment that passes the plane beside the triangle may still lean over it with either end.
        if crosses {
            for (end, height) in [(DVec3::ZERO, start_height), (axis, end_height)] {
                if height * height < least && self.covers(end) {
                    (least, point, apart) = (height * height, end - front * height, front * height);
                }
            }
        }
        let distance = least.sqrt();
        if distance > noise {
            Contact { distance, point, normal: apart / distance }
        } else {
            Contact { distance: low.fmin(0.0), point, normal }
        }
    }
}

/// How far along a segment from the origin its nearest point to `offset` is, from 0 to 1.
#[inline]
pub(super) fn share_along(segment: DVec3, offset: DVec3) -> f64 {
    clamped_ratio(segment.dot(offset), segment.length_squared())
}

#[inline]
fn clamped_ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole).clamp(0.0, 1.0) } else { 0.0 }
}

/// The nearest points of an edge and of the segment from the origin to `axis`.
#[inline]
pub(super) fn nearest_between(start: DVec3, edge: DVec3, axis: DVec3) -> (DVec3, DVec3) {
    let across = axis.cross(edge);
    let on_axis = axis * clamped_ratio(start.cross(edge).dot(across), across.length_squared());
    let on_edge = start + edge * share_along(edge, on_axis - start);
    (on_edge, axis * share_along(axis, on_edge))
}
