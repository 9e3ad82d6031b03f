//! From triangles to the places where an agent can stand, redoing only what is near the movable objects.

use super::bridge::{CellRect, FIELD_HEIGHT, SavedVoxels, Surface, Voxels, Water, check_voxel_count};
use super::settings::RecastSettings;
use super::triangles::Triangles;
use super::voxel_estimate::walkable_voxels;
use super::voxel_space::{HeightRange, VoxelSpace};
use crate::bake::volumes::{Crossing, Layer, Volumes};
use crate::error::Result;
use crate::tiles::{TileMesh, TileVolume, TileWater, VolumeEffect};
use crate::util::maths::SameBits;

/// A field that is no wider than this passes the limit on floors before that on voxels.
const LARGE_FIELD: i32 = 512;

/// The standing places of a whole field.
pub(super) struct WalkableField {
    pub space: VoxelSpace,
    pub surface: Surface,
}

/// A tile's static geometry, as far as it can be baked without the movable objects.
pub(crate) struct StaticWalkable {
    walkable: HeightRange,
    voxels: SavedVoxels,
    field: WalkableField,
}

fn rasterized(parts: &[&Triangles], space: VoxelSpace, settings: &RecastSettings) -> Result<Voxels> {
    let width: i32 = settings.field_width();
    if width > LARGE_FIELD {
        check_voxel_count(walkable_voxels(parts, settings))?;
    }
    let mut voxels = Voxels::new(width);
    parts.iter().for_each(|part| part.rasterize(&mut voxels, space, settings.agent.climb));
    Ok(voxels)
}

impl WalkableField {
    /// Bakes the parts in one pass, and adds `water` where it is too deep to wade. Gives `None` if nothing is walkable.
    pub fn new(
        parts: &[&Triangles],
        water: &[TileWater],
        space: VoxelSpace,
        settings: &RecastSettings,
    ) -> Result<Option<Self>> {
        let walkable = parts.iter().fold(HeightRange::EMPTY, |range, part| range.union(part.walkable));
        let levels = water
            .iter()
            .filter(|water| water.area != 0)
            .map(|water| space.to_field([0.0, water.level - settings.swim_depth, 0.0]).y);
        let walkable = levels.fold(walkable, |range, level| range.union(HeightRange { low: level, high: level }));
        if walkable.is_empty() {
            return Ok(None);
        }
        let space = space.standing_on(walkable)?;
        let mut voxels = rasterized(parts, space, settings)?;
        water.iter().for_each(|water| voxels.add_water(&water_in_cells(water, space, settings), settings.agent.climb));
        Self::of_voxels(voxels, space, settings).map(Some)
    }

    fn of_voxels(voxels: Voxels, space: VoxelSpace, settings: &RecastSettings) -> Result<Self> {
        Ok(Self { space, surface: Surface::new(voxels, CellRect::whole(settings.field_width()), &settings.agent)? })
    }

    /// Closes the bed under deep water, which would be dry ground to Recast. Caves below the bed stay open.
    pub fn close_bed(&mut self, water: &TileWater, settings: &RecastSettings) {
        self.surface.close_under(&water_in_cells(water, self.space, settings));
    }

    /// As in Recast, areas are marked after erosion.
    pub fn paint(&mut self, mesh: &TileMesh, settings: &RecastSettings) {
        // A floor is up to a voxel above the true ground.
        let (width, heights) = (settings.field_width(), [1.01, settings.agent.climb as f32]);
        let triangles: Vec<[[f32; 3]; 3]> = mesh.solid_faces().collect();
        let solids = TileVolume { triangles, bottom: f32::MIN, effect: VolumeEffect::Solid, movable: false, id: 0 };
        let volumes =
            Volumes::new(mesh.volumes().iter().chain([&solids]), |point| self.space.to_field(point), width, heights);
        let (mut crossings, mut layers) = (Vec::<Crossing>::new(), Vec::<Layer>::new());
        for (x, z) in (0..width).filter(|&z| !volumes.row(z).is_empty()).flat_map(|z| (0..width).map(move |x| (x, z))) {
            let (spans, areas) = self.surface.column_with_areas(x, z);
            if areas.iter().all(|&area| area == 0) {
                continue;
            }
            crossings.clear();
            crossings.extend(volumes.row(z).iter().filter(|crossing| (crossing.start..crossing.end).contains(&x)));
            layers.clear();
            layers.extend(spans.iter().zip(&*areas).map(|(span, &area)| Layer {
                bottom: span.y.into(),
                top: span.y.into(),
                area,
            }));
            volumes.paint(&crossings, x, &mut layers);
            areas.iter_mut().zip(&layers).for_each(|(area, layer)| *area = layer.area);
        }
    }
}

fn water_in_cells(water: &TileWater, space: VoxelSpace, settings: &RecastSettings) -> Water {
    let [low, high] = [water.min, water.max].map(|[x, z]| space.to_field([x, water.level, z]));
    let rect = CellRect::between([low.x as i32, low.z as i32], [high.x as i32, high.z as i32], settings.field_width());
    let level = low.y.clamp(0.0, FIELD_HEIGHT.into());
    // A floor is rounded up, so the deepest that can be waded is too.
    let wadeable = (level - f64::from(settings.wade_depth / settings.cell_height) - 1e-4).ceil();
    let lowest_wadeable = if settings.wade_depth > 0.0 { wadeable } else { level };
    let feet = (level - f64::from(settings.swim_depth / settings.cell_height)).fmax(0.0);
    Water {
        rect,
        level: level as i32,
        feet: feet as i32,
        lowest_wadeable: lowest_wadeable as i32,
        area: water.area.into(),
    }
}

impl StaticWalkable {
    /// Some of the triangles must be walkable.
    pub(super) fn new(triangles: &Triangles, space: VoxelSpace, settings: &RecastSettings) -> Result<Self> {
        let space = space.standing_on(triangles.walkable)?;
        let voxels = rasterized(&[triangles], space, settings)?;
        Ok(Self {
            walkable: triangles.walkable,
            voxels: voxels.save(),
            field: WalkableField::of_voxels(voxels, space, settings)?,
        })
    }

    /// What one pass over all the triangles would give. Gives `None` if the movable ones need another space.
    pub(super) fn with(&self, movable: &Triangles, settings: &RecastSettings) -> Result<Option<WalkableField>> {
        let WalkableField { space, ref surface } = self.field;
        if movable.is_empty() {
            return Ok(Some(WalkableField { space, surface: surface.clone() }));
        }
        if !space.holds(self.walkable.union(movable.walkable)) {
            return Ok(None);
        }
        // A changed column reaches one further through the ledge filter, one more through connections, and then the
        // agent's radius through erosion. The edge of a rectangle spoils as many columns on the way in.
        let (width, influence) = (settings.field_width(), settings.agent.radius + 2);
        let changed = movable.footprint(width).grown(influence, width);
        let rect = changed.grown(influence, width);
        let mut voxels = Voxels::new(width);
        voxels.load(&self.voxels, rect);
        movable.rasterize(&mut voxels, space, settings.agent.climb);
        let patch = Surface::new(voxels, rect, &settings.agent)?;
        Ok(Some(WalkableField { space, surface: surface.patched(&patch, changed)? }))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.voxels.memory_bytes() + self.field.surface.memory_bytes()
    }
}
