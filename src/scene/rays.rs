//! Rays and clamps through the tree of objects.

use super::{Instance, Scene};
use crate::bvh::simd::Lanes;
use crate::bvh::{Plumb, Probe};
use crate::geometry::{Line, PlumbLine, SlantedLine, UpAxis};
use crate::mesh::QueryOptions;
use crate::mesh::batch::Target;
use crate::mesh::search::Search;

impl Scene {
    /// Offers each object that the query may see and the line may cross within `distance`. `visit` returns the
    /// distance that is still of interest, or a negative one to stop.
    #[inline(always)]
    pub fn along_line<L: Lanes, const SORTED: bool>(
        &self,
        line: &impl Line,
        distance: f32,
        options: &QueryOptions<'_>,
        mut visit: impl FnMut(&Instance) -> f32,
    ) {
        let probe = Probe::new(line.origin().as_vec3a(), line.direction().as_vec3a());
        let boxes = probe.box_test::<L>();
        self.tree.view().nearest_first::<L, SORTED>(
            probe.time(distance),
            #[inline(always)]
            |node, limit| boxes.enter(node, limit),
            #[inline(always)]
            |slot, limit| {
                let instance = self.instance(slot);
                if !instance.is_visible_to(options) {
                    return limit;
                }
                let distance = L::out_of_line(
                    #[inline(always)]
                    || visit(instance),
                );
                if distance < 0.0 { distance } else { probe.time(distance) }
            },
        );
    }
}

impl Target for Scene {
    #[inline(always)]
    fn up_axis(&self) -> UpAxis {
        self.up_axis
    }

    #[inline(always)]
    fn cast<L: Lanes, const NEAREST: bool>(
        &self,
        search: &mut Search<SlantedLine, NEAREST>,
        options: &QueryOptions<'_>,
    ) {
        let line = search.line;
        self.along_line::<L, NEAREST>(
            &line,
            search.distance,
            options,
            #[inline(always)]
            |instance| {
                search.through_bvh::<L>(instance, options);
                search.distance
            },
        );
    }

    #[inline(always)]
    fn drop<L: Lanes, const Z_UP: bool>(&self, search: &mut Search<PlumbLine<Z_UP>, true>, options: &QueryOptions<'_>) {
        let (origin, up) = (search.line.origin(), PlumbLine::<Z_UP>::UP);
        let plumb = Plumb::new(&search.line);
        // A box's top and a hit are each rounded on their way to a distance.
        let generous = |distance: f32| distance * (1.0 + 4.0 * f32::EPSILON);
        self.tree.view().nearest_first::<L, true>(
            generous(search.distance),
            #[inline(always)]
            |node, limit| plumb.enter(node, up, limit),
            #[inline(always)]
            |slot, _| {
                let instance = self.instance(slot);
                if instance.is_visible_to(options) {
                    L::out_of_line(
                        #[inline(always)]
                        || match instance.plumb(origin, up) {
                            Some((spot, plumb)) => {
                                search.through_ground::<L>(instance, instance.mesh.up_axis(), spot, &plumb, options)
                            }
                            None => search.through_bvh_rarely::<L>(instance, options),
                        },
                    );
                }
                generous(search.distance)
            },
        );
    }
}
