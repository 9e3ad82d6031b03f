//! A stored tile: the bytes that a store keeps under one key.

use std::io;
use std::sync::Arc;

use crate::error::Result;
use crate::navmesh::tile::TileData;
use crate::saved::{Format, require};

const FORMAT: Format = Format { name: "stored tile", magic: *b"UFTILE\r\n", version: 1 };
/// More than the largest tile that Detour can hold.
const MAX_BYTES: u64 = 48 << 20;

pub(crate) type Key = [u8; 16];
/// `None` for a tile in which nothing is walkable.
pub(crate) type Finished = Option<Arc<TileData>>;

pub(super) fn encode(key: &Key, tile: &Finished) -> Result<Vec<u8>> {
    FORMAT.save(|writer| {
        writer.put(*key);
        writer.put(u32::from(tile.is_some()));
        tile.iter().for_each(|data| data.save(writer));
        Ok(())
    })
}

pub(super) fn decode(key: &Key, bytes: &[u8]) -> Result<Finished> {
    FORMAT.load(bytes, |reader| {
        require(reader.take::<Key>()? == *key, "it belongs to another key")?;
        reader.take_flag()?.then(|| TileData::load(reader).map(Arc::new)).transpose()
    })
}

/// Room for a stored tile that is said to have this size. A false size is refused before it costs any memory.
pub(crate) fn buffer_for(size: u64) -> io::Result<Vec<u8>> {
    if size > MAX_BYTES {
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("no stored tile has {size} bytes")));
    }
    let mut bytes: Vec<u8> = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    bytes.resize(size as usize, 0);
    Ok(bytes)
}
