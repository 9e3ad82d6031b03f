//! Cuts faces into triangles that cover what the face covers and keep its winding.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use super::faces::Faces;
use crate::error::Result;
use crate::util::storage::{check_room, large_vec};

/// More than the ear clipper allocates for each corner of a face.
const CLIPPER_BYTES: usize = 512;

/// A face of n corners gives n - 2.
pub(super) fn faces(positions: &[[f32; 3]], faces: &Faces) -> Result<Vec<[u32; 3]>> {
    let Faces { indices, corner_counts } = faces;
    let mut triangles: Vec<[u32; 3]> = large_vec(faces.triangle_count())?;
    let most_corners: usize = corner_counts.iter().copied().max().unwrap_or(0).into();
    check_room(CLIPPER_BYTES * most_corners)?;
    let (mut outline, mut ears, mut clipper) = (Vec::new(), Vec::<u32>::new(), Earcut::new());
    let mut rest: &[u32] = indices;
    for &count in corner_counts {
        let face;
        (face, rest) = rest.split_at(count as usize);
        if face.len() == 3 || !flatten(positions, face, &mut outline) || is_strictly_convex(&outline) {
            triangles.extend(face[1..].windows(2).map(|edge| [face[0], edge[0], edge[1]]));
            continue;
        }
        let end = triangles.len() + face.len() - 2;
        clipper.earcut(outline.iter().map(DVec2::to_array), &[], &mut ears);
        triangles.extend(ears.as_chunks().0.iter().map(|ear: &[u32; 3]| ear.map(|corner| face[corner as usize])));
        // The clipper skips repeated corners. Triangles of no area keep the count that hosts map faces by.
        triangles.resize(end, [face[0]; 3]);
    }
    Ok(triangles)
}

/// Projects a face along the axis nearest its normal, so that it runs counter-clockwise. False if it has no normal.
fn flatten(positions: &[[f32; 3]], face: &[u32], outline: &mut Vec<DVec2>) -> bool {
    let position = |index: u32| Vec3::from(positions[index as usize]).as_dvec3();
    // From the first corner and in f64, so that a small face far from the origin keeps its shape.
    let origin = position(face[0]);
    let offset = |index: u32| position(index) - origin;
    let normal: DVec3 = face[1..].windows(2).map(|edge| offset(edge[0]).cross(offset(edge[1]))).sum();
    let along = normal.abs().max_position();
    let (mut u, mut v) = ((along + 1) % 3, (along + 2) % 3);
    if normal[along] < 0.0 {
        (u, v) = (v, u);
    }
    outline.clear();
    outline.extend(face.iter().map(|&index| offset(index)).map(|corner| DVec2::new(corner[u], corner[v])));
    normal[along] != 0.0
}

/// A fan would skip a corner that lies on a straight side, and leave a crack against the face that shares it.
fn is_strictly_convex(outline: &[DVec2]) -> bool {
    let (mut before, mut corner) = (outline[outline.len() - 2], outline[outline.len() - 1]);
    outline.iter().all(|&after| {
        let turns_left = (corner - before).perp_dot(after - corner) > 0.0;
        (before, corner) = (corner, after);
        turns_left
    })
}
