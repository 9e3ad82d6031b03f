//! What every saved format shares: a header, a checksum, and numbers that are read with their sizes checked.
//!
//! docs/formats.md describes the bytes.

use std::fmt::Display;
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use crate::error::{Error, ErrorKind, Result};
use crate::util::output::Output;
use crate::util::storage::large_vec;

const CHECKSUM_BYTES: usize = size_of::<u64>();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    reserved: u32,
    /// Of everything, the header and the checksum included.
    size: u64,
}

/// One kind of saved data.
pub(crate) struct Format {
    /// For messages.
    pub name: &'static str,
    pub magic: [u8; 8],
    /// The version that this release writes. It reads every version up to this one.
    pub version: u32,
}

/// Says what is wrong with saved data. [`Format::load`] adds what kind of data it was.
#[cold]
pub(crate) fn malformed(cause: impl Display) -> Error {
    Error::new(ErrorKind::Parse, cause.to_string())
}

/// Refuses saved data unless `holds`.
#[inline(always)]
pub(crate) fn require(holds: bool, cause: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(malformed(cause)) }
}

/// Takes a refusal by one of the library's own checks as a fault in saved data.
pub(crate) fn as_malformed<T>(checked: Result<T>) -> Result<T> {
    checked.map_err(|cause| if cause == Error::out_of_memory() { cause } else { malformed(cause) })
}

impl Format {
    /// `write` runs twice, first to measure, and must write the same both times.
    pub fn save(&self, write: impl Fn(&mut Writer<'_>) -> Result<()>) -> Result<Vec<u8>> {
        let size: usize = Self::measure(&write)?;
        let mut bytes: Vec<u8> = large_vec(size)?;
        bytes.resize(size, 0);
        self.fill(&mut bytes, &write)?;
        Ok(bytes)
    }

    /// As `save`, into the start of a buffer. `size` is set even if that is too small.
    pub fn save_into(
        &self,
        mut bytes: Output<'_, u8>,
        size: &mut usize,
        write: impl Fn(&mut Writer<'_>) -> Result<()>,
    ) -> Result<()> {
        *size = Self::measure(&write)?;
        if *size > bytes.len() {
            let (name, capacity) = (self.name, bytes.len());
            let message: String = format!("the {name} has {size} bytes, but the buffer's capacity is {capacity}");
            return Err(Error::new(ErrorKind::BufferTooSmall, message));
        }
        self.fill(bytes.fill_start(*size, 0), &write)
    }

    /// Checks the header and the checksum, and then lets `read` take what is between them, all of it.
    pub fn load<T>(&self, bytes: &[u8], read: impl FnOnce(&mut Reader<'_>) -> Result<T>) -> Result<T> {
        let loaded: Result<T> = self.open(bytes).and_then(|mut reader| {
            let value: T = read(&mut reader)?;
            require(reader.bytes.is_empty(), "it has bytes left over")?;
            Ok(value)
        });
        loaded.map_err(|cause| Error::new(cause.kind(), format!("the {} cannot be loaded: {cause}", self.name)))
    }

    fn open<'a>(&self, bytes: &'a [u8]) -> Result<Reader<'a>> {
        check_byte_order()?;
        if !self.magic.starts_with(&bytes[..bytes.len().min(self.magic.len())]) {
            return Err(malformed(format_args!("it does not start as a {} does", self.name)));
        }
        let mut reader = Reader { bytes, version: self.version };
        let Header { version, reserved, size, .. } = reader.take()?;
        if size != bytes.len() as u64 {
            return Err(malformed(format_args!("it has {} bytes, but says that it has {size}", bytes.len())));
        }
        let (content, checksum) = reader.bytes.split_last_chunk().ok_or_else(cut_short)?;
        let is_intact: bool =
            XxHash3_64::oneshot(&bytes[..bytes.len() - CHECKSUM_BYTES]) == u64::from_le_bytes(*checksum);
        require(is_intact, "it is damaged, as its checksum is wrong")?;
        if !(1..=self.version).contains(&version) || reserved != 0 {
            let known: u32 = self.version;
            return Err(malformed(format_args!(
                "its format is version {version}, and this release reads up to {known}"
            )));
        }
        Ok(Reader { bytes: content, version })
    }

    fn measure(write: &impl Fn(&mut Writer<'_>) -> Result<()>) -> Result<usize> {
        check_byte_order()?;
        let mut writer = Writer { bytes: None, size: size_of::<Header>() };
        write(&mut writer)?;
        writer.size.checked_add(CHECKSUM_BYTES).ok_or_else(|| Error::limit("out of memory"))
    }

    fn fill(&self, bytes: &mut [u8], write: &impl Fn(&mut Writer<'_>) -> Result<()>) -> Result<()> {
        let header = Header { magic: self.magic, version: self.version, reserved: 0, size: bytes.len() as u64 };
        let mut writer = Writer { bytes: Some(bytes), size: 0 };
        writer.put(header);
        write(&mut writer)?;
        seal(bytes);
        Ok(())
    }
}

/// Writes the checksum into the last bytes.
pub(crate) fn seal(bytes: &mut [u8]) {
    let (content, checksum) = bytes.split_at_mut(bytes.len() - CHECKSUM_BYTES);
    checksum.copy_from_slice(&XxHash3_64::oneshot(content).to_le_bytes());
}

/// Numbers are copied as they lie in memory.
fn check_byte_order() -> Result<()> {
    if cfg!(target_endian = "little") {
        Ok(())
    } else {
        Err(Error::limit("saved data needs a little-endian processor"))
    }
}

fn cut_short() -> Error {
    malformed("it is cut short, or one of its counts is false")
}

/// Appends values with nothing between them, or only adds up their sizes.
pub(crate) struct Writer<'a> {
    bytes: Option<&'a mut [u8]>,
    size: usize,
}

impl Writer<'_> {
    #[inline]
    pub fn put<T: Pod>(&mut self, value: T) {
        self.put_all(&[value]);
    }

    #[inline]
    pub fn put_all<T: Pod>(&mut self, values: &[T]) {
        if let Some(bytes) = self.room(size_of_val(values)) {
            bytes.copy_from_slice(bytemuck::cast_slice(values));
        }
    }

    /// The next bytes, which are zero. There are none while measuring, so the work of filling them can be skipped.
    #[inline]
    pub fn room(&mut self, size: usize) -> Option<&mut [u8]> {
        let start: usize = self.size;
        self.size = start.saturating_add(size);
        self.bytes.as_deref_mut().map(|bytes| &mut bytes[start..][..size])
    }
}

/// The bytes that have yet to be read. They may have any alignment.
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    /// The version of the format that they are in.
    pub version: u32,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn take<T: Pod>(&mut self) -> Result<T> {
        let Some((bytes, rest)) = self.bytes.split_at_checked(size_of::<T>()) else { return Err(cut_short()) };
        self.bytes = rest;
        Ok(bytemuck::pod_read_unaligned(bytes))
    }

