//! Why the ground under one point has no navmesh.

use glam::{DVec3, Vec3Swizzles};

use super::explanation::Reason;
use super::faces::{Face, FaceId, Kind};
use super::miss::Miss;
use super::survey::{Survey, exact};
use crate::error::Result;
use crate::navmesh::graph::Place;
use crate::util::maths::SameBits;

/// The faces on a vertical line, each with its height, from the lowest up.
type Crossed = [(f64, FaceId)];

impl Survey<'_> {
    pub fn explain_point(&mut self, point: DVec3) -> Result<Miss> {
        let crossed: Vec<(f64, FaceId)> = self.floors.faces.crossed_at(point.xz());
        let ground: Option<(DVec3, FaceId)> =
            self.ground(&crossed, point).map(|(height, id)| (point.with_y(height), id));
        let spot: DVec3 = ground.map_or(point, |(spot, _)| spot);
        let rounding = self.graph.tolerances.rounding(point.xz()) as f32;
        if let Some(place) = ground.and_then(|_| self.navmesh_on(spot, rounding)) {
            return Ok(self.explain_navmesh(place));
        }
        if let Some(aboard) = self.aboard(point) {
            return Ok(Miss::new(Reason::None, 0.0, aboard, None));
        }
        let miss: Miss = match (self.solid_round(&crossed, point.with_y(point.y.fmax(spot.y))), ground) {
            (Some(solid), _) => solid,
            (None, None) => Miss::new(Reason::NoGround, 0.0, point, None),
            (None, Some((_, face))) => match self.fault(&crossed, spot, face) {
                Some(fault) => fault,
                None => self.explain_sound_ground(spot, face)?,
            },
        };
        Ok(Miss { sides: [spot; 2], ..miss })
    }

    /// Faces that are this close in height count as one.
    fn hair(&self) -> f64 {
        self.floors.settings.height_tolerance.into()
    }

    /// The first surface under a point, or a floor that the point has sunk into a little.
    fn ground(&self, crossed: &Crossed, point: DVec3) -> Option<(f64, FaceId)> {
        let (faces, hair) = (&self.floors.faces, self.hair());
        let sunken: f64 = f64::from(self.settings.join_height().fmin(self.settings.height / 4.0));
        let faces_up = |id: FaceId| faces[id].normal.y > 0.0;
        let solid = || crossed.iter().copied().filter(|&(_, id)| faces[id].is_geometry());
        let under = solid().filter(|&(height, id)| height <= point.y + if faces_up(id) { sunken } else { hair });
        // Of a floor and the underside of what stands on it, the floor counts.
        let lifted = |&(height, id): &(f64, FaceId)| height + if faces_up(id) { hair } else { 0.0 };
        let bed: Option<(f64, FaceId)> = under.max_by(|a, b| lifted(a).total_cmp(&lifted(b)));
        let depth: f64 = bed.map_or(f64::NEG_INFINITY, |(height, _)| height);
        let roof: f64 =
            solid().map(|(height, _)| height).find(|&height| height > depth + hair).unwrap_or(f64::INFINITY);
        let deep = depth + f64::from(self.floors.settings.wade_depth)..roof;
        let water =
            crossed.iter().copied().rfind(|&(level, id)| faces[id].kind == Kind::Water && deep.contains(&level));
        water.or(bed).filter(|&(height, _)| point.y - height <= self.range.height.into())
    }

    /// The navmesh under a point on a deck that is under way, which is in no tile.
    pub fn aboard(&self, point: DVec3) -> Option<DVec3> {
        let (nearest, _) = self.navigator.nearest_point(self.agent, self.to_world(point), self.options).ok()?;
        let nearest: DVec3 = self.checked(nearest, "position").ok()?;
        let near = self.floors.faces.cell as f32;
        (nearest.xz().distance(point.xz()) <= near.into() && self.navmesh_on(nearest, near).is_none())
            .then_some(nearest)
    }

    pub fn explain_navmesh(&mut self, place: Place) -> Miss {
        let (area, spot): (u8, DVec3) = (self.graph.area(place.polygon), exact(self.graph.position(place)));
        let face: Option<FaceId> = self.floors.nearest(spot).map(|floor| self.floors[floor].face);
        if !self.is_open(area) {
            let crossed: Vec<(f64, FaceId)> = self.floors.faces.crossed_at(spot.xz());
            let volume: Option<FaceId> = self.floors.faces.volume_over(&crossed, area, spot.y, self.settings.climb);
            return Miss::new(Reason::ClosedArea, area.into(), spot, volume.or(face));
        }
        let is_entered: bool = self.graph.is_entered(place.polygon, self.agent);
        Miss::new(if is_entered { Reason::None } else { Reason::NotEntered }, 0.0, spot, face)
    }

    /// Counts the faces over and under a point, as the baker does.
    fn solid_round(&self, crossed: &Crossed, point: DVec3) -> Option<Miss> {
        let faces = &self.floors.faces;
        let (under, over) = crossed.split_at(crossed.partition_point(|&(height, _)| height <= point.y + self.hair()));
        let winding = |side: &Crossed, of: &Face| -> f64 {
            let alike =
                side.iter().map(|&(_, id)| &faces[id]).filter(|face| (face.object, face.kind) == (of.object, of.kind));
            alike.map(|face| face.normal.y.signum()).sum()
        };
        let holds = |&(index, &(_, id)): &(usize, &(f64, FaceId))| {
            let face: &Face = &faces[id];
            // What has no underside reaches down to the first ground.
            let is_other_ground = |&(_, id): &(f64, FaceId)| faces[id].is_geometry() && faces[id].object != face.object;
            face.normal.y > 0.0
                && match face.kind {
                    Kind::Closed => winding(over, face) > 0.0 && winding(under, face) < 0.0,
                    Kind::Open => winding(over, face) > 0.0 && !over[..index].iter().any(is_other_ground),
                    _ => false,
                }
        };
        let (_, &(top, face)) = over.iter().enumerate().find(holds)?;
        Some(Miss::new(Reason::InsideSolid, (top - point.y) as f32, point.with_y(top), Some(face)))
    }

    /// What is wrong with the ground at the very spot.
    fn fault(&self, crossed: &Crossed, spot: DVec3, id: FaceId) -> Option<Miss> {
        let (faces, settings) = (&self.floors.faces, &self.floors.settings);
        let is_over = |&&(height, id): &&(f64, FaceId)| faces[id].is_geometry() && height > spot.y + self.hair();
        let ceiling = crossed.iter().find(is_over).filter(|&&(height, _)| height - spot.y < settings.headroom.into());
        let hole: Option<FaceId> =
            (faces[id].area == 0).then_some(id).or_else(|| faces.volume_over(crossed, 0, spot.y, settings.climb));
        if faces[id].normal.y < 0.0 {
            Some(Miss::new(Reason::FacesDown, 0.0, spot, Some(id)))
        } else if hole.is_some() {
            Some(Miss::new(Reason::NotWalkable, 0.0, spot, hole))
        } else if !self.floors.is_flat_enough(&faces[id]) {
            Some(Miss::new(Reason::TooSteep, faces[id].slope_degrees(), spot, Some(id)))
        } else {
            ceiling.map(|&(height, id)| {
                Miss::new(Reason::LowCeiling, (height - spot.y) as f32, spot.with_y(height), Some(id))
            })
        }
    }

    fn explain_sound_ground(&mut self, spot: DVec3, face: FaceId) -> Result<Miss> {
        let edge: Option<Miss> = self.floors.nearest_edge(spot);
        let is_baked: bool = self.navigator.has_baked(self.agent, self.graph.tolerances.tile_at(spot.xz()))?;
        let may_be_small: bool = self.baking.effective().region_min_size > 0
            && self.navmesh_on(spot, (self.floors.influence() * self.floors.faces.cell) as f32).is_none();
        Ok(match edge {
            Some(edge) if edge.measure < self.settings.radius || (is_baked && !may_be_small) => edge,
            _ if is_baked && may_be_small => Miss::new(Reason::SmallIsland, 0.0, spot, Some(face)),
            _ => Miss::new(Reason::NotBaked, 0.0, spot, Some(face)),
        })
    }
}
