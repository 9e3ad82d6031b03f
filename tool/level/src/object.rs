//! A mesh of a level, and where it is.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use underfoot::{Mesh, MeshOptions, Transform, UpAxis};

#[derive(Clone)]
pub struct Object {
    pub name: String,
    /// The index of its glTF node.
    pub node: Option<usize>,
    pub mesh: Arc<Mesh>,
    pub transform: Transform,
}

pub fn mesh_options(up_axis: UpAxis) -> MeshOptions {
    let mut options = MeshOptions::default();
    options.up_axis = up_axis;
    options
}

/// The low and the high corner of the box round some points.
pub fn bounds_of(points: impl IntoIterator<Item = [f32; 3]>) -> [Vec3; 2] {
    points.into_iter().map(Vec3::from).fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)])
}

pub fn affine_of(transform: &Transform) -> DAffine3 {
    let [x, y, z, offset] = [0, 1, 2, 3].map(|at| DVec3::from(transform.rows.map(|row| f64::from(row[at]))));
    DAffine3::from_cols(x, y, z, offset)
}

impl Object {
    pub fn affine(&self) -> DAffine3 {
        affine_of(&self.transform)
    }

    /// Whether its mesh's axes are off those of the world.
    pub fn is_turned(&self) -> bool {
        self.transform.rows.iter().any(|row| row[..3].iter().filter(|&&entry| entry != 0.0).count() > 1)
    }

    pub fn placed(&self, positions: &[[f32; 3]]) -> impl Iterator<Item = [f32; 3]> {
        let affine: DAffine3 = self.affine();
        positions.iter().map(move |&position| affine.transform_point3(Vec3::from(position).into()).as_vec3().into())
    }

    /// The triangles for its placed vertices, which still face outwards if it is mirrored.
    pub fn placed_triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let is_mirrored: bool = self.affine().matrix3.determinant() < 0.0;
        self.mesh.triangles().iter().map(move |&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] })
    }

    /// The corners of its mesh's box, in the world.
    pub fn box_corners(&self) -> Vec<[f32; 3]> {
        let corners = |ends: [[f32; 3]; 2]| (0..8).map(move |bits| [0, 1, 2].map(|axis| ends[bits >> axis & 1][axis]));
        self.placed(&self.mesh.bounds().into_iter().flat_map(corners).collect::<Vec<[f32; 3]>>()).collect()
    }

    /// The same surface, with the transform applied to a copy of its vertices.
    pub fn flattened(&self) -> underfoot::Result<Self> {
        let (positions, triangles) = (self.placed(self.mesh.positions()).collect(), self.placed_triangles().collect());
        let mut mesh = Mesh::new(positions, triangles, &mesh_options(self.mesh.up_axis()))?;
        if let Some(areas) = self.mesh.areas() {
            mesh = mesh.with_areas(areas.to_vec())?;
        }
        Ok(Self { mesh: Arc::new(mesh), transform: Transform::IDENTITY, ..self.clone() })
    }
}
