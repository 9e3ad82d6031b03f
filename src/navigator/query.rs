//! What every navmesh query starts with: its graph, its rules, and memory to search in.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::graph::{Place, Vicinity};
use super::path_options::{PathOptions, SearchRange};
use super::path_types::PathCorner;
use super::position::checked_position;
use super::search::{Planner, Rules, SearchMemory};
use super::{Navigator, intact};
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{Grid, RecastPoint};

/// What one query works in.
pub(super) struct Scratch {
    pub memory: SearchMemory,
    /// A finished path, in world space.
    pub corners: Vec<PathCorner>,
}

/// The scratch memories that no thread is using. There are as many as there have been searches at once.
pub(super) struct SearchPool {
    /// Boxed, since each is moved out and back for every query.
    #[expect(clippy::vec_box)]
    idle: Mutex<Vec<Box<Scratch>>>,
    bytes: AtomicUsize,
    max_nodes: usize,
}

impl SearchPool {
    /// The first is made now, so that a host with one querying thread sees no query allocate.
    pub fn new(max_nodes: usize) -> Self {
        let mut pool = Self { idle: Mutex::default(), bytes: AtomicUsize::new(0), max_nodes };
        pool.idle = Mutex::new(vec![pool.make()]);
        pool
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub fn lend<T>(&self, borrower: impl FnOnce(&mut Scratch) -> Result<T>) -> Result<T> {
        let idle: Option<Box<Scratch>> = intact(self.idle.lock())?.pop();
        let mut scratch: Box<Scratch> = idle.unwrap_or_else(|| self.make());
        let result: Result<T> = borrower(&mut scratch);
        intact(self.idle.lock())?.push(scratch);
        result
    }

    fn make(&self) -> Box<Scratch> {
        let (memory, corners) = (SearchMemory::new(self.max_nodes), Vec::with_capacity(self.max_nodes + 3));
        self.bytes.fetch_add(memory.memory_bytes() + corners.capacity() * size_of::<PathCorner>(), Ordering::Relaxed);
        Box::new(Scratch { memory, corners })
    }
}

/// One query's view of a navmesh. It holds no lock, and tiles that change meanwhile do not show in it.
pub(super) struct Query<'a> {
    pub rules: Rules<'a>,
    pub grid: Grid,
    pub range: SearchRange,
    /// The budget.
    pub nodes: usize,
}

impl Query<'_> {
    /// The place on the navmesh that a position stands for.
    pub fn find_place(&self, center: RecastPoint, SearchRange { radius, height }: SearchRange) -> Option<Place> {
        let graph = self.rules.graph;
        graph.nearest(Vicinity { center, radius, height, underfoot: graph.tolerances.climb }, self.rules.open_areas)
    }

    /// As `find_place`, for a position from the host. An error calls it `name`.
    pub fn locate(&self, position: [f32; 3], name: &'static str) -> Result<Place> {
        self.find_place(checked_position(self.grid, position, name)?, self.range).ok_or_else(|| off_navmesh(name))
    }

    pub fn to_world(&self, place: Place) -> [f32; 3] {
        self.grid.to_world(self.rules.graph.position(place))
    }

    pub fn planner<'a>(&'a self, memory: &'a mut SearchMemory) -> Planner<'a> {
        Planner { rules: &self.rules, memory, nodes: self.nodes }
    }
}

pub(super) fn off_navmesh(name: &'static str) -> Error {
    Error::new(ErrorKind::NotFound, "has no navmesh within search_radius and search_height").about(name)
}

impl Navigator {
    pub(super) fn query<T>(
        &self,
        number: u32,
        options: &PathOptions,
        body: impl FnOnce(&Query<'_>) -> Result<T>,
    ) -> Result<T> {
        let agent = self.scheduler.agent(number)?;
        let range: SearchRange = options.check(&agent.settings)?;
        let graph = agent.navmesh.graph()?;
        let rules = Rules::new(&graph, number, options.excluded_areas, &options.area_costs);
        let nodes: usize = options.max_nodes.map_or(usize::MAX, |nodes| nodes as usize).min(self.searches.max_nodes);
        body(&Query { rules, grid: agent.settings.grid, range, nodes })
    }
}
