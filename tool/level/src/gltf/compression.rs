//! Unpacks buffer views that meshopt has compressed, and primitives that Draco has.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use draco_core::{DecoderBuffer, MeshDecoder};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::accessors::{Component, MAX_COUNT};
use super::buffers::Buffers;
use super::messages::{Result, element};
use super::schema::{Accessor, Draco, Meshopt};

/// No data that meshopt writes unpacks to more than this many times its size.
const MAX_MESHOPT_RATIO: usize = 1024;

/// Runs a decoder on `length` bytes that are aligned as it needs them.
fn decoded<T: Pod>(length: usize, decode: impl FnOnce(&mut [T]) -> bool) -> Result<Vec<u8>> {
    let mut words: Vec<T> = Vec::new();
    words.try_reserve_exact(length / size_of::<T>()).map_err(|cause| cause.to_string())?;
    words.resize(length / size_of::<T>(), T::zeroed());
    if decode(&mut words) { Ok(cast_slice(&words).to_vec()) } else { Err("its meshopt data is damaged".into()) }
}

pub fn unpack_meshopt(meshopt: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    let &Meshopt { count, byte_stride: stride, .. } = meshopt;
    let length: usize = count.saturating_mul(stride);
    if count > MAX_COUNT || length / MAX_MESHOPT_RATIO > packed.len() {
        return Err(format!("its meshopt data is too short for {count} elements"));
    }
    let attributes = |filter: fn(&mut [u32])| {
        decoded(length, |words: &mut [u32]| {
            vertexcodec::decode_vertex_buffer(cast_slice_mut(words), count, stride, packed)
                .map(|()| filter(words))
                .is_ok()
        })
    };
    let (mode, filter): (&str, &str) = (&meshopt.mode, meshopt.filter.as_deref().unwrap_or("NONE"));
    // The other filters are for normals and colours.
    match (mode, filter, stride) {
        ("ATTRIBUTES", "NONE", 4..=256) if stride % 4 == 0 => attributes(|_| {}),
        ("ATTRIBUTES", "EXPONENTIAL", 4..=256) if stride % 4 == 0 => attributes(vertexfilter::decode_filter_exp),
        ("ATTRIBUTES", "QUATERNION", 8) => attributes(|words| vertexfilter::decode_filter_quat(cast_slice_mut(words))),
        ("TRIANGLES", "NONE", 2) if count % 3 == 0 => {
            decoded::<u16>(length, |indices| indexcodec::decode_index_buffer(indices, packed).is_ok())
        }
        ("TRIANGLES", "NONE", 4) if count % 3 == 0 => {
            decoded::<u32>(length, |indices| indexcodec::decode_index_buffer(indices, packed).is_ok())
        }
        ("INDICES", "NONE", 2) => {
            decoded::<u16>(length, |indices| indexcodec::decode_index_sequence(indices, packed).is_ok())
        }
        ("INDICES", "NONE", 4) => {
            decoded::<u32>(length, |indices| indexcodec::decode_index_sequence(indices, packed).is_ok())
        }
        _ => {
            Err(format!("meshopt has no geometry of {count} {mode} with the filter {filter} and a stride of {stride}"))
        }
    }
}

/// Gives the positions, and three indices for each triangle. `accessor` says what the positions' numbers mean.
pub fn unpack_draco(draco: &Draco, accessor: usize, buffers: &Buffers<'_>) -> Result<(Vec<[f32; 3]>, Vec<u32>)> {
    let &Accessor { component_type, normalized, .. } = element(&buffers.document.accessors, accessor, "accessor")?;
    let (mut packed, mut mesh) = (DecoderBuffer::new(buffers.view(draco.buffer_view)?.0), draco_core::Mesh::new());
    MeshDecoder::new()
        .decode(&mut packed, &mut mesh)
        .map_err(|cause| format!("its Draco data cannot be read: {cause}"))?;
    let attribute = draco.attributes.position.and_then(|id| mesh.attribute_by_unique_id(id.try_into().ok()?));
    let mut numbers: Vec<f32> = attribute.ok_or("its Draco data has no positions")?.read_f32s(mesh.num_points(), 3);
    if normalized {
        let component = Component::new(component_type)?;
        numbers.iter_mut().for_each(|number| *number = component.normalized(*number));
    }
    Ok((numbers.as_chunks().0.to_vec(), mesh.faces().as_flattened().iter().map(|corner| corner.0).collect()))
}
