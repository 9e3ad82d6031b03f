//! What all queries share: rays, hits and options.

use std::ffi::c_void;
use std::slice;

use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::{Handle, input_slice, output_array};
use super::status::{guard_inline, uf_status};
use super::types::{same_layout, uf_vec3};
use crate::error::Result;
use crate::geometry::{Hit, Ray};
use crate::query::{Filter, QueryOptions};
use crate::util::output::Output;

/// A half-line or a segment.
#[repr(C)]
pub struct uf_ray {
    /// Where the ray starts.
    pub origin: uf_vec3,
    /// Which way it goes. Any length but zero.
    pub direction: uf_vec3,
    /// How far it reaches in world units, inclusive. INFINITY is allowed.
    pub max_distance: f32,
}
same_layout!(uf_ray, Ray, origin, direction, max_distance);

/// The triangle of a miss.
pub const UF_NO_HIT: u32 = u32::MAX;
const _: () = assert!(UF_NO_HIT == Hit::MISS.triangle);

/// Where a query met a triangle, in world space. A miss has triangle UF_NO_HIT, distance INFINITY and zeros elsewhere.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_hit {
    /// The object's id, or 0 for a query on a bare mesh.
    pub object: u64,
    /// The triangle's index in the mesh's own order, or UF_NO_HIT.
    pub triangle: u32,
    /// How far the query went, in world units.
    pub distance: f32,
    /// The point on the triangle.
    pub position: uf_vec3,
    /// Unit length. For a ray or a clamp, that of the counter-clockwise front, whichever side was hit; mirroring
    /// keeps it outward.
    pub normal: uf_vec3,
    /// The weight of the triangle's second corner in `position`.
    pub u: f32,
    /// The weight of the triangle's third corner in `position`.
    pub v: f32,
}
same_layout!(uf_hit, Hit, object, triangle, distance, position, normal, u, v);

/// Says whether a triangle counts for a query. `area` is the one that its tile meshes give it.
///
/// It runs on the querying thread, in no set order, and maybe more than once for a triangle. It may call uf_mesh_
/// functions. Calls on a world or a navigator are refused. It must not throw, longjmp or switch fibers.
pub type uf_filter = Option<unsafe extern "C" fn(object: u64, triangle: u32, area: u8, user: *mut c_void) -> bool>;

/// What a query may hit.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_query_options {
    /// Set by uf_query_options_init.
    pub struct_size: u32,
    /// Only objects with one of these layers are hit. A bare mesh has no layers and ignores it. Default: all bits.
    pub layer_mask: u32,
    /// If true, triangles that are met from behind are skipped. Default: false.
    pub cull_back_faces: CBool,
    /// If true, the object `ignore_object` is skipped, such as the caller's own body. A bare mesh ignores it.
    /// Default: false.
    pub use_ignore_object: CBool,
    /// Must be 0.
    pub reserved: [u8; 6],
    /// The id to skip, if use_ignore_object is set. Default: 0.
    pub ignore_object: u64,
    /// Has the last word on each triangle that the query would accept. Default: NULL.
    pub filter: uf_filter,
    /// Passed to `filter`. Default: NULL.
    pub filter_user: *mut c_void,
    /// NULL, or one id for each element of the batch, which that element skips too: each shooter's own body, say. Give an
    /// unused id to an element that has none. A bare mesh ignores it. Default: NULL.
    pub ignore_objects: *const u64,
    /// If true, a sweep may leave what it starts in, as a camera needs. A solid that holds its centre does not stop it.
    /// What it only reaches into stops it only from going deeper, at distance 0. Default: false.
    pub leave_start: CBool,
    /// Must be 0.
    pub reserved2: [u8; 7],
    /// Must be 0. With 32-bit pointers, the struct would otherwise end in padding.
    pub reserved3: usize,
}

