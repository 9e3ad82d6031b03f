//! Meshes from OBJ files.

use std::ffi::c_char;
use std::sync::Once;

use super::heap;
use super::mesh::{build_mesh, uf_mesh, uf_mesh_options};
use super::pointers::{input_slice, input_text};
use super::status::uf_status;
use crate::error::{Error, Result};
use crate::mesh::{self, Mesh, ObjName};

/// The name is that of a `g` or an `o` statement.
pub const UF_OBJ_GROUP: u32 = 0;
/// The name is that of a `usemtl` statement.
pub const UF_OBJ_MATERIAL: u32 = 1;

/// Gives an area to the faces that an OBJ file puts under a name.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_obj_area {
    /// UTF-8. It matches whole, and case matters.
    pub name: *const c_char,
    /// UF_OBJ_GROUP or UF_OBJ_MATERIAL.
    pub kind: u32,
    /// 0 (not walkable) to 63, or UF_AREA_OF_OBJECT.
    pub area: u8,
}

unsafe fn read_areas<'a>(areas: *const uf_obj_area, count: usize) -> Result<Vec<(ObjName<'a>, u8)>> {
    let read = |(index, entry): (usize, &uf_obj_area)| {
        let refuse = |cause: String| Error::invalid(cause).at("OBJ area", index);
        // SAFETY: the caller's promise.
        let name = unsafe { input_text(entry.name, "name") }.map_err(|error| refuse(error.to_string()))?;
        match entry.kind {
            UF_OBJ_GROUP => Ok((ObjName::Group(name), entry.area)),
            UF_OBJ_MATERIAL => Ok((ObjName::Material(name), entry.area)),
            kind => Err(refuse(format!("kind is {kind}, which is neither UF_OBJ_GROUP nor UF_OBJ_MATERIAL"))),
        }
    };
    // SAFETY: the caller's promise.
    unsafe { input_slice(areas, count, "areas") }?.iter().enumerate().map(read).collect()
}

/// Keeps the parser's few permanent bytes out of the host's allocator, where they would show as a leak.
fn prepare_parser() {
    static PREPARED: Once = Once::new();
    // SAFETY: the parser frees all but its seeds before it returns, and those never.
    PREPARED.call_once(|| unsafe { heap::bypass(mesh::seed_obj_parser) });
}

/// Makes a mesh of the faces in an OBJ file. No other file is opened.
///
/// A face of n corners gives n - 2 triangles, in the file's order and with its winding; it may be concave. Vertices are
/// numbered in the order that faces first use them. Gives UF_ERROR_IO for a file that cannot be read, and
/// UF_ERROR_PARSE or UF_ERROR_LIMIT with the file, the line and the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_load_obj(
    utf8_path: *const c_char,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { uf_mesh_load_obj_with_areas(utf8_path, std::ptr::null(), 0, options, mesh) }
}

/// Does what uf_mesh_load_obj does, for a file that is in memory. The bytes need no terminator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_parse_obj(
    bytes: *const u8,
    size: usize,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { uf_mesh_parse_obj_with_areas(bytes, size, std::ptr::null(), 0, options, mesh) }
}

/// Does what uf_mesh_load_obj does, and gives each triangle the area of the first entry that names its group or
/// material. The other triangles take their object's area.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_load_obj_with_areas(
    utf8_path: *const c_char,
    areas: *const uf_obj_area,
    area_count: usize,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        build_mesh(options, mesh, |options| {
            prepare_parser();
            Mesh::load_obj(input_text(utf8_path, "utf8_path")?, &read_areas(areas, area_count)?, options)
        })
    }
}

/// Does what uf_mesh_load_obj_with_areas does, for a file that is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_mesh_parse_obj_with_areas(
    bytes: *const u8,
    size: usize,
    areas: *const uf_obj_area,
    area_count: usize,
    options: *const uf_mesh_options,
    mesh: *mut *mut uf_mesh,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        build_mesh(options, mesh, |options| {
            prepare_parser();
            Mesh::parse_obj(input_slice(bytes, size, "bytes")?, &read_areas(areas, area_count)?, options)
        })
    }
}
