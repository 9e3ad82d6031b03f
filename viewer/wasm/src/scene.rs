//! A level with its navigator and its crowd, and what is added to it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;
use underfoot::{
    AgentOptions, Crowd, ErrorKind, Hit, LinkOptions, Mesh, Navigator, ObjectOptions, ObjectUsage, PathOptions,
    QueryOptions, Ray, Transform,
};
use underfoot_level::{Level, mesh_options};

use crate::crowd::Walkers;
use crate::{Point, Result};

/// The level's own objects count from 0.
const FIRST_BOX: u64 = 1 << 32;
const LEVEL_LAYER: u32 = 1;
const BOX_LAYER: u32 = 2;
/// The cosine of the slope from which a face counts as a wall.
const WALL_FLATNESS: f32 = 0.25;

#[derive(Deserialize)]
pub struct Agent {
    radius: f32,
    height: f32,
    max_climb: f32,
    max_slope_degrees: f32,
    max_drop: f32,
    max_jump: f32,
    max_jump_up: f32,
}

#[derive(Deserialize)]
pub struct AreaRule {
    area: usize,
    cost: f32,
    closed: bool,
}

pub struct Scene {
    pub level: Level,
    pub navigator: Arc<Navigator>,
    /// The navigator has no agent, and bakes nothing, until one is set.
    pub agent: u32,
    pub size: AgentOptions,
    pub rules: PathOptions,
    pub crowd: Crowd,
    pub walkers: Walkers,
    cube: Arc<Mesh>,
    box_names: HashMap<u64, String>,
}

impl Scene {
    pub fn new(level: Level) -> Result<Self> {
        let navigator = Arc::new(Navigator::new(Arc::clone(&level.world), &Default::default())?);
        Ok(Self {
            crowd: Crowd::new(Arc::clone(&navigator), &Default::default())?,
            cube: Arc::new(Mesh::cuboid([1.0; 3], &mesh_options(level.options.up_axis))?),
            level,
            navigator,
            agent: u32::MAX,
            size: AgentOptions::default(),
            rules: PathOptions::default(),
            walkers: Walkers::default(),
            box_names: HashMap::new(),
        })
    }

    pub fn name_of(&self, object: u64) -> Option<String> {
        self.level.name_of(object).or_else(|| self.box_names.get(&object).cloned())
    }

    pub fn cast(&self, ray: Ray, back_faces: bool) -> Result<Option<Hit>> {
        let (mut options, mut hits) = (QueryOptions::default(), [Hit::MISS]);
        (options.layer_mask, options.cull_back_faces) = (LEVEL_LAYER, !back_faces);
        self.level.world.raycast(&[ray], &options, &mut hits)?;
        Ok(Some(hits[0]).filter(Hit::is_hit))
    }

    /// To stand, a wall gives the ground in front of it. The navmesh that is nearest to the wall itself may lie behind it.
    pub fn pick(&self, ray: Ray, back_faces: bool, to_stand: bool) -> Result<Option<Point>> {
        // A floor that faces down can be asked about even while it is not drawn.
        let hit: Option<Hit> = self.cast(ray, back_faces)?.or(self.cast(ray, true)?);
        let Some(Hit { position, normal, .. }) = hit else { return Ok(None) };
        let facing: Vec3 = Vec3::from(normal) * -Vec3::from(normal).dot(ray.direction.into()).signum();
        if !to_stand || facing.dot(self.level.up()).abs() > WALL_FLATNESS {
            return Ok(Some(position));
        }
        let in_front: Point = (Vec3::from(position) + facing * self.size.radius).into();
        Ok(self.ground(in_front, 0.0, 4.0 * self.size.height)?.or(Some(position)))
    }

    pub fn ground(&self, position: Point, above: f32, below: f32) -> Result<Option<Point>> {
        let (origin, up) = (Vec3::from(position), self.level.up());
        let ray = Ray { origin: (origin + up * above).into(), direction: (-up).into(), max_distance: above + below };
        Ok(self.cast(ray, false)?.map(|hit| hit.position))
    }

    /// The walkers go, since their navmesh does.
    pub fn set_agent(&mut self, agent: &Agent) -> Result<()> {
        let mut size = AgentOptions::default();
        (size.radius, size.height, size.max_climb) = (agent.radius, agent.height, agent.max_climb);
        (size.max_drop, size.max_jump, size.max_jump_up) = (agent.max_drop, agent.max_jump, agent.max_jump_up);
        size.max_slope_degrees = agent.max_slope_degrees;
        let number: u32 = self.navigator.add_agent(&size)?;
        self.clear_crowd()?;
        if self.agent != u32::MAX {
            self.navigator.remove_agent(self.agent)?;
        }
        (self.agent, self.size) = (number, size);
        // A level that is too large is to be refused now, while the page still has the last one.
        match self.navigator.update().and_then(|()| self.navigator.stats()) {
            Err(error) if error.kind() == ErrorKind::Limit => {
                Err("the level is past the limit of 1,048,576 tiles".into())
            }
            outcome => Ok(outcome.map(drop)?),
        }
    }

    pub fn set_rules(&mut self, rules: &[AreaRule]) -> Result<()> {
        let mut options = PathOptions::default();
        for &AreaRule { area, cost, closed } in rules {
            if !(1e-3..=1e6).contains(&cost) {
                return Err(format!("the cost is {cost}, but must be from 0.001 to 1,000,000").into());
            }
            *options.area_costs.get_mut(area).ok_or("areas go from 0 to 63")? = cost;
            options.excluded_areas |= u64::from(closed) << area;
        }
        self.rules = options;
        self.apply_rules_to_walkers()
    }

    pub fn set_box(&mut self, id: u32, name: String, rows: [[f32; 4]; 3], area: u8, is_volume: bool) -> Result<()> {
        let (world, id, transform) = (&self.level.world, FIRST_BOX + u64::from(id), Transform { rows });
        if self.box_names.contains_key(&id) {
            world.update_object(id, &transform)?;
            if is_volume {
                world.set_object_area(id, area)?;
            }
        } else {
            let mut options = ObjectOptions::default();
            (options.area, options.layers, options.movable) = (area, BOX_LAYER, true);
            options.usage = if is_volume { ObjectUsage::AreaVolume } else { ObjectUsage::All };
            world.add_object(id, Arc::clone(&self.cube), &transform, &options)?;
            self.box_names.insert(id, name);
        }
        // Each pose is to be seen at once, even one that the world would hold back.
        Ok(world.settle()?)
    }

    pub fn set_link(&self, id: u32, start: Point, end: Point, one_way: bool) -> Result<()> {
        let mut options = LinkOptions::default();
        (options.one_way, options.area) = (one_way, self.size.jump_area);
        // It may be new.
        self.navigator.remove_link(id).ok();
        Ok(self.navigator.add_link(id, start, end, &options)?)
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        let object: u64 = FIRST_BOX + u64::from(id);
        match self.box_names.remove(&object) {
            Some(_) => Ok(self.level.world.remove_object(object)?),
            None => Ok(self.navigator.remove_link(id)?),
        }
    }
}
