//! One placed mesh, as queries need it.

use std::sync::Arc;

use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3, Vec3};

use super::column_index::Listing;
use super::{PlacedMesh, Stance};
use crate::bvh::{TraversalRay, VerticalRay};
use crate::geometry::{Aabb, Line, Placement, SolidCapsule, Transform, UpAxis, VerticalLine};
use crate::mesh::{ClosedParts, Interior, Mesh};
use crate::shape::{Corners, LocalClamp, Shape, in_f64, with_shape};
use crate::util::maths::SameBits;

/// Up to this many triangles, prefetching a mesh costs a clamp more than it saves.
const CACHED_TRIANGLES: usize = 1000;

/// What an object's options say about the space inside and under it.
#[derive(Clone, Copy)]
pub(crate) struct SceneRole {
    pub interior: Interior,
    /// Whether a solid with no underside ends on it. As for the navmesh, only what is in the tiles is ground.
    pub is_ground: bool,
    /// Whether it has been moved as a character's body.
    pub is_body: bool,
}

impl SceneRole {
    pub const SURFACE: Self = Self { interior: Interior::Hollow, is_ground: true, is_body: false };
}

pub(crate) struct Instance {
    pub layers: u32,
    pub area: u8,
    pub mirrored: bool,
    pub is_round: bool,
    pub role: SceneRole,
    /// Whether it has closed parts that are solid, and whether it has other faces that are. A round object has neither.
    has_closed_solids: bool,
    has_open_solids: bool,
    /// Whether vertical lines stay vertical in the mesh's space, so that clamps can skip its tree.
    pub upright: bool,
    /// Whether the transform only moves the mesh.
    is_translation: bool,
    /// Whether it is upright, and a lookup finds the one place where a vertical line crosses it.
    is_single_layer: bool,
    /// Whether its mesh is too large to be likely to stay in the cache.
    pub is_large: bool,
    /// In world space.
    pub bounds: Aabb,
    pub(super) listing: Listing,
    pub id: u64,
    pub mesh: Arc<Mesh>,
    /// As it was given. Its translation counts from the origin of that time.
    posed: Transform,
    /// Whether the origin has been shifted since.
    pub(super) is_shifted: bool,
    translation: DVec3,
    /// Bounds the relative error of a point taken through `inverse`, and `drift` as a share of the mesh's reach.
    pub looseness: f32,
    /// How far adding the translation can round a corner, in mesh space. The exact tests see the rounded corner.
    drift: f32,
    /// How far a ball of radius 1 in the world reaches along each of the mesh's axes, and in any direction. Both are
    /// rounded up.
    pub ball_extent: Vec3,
    pub ball_radius: f32,
    /// Of the transform's 3x3 part.
    pub inverse: DMat3,
}

fn norm(entries: &[f64]) -> f64 {
    entries.iter().map(|entry| entry.abs()).sum()
}

impl Instance {
    pub fn new(id: u64, mesh: Arc<Mesh>, placement: &Placement, layers: u32, area: u8, up: UpAxis) -> Self {
        let (posed, inverse) = (Transform::IDENTITY, DMat3::IDENTITY);
        let mut instance = Self {
            layers,
            area,
            mirrored: false,
            is_round: mesh.is_round(),
            role: SceneRole::SURFACE,
            has_closed_solids: false,
            has_open_solids: false,
            upright: false,
            is_translation: false,
            is_single_layer: false,
            is_large: mesh.triangle_count() > CACHED_TRIANGLES,
            bounds: Aabb::EMPTY,
            listing: Listing::default(),
            id,
            mesh,
            posed,
            is_shifted: false,
            translation: DVec3::ZERO,
            looseness: 0.0,
            drift: 0.0,
            ball_extent: Vec3::ONE,
            ball_radius: 1.0,
            inverse,
        };
        instance.place(placement, up);
        instance
    }

