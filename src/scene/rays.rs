//! Rays and clamps through the tree of objects.

use super::{Instance, Scene};
use crate::bvh::Probe;
use crate::bvh::simd::Lanes;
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
        if self.bounds.is_empty() {
            return;
        }
        let probe = Probe::new(line.origin().as_vec3a(), line.direction().as_vec3a(), line.length(), &self.bounds);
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
                let distance = visit(instance);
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
        let line = search.line;
        self.along_line::<L, true>(
            &line,
            search.distance,
            options,
            #[inline(always)]
            |instance| {
                let answered = match instance.plumb(line.origin, PlumbLine::<Z_UP>::UP) {
                    Some(plumb) => search.through_ground::<L>(instance, plumb, options),
                    None => false,
                };
                if !answered {
                    search.through_bvh::<L>(instance, options);
                }
                search.distance
            },
        );
    }
}
