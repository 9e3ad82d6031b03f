//! What one call knows: a navmesh at one moment, the rules of its query, and the geometry that it has looked at.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::explanation::{Explanation, Reason};
use super::faces::{Face, Faces, Kind};
use super::floors::Floors;
use super::miss::Miss;
use crate::bake::{AdaptiveSettings, BakeOptions};
use crate::error::{Error, Result};
use crate::navigator::Navigator;
use crate::navmesh::graph::{Graph, Place, Vicinity};
use crate::navmesh::{AgentOptions, AgentSettings, PathOptions, SearchRange, checked_position};
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;
use crate::world::World;

pub(super) struct Survey<'a> {
    pub navigator: &'a Navigator,
    pub world: &'a World,
    pub agent: u32,
    pub settings: AgentSettings,
    pub baking: BakeOptions,
    pub options: &'a PathOptions,
    pub range: SearchRange,
    pub graph: Arc<Graph>,
    pub floors: Floors<'a>,
}

pub(super) fn exact(RecastPoint(point): RecastPoint) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

impl<'a> Survey<'a> {
    pub fn new(navigator: &'a Navigator, agent: u32, options: &'a PathOptions) -> Result<Self> {
        let size = navigator.agent(agent)?;
        let (settings, graph): (AgentSettings, Arc<Graph>) = (size.settings.clone(), size.navmesh.graph()?);
        let range: SearchRange = options.check(&settings)?;
        let Some((world, baking)) = navigator.world().zip(navigator.bake_options()) else {
            return Err(Error::invalid("a loaded navigator has no geometry to explain its navmesh with"));
        };
        let cells: AdaptiveSettings = AdaptiveSettings::fine_to_coarse(&settings, &baking).swap_remove(0);
        let floors = Floors::new(Faces::new(world, graph.tolerances.origin, cells.cell), cells);
        Ok(Self { navigator, world, agent, settings, baking, options, range, graph, floors })
    }

    pub fn checked(&self, position: [f32; 3], name: &'static str) -> Result<DVec3> {
        checked_position(self.settings.grid, position, name).map(exact)
    }

    pub fn to_world(&self, point: DVec3) -> [f32; 3] {
        self.settings.grid.to_world(RecastPoint(point.as_vec3().into()))
    }

    pub fn is_open(&self, area: u8) -> bool {
        self.options.excluded_areas >> area & 1 == 0
    }

    /// The navmesh of any area that lies on the ground at a point, or within `radius` of it in plan.
    pub fn navmesh_on(&self, ground: DVec3, radius: f32) -> Option<Place> {
        let AgentSettings { cell_height, swim_depth, .. } = self.settings;
        let height: f32 = (self.settings.join_height() + cell_height).fmin(self.floors.least_room()) + swim_depth;
        self.graph
            .nearest(Vicinity { center: RecastPoint(ground.as_vec3().into()), radius, height, underfoot: height }, !0)
    }

    pub fn finish(&self, miss: Miss) -> Result<Explanation> {
        self.floors.faces.check()?;
        let Miss { reason, link, has_more, .. } = miss;
        let AgentOptions { radius, height, max_climb, max_slope_degrees, max_drop, max_jump, max_jump_up, .. } =
            self.settings.options;
        let scale: f32 = self.settings.grid.scale;
        let limit: f32 = match reason {
            Reason::NoGround => self.range.height / scale,
            Reason::TooSteep => max_slope_degrees,
            Reason::LowCeiling => height,
            Reason::NearWall | Reason::NearBrink => radius,
            Reason::SmallIsland => self.baking.effective().region_min_size as f32,
            Reason::Step => max_climb,
            Reason::Narrow => 3.0 * radius,
            Reason::Drop => max_drop,
            Reason::Ledge => max_jump_up,
            Reason::Gap => max_jump,
            _ => 0.0,
        };
        let face: Option<&Face> = miss.face.map(|id| &self.floors.faces[id]);
        Ok(Explanation {
            reason,
            position: self.to_world(miss.position),
            sides: miss.sides.map(|side| self.to_world(side)),
            object: face.map(|face| face.object),
            triangle: face.filter(|face| face.kind != Kind::Water).map(|face| face.triangle),
            link,
            measure: if matches!(reason, Reason::TooSteep | Reason::ClosedArea) {
                miss.measure
            } else {
                miss.measure / scale
            },
            limit,
            has_more,
        })
    }
}
