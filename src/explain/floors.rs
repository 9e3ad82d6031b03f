//! The floors in a cell. Unlike the baker, it keeps those that are steep or have little room, and says so.

use std::ops::{Index, Range};

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::explanation::Reason;
use super::faces::{Cell, Face, FaceId, Faces, Kind};
use super::steps::Step;
use crate::bake::AdaptiveSettings;
use crate::error::Result;
use crate::util::maths::SameBits;
use crate::util::overdraft::check_memory;

/// A face whose normal is more level than this is a wall, and no slope.
const UPRIGHT: f64 = 0.125;

pub(super) type FloorId = u32;

/// The top of something solid in a cell.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub cell: Cell,
    pub bottom: f32,
    pub top: f32,
    /// It is below `top` where a low obstacle stands on it.
    pub ground: f32,
    pub ceiling: f32,
    /// The highest step to or from it, which is more than the agent's climb on a slope that rises more in a cell.
    pub max_step: f32,
    pub face: FaceId,
    /// The face at `bottom`.
    pub underside: FaceId,
    /// Why it cannot be stood on, whatever the room.
    pub fault: Option<Reason>,
    /// To each side, once it has been asked for.
    pub steps: [Option<Step>; 4],
}

/// Faces in one cell with too little room between them for any agent of a like size.
struct Stack {
    bottom: (f32, FaceId),
    top: (f32, FaceId),
    /// The highest face that points up, and the highest that is walkable.
    slope: Option<(f32, FaceId)>,
    ground: Option<(f32, FaceId)>,
}

pub(super) struct Floors<'a> {
    pub faces: Faces<'a>,
    pub settings: AdaptiveSettings,
    pub(super) all: Vec<Floor>,
    columns: FxHashMap<Cell, Range<FloorId>>,
}

impl Index<FloorId> for Floors<'_> {
    type Output = Floor;

    fn index(&self, id: FloorId) -> &Floor {
        &self.all[id as usize]
    }
}

impl<'a> Floors<'a> {
    pub fn new(faces: Faces<'a>, settings: AdaptiveSettings) -> Self {
        Self { faces, settings, all: Vec::new(), columns: FxHashMap::default() }
    }

