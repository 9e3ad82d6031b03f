//! Rays and clamps through the tree of objects.

use super::crowd::Crowd;
use super::{Instance, Scene};
use crate::bvh::{Bvh, NestedFlock, Probe};
use crate::geometry::{Hit, Line, SlantedLine, UpAxis};
use crate::mesh::QueryOptions;
use crate::mesh::batch::{Answer, Descent, Target};
use crate::mesh::flock::Rays;
use crate::mesh::search::{Placed, Search};
use crate::util::simd::{Lanes, dispatch};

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
        let probe = Probe::new(line);
        let boxes = probe.box_test::<L>();
        self.view().nearest_first::<L, SORTED>(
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
    type Placed = Instance;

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
    fn cast_flock<L: Lanes, A: Answer<NEAREST>, const NEAREST: bool>(rays: &mut Rays<'_, Self, A, NEAREST>) {
        rays.target.view().cast_nested_flock::<L, _>(rays);
    }

    #[inline(always)]
    fn drop_all<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        descent: Descent,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> bool {
        dispatch(Crowd::<Z_UP> { scene: self, positions, descent, options, hits })
    }
}

impl<'a, A: Answer<NEAREST>, const NEAREST: bool> NestedFlock<'a> for Rays<'a, Scene, A, NEAREST> {
    #[inline(always)]
    fn enter(&mut self, seat: usize, slot: u32) -> Option<(&'a Bvh, Probe)> {
        let instance = Some(self.target.instance(slot)).filter(|instance| instance.is_visible_to(self.options))?;
        self.seats[seat].placed = Some(instance);
        Some((instance.mesh.bvh(), instance.probe(&self.seats[seat].search.line)))
    }
}
