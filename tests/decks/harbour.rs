//! A quay and a ferry, and a host that runs them frame by frame.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use underfoot::{Mesh, Navigator, ObjectOptions, Transform, UpAxis, WaterOptions, World, WorldOptions};

pub const QUAY: u64 = 1;
pub const SHIP: u64 = 2;
pub const CABIN: u64 = 3;
pub const FRAME: f64 = 1.0 / 60.0;

pub fn transform(pose: DAffine3) -> Transform {
    Transform { rows: [0, 1, 2].map(|row| pose.matrix3.row(row).extend(pose.translation[row]).as_vec4().into()) }
}

pub fn at(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

pub fn movable() -> ObjectOptions {
    let mut options = ObjectOptions::default();
    options.movable = true;
    options
}

/// Scenes are written Y-up round the origin, and `site` puts them into the world.
pub struct Harbour {
    pub world: Arc<World>,
    pub navigator: Arc<Navigator>,
    pub site: DAffine3,
    /// The pose of `SHIP`, whose origin is the middle of its deck.
    pub ship: DAffine3,
}

impl Harbour {
    /// Plain, and then Z-up, off the grid and far from the origin.
    pub fn sites() -> [(UpAxis, DAffine3); 2] {
        let turned = DAffine3::from_rotation_x(FRAC_PI_2) * at(3001.3, 17.0, -2000.7) * DAffine3::from_rotation_y(0.6);
        [(UpAxis::Y, DAffine3::IDENTITY), (UpAxis::Z, turned)]
    }

    pub fn empty((up_axis, site): (UpAxis, DAffine3)) -> Self {
        let mut options = WorldOptions::default();
        options.up_axis = up_axis;
        let world = Arc::new(World::new(&options).unwrap());
        let navigator = Arc::new(Navigator::new(world.clone(), &Default::default()).unwrap());
        assert_eq!(navigator.add_agent(&Default::default()), Ok(0));
        Self { world, navigator, site, ship: DAffine3::IDENTITY }
    }

    /// The quay ends at x = -15, where a ship of 30 by 10 lies against it. The sea is 2 under both, over a shallow bed.
    pub fn new(site: (UpAxis, DAffine3)) -> Self {
        let harbour = Self::unbaked(site);
        harbour.wait();
        harbour
    }

    pub fn unbaked(site: (UpAxis, DAffine3)) -> Self {
        let harbour = Self::empty(site);
        harbour.add(QUAY, [20.0, 4.0, 30.0], at(-25.0, 0.0, 0.0), &Default::default());
        harbour.add(SHIP, [30.0, 3.0, 10.0], at(0.0, 0.0, 0.0), &movable());
        harbour.add(CABIN, [4.0, 2.5, 4.0], at(0.0, 2.5, 0.0), &Default::default());
        harbour.add(4, [100.0, 1.0, 60.0], at(20.0, -4.0, 0.0), &Default::default());
        harbour.world.attach_object(CABIN, SHIP).unwrap();
        let mut sea = WaterOptions::default();
        (sea.level, sea.area) = (harbour.point([0.0, -2.0, 0.0])[if site.0 == UpAxis::Y { 1 } else { 2 }], 0);
        harbour.world.add_water(5, &sea).unwrap();
        harbour
    }

    /// A box whose origin is the middle of its top.
    pub fn add(&self, id: u64, size: [f32; 3], pose: DAffine3, options: &ObjectOptions) {
        let cube = Mesh::cuboid(size.map(|side| side / 2.0), &Default::default()).unwrap();
        let corners = cube.positions().iter().map(|&[x, y, z]| [x, y - size[1] / 2.0, z]).collect();
        let mesh = Arc::new(Mesh::new(corners, cube.triangles().to_vec(), &Default::default()).unwrap());
        self.world.add_object(id, mesh, &transform(self.site * pose), options).unwrap();
    }

    pub fn point(&self, point: [f64; 3]) -> [f32; 3] {
        self.site.transform_point3(point.into()).as_vec3().into()
    }

    pub fn on_ship(&self, point: [f64; 3]) -> [f32; 3] {
        self.point(self.ship.transform_point3(point.into()).into())
    }

    pub fn in_scene(&self, point: [f32; 3]) -> DVec3 {
        self.site.inverse().transform_point3(Vec3::from(point).as_dvec3())
    }

    pub fn in_ship(&self, point: [f32; 3]) -> DVec3 {
        self.ship.inverse().transform_point3(self.in_scene(point))
    }

    pub fn put_ship(&mut self, pose: DAffine3) {
        self.ship = pose;
        self.world.update_object(SHIP, &transform(self.site * pose)).unwrap();
    }

    /// Straight out for two seconds at 10 m/s, and then round at 20 degrees a second, rolling by 10.
    pub fn course(frame: u32) -> DAffine3 {
        let (time, rate) = (f64::from(frame) * FRAME, 20_f64.to_radians());
        let (turning, radius) = ((time - 2.0).max(0.0), 10.0 / rate);
        let (heading, roll) = (rate * turning, 10_f64.to_radians() * (turning * TAU / 4.0).sin());
        at(10.0 * time.min(2.0) + radius * heading.sin(), 0.0, radius * (heading.cos() - 1.0))
            * DAffine3::from_rotation_y(heading)
            * DAffine3::from_rotation_x(roll)
    }

    /// Moves the origin to about where the ship is.
    pub fn shift(&mut self) {
        let before = DVec3::from(self.world.origin_position());
        self.world.shift_origin(self.world.tile_at(self.on_ship([25.0, 0.0, 25.0])).unwrap()).unwrap();
        self.site.translation += before - DVec3::from(self.world.origin_position());
    }

    pub fn frame(&self) {
        self.navigator.update().unwrap();
        while self.navigator.run_job().unwrap() {}
    }

    pub fn frames(&self, count: u32) {
        (0..count).for_each(|_| self.frame());
    }

    pub fn wait(&self) {
        self.navigator.wait(|_, _| {}).unwrap();
    }

    pub fn sail(&mut self, frames: std::ops::Range<u32>) {
        for frame in frames {
            self.put_ship(Self::course(frame));
            self.frame();
        }
    }

    /// It heaves, drifts from side to side and rolls at its berth.
    pub fn bob(&mut self, frames: std::ops::Range<u32>) {
        for frame in frames {
            let swing = |period: f64| (f64::from(frame) / period).sin();
            self.put_ship(
                at(0.0, 0.05 * swing(15.0), 0.06 * swing(11.0)) * DAffine3::from_rotation_x(0.004 * swing(13.0)),
            );
            self.frame();
        }
    }

    pub fn jobs(&self) -> u64 {
        self.navigator.stats().unwrap().finished_jobs
    }

    pub fn under_way(&self) -> usize {
        self.navigator.stats().unwrap().decks_under_way
    }

    pub fn is_reachable(&self, start: [f32; 3], end: [f32; 3]) -> bool {
        self.navigator.is_reachable(0, start, end, &Default::default()).unwrap()
    }

    pub fn has_navmesh(&self, position: [f32; 3]) -> bool {
        let nearest = self.navigator.nearest_point(0, position, &Default::default());
        nearest.is_ok_and(|(point, _)| Vec3::from(point).distance(position.into()) < 0.1)
    }
}