    #[inline]
    pub fn place(&mut self, placement: &Placement, up: UpAxis) {
        (self.posed, self.mirrored, self.bounds) = (placement.transform, placement.mirrored, placement.bounds);
        // With no negative zero here, a translation's short form gives the same bits as the whole transform.
        (self.translation, self.is_shifted) = (placement.transform.to_affine().translation + 0.0, false);
        // A round object is tested in world space.
        if !self.is_round {
            self.inverse = placement.inverse;
            // No eigenvalue of a matrix passes its greatest row sum, which is exact where nothing is sheared or stretched.
            let gram: DMat3 = self.inverse * self.inverse.transpose();
            let round_up = |square: f64| square.sqrt() as f32 * (1.0 + 4.0 * f32::EPSILON);
            self.ball_extent = gram.diagonal().to_array().map(round_up).into();
            self.ball_radius = round_up((gram.abs() * DVec3::ONE).max_element());
            self.set_mesh_space(up);
        }
    }

    /// Puts it where it was posed, and moved by `offset`.
    #[inline]
    pub(super) fn shift(&mut self, offset: DVec3, up: UpAxis) {
        (self.translation, self.is_shifted) = (self.posed.to_affine().translation + offset + 0.0, true);
        if self.is_round {
            self.bounds = self.mesh.checked_placement(&self.posed).bounds.moved(offset);
        } else if !self.bounds.is_empty() {
            self.bounds = Placement::bounds_under(&self.affine(), self.mesh.aabb());
            self.set_mesh_space(up);
        }
    }

    /// From the mesh's space to the world's.
    #[inline(always)]
    pub fn affine(&self) -> DAffine3 {
        DAffine3 { translation: self.translation, ..self.posed.to_affine() }
    }

    /// Works out what takes a query into the mesh's space.
    fn set_mesh_space(&mut self, up: UpAxis) {
        let DAffine3 { matrix3: linear, translation } = self.affine();
        self.is_translation = linear == DMat3::IDENTITY;
        let condition = norm(&linear.to_cols_array()) * norm(&self.inverse.to_cols_array());
        let drift = f64::EPSILON * (self.inverse.abs() * translation.abs()).max_element();
        let reach = f64::from(self.mesh.aabb().min.abs().max(self.mesh.aabb().max.abs()).max_element());
        self.looseness = (4.0 * f64::EPSILON * condition * condition + drift / reach).fmin(2.0) as f32;
        self.drift = drift as f32;

        // The mesh's x, across and up axes, in the world's x, across and up.
        let own_up = self.mesh.up_axis();
        let [x, across, rising] = [0, own_up.across(), own_up.index()]
            .map(|axis| linear.col(axis))
            .map(|column| (DVec2::new(column.x, column[up.across()]), column[up.index()]));
        let flat = DMat2::from_cols(x.0, across.0);
        let tolerance: Option<f32> = with_shape!(self.mesh.shape(), shape => shape.cast_down_tolerance());
        self.upright = rising.0 == DVec2::ZERO
            && rising.1 > 0.0
            && (x.1, across.1) == (0.0, 0.0)
            && norm(&flat.to_cols_array()).squared() < 1e3 * flat.determinant().abs()
            && tolerance.is_some_and(|most| self.drift <= most);
        // A lookup has no exact test after it, so it needs a point's place far more closely, and slopes in range.
        self.is_single_layer = self.upright
            && self.mesh.is_single_layer()
            && condition < 1e9
            && tolerance.is_some_and(|most| drift + 1e-12 * reach <= f64::from(most) / 1024.0);
    }

    pub(super) fn set_role(&mut self, role: SceneRole) {
        let may_be_solid: bool = role.interior != Interior::Hollow && !self.is_round && !self.bounds.is_empty();
        let closed: usize = self.mesh.closed_parts().map_or(0, ClosedParts::triangle_count);
        self.role = role;
        self.has_closed_solids = may_be_solid && closed > 0;
        self.has_open_solids = may_be_solid && role.interior == Interior::Whole && closed < self.mesh.triangle_count();
    }