// SAFETY: integers and nullable pointers, with no padding at the end.
unsafe impl Growable for uf_query_options {
    #[inline(always)]
    fn defaults() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            layer_mask: u32::MAX,
            cull_back_faces: false.into(),
            use_ignore_object: false.into(),
            reserved: [0; 6],
            ignore_object: 0,
            filter: None,
            filter_user: std::ptr::null_mut(),
            ignore_objects: std::ptr::null(),
            leave_start: false.into(),
            reserved2: [0; 7],
            reserved3: 0,
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 6] || self.reserved2 != [0; 7] || self.reserved3 != 0
    }
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_query_options_init(options: *mut uf_query_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Runs `query` with the caller's options for a batch of `count` elements.
#[inline(always)]
pub(super) unsafe fn with_query_options(
    options: *const uf_query_options,
    count: usize,
    query: impl FnOnce(&QueryOptions<'_>) -> Result<()>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let options = unsafe { read_options(options)? };
    let ignored_count: usize = if options.ignore_objects.is_null() { 0 } else { count };
    // SAFETY: the caller's promise.
    let ignore_objects: &[u64] = unsafe { input_slice(options.ignore_objects, ignored_count, "ignore_objects")? };
    let user = options.filter_user;
    // SAFETY: the host gave us the function and its argument together.
    let filter =
        options.filter.map(|filter| move |object, triangle, area| unsafe { filter(object, triangle, area, user) });
    query(&QueryOptions {
        layer_mask: options.layer_mask,
        cull_back_faces: options.cull_back_faces.into(),
        ignore_object: bool::from(options.use_ignore_object).then_some(options.ignore_object),
        filter: filter.as_ref().map(|filter| filter as Filter<'_>),
        ignore_objects,
        leave_start: options.leave_start.into(),
        ..QueryOptions::DEFAULT
    })
}

/// Whether a call has one element and no options, and all its pointers can be used.
#[inline(always)]
pub(super) fn is_lone_query<H: Handle, I, O>(
    (handle, inputs, outputs): (*const H, *const I, *mut O),
    count: usize,
    options: *const uf_query_options,
) -> bool {
    // In this form it takes half the instructions of a test for each pointer.
    let (handle, inputs, outputs) = (handle.addr(), inputs.addr(), outputs.addr());
    let misaligned: usize =
        (handle % align_of::<H::Target>()) | (inputs % align_of::<I>()) | (outputs % align_of::<O>());
    (count ^ 1) | options.addr() | misaligned == 0 && handle.min(inputs).min(outputs) != 0
}

/// The body of a query with one output for each input. Each pointer comes with its C name.
#[inline(always)]
pub(super) unsafe fn run_query<H: Handle, I, O: Copy>(
    (handle, handle_name): (*const H, &'static str),
    (inputs, inputs_name): (*const I, &'static str),
    (outputs, outputs_name): (*mut O, &'static str),
    count: usize,
    options: *const uf_query_options,
    query: impl FnOnce(&H::Target, &[I], &QueryOptions<'_>, Output<'_, O>) -> Result<()>,
) -> uf_status {
    if is_lone_query((handle, inputs, outputs), count, options) {
        // With constants for the count and the options, a lone ray is spared about thirty instructions.
        return guard_inline(
            #[inline(always)]
            // SAFETY: checked above; the rest is the caller's promise.
            || unsafe {
                query(
                    H::get(handle, handle_name)?,
                    slice::from_ref(&*inputs),
                    &QueryOptions::DEFAULT,
                    Output::uninitialised(slice::from_mut(&mut *outputs.cast())),
                )
            },
        );
    }
    // SAFETY: the caller's promise.
    unsafe { run_any_query((handle, inputs, outputs), [handle_name, inputs_name, outputs_name], count, options, query) }
}

#[inline(never)]
unsafe fn run_any_query<H: Handle, I, O: Copy>(
    (handle, inputs, outputs): (*const H, *const I, *mut O),
    [handle_name, inputs_name, outputs_name]: [&'static str; 3],
    count: usize,
    options: *const uf_query_options,
    query: impl FnOnce(&H::Target, &[I], &QueryOptions<'_>, Output<'_, O>) -> Result<()>,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard_inline(|| unsafe {
        let target = H::get(handle, handle_name)?;
        let inputs = input_slice(inputs, count, inputs_name)?;
        let outputs = output_array(outputs, count, outputs_name)?;
        with_query_options(options, count, |options| query(target, inputs, options, outputs))
    })
}
