//! An OBJ file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{CoderResult, Decoder, UTF_8};

use crate::error::Result;
use crate::util::storage::out_of_memory;

/// UTF-8, or UTF-16 after its byte-order mark. This is `Encoding::decode`, but for an allocation that may fail.
pub(super) fn decode(mut bytes: &[u8]) -> Result<Cow<'_, str>> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Ok(text.strip_prefix('\u{feff}').unwrap_or(text).into());
    }
    let (mut decoder, mut text): (Decoder, String) = (UTF_8.new_decoder(), String::new());
    loop {
        text.try_reserve_exact(bytes.len() + 16).map_err(out_of_memory)?;
        let (result, read, _) = decoder.decode_to_string(bytes, &mut text, true);
        if result == CoderResult::InputEmpty {
            return Ok(text.into());
        }
        bytes = &bytes[read..];
    }
}
