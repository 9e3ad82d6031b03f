//! Random levels and settings for the tests of both bakers.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, EulerRot, Quat, Vec3};

use super::{BakeOptions, BakeSettings, BakedTile, Partition, StaticPart, TileBake};
use crate::error::Result;
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::testing::{Soup, between, point_in};
use crate::{ObjectOptions, Tile, Transform, World, WorldOptions};

pub const TILE: Tile = Tile { x: 0, y: 0 };

pub fn world_of(tile_size: u32, soup: &Soup) -> World {
    let world = World::new(&WorldOptions { tile_size, ..WorldOptions::default() }).unwrap();
    world.add_object(0, Arc::new(soup.mesh()), &Transform::IDENTITY, &ObjectOptions::default()).unwrap();
    world
}

pub fn settings_for(world: &World, options: &BakeOptions, agent: &AgentOptions) -> Result<BakeSettings> {
    BakeSettings::new(&AgentSettings::new(agent, world.grid(), options.cell_height)?, options)
}

pub fn bake(world: &World, settings: &BakeSettings, static_part: &mut StaticPart) -> Result<BakedTile> {
    TileBake::new(TILE, &world.tile_mesh(TILE)?.unwrap(), settings)?.run(static_part)
}

pub fn tumbled_box(rng: &mut Rng) -> Affine3A {
    let tilt = if rng.bool() { 0.0 } else { 0.7 };
    let turn = Quat::from_euler(EulerRot::YXZ, between(rng, 0.0, 6.3), between(rng, -tilt, tilt), 0.0);
    let place = point_in(rng, Vec3::new(-2.0, -1.0, -2.0), Vec3::new(14.0, 4.0, 14.0));
    Affine3A::from_scale_rotation_translation(point_in(rng, Vec3::splat(0.05), Vec3::new(2.5, 1.0, 1.5)), turn, place)
}

/// Hills under boxes that make steps, ramps, ledges and low ceilings, and loose triangles.
pub fn rubble(rng: &mut Rng) -> Soup {
    let ground = Soup::terrain(rng, 16, 0.2).map(|point| point - Vec3::new(2.0, 0.0, 2.0));
    let boxes = (0..rng.usize(..12)).map(|_| tumbled_box(rng)).collect::<Vec<_>>().into_iter();
    let soup = boxes.fold(ground, |soup, pose| soup.join(Soup::cube().map(|point| pose.transform_point3(point))));
    let count = rng.usize(1..20);
    soup.join(Soup::clutter(rng, count))
}

pub fn any_settings(rng: &mut Rng) -> (BakeOptions, AgentOptions) {
    let options = BakeOptions {
        partition: [Partition::Watershed, Partition::Monotone, Partition::Layers][rng.usize(..3)],
        region_min_size: rng.u32(..9),
        region_merge_size: rng.u32(..30),
        edge_max_length: between(rng, 1.0, 60.0),
        edge_max_error: between(rng, 0.0, 4.0),
        vertices_per_polygon: rng.u32(3..=6),
        detail_sample_distance: rng.u32(1..8) as f32,
        detail_max_error: between(rng, -0.5, 2.0).max(0.0),
        filter_low_obstacles: rng.bool(),
        filter_ledges: rng.u8(..4) != 0,
        filter_low_ceilings: rng.bool(),
        ..BakeOptions::default()
    };
    let (radius, height) = (between(rng, -0.3, 1.5).max(0.0), between(rng, 0.6, 2.5));
    (
        options,
        AgentOptions {
            radius,
            height,
            max_climb: between(rng, 0.0, height),
            max_slope_degrees: between(rng, 20.0, 90.0),
            ..AgentOptions::default()
        },
    )
}
