//! Simple shapes, centred on the origin and facing outwards. Round ones stand along the up axis.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::heightfield::check_length;
use super::{Mesh, MeshOptions};
use crate::error::{Error, Result};
use crate::geometry::{UpAxis, check_position, convex_hull};
use crate::util::storage::{copied_vec, large_vec};

/// Segments round a cylinder, capsule or sphere.
pub(crate) const MAX_SEGMENTS: u32 = 1024;
/// Points that a convex hull is made from.
pub(crate) const MAX_HULL_POINTS: usize = 1 << 20;

impl Mesh {
    /// A level rectangle that faces up. The half extents are along x and the other level axis.
    pub fn plane(half_extents: [f32; 2], options: &MeshOptions) -> Result<Self> {
        half_extents.into_iter().try_for_each(|half| check_length("a half extent", half))?;
        let [x, z] = half_extents;
        let corners = [[-x, 0.0, -z], [-x, 0.0, z], [x, 0.0, z], [x, 0.0, -z]];
        let mesh = Self::new(stand_up(corners, options.up_axis).collect(), vec![[0, 1, 2], [0, 2, 3]], options)?;
        Ok(Self { stands_on_axis: true, ..mesh })
    }

    /// A box. The half extents are along x, y and z, whichever is up.
    pub fn cuboid(half_extents: [f32; 3], options: &MeshOptions) -> Result<Self> {
        half_extents.into_iter().try_for_each(|half| check_length("a half extent", half))?;
        let corner = |bits: u32| [0, 1, 2].map(|axis| half_extents[axis] * [-1.0, 1.0][(bits >> axis & 1) as usize]);
        let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
        Self::new((0..8).map(corner).collect(), triangles.collect(), options)
    }

    /// A closed cylinder whose ends are `half_height` from its centre, with `segments` sides.
    pub fn cylinder(radius: f32, half_height: f32, segments: u32, options: &MeshOptions) -> Result<Self> {
        check_round(radius, segments)?;
        check_length("half_height", half_height)?;
        let (radius, half_height) = (f64::from(radius), f64::from(half_height));
        lathe(&[(radius, -half_height), (radius, half_height)], half_height, segments, options)
    }

    /// A capsule whose two spheres' centres are `half_height` from its own: a sphere where that is 0.
    pub fn capsule(radius: f32, half_height: f32, segments: u32, options: &MeshOptions) -> Result<Self> {
        check_round(radius, segments)?;
        if half_height != 0.0 {
            check_length("half_height", half_height)?;
        }
        let (radius, half_height, steps) = (f64::from(radius), f64::from(half_height), segments.div_ceil(4));
        let upper = (0..steps).map(|step| {
            let (sin, cos) = libm::sincos(FRAC_PI_2 * f64::from(step) / f64::from(steps));
            (radius * cos, half_height + radius * sin)
        });
        let mut rings: Vec<_> =
            upper.clone().rev().map(|(radius, height)| (radius, 0.0 - height)).chain(upper).collect();
        // A sphere's halves share their equator.
        rings.dedup();
        Ok(Self { stands_on_axis: half_height > 0.0, ..lathe(&rings, half_height + radius, segments, options)? })
    }

    /// The smallest convex mesh that holds all the points, which must not lie in one plane. It stays where they are, and
    /// its vertices are some of them, in their order.
    pub fn convex_hull(points: &[[f32; 3]], options: &MeshOptions) -> Result<Self> {
        check_hull_count(points.len())?;
        for (index, &point) in points.iter().enumerate() {
            check_position(point.into()).map_err(|error| error.at("point", index))?;
        }
        let mut triangles: Vec<[u32; 3]> = convex_hull(points)?;
        let mut used: Vec<u32> = copied_vec(triangles.as_flattened())?;
        used.sort_unstable();
        used.dedup();
        for corner in triangles.as_flattened_mut() {
            *corner = used.partition_point(|point| point < corner) as u32;
        }
        let mut positions: Vec<[f32; 3]> = large_vec(used.len())?;
        positions.extend(used.into_iter().map(|point| points[point as usize]));
        Self::new(positions, triangles, options)
    }
}

/// Refuses too many points, before anything is allocated for them.
pub(crate) fn check_hull_count(count: usize) -> Result<()> {
    if count > MAX_HULL_POINTS {
        return Err(Error::limit(format!("{count} points are past the limit of {MAX_HULL_POINTS} for a convex hull")));
    }
    Ok(())
}

fn check_round(radius: f32, segments: u32) -> Result<()> {
    match segments {
        ..3 => Err(Error::invalid(format!("segments is {segments}, but must be at least 3"))),
        3..=MAX_SEGMENTS => check_length("radius", radius),
        _ => Err(Error::limit(format!("segments is {segments}, past the limit of {MAX_SEGMENTS}"))),
    }
}

/// Joins rings of (radius, height), lowest first, and closes the ends with fans to `-tip` and `tip` on the axis.
fn lathe(rings: &[(f64, f64)], tip: f64, segments: u32, options: &MeshOptions) -> Result<Mesh> {
    let on_rings = rings.iter().flat_map(|&(radius, height)| {
        (0..segments).map(move |segment| {
            let (sin, cos) = libm::sincos(TAU * f64::from(segment) / f64::from(segments));
            [(radius * sin) as f32, height as f32, (radius * cos) as f32]
        })
    });
    let mut positions: Vec<[f32; 3]> = large_vec(rings.len() * segments as usize + 2)?;
    positions.extend(stand_up(on_rings.chain([-tip, tip].map(|height| [0.0, height as f32, 0.0])), options.up_axis));
    let bottom = rings.len() as u32 * segments;
    let (top, last_ring) = (bottom + 1, bottom - segments);
    let mut triangles: Vec<[u32; 3]> = large_vec(2 * bottom as usize)?;
    for (here, next) in (0..segments).map(|segment| (segment, (segment + 1) % segments)) {
        triangles.extend([[bottom, next, here], [top, last_ring + here, last_ring + next]]);
        for (a, b) in (0..last_ring).step_by(segments as usize).map(|ring| (ring + here, ring + next)) {
            triangles.extend([[a, b, b + segments], [a, b + segments, a + segments]]);
        }
    }
    Ok(Mesh { stands_on_axis: true, ..Mesh::new(positions, triangles, options)? })
}

/// Turns Y-up points so that `up_axis` is up.
fn stand_up(points: impl IntoIterator<Item = [f32; 3]>, up_axis: UpAxis) -> impl Iterator<Item = [f32; 3]> {
    points.into_iter().map(move |[x, y, z]| if up_axis == UpAxis::Y { [x, y, z] } else { [x, 0.0 - z, y] })
}
