//! What a capsule or a box touches or is inside: anything, which objects, which triangles.

use glam::{DVec3, Vec3};

use super::QueryOptions;
use super::batch::query_each;
use super::listing::list_each;
use super::midphase::{Candidate, Next, Passed};
use crate::error::Result;
use crate::geometry::{Capsule, Contact, OrientedBox, SolidBox, SolidCapsule, check_position};
use crate::scene::{PlacedMesh, Scene};
use crate::util::output::Output;

/// A triangle that a shape touches. They sort by object, then triangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct TouchedTriangle {
    /// The object's id.
    pub object: u64,
    /// The triangle's index in the mesh's own order.
    pub triangle: u32,
    /// The area that tile meshes give it.
    pub area: u8,
    pub(crate) reserved: [u8; 3],
}

/// A shape that can be tested for overlap.
pub(crate) trait Volume {
    /// What an error calls it.
    const NOUN: &'static str;
    fn check(&self) -> Result<()>;
    fn center(&self) -> DVec3;
    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Passed;
}

/// Takes each triangle that a shape touches, in no set order.
type Touched<'v> = dyn FnMut(&Candidate<'_>) -> Next + 'v;

const GO_ON: Next = Next::Within(0.0);

impl Volume for Capsule {
    const NOUN: &'static str = "capsule";

    fn check(&self) -> Result<()> {
        self.check()
    }

    fn center(&self) -> DVec3 {
        SolidCapsule::from(self).center()
    }

    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Passed {
        let solid = SolidCapsule::from(self);
        scene.touching_capsule(&solid, options, |candidate, _| {
            if candidate.counts_from(solid.center(), options) { visit(candidate) } else { GO_ON }
        })
    }
}

impl Volume for OrientedBox {
    const NOUN: &'static str = "box";

    fn check(&self) -> Result<()> {
        self.check()
    }

    fn center(&self) -> DVec3 {
        Vec3::from(self.center).as_dvec3()
    }

    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Passed {
        let solid = SolidBox::from(self);
        scene.near_box(&solid, 0.0, options, &mut |candidate| {
            let counts = candidate.collider.touches_box(&solid) && candidate.counts_from(solid.center, options);
            if counts { visit(candidate) } else { GO_ON }
        })
    }
}

/// A point, which overlaps solids alone.
impl Volume for [f32; 3] {
    const NOUN: &'static str = "point";

    fn check(&self) -> Result<()> {
        check_position((*self).into())
    }

    fn center(&self) -> DVec3 {
        Vec3::from(*self).as_dvec3()
    }

    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Passed {
        scene.touching_capsule(&SolidCapsule::sphere(self.center(), 0.0), options, |candidate, _| {
            if !(candidate.instance.is_round || candidate.is_solid_face()) {
                return candidate.skip_alike(0.0);
            }
            if options.accepts(candidate.instance, candidate.index, || false) { visit(candidate) } else { GO_ON }
        })
    }
}

impl Scene {
    /// Visits each triangle that a capsule touches, with minus its depth and the way out. Culling and the filter are
    /// left to `visit`.
    #[inline]
    pub(in crate::query) fn touching_capsule<'a>(
        &'a self,
        capsule: &SolidCapsule,
        options: &QueryOptions<'_>,
        mut visit: impl FnMut(&Candidate<'a>, Contact) -> Next,
    ) -> Passed {
        self.near_capsule(capsule, options, &mut |candidate| {
            candidate.collider.overlap(capsule).map_or(GO_ON, |contact| visit(candidate, contact))
        })
    }

    pub fn overlap<V: Volume>(
        &self,
        shapes: &[V],
        options: &QueryOptions<'_>,
        touching: Output<'_, bool>,
    ) -> Result<()> {
        query_each((shapes, V::NOUN), options, (touching, false), |shape, options| {
            shape.check()?;
            let mut touches = false;
            let passed: Passed = shape.touch(self, options, &mut |_| {
                touches = true;
                Next::Nothing
            });
            if !touches && passed.may_be_in_solid {
                self.solids_holding(shape.center(), options, &mut |_| {
                    touches = true;
                    false
                });
            }
            Ok(touches)
        })
    }

    pub fn overlap_objects<V: Volume>(
        &self,
        shapes: &[V],
        options: &QueryOptions<'_>,
        objects: Output<'_, u64>,
        counts: Output<'_, usize>,
    ) -> Result<()> {
        list_each((shapes, V::NOUN), options, (objects, counts), u64::cmp, |shape, options, listing| {
            shape.check()?;
            let mut is_held: bool = false;
            self.solids_holding(shape.center(), options, &mut |face| {
                listing.add(face.instance.id);
                is_held = true;
                true
            });
            shape.touch(self, options, &mut |candidate| {
                if !is_held || self.solid_face_over(candidate.instance, shape.center(), options).is_none() {
                    listing.add(candidate.instance.id);
                }
                Next::OtherObjects
            });
            Ok(())
        })
    }

    pub fn overlap_triangles<V: Volume>(
        &self,
        shapes: &[V],
        options: &QueryOptions<'_>,
        triangles: Output<'_, TouchedTriangle>,
        counts: Output<'_, usize>,
    ) -> Result<()> {
        list_each((shapes, V::NOUN), options, (triangles, counts), TouchedTriangle::cmp, |shape, options, listing| {
            shape.check()?;
            shape.touch(self, options, &mut |candidate| {
                let (object, triangle) = candidate.key();
                listing.add(TouchedTriangle {
                    object,
                    triangle,
                    area: candidate.instance.area_of(triangle),
                    reserved: [0; 3],
                });
                GO_ON
            });
            Ok(())
        })
    }
}