    /// A word that is 0 or 1.
    pub fn take_flag(&mut self) -> Result<bool> {
        let word: u32 = self.take()?;
        require(word <= 1, "a flag is neither 0 nor 1")?;
        Ok(word == 1)
    }

    pub fn take_count(&mut self) -> Result<usize> {
        Ok(self.take::<u32>()? as usize)
    }

    /// Allocates nothing, so a false count is refused before it can cost any memory.
    pub fn take_array<T: Pod>(&mut self, count: usize) -> Result<Array<'a, T>> {
        let parts = count.checked_mul(size_of::<T>()).and_then(|size| self.bytes.split_at_checked(size));
        let (bytes, rest) = parts.ok_or_else(cut_short)?;
        self.bytes = rest;
        Ok(Array { bytes, count, element: PhantomData })
    }

    /// A count, and then that many values.
    pub fn take_list<T: Pod>(&mut self) -> Result<Array<'a, T>> {
        let count: usize = self.take_count()?;
        self.take_array(count)
    }

    pub fn skip_rest(&mut self) {
        self.bytes = &[];
    }
}

/// Values that are still in the saved bytes, at any alignment.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a, T> {
    bytes: &'a [u8],
    count: usize,
    element: PhantomData<T>,
}

impl<'a, T: Pod> Array<'a, T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> T {
        bytemuck::pod_read_unaligned(&self.bytes[index * size_of::<T>()..][..size_of::<T>()])
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + use<'a, T> {
        self.bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// The same bytes as values of a smaller type.
    #[inline(always)]
    pub fn flattened<Part: Pod>(&self) -> Array<'a, Part> {
        Array { bytes: self.bytes, count: self.bytes.len() / size_of::<Part>(), element: PhantomData }
    }

    pub fn to_vec(self) -> Result<Vec<T>> {
        let mut values: Vec<T> = large_vec(self.count)?;
        values.extend(self.iter());
        Ok(values)
    }
}