    pub fn check(&self) -> Result<()> {
        self.faces.check().and_then(|()| check_memory())
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Less room than this is no ceiling to speak of.
    pub fn least_room(&self) -> f32 {
        self.settings.headroom / 3.0
    }

    pub fn position(&self, id: FloorId) -> DVec3 {
        let middle = self.faces.middle(self[id].cell);
        DVec3::new(middle.x, self[id].top.into(), middle.y)
    }

    pub fn is_flat_enough(&self, face: &Face) -> bool {
        face.normal.y > 0.0 && face.normal.y * face.normal.y >= self.settings.min_flatness_squared
    }

    /// The floor whose top is nearest to a point, or that holds it.
    pub fn nearest(&mut self, point: DVec3) -> Option<FloorId> {
        let (column, height) = (self.column(self.faces.cell_at(glam::DVec2::new(point.x, point.z))), point.y as f32);
        let distance = |&id: &FloorId| (self[id].bottom - height).fmax(height - self[id].top);
        column.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// From the lowest up.
    pub fn column(&mut self, cell: Cell) -> Range<FloorId> {
        if let Some(known) = self.columns.get(&cell) {
            return known.clone();
        }
        let (first, near) = (self.all.len() as FloorId, self.faces.near(cell));
        let stacks: Vec<Stack> = self.stacks(near.clone(), cell);
        let has_holes: bool = near.map(|id| &self.faces[id]).any(|face| face.kind == Kind::Volume && face.area == 0);
        let crossed = if has_holes { self.faces.crossed_at(self.faces.middle(cell)) } else { Vec::new() };
        for (index, stack) in stacks.iter().enumerate() {
            let mut floor: Floor =
                self.floor(stack, cell, stacks.get(index + 1).map_or(f32::INFINITY, |over| over.bottom.0));
            if let Some(volume) = self.faces.volume_over(&crossed, 0, floor.top.into(), self.settings.climb) {
                (floor.face, floor.fault) = (volume, Some(Reason::NotWalkable));
            }
            self.all.push(floor);
        }
        self.columns.entry(cell).or_insert(first..self.all.len() as FloorId).clone()
    }

    fn stacks(&self, near: Range<FaceId>, cell: Cell) -> Vec<Stack> {
        let shown = near.filter(|&id| self.faces[id].kind != Kind::Volume);
        let mut spans: Vec<([f32; 2], FaceId)> =
            shown.filter_map(|id| Some((self.faces.span_in(id, cell)?, id))).collect();
        spans.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]).then(a.1.cmp(&b.1)));
        let mut stacks: Vec<Stack> = Vec::new();
        for ([bottom, top], id) in spans {
            let (face, gap): (&Face, f32) =
                (&self.faces[id], stacks.last().map_or(f32::INFINITY, |last| bottom - last.top.0));
            if face.kind == Kind::Water && gap <= self.settings.wade_depth {
                continue;
            }
            // Water fills all the room down to its bed.
            if stacks.is_empty() || (gap >= self.least_room() && face.kind != Kind::Water) {
                stacks.push(Stack { bottom: (bottom, id), top: (top, id), slope: None, ground: None });
            }
            let last: usize = stacks.len() - 1;
            let stack: &mut Stack = &mut stacks[last];
            let raised = |known: Option<(f32, FaceId)>| known.filter(|&(height, _)| height >= top).unwrap_or((top, id));
            stack.top = raised(Some(stack.top));
            stack.slope = (face.normal.y > UPRIGHT).then(|| raised(stack.slope)).or(stack.slope);
            stack.ground = (self.is_flat_enough(face) && face.area != 0).then(|| raised(stack.ground)).or(stack.ground);
        }
        stacks
    }

    fn floor(&self, stack: &Stack, cell: Cell, ceiling: f32) -> Floor {
        let (AdaptiveSettings { climb, wade_depth, steps_on_obstacles, .. }, side) =
            (&self.settings, self.faces.cell as f32);
        let (top, highest) = stack.top;
        let slope: Option<FaceId> = stack.slope.filter(|&(height, _)| top - height <= 2.0 * side).map(|(_, id)| id);
        let is_walkable = |&(ground, _): &(f32, FaceId)| {
            // The foot of a steep slope is no low obstacle, as there is nothing to step on to.
            let is_steep_foot = |id: FaceId| {
                !self.is_flat_enough(&self.faces[id]) && self.faces[id].heights()[1] as f32 - ground > *climb
            };
            top - ground <= side || (top - ground <= *climb && *steps_on_obstacles && !slope.is_some_and(is_steep_foot))
        };
        let (ground, face, fault): (f32, FaceId, Option<Reason>) = match (stack.ground.filter(is_walkable), slope) {
            (Some((ground, face)), _) => (ground, face, None),
            (_, Some(face)) if self.faces[face].area == 0 => (top, face, Some(Reason::NotWalkable)),
            (_, Some(face)) => (top, face, Some(Reason::TooSteep)),
            _ if self.is_flat_enough_below(highest) => (top, highest, Some(Reason::FacesDown)),
            _ => (top, highest, Some(Reason::Wall)),
        };
        let max_step: f32 = match &self.faces[face] {
            water if water.kind == Kind::Water => climb + wade_depth,
            _ if fault == Some(Reason::Wall) => *climb,
            slope => climb.fmax(2.0 * slope.rise() as f32 * side),
        };
        let (bottom, underside) = stack.bottom;
        Floor { cell, bottom, top, ground, ceiling, max_step, face, underside, fault, steps: [None; 4] }
    }

    /// Whether a face would be walkable if it were turned over.
    fn is_flat_enough_below(&self, id: FaceId) -> bool {
        let height: f64 = self.faces[id].normal.y;
        height < -UPRIGHT && height * height >= self.settings.min_flatness_squared
    }
}
