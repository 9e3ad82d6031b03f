//! The library's handles for one world node. Any thread may use them.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use godot::prelude::*;
use rustc_hash::FxHashMap;
use underfoot::{AgentOptions, Avoidance, Crowd, ErrorKind, Navigator, NavigatorOptions, PathOptions, World};

use crate::convert::options;
use crate::errors::Result;
use crate::slots::{Slot, Slots};

/// The areas that the library keeps for drops and jumps, for water and for plain ground start here.
const FIRST_GROUND_AREA: u8 = 61;
const AVOIDANCE_LAYERS: usize = 32;
/// How far to look for the navmesh, in turn, from a position that has none beside it.
const FAR_SEARCHES: [f32; 4] = [8.0, 32.0, 128.0, 1024.0];

/// What Godot says of a region or a link.
#[derive(Clone, Copy, PartialEq)]
pub struct Passage {
    pub navigation_layers: u32,
    pub travel_cost: f32,
}

/// Whom an agent or an obstacle is to others, and whom it avoids.
#[derive(Clone, Copy, PartialEq)]
pub struct Manners {
    pub layers: u32,
    pub mask: u32,
}

/// One of the navigator's agents. All nodes of a size share one, and so can share searches.
pub struct Size {
    pub agent: u32,
    pub options: AgentOptions,
    navigator: Arc<Navigator>,
}

impl Drop for Size {
    fn drop(&mut self) {
        self.navigator.remove_agent(self.agent).ok();
    }
}

struct Tables {
    sizes: Vec<Weak<Size>>,
    areas: Slots<Passage>,
    avoidance: Slots<Manners>,
}

pub struct Navigation {
    pub world: Arc<World>,
    pub navigator: Arc<Navigator>,
    pub crowd: Crowd,
    /// That of the world node's own queries.
    pub size: Arc<Size>,
    /// As of the last frame or wait.
    pub is_baking: AtomicBool,
    owners: Mutex<FxHashMap<u64, InstanceId>>,
    ground_layers: u32,
    tables: Mutex<Tables>,
}

/// Each size has a navmesh of its own, so sizes that are nearly the same become one.
fn rounded_up(length: f32, step: f32) -> f32 {
    let step: f32 = if length < 5.0 * step { step / 5.0 } else { step };
    (length / step - 1e-3).ceil() * step
}

fn sized(template: &AgentOptions, radius: f32, height: f32) -> AgentOptions {
    let mut options: AgentOptions = template.clone();
    (options.radius, options.height) = (rounded_up(radius, 0.05), rounded_up(height, 0.1));
    options.max_climb = options.max_climb.min(options.height);
    options
}

fn add_size(navigator: &Arc<Navigator>, options: AgentOptions) -> Result<Arc<Size>> {
    Ok(Arc::new(Size { agent: navigator.add_agent(&options)?, options, navigator: Arc::clone(navigator) }))
}

impl Navigation {
    pub fn new(agent: &AgentOptions, navigator: &NavigatorOptions, ground_layers: u32) -> Result<Self> {
        let world: Arc<World> = Arc::new(World::new(&Default::default())?);
        let navigator: Arc<Navigator> = Arc::new(Navigator::new(Arc::clone(&world), navigator)?);
        let crowd = Crowd::new(Arc::clone(&navigator), &Default::default())?;
        let size: Arc<Size> = add_size(&navigator, sized(agent, agent.radius, agent.height))?;
        let tables = Tables {
            sizes: vec![Arc::downgrade(&size)],
            areas: Slots::new(1, usize::from(FIRST_GROUND_AREA) - 1),
            avoidance: Slots::new(0, AVOIDANCE_LAYERS),
        };
        Ok(Self {
            world,
            navigator,
            crowd,
            size,
            is_baking: true.into(),
            owners: Mutex::default(),
            ground_layers,
            tables: Mutex::new(tables),
        })
    }

    /// The node of each of the world's objects.
    pub fn owners(&self) -> MutexGuard<'_, FxHashMap<u64, InstanceId>> {
        self.owners.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It climbs and jumps as the world's agent does.
    pub fn size_for(&self, radius: f32, height: f32) -> Result<Arc<Size>> {
        let (options, sizes) = (sized(&self.size.options, radius, height), &mut self.tables().sizes);
        if let Some(size) = sizes.iter().filter_map(Weak::upgrade).find(|size| size.options == options) {
            return Ok(size);
        }
        let size: Arc<Size> = add_size(&self.navigator, options)?;
        sizes.retain(|size| size.strong_count() > 0);
        sizes.push(Arc::downgrade(&size));
        Ok(size)
    }

