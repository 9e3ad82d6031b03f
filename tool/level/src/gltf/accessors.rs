//! Reads accessors: strided or packed, sparse or dense, and of any type of number.

use super::buffers::Buffers;
use super::messages::{Result, element};
use super::schema::{Accessor, Sparse};

/// The indices of the largest mesh. An accessor with no buffer view could otherwise ask for any amount of memory.
pub const MAX_COUNT: usize = 3 << 27;

#[derive(Clone, Copy)]
pub enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("{code} is no componentType")),
        })
    }

    fn for_indices(code: u32) -> Result<Self> {
        match Self::new(code)? {
            unsigned @ (Self::U8 | Self::U16 | Self::U32) => Ok(unsigned),
            _ => Err("indices must be unsigned integers".into()),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn number(self, bytes: &[u8], is_normalized: bool) -> f32 {
        let bits: u32 = self.bits(bytes);
        let number: f32 = match self {
            Self::F32 => f32::from_bits(bits),
            Self::I8 => (bits as i8).into(),
            Self::I16 => (bits as i16).into(),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
        };
        if is_normalized { self.normalized(number) } else { number }
    }

    pub fn normalized(self, number: f32) -> f32 {
        let largest: f32 = match self {
            Self::F32 => return number,
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX as f32,
        };
        (number / largest).max(-1.0)
    }
}

impl Buffers<'_> {
    pub fn vectors<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        self.with_accessor(index, &format!("VEC{N}"), |accessor| {
            let component = Component::new(accessor.component_type)?;
            self.read(accessor, N * component.size(), [0.0; N], |bytes| {
                std::array::from_fn(|axis| component.number(&bytes[axis * component.size()..], accessor.normalized))
            })
        })
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        self.with_accessor(index, "SCALAR", |accessor| {
            let component = Component::for_indices(accessor.component_type)?;
            self.read(accessor, component.size(), 0, |bytes| component.bits(bytes))
        })
    }

    fn with_accessor<T>(&self, index: usize, shape: &str, read: impl FnOnce(&Accessor) -> Result<T>) -> Result<T> {
        let accessor: &Accessor = element(&self.document.accessors, index, "accessor")?;
        if accessor.shape != shape {
            return Err(format!("accessor {index} is {}, but must be {shape}", accessor.shape));
        }
        if accessor.count > MAX_COUNT {
            return Err(format!("accessor {index} has {} elements, past the limit of {MAX_COUNT}", accessor.count));
        }
        read(accessor).map_err(|cause| format!("accessor {index}: {cause}"))
    }

    fn read<T: Copy>(&self, accessor: &Accessor, size: usize, zero: T, decode: impl Fn(&[u8]) -> T) -> Result<Vec<T>> {
        let &Accessor { buffer_view, byte_offset, count, .. } = accessor;
        let dense = buffer_view.map(|view| self.elements(view, byte_offset, size, count)).transpose()?;
        let mut values: Vec<T> = Vec::new();
        values.try_reserve_exact(count).map_err(|cause| cause.to_string())?;
        values.extend(dense.into_iter().flatten().map(&decode));
        values.resize(count, zero);
        if let Some(Sparse { count, indices, values: changes }) = &accessor.sparse {
            let component = Component::for_indices(indices.component_type)?;
            let places = self.elements(indices.buffer_view, indices.byte_offset, component.size(), *count)?;
            for (place, change) in places.zip(self.elements(changes.buffer_view, changes.byte_offset, size, *count)?) {
                let place = component.bits(place) as usize;
                *values.get_mut(place).ok_or_else(|| format!("its sparse index {place} is past its end"))? =
                    decode(change);
            }
        }
        Ok(values)
    }

    /// The bytes of each of `count` elements.
    fn elements(&self, view: usize, offset: usize, size: usize, count: usize) -> Result<impl Iterator<Item = &[u8]>> {
        let (bytes, stride) = self.view(view)?;
        let stride: usize = stride.unwrap_or(size);
        if stride < size {
            return Err(format!("buffer view {view} has a stride of {stride} for elements of {size} bytes"));
        }
        let length: usize = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes: Option<&[u8]> = bytes.get(offset..).and_then(|rest| rest.get(..length));
        Ok(bytes.ok_or_else(|| format!("it reaches past the end of buffer view {view}"))?.chunks(stride))
    }
}
