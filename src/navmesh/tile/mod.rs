//! The bytes of a Detour tile.
//!
//! Tiles for 32-bit and 64-bit polygon refs differ only in the size of their link array, which is all zeros until the
//! tile joins a navmesh. So a tile is kept without that array, and gets one of either size when it is written out.

pub(crate) mod layout;
mod links;
mod reframing;
mod saved;

use bytemuck::cast_slice;

use self::layout::Header;
pub(crate) use self::layout::{Across, RecastLink, Sections};
pub(crate) use self::reframing::Reframing;

/// A tile with no link array. Words keep the alignment that its structs need.
#[derive(Debug, PartialEq)]
pub(crate) struct TileData(Box<[u32]>);

impl TileData {
    /// The header's counts must be those of the arrays.
    pub fn new(sections: &Sections<'_>) -> Self {
        let Sections { header, vertices, polygons, details, detail_vertices, triangles, tree, connections } = *sections;
        let arrays: [&[u8]; 8] = [
            bytemuck::bytes_of(header),
            cast_slice(vertices),
            cast_slice(polygons),
            cast_slice(details),
            cast_slice(detail_vertices),
            cast_slice(triangles),
            cast_slice(tree),
            cast_slice(connections),
        ];
        let mut words: Box<[u32]> = vec![0; arrays.iter().map(|array| array.len() / 4).sum()].into();
        arrays.iter().fold(bytemuck::cast_slice_mut(&mut words), |rest: &mut [u8], array| {
            let (start, rest) = rest.split_at_mut(array.len());
            start.copy_from_slice(array);
            rest
        });
        Self(words)
    }

    /// The size of the tile for polygon refs of this many bits.
    pub fn size(&self, ref_bits: u32) -> usize {
        self.bytes().len() + self.header().link_bytes(ref_bits)
    }

    /// Fills `bytes`, which has the tile's `size`.
    pub fn write(&self, ref_bits: u32, bytes: &mut [u8]) {
        let (head, tail) = self.bytes().split_at(self.header().links_offset());
        let tail_start = head.len() + self.header().link_bytes(ref_bits);
        bytes[..head.len()].copy_from_slice(head);
        bytes[head.len()..tail_start].fill(0);
        bytes[tail_start..].copy_from_slice(tail);
    }

    /// Off-mesh links included.
    pub fn polygon_count(&self) -> usize {
        self.header().polygon_count as usize
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes().len()
    }

    pub fn sections(&self) -> Sections<'_> {
        Sections::new(self.bytes())
    }

    fn bytes(&self) -> &[u8] {
        cast_slice(&self.0)
    }

    fn header(&self) -> &Header {
        bytemuck::from_bytes(&self.bytes()[..size_of::<Header>()])
    }
}