    pub fn sizes(&self) -> Vec<Arc<Size>> {
        self.tables().sizes.iter().filter_map(Weak::upgrade).collect()
    }

    pub fn area_for(&self, passage: Passage) -> Result<Slot> {
        if !(0.001..=1e6).contains(&passage.travel_cost) {
            return Err(format!("travel_cost is {}, but must be from 0.001 to 1,000,000", passage.travel_cost).into());
        }
        let slot: Option<Slot> = self.tables().areas.take(passage);
        Ok(slot.ok_or("a world's areas and links may have only 60 different pairs of navigation layers and cost")?)
    }

    /// It rises when `path_options` may give other options.
    pub fn area_revision(&self) -> u64 {
        self.tables().areas.revision
    }

    pub fn avoidance_layer_for(&self, manners: Manners) -> Result<Slot> {
        let avoidance: &mut Slots<Manners> = &mut self.tables().avoidance;
        let revision: u64 = avoidance.revision;
        let slot: Slot =
            avoidance.take(manners).ok_or("a world may have only 32 different pairs of avoidance layers and mask")?;
        let towards = |own: Manners, other: Manners| match own.mask & other.layers {
            0 => Avoidance::Ignore,
            _ => Avoidance::Avoid,
        };
        for (layer, other) in avoidance.keys().filter(|_| avoidance.revision != revision) {
            self.crowd.set_avoidance(*slot, layer, towards(manners, other))?;
            self.crowd.set_avoidance(layer, *slot, towards(other, manners))?;
        }
        Ok(slot)
    }

    pub fn path_options(&self, navigation_layers: u32) -> PathOptions {
        options(|options: &mut PathOptions| {
            if navigation_layers & self.ground_layers == 0 {
                options.excluded_areas = u64::MAX << FIRST_GROUND_AREA;
            }
            for (area, passage) in self.tables().areas.keys() {
                options.area_costs[usize::from(area)] = passage.travel_cost;
                options.excluded_areas |= u64::from(navigation_layers & passage.navigation_layers == 0) << area;
            }
        })
    }

    /// As Godot's own server does, it looks far. `None` if there is no navmesh even so.
    pub fn closest_point(&self, agent: u32, position: Vector3, options: &PathOptions) -> Result<Option<Vector3>> {
        self.closest_within(agent, position, options, f32::INFINITY)
    }

    pub fn closest_within(
        &self,
        agent: u32,
        position: Vector3,
        options: &PathOptions,
        most: f32,
    ) -> Result<Option<Vector3>> {
        let mut options: PathOptions = options.clone();
        for reach in [None].into_iter().chain(FAR_SEARCHES.into_iter().filter(|&reach| reach <= most).map(Some)) {
            (options.search_radius, options.search_height) = (reach, reach);
            if let Some((point, _)) = found(self.navigator.nearest_point(agent, position.to_array(), &options))? {
                return Ok(Some(Vector3::from_array(point)));
            }
        }
        Ok(None)
    }

    /// Ends that are off the navmesh are moved to it. It is empty if there is none.
    pub fn find_path(&self, agent: u32, ends: [Vector3; 2], options: &PathOptions) -> Result<Vec<Vector3>> {
        let mut corners: Vec<Vector3> = Vec::new();
        let mut search = |start: Vector3, end: Vector3| {
            let add = |corner: underfoot::PathCorner| corners.push(Vector3::from_array(corner.position));
            found(self.navigator.find_path(agent, start.to_array(), end.to_array(), options, add))
        };
        if search(ends[0], ends[1])?.is_none()
            && let Some(start) = self.closest_point(agent, ends[0], options)?
            && let Some(end) = self.closest_point(agent, ends[1], options)?
        {
            search(start, end)?;
        }
        Ok(corners)
    }

    pub fn is_reachable(&self, agent: u32, [start, end]: [Vector3; 2], options: &PathOptions) -> Result<bool> {
        Ok(found(self.navigator.is_reachable(agent, start.to_array(), end.to_array(), options))? == Some(true))
    }
}

/// A position with no navmesh near it is no error in Godot.
pub fn found<T>(outcome: underfoot::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