    #[inline(always)]
    pub fn closed_solids(&self) -> Option<&ClosedParts> {
        if self.has_closed_solids { self.mesh.closed_parts() } else { None }
    }

    #[inline(always)]
    pub fn has_open_solids(&self) -> bool {
        self.has_open_solids
    }

    /// Whether some of it is solid, and only its triangles tell what is inside.
    #[inline(always)]
    pub fn has_solid_faces(&self) -> bool {
        self.has_closed_solids | self.has_open_solids
    }

    #[inline]
    pub fn is_solid_face(&self, triangle: u32) -> bool {
        self.has_open_solids || self.closed_solids().is_some_and(|parts| parts.has(triangle))
    }

    /// Whether some of its faces are solid and others are not.
    pub fn is_partly_solid(&self) -> bool {
        !self.has_open_solids
            && self.closed_solids().is_some_and(|parts| parts.triangle_count() < self.mesh.triangle_count())
    }

    pub fn is_ground(&self) -> bool {
        self.role.is_ground
    }

    #[inline(always)]
    pub fn to_mesh_space(&self, point: DVec3) -> DVec3 {
        self.inverse * (point - self.translation)
    }
}

impl PlacedMesh for Instance {
    #[inline(always)]
    fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    #[inline(always)]
    fn id(&self) -> u64 {
        self.id
    }

    #[inline(always)]
    fn area_of(&self, triangle: u32) -> u8 {
        self.mesh.area_of(triangle, self.area)
    }

    #[inline(always)]
    fn is_mirrored(&self) -> bool {
        self.mirrored
    }

    #[inline(always)]
    fn is_round(&self) -> bool {
        self.is_round
    }

    #[inline]
    fn round_capsule(&self) -> SolidCapsule {
        self.mesh.round_under(&self.affine())
    }

    #[inline(always)]
    fn to_world(&self, corners: Corners) -> [DVec3; 3] {
        let (affine, [a, b, c]) = (self.affine(), in_f64(corners));
        [affine.transform_point3(a), affine.transform_point3(b), affine.transform_point3(c)]
    }

    #[inline(always)]
    fn as_translation(&self) -> Option<DVec3> {
        self.is_translation.then_some(self.translation)
    }

    #[inline(always)]
    fn stance(&self, up: UpAxis) -> Option<Stance> {
        let own_up: UpAxis = self.mesh.up_axis();
        let plan = |vector: DVec3, up: UpAxis| DVec2::new(vector.x, if up == UpAxis::Y { vector.z } else { vector.y });
        Some(Stance {
            place: plan(self.translation, up),
            level: self.translation[up.index()],
            to_mesh: DMat2::from_cols(plan(self.inverse.x_axis, own_up), plan(self.inverse.col(up.across()), own_up)),
            scale: self.posed.rows[up.index()][own_up.index()],
        })
    }

    #[inline(always)]
    fn is_single_layer(&self) -> bool {
        self.is_single_layer
    }

    #[inline(always)]
    fn local_ray(&self, line: &impl Line) -> TraversalRay {
        let direction = self.inverse * (line.direction() * line.length().recip());
        TraversalRay::transformed(self.to_mesh_space(line.origin()), direction, self.looseness, self.mesh.aabb())
    }

    #[inline(always)]
    fn local_vertical_ray<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) -> Option<LocalClamp> {
        if !self.upright {
            return None;
        }
        let (local, rise) = (self.to_mesh_space(line.origin()), self.inverse.col(VerticalLine::<Z_UP>::UP.index()));
        let (flat, height, pace) = match self.mesh.up_axis() {
            UpAxis::Y => (DVec2::new(local.x, local.z), local.y, rise.y),
            UpAxis::Z => (DVec2::new(local.x, local.y), local.z, rise.z),
        };
        Some((flat, VerticalRay::transformed(flat, height, pace, self.drift), self.mesh.up_axis()))
    }
}
