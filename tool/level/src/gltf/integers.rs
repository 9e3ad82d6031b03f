//! Reads integers that may be written as `6.0` or `6e0`, as JSON allows.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Number;

/// An integer, or an option or a list of them.
pub trait Integers: Sized {
    type Written: for<'de> Deserialize<'de>;

    fn new(written: Self::Written) -> Result<Self, Number>;
}

macro_rules! integer {
    ($($type:ty),*) => {$(
        impl Integers for $type {
            type Written = Number;

            fn new(written: Number) -> Result<Self, Number> {
                let whole = || written.as_f64().filter(|&number| number as u64 as f64 == number).map(|number| number as u64);
                written.as_u64().or_else(whole).and_then(|number| number.try_into().ok()).ok_or(written)
            }
        }
    )*};
}
integer!(u32, u64, usize);

impl<T: Integers> Integers for Option<T> {
    type Written = Option<T::Written>;

    fn new(written: Self::Written) -> Result<Self, Number> {
        written.map(T::new).transpose()
    }
}

impl<T: Integers> Integers for Vec<T> {
    type Written = Vec<T::Written>;

    fn new(written: Self::Written) -> Result<Self, Number> {
        written.into_iter().map(T::new).collect()
    }
}

pub fn integers<'de, D: Deserializer<'de>, T: Integers>(deserializer: D) -> Result<T, D::Error> {
    T::new(T::Written::deserialize(deserializer)?)
        .map_err(|number| D::Error::custom(format_args!("{number} is no index or count")))
}
