//! A document's buffers. Each is read when geometry first needs it, from the file itself or from one near it.

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::messages::{Result, element};
use super::schema::{Buffer, BufferView, Document};
use crate::files;

pub struct Buffers<'a> {
    pub document: &'a Document,
    /// The chunk of a .glb.
    binary: Option<&'a [u8]>,
    folder: &'a Path,
    loaded: Vec<OnceCell<Result<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, folder: &'a Path) -> Self {
        Self { document, binary, folder, loaded: vec![OnceCell::new(); document.buffers.len()] }
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let &BufferView { buffer, byte_offset, byte_length, byte_stride } =
            element(&self.document.buffer_views, index, "buffer view")?;
        let bytes: Option<&[u8]> = self.buffer(buffer)?.get(byte_offset..).and_then(|rest| rest.get(..byte_length));
        let bytes: &[u8] =
            bytes.ok_or_else(|| format!("buffer view {index} reaches past the end of buffer {buffer}"))?;
        Ok((bytes, byte_stride.filter(|&stride| stride > 0)))
    }

    fn buffer(&self, index: usize) -> Result<&[u8]> {
        let Buffer { uri, byte_length } = element(&self.document.buffers, index, "buffer")?;
        let Some(uri) = uri else {
            return self.binary.filter(|_| index == 0).ok_or_else(|| format!("buffer {index} has no data"));
        };
        let loaded: &Result<Vec<u8>> = self.loaded[index].get_or_init(|| match uri.get(..5) {
            Some(scheme) if scheme.eq_ignore_ascii_case("data:") => decode(uri),
            _ => files::read(&self.locate(uri)?, *byte_length).map_err(|cause| format!("{uri:?}: {cause}")),
        });
        loaded.as_deref().map_err(|cause| format!("buffer {index}: {cause}"))
    }

    /// Only a relative path will do. An absolute one may name a share on the network.
    fn locate(&self, uri: &str) -> Result<PathBuf> {
        let [decoded, literal] = [&*percent_decode_str(uri).decode_utf8_lossy(), uri].map(|uri| uri.replace('\\', "/"));
        let has_scheme: bool = decoded.split('/').next().is_some_and(|first| first.contains(':'));
        let is_rooted = |part: Component<'_>| matches!(part, Component::Prefix(_) | Component::RootDir);
        if has_scheme || Path::new(&decoded).components().any(is_rooted) {
            return Err(format!(
                "{uri:?} is not read: a buffer must be a local file with a relative path, or a data URI"
            ));
        }
        // Not every exporter escapes the percent signs in a file's name.
        let [decoded, literal] = [decoded, literal].map(|name| self.folder.join(name));
        Ok(if !decoded.exists() && literal.exists() { literal } else { decoded })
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
