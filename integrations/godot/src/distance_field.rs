//! A distance field, for scripts.

use godot::prelude::*;
use underfoot::{DistanceField, FieldSample};

use crate::errors::{Result, checked};

/// The cost of the way from everywhere to the nearest of some goals, from [method UnderfootWorld3D.create_distance_field].
///
/// It keeps the navmesh as it was when it was made. Any thread may read it.
#[derive(GodotClass)]
#[class(tool, no_init)]
pub struct UnderfootDistanceField {
    pub field: DistanceField,
}

impl UnderfootDistanceField {
    fn sample<T>(&self, positions: &PackedVector3Array, pick: impl Fn(Vector3, FieldSample) -> T) -> Result<Vec<T>> {
        positions
            .as_slice()
            .iter()
            .map(|&position| Ok(pick(position, self.field.sample(position.to_array())?)))
            .collect()
    }
}

#[godot_api]
impl UnderfootDistanceField {
    /// The cost from each position, in metres of plain ground. It is [constant @GDScript.INF] where there is no way.
    #[func]
    fn get_costs(&self, positions: PackedVector3Array) -> PackedFloat32Array {
        checked("get_costs", || Ok(self.sample(&positions, |_, sample| sample.cost)?.into()))
    }

    /// The corner to make for in a straight line from each position, or that position itself where there is no way.
    #[func]
    fn get_next_positions(&self, positions: PackedVector3Array) -> PackedVector3Array {
        let next = |position: Vector3, sample: FieldSample| {
            sample.next_corner.map_or(position, |corner| Vector3::from_array(corner.position))
        };
        checked("get_next_positions", || Ok(self.sample(&positions, next)?.into()))
    }
}
