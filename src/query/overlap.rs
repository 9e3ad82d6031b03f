//! What a capsule or a box touches: anything, which objects, which triangles.

use super::QueryOptions;
use super::batch::answer_each;
use super::listing::list_each;
use super::midphase::{Candidate, Next};
use crate::error::Result;
use crate::geometry::{Capsule, Contact, OrientedBox, SolidBox, SolidCapsule};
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
    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Result<()>;
}

/// Takes each triangle that a shape touches, in no set order.
type Touched<'v> = dyn FnMut(&Candidate<'_>) -> Next + 'v;

const GO_ON: Next = Next::Within(0.0);

impl Volume for Capsule {
    const NOUN: &'static str = "capsule";

    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Result<()> {
        self.check()?;
        let solid = SolidCapsule::from(self);
        scene.touching_capsule(&solid, options, |candidate, _| {
            if candidate.counts_from(solid.center(), options) { visit(candidate) } else { GO_ON }
        });
        Ok(())
    }
}

impl Volume for OrientedBox {
    const NOUN: &'static str = "box";

    fn touch(&self, scene: &Scene, options: &QueryOptions<'_>, visit: &mut Touched<'_>) -> Result<()> {
        self.check()?;
        let solid = SolidBox::from(self);
        scene.near_box(&solid, 0.0, options, &mut |candidate| {
            let counts = solid.touches(&candidate.triangle) && candidate.counts_from(solid.center, options);
            if counts { visit(candidate) } else { GO_ON }
        });
        Ok(())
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
    ) {
        self.near_capsule(capsule, options, &mut |candidate| {
            capsule.overlap(&candidate.triangle).map_or(GO_ON, |contact| visit(candidate, contact))
        });
    }

    pub fn overlap<V: Volume>(
        &self,
        shapes: &[V],
        options: &QueryOptions<'_>,
        touching: Output<'_, bool>,
    ) -> Result<()> {
        answer_each((shapes, V::NOUN), (touching, false), |shape| {
            let mut touches = false;
            shape.touch(self, options, &mut |_| {
                touches = true;
                Next::Nothing
            })?;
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
        list_each((shapes, V::NOUN), (objects, counts), u64::cmp, |shape, listing| {
            shape.touch(self, options, &mut |candidate| {
                listing.add(candidate.instance.id);
                Next::OtherObjects
            })
        })
    }

    pub fn overlap_triangles<V: Volume>(
        &self,
        shapes: &[V],
        options: &QueryOptions<'_>,
        triangles: Output<'_, TouchedTriangle>,
        counts: Output<'_, usize>,
    ) -> Result<()> {
        list_each((shapes, V::NOUN), (triangles, counts), TouchedTriangle::cmp, |shape, listing| {
            shape.touch(self, options, &mut |candidate| {
                let (object, triangle) = candidate.key();
                listing.add(TouchedTriangle {
                    object,
                    triangle,
                    area: candidate.instance.area_of(triangle),
                    reserved: [0; 3],
                });
                GO_ON
            })
        })
    }
}
