//! Sequences of edits, focus moves, bakes and navmesh queries, under any settings. Once settled, the navmesh must be
//! byte for byte that of a fresh world.
#![no_main]

use std::collections::BTreeMap;
use std::sync::Arc;

use underfoot::{
    AgentOptions, LinkOptions, Navigator, NavigatorOptions, Partition, PathOptions, PolyRefWidth, Tile, World,
    WorldOptions,
};
use underfoot_fuzz::{accepted, draw::Draw, level::Level, trace};

/// Keeps one input's bakes to a fraction of a second.
const MAX_STEPS: usize = 48;
const MAX_AGENTS: usize = 2;

type Segment = [[f32; 3]; 2];

struct Host {
    level: Level,
    navigator: Navigator,
    options: NavigatorOptions,
    agents: Vec<AgentOptions>,
    links: BTreeMap<u32, (Segment, Segment, LinkOptions)>,
    active: [Tile; 2],
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut Draw(bytes);
    let Some(mut host) = Host::new(draw) else { return };
    host.add_agent(draw);
    for _ in 0..MAX_STEPS {
        if !draw.0.is_empty() {
            host.step(draw);
        }
    }
    host.compare_with_fresh_bake();
});

impl Host {
    fn new(draw: &mut Draw<'_>) -> Option<Self> {
        let level = Level::new(world_options(draw))?;
        let options = navigator_options(draw);
        trace!("{options:?}");
        let navigator = accepted(Navigator::new(level.world.clone(), &options))?;
        let active = [Tile { x: -1, y: -1 }, Tile { x: 0, y: 0 }];
        level.world.set_tile_rect(Some(active)).unwrap();
        Some(Self { level, navigator, options, agents: Vec::new(), links: BTreeMap::new(), active })
    }

    fn step(&mut self, draw: &mut Draw<'_>) {
        match draw.below(16) {
            0..7 => self.level.edit(draw),
            7 | 8 => {
                trace!("wait");
                accepted(self.navigator.wait(|done, total| assert!(done <= total)));
            }
            9 => {
                trace!("update and run one job");
                self.navigator.update().unwrap();
                accepted(self.navigator.run_job());
            }
            10 => self.add_agent(draw),
            11 => self.toggle_link(draw),
            12 => self.move_active_tiles(draw),
            _ => self.query(draw),
        }
    }

    fn add_agent(&mut self, draw: &mut Draw<'_>) {
        let mut agent = AgentOptions::default();
        for length in [&mut agent.radius, &mut agent.height, &mut agent.max_climb] {
            *length = draw.mostly(*length, |draw| draw.length() / 2.0);
        }
        for length in [&mut agent.wade_depth, &mut agent.max_drop, &mut agent.max_jump, &mut agent.max_jump_up] {
            *length = draw.mostly(0.0, Draw::length);
        }
        agent.max_slope_degrees = draw.mostly(45.0, |draw| draw.below(92).into());
        if self.agents.len() < MAX_AGENTS && accepted(self.navigator.add_agent(&agent)).is_some() {
            trace!("{agent:?}");
            self.agents.push(agent);
        }
    }

    fn toggle_link(&mut self, draw: &mut Draw<'_>) {
        let id = draw.below(8).into();
        if self.links.remove(&id).is_some() {
            trace!("remove link {id}");
            return self.navigator.remove_link(id).unwrap();
        }
        let [start, end] = [draw.point(), draw.point()].map(|point| [point, draw.mostly(point, Draw::point)]);
        let mut options = LinkOptions::default();
        options.cost = draw.flag().then(|| draw.length());
        (options.radius, options.area, options.one_way) =
            (draw.flag().then(|| draw.length()), draw.area(), draw.flag());
        if accepted(self.navigator.add_wide_link(id, start, end, &options)).is_some() {
            trace!("link {id} {start:?} {end:?} {options:?}");
            self.links.insert(id, (start, end, options));
        }
    }

    fn move_active_tiles(&mut self, draw: &mut Draw<'_>) {
        // A focus would add its own tiles, so it goes again.
        accepted(self.level.world.set_focus(draw.point()));
        self.level.world.set_focuses(&[]).unwrap();
        let [x, y] = [(); 2].map(|()| draw.pick(&[-1, -2, 0, -1, -2, 0, 5_000, -100_000, (1 << 30) - 1]));
        self.active = [Tile { x, y }, Tile { x: x + 1, y: y + 1 }];
        trace!("active {:?}", self.active);
        self.level.world.set_tile_rect(Some(self.active)).unwrap();
    }

