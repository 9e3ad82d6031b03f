//! A document's buffers. Each is read when geometry first needs it, from the file itself or from one near it.

use std::cell::OnceCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::compression;
use super::messages::{Result, element};
use super::schema::{Buffer, BufferView, Document};
use crate::reading::Sibling;

pub struct Buffers<'a> {
    pub document: &'a Document,
    /// The chunk of a .glb.
    binary: Option<&'a [u8]>,
    sibling: Sibling<'a>,
    loaded: Vec<OnceCell<Result<Vec<u8>>>>,
    /// For each buffer view, if it is compressed.
    unpacked: Vec<OnceCell<Result<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, sibling: Sibling<'a>) -> Self {
        let [loaded, unpacked] =
            [document.buffers.len(), document.buffer_views.len()].map(|count| vec![OnceCell::new(); count]);
        Self { document, binary, sibling, loaded, unpacked }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view: &BufferView = element(&self.document.buffer_views, index, "buffer view")?;
        let part = |buffer: usize, offset: usize, length: usize| -> Result<&[u8]> {
            let bytes: Option<&[u8]> = self.buffer(buffer)?.get(offset..).and_then(|rest| rest.get(..length));
            bytes.ok_or_else(|| format!("buffer view {index} reaches past the end of buffer {buffer}"))
        };
        let bytes: &[u8] = match view.extensions.as_ref().and_then(|extensions| extensions.meshopt.as_ref()) {
            None => part(view.buffer, view.byte_offset, view.byte_length)?,
            Some(meshopt) => {
                let packed: &[u8] = part(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
                let unpacked = self.unpacked[index].get_or_init(|| compression::unpack_meshopt(meshopt, packed));
                unpacked.as_deref().map_err(|cause| format!("buffer view {index}: {cause}"))?
            }
        };
        Ok((bytes, view.byte_stride.filter(|&stride| stride > 0)))
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let Buffer { uri, byte_length } = element(&self.document.buffers, index, "buffer")?;
        let Some(uri) = uri else {
            return self.binary.filter(|_| index == 0).ok_or_else(|| format!("buffer {index} has no data"));
        };
        let loaded: &Result<Vec<u8>> = self.loaded[index].get_or_init(|| match uri.get(..5) {
            Some(scheme) if scheme.eq_ignore_ascii_case("data:") => decode(uri),
            _ => self.fetch(uri, *byte_length),
        });
        loaded.as_deref().map_err(|cause| format!("buffer {index}: {cause}"))
    }

    /// Only a relative path will do. An absolute one may name a share on the network.
    fn fetch(&self, uri: &str, length: u64) -> Result<Vec<u8>> {
        let [decoded, literal] = [&*percent_decode_str(uri).decode_utf8_lossy(), uri].map(|uri| uri.replace('\\', "/"));
        let has_scheme: bool = decoded.split('/').next().is_some_and(|first| first.contains(':'));
        if has_scheme || decoded.starts_with('/') {
            return Err(format!(
                "{uri:?} is not read: a buffer must be a local file with a relative path, or a data URI"
            ));
        }
        // Not every exporter escapes the percent signs in a file's name.
        let fetched = (self.sibling)(&decoded, length);
        fetched.or_else(|cause| (self.sibling)(&literal, length).map_err(|_| format!("{uri:?}: {cause}")))
    }
}

fn decode(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').ok_or("its data URI has no comma")?;
    let mut bytes: Vec<u8> = percent_decode_str(data).collect();
    if !kind.ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(bytes).map_err(|cause| format!("its data URI is damaged: {cause}"))
}
