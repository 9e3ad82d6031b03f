//! Notes how each wall goes on round its ends, so that a search can tell at a glance which corners hide anything.

use glam::{DVec2, Vec2};

use super::parts::{NextWall, Polygon, Side};

/// The most polygons round one vertex that are looked at.
const MAX_FAN: usize = 32;

pub(super) fn note_next_walls(slot: u32, polygons: &[Polygon], sides: &mut [Side]) {
    for &polygon in polygons {
        for side in polygon.sides() {
            if sides[side].next_area == 0 {
                let next: [NextWall; 2] =
                    [false, true].map(|onwards| next_wall(slot, polygons, sides, polygon, side, onwards));
                sides[side] = Side::wall(sides[side].start, next);
            }
        }
    }
}

/// Goes round the end of a wall, or else round its start, from polygon to polygon until it meets the next wall.
fn next_wall(
    slot: u32,
    polygons: &[Polygon],
    sides: &[Side],
    mut polygon: Polygon,
    wall: usize,
    onwards: bool,
) -> NextWall {
    let step = |polygon: Polygon, side: usize, forwards: bool| {
        let all = polygon.sides();
        match forwards {
            true => {
                if side + 1 == all.end {
                    all.start
                } else {
                    side + 1
                }
            }
            false => {
                if side == all.start {
                    all.end - 1
                } else {
                    side - 1
                }
            }
        }
    };
    let wall_end: usize = step(polygon, wall, true);
    let (mut vertex, other_end) = if onwards { (wall_end, wall) } else { (wall, wall_end) };
    let corner: Vec2 = sides[vertex].start;
    for _ in 0..MAX_FAN {
        let far: usize = step(polygon, vertex, onwards);
        let exit: &Side = &sides[if onwards { vertex } else { far }];
        if exit.next_area == 0 {
            let [back, on]: [DVec2; 2] = [other_end, far].map(|side| sides[side].start.as_dvec2() - corner.as_dvec2());
            let is_inside_corner: bool = if onwards { on.perp_dot(back) } else { back.perp_dot(on) } > 0.0;
            let known = u16::try_from(far).ok().filter(|&far| far < NextWall::INSIDE_CORNER.0);
            return if is_inside_corner { NextWall::INSIDE_CORNER } else { known.map_or(NextWall::UNKNOWN, NextWall) };
        }
        if exit.next_slot != slot {
            break;
        }
        polygon = polygons[usize::from(exit.next_index)];
        let Some(found) = polygon.sides().find(|&side| sides[side].start == corner) else { break };
        vertex = found;
    }
    NextWall::UNKNOWN
}