    fn query(&self, draw: &mut Draw<'_>) {
        let (agent, start, end) = (draw.below(2).into(), draw.point(), draw.point());
        let mut options = PathOptions::default();
        options.search_radius = draw.mostly(None, |draw| Some(draw.length()));
        options.search_height = draw.mostly(Some(20.0), |draw| Some(draw.length()));
        options.corners_at_area_changes = draw.flag();
        options.excluded_areas = draw.mostly(0, |draw| 1 << draw.below(64));
        options.area_costs[63] = draw.mostly(1.0, Draw::length);
        let (radius, seed) = (draw.length(), draw.byte().into());
        trace!("query {agent} {start:?} {end:?} radius {radius} seed {seed} {options:?}");

        let navigator = &self.navigator;
        let mut points = Vec::new();
        if let Some(path) = accepted(navigator.find_path(agent, start, end, &options, |at| points.push(at.position))) {
            assert_eq!(path.corner_count, points.len());
        }
        points.extend(accepted(navigator.nearest_point(agent, start, &options)).map(|(point, _)| point));
        points.extend(accepted(navigator.raycast(agent, start, end, &options)).map(|hit| hit.position));
        points.extend(accepted(navigator.random_point(agent, start, radius, seed, &options)));
        accepted(navigator.for_each_triangle(agent, None, |triangle| points.extend(triangle.corners)));
        accepted(navigator.detour_params(agent));
        assert!(points.as_flattened().iter().all(|value| value.is_finite()), "{points:?}");
    }

    fn compare_with_fresh_bake(&self) {
        self.level.world.settle().unwrap();
        accepted(self.navigator.wait(|_, _| {}));
        let world: Arc<World> = self.level.rebuilt().into();
        world.set_tile_rect(Some(self.active)).unwrap();
        let fresh = Navigator::new(world.clone(), &self.options).unwrap();
        self.agents.iter().for_each(|agent| _ = fresh.add_agent(agent).unwrap());
        for (&id, (start, end, options)) in &self.links {
            fresh.add_wide_link(id, *start, *end, options).unwrap();
        }
        accepted(fresh.wait(|_, _| {}));

        let [min, max] = self.active;
        for tile in [min, max, Tile { x: min.x, y: max.y }, Tile { x: max.x, y: min.y }] {
            let [ours, theirs] = [&self.level.world, &world].map(|world| {
                let mesh = world.tile_mesh(tile).unwrap()?;
                Some((mesh.positions().to_vec(), mesh.triangles().to_vec(), mesh.areas().to_vec()))
            });
            assert_eq!(ours, theirs, "the mesh of {tile:?}");
            for agent in 0..self.agents.len() as u32 {
                let same = self.navigator.tile_data(agent, tile).unwrap() == fresh.tile_data(agent, tile).unwrap();
                assert!(same, "agent {agent}'s navmesh in {tile:?} is not that of a fresh bake");
            }
        }
    }
}

fn world_options(draw: &mut Draw<'_>) -> WorldOptions {
    let mut options = WorldOptions::default();
    options.up_axis = draw.up_axis();
    options.recast_scale = draw.mostly(1.0, Draw::length);
    options.cell_size = draw.mostly(0.3, |draw| draw.length() / 4.0);
    options.tile_size = draw.mostly(24, |draw| draw.below(65).into());
    options.border_size = draw.mostly(8, |draw| draw.below(20).into());
    options.settle_after = draw.below(4).into();
    options
}

fn navigator_options(draw: &mut Draw<'_>) -> NavigatorOptions {
    let mut options = NavigatorOptions::default();
    options.partition = draw.pick(&[Partition::Watershed, Partition::Monotone, Partition::Layers]);
    options.poly_ref_width = draw.pick(&[PolyRefWidth::Bits32, PolyRefWidth::Bits64]);
    for length in [
        &mut options.cell_height,
        &mut options.edge_max_length,
        &mut options.edge_max_error,
        &mut options.detail_sample_distance,
        &mut options.detail_max_error,
    ] {
        *length = draw.mostly(*length, Draw::length);
    }
    for size in [&mut options.region_min_size, &mut options.region_merge_size] {
        *size = draw.mostly(*size, |draw| draw.below(12).into());
    }
    for filter in [&mut options.filter_low_obstacles, &mut options.filter_ledges, &mut options.filter_low_ceilings] {
        *filter = !draw.flag();
    }
    options.pin_voxels = draw.below(4) == 3;
    options.vertices_per_polygon = 6 - u32::from(draw.below(4));
    options.max_search_nodes = draw.pick(&[512, 16]);
    options.cache_bytes = draw.pick(&[1 << 20, 10_000, 1]);
    options
}
