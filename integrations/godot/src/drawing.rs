//! Draws the navmesh, links, paths and obstacles, in the editor and in debug runs.

use std::time::Instant;

use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode, Transparency};

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, RenderingServer, StandardMaterial3D, World3D, rendering_server};
use godot::prelude::*;
use underfoot::NavmeshTriangle;

use crate::errors::Result;
use crate::navigation::Navigation;

/// The navmesh follows the ground only roughly, and would otherwise be half hidden in it.
const LIFT: Vector3 = Vector3::new(0.0, 0.2, 0.0);
/// After drawing the navmesh, it waits this many times as long as that took.
const REST: u32 = 20;

const GROUND: Color = Color::from_rgba(0.1, 0.55, 1.0, 0.35);
const COSTLY: Color = Color::from_rgba(1.0, 0.5, 0.1, 0.45);
const EDGE: Color = Color::from_rgba(0.75, 0.9, 1.0, 0.45);
const LINK: Color = Color::from_rgb(0.9, 0.4, 1.0);
const IDLE_LINK: Color = Color::from_rgb(0.5, 0.5, 0.5);
pub const PATH: Color = Color::from_rgb(1.0, 0.9, 0.2);
pub const OBSTACLE: Color = Color::from_rgb(1.0, 0.25, 0.2);

#[derive(Default, PartialEq)]
pub struct Strokes {
    points: Vec<Vector3>,
    colors: Vec<Color>,
}

impl Strokes {
    fn add(&mut self, points: impl IntoIterator<Item = Vector3>, color: Color) {
        self.points.extend(points.into_iter().map(|point| point + LIFT));
        self.colors.resize(self.points.len(), color);
    }

    pub fn add_line(&mut self, points: &[Vector3], color: Color) {
        self.add(points.windows(2).flatten().copied(), color);
    }
}

/// It is no node, so the scene tree, scripts and the world itself never meet it.
struct Layer {
    instance: Rid,
    mesh: Gd<ArrayMesh>,
    _material: Gd<StandardMaterial3D>,
}

impl Layer {
    fn new(space: &World3D, is_on_top: bool) -> Self {
        let (mesh, mut material) = (ArrayMesh::new_gd(), StandardMaterial3D::new_gd());
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        material.set_cull_mode(CullMode::DISABLED);
        material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        material.set_flag(Flags::DISABLE_DEPTH_TEST, is_on_top);
        material.set_render_priority(is_on_top.into());
        let mut server = RenderingServer::singleton();
        let instance: Rid = server.instance_create2(mesh.get_rid(), space.get_scenario());
        server.instance_geometry_set_material_override(instance, material.get_rid());

        server.instance_geometry_set_cast_shadows_setting(instance, rendering_server::ShadowCastingSetting::OFF);
        Self { instance, mesh, _material: material }
    }

    fn show(&mut self, surfaces: &[(PrimitiveType, &Strokes)]) {
        self.mesh.clear_surfaces();
        for (primitive, strokes) in surfaces.iter().filter(|(_, strokes)| !strokes.points.is_empty()) {
            let mut arrays = VarArray::new();
            arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
            arrays.set(ArrayType::VERTEX.ord() as usize, &PackedVector3Array::from(&strokes.points[..]).to_variant());
            arrays.set(ArrayType::COLOR.ord() as usize, &PackedColorArray::from(&strokes.colors[..]).to_variant());
            self.mesh.add_surface_from_arrays(*primitive, &arrays);
        }
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}

pub struct Drawing {
    navmesh: Layer,
    lines: Layer,
    shown_lines: Strokes,
    is_stale: bool,
    next_redraw: Instant,
}

impl Drawing {
    pub fn new(space: &World3D) -> Self {
        let [navmesh, lines] = [false, true].map(|is_on_top| Layer::new(space, is_on_top));
        Self { navmesh, lines, shown_lines: Strokes::default(), is_stale: true, next_redraw: Instant::now() }
    }

    pub fn hide_navmesh(&mut self) {
        if self.navmesh.mesh.get_surface_count() > 0 {
            self.navmesh.show(&[]);
        }
        self.is_stale = true;
    }

    pub fn show_navmesh(&mut self, navigation: &Navigation, has_changed: bool) -> Result<()> {
        let start = Instant::now();
        self.is_stale |= has_changed;
        if !self.is_stale || start < self.next_redraw {
            return Ok(());
        }
        let (agent, mut faces, mut edges) = (navigation.size.agent, Strokes::default(), Strokes::default());
        navigation.navigator.for_each_triangle(
            agent,
            None,
            |NavmeshTriangle { corners, area, on_outline, .. }| {
                let corners: [Vector3; 3] = corners.map(Vector3::from_array);
                faces.add(corners, if area == 63 { GROUND } else { COSTLY });
                for side in (0..3).filter(|&side| on_outline[side]) {
                    edges.add([corners[side], corners[(side + 1) % 3]], EDGE);
                }
            },
        )?;
        for link in navigation.navigator.list_links(agent)? {
            let [[a, b], [d, c]] = [link.start, link.end].map(|segment| segment.map(Vector3::from_array));
            edges.add_line(&[a, b, c, d, a], if link.joined && link.enabled { LINK } else { IDLE_LINK });
        }
        self.navmesh.show(&[(PrimitiveType::TRIANGLES, &faces), (PrimitiveType::LINES, &edges)]);
        (self.is_stale, self.next_redraw) = (false, start + start.elapsed() * REST);
        Ok(())
    }

    pub fn show_lines(&mut self, lines: Strokes) {
        // The editor draws a frame only if something has changed.
        if lines != self.shown_lines {
            self.lines.show(&[(PrimitiveType::LINES, &lines)]);
            self.shown_lines = lines;
        }
    }

    pub fn meshes(&self) -> [Gd<ArrayMesh>; 2] {
        [&self.navmesh, &self.lines].map(|layer| layer.mesh.clone())
    }
}
