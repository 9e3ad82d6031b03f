//! The .glb container: a header, a chunk of JSON and a chunk of binary data.

use super::messages::Result;

const MAGIC: &[u8; 4] = b"glTF";
const VERSION: u32 = 2;
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

fn number_at(bytes: &[u8], offset: usize) -> Result<u32> {
    let number: Option<&[u8; 4]> = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    number.map(|&number| u32::from_le_bytes(number)).ok_or_else(cut_short)
}

fn cut_short() -> String {
    "the file is cut short".into()
}

/// Gives the JSON and the binary chunk. A file that is no .glb is all JSON.
pub fn unpack(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(MAGIC) {
        return Ok((bytes, None));
    }
    let version: u32 = number_at(bytes, 4)?;
    if version != VERSION {
        return Err(format!("it is glTF {version}, and only version {VERSION} is read"));
    }
    let mut rest: &[u8] = bytes.get(HEADER_BYTES..number_at(bytes, 8)? as usize).ok_or_else(cut_short)?;
    let (mut json, mut binary) = (None, None);
    while let Some((header, tail)) = rest.split_at_checked(CHUNK_HEADER_BYTES) {
        let chunk: &[u8];
        (chunk, rest) = tail.split_at_checked(number_at(header, 0)? as usize).ok_or_else(cut_short)?;
        json = json.or(header.ends_with(JSON).then_some(chunk));
        binary = binary.or(header.ends_with(BINARY).then_some(chunk));
    }
    Ok((json.ok_or("it has no JSON chunk")?, binary))
}

pub fn pack(json: &[u8], binary: &[u8]) -> Result<Vec<u8>> {
    let chunks = [(JSON, json, b' '), (BINARY, binary, 0)];
    let sizes = chunks.iter().map(|(_, data, _)| CHUNK_HEADER_BYTES + data.len().next_multiple_of(4));
    let size = u32::try_from(HEADER_BYTES + sizes.sum::<usize>()).map_err(|_| "a .glb holds at most 4 GiB")?;
    let mut bytes: Vec<u8> = [*MAGIC, VERSION.to_le_bytes(), size.to_le_bytes()].concat();
    bytes.try_reserve_exact(size as usize).map_err(|cause| cause.to_string())?;
    for (kind, data, padding) in chunks {
        bytes.extend((data.len().next_multiple_of(4) as u32).to_le_bytes());
        bytes.extend(kind);
        bytes.extend(data);
        bytes.resize(bytes.len().next_multiple_of(4), padding);
    }
    Ok(bytes)
}
