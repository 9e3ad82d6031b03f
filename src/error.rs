//! The one error type: a kind to branch on and a message that names the cause.

use std::{borrow::Cow, fmt};

const OUT_OF_MEMORY: &str = "out of memory";

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument has a value that the call cannot use.
    InvalidArgument,
    /// A file could not be read or written.
    Io,
    /// A file's content is malformed.
    Parse,
    /// No such object, agent or place.
    NotFound,
    /// The id is taken.
    AlreadyExists,
    /// The input is past a documented limit.
    Limit,
    /// An output buffer cannot hold the answer.
    BufferTooSmall,
    /// A fault in the library.
    Internal,
}

/// A failure and its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    /// What is at fault, and its index. Kept apart from the cause, so that a query can fail without allocating.
    subject: Option<(&'static str, Option<usize>)>,
    cause: Cow<'static, str>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, subject: None, cause: cause.into() }
    }

    pub(crate) fn invalid(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::InvalidArgument, cause)
    }

    pub(crate) fn limit(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    /// Names the array element at fault, as in "ray 3: the direction is zero".
    pub(crate) fn at(self, noun: &'static str, index: usize) -> Self {
        Self { subject: Some((noun, Some(index))), ..self }
    }

    /// Names the argument at fault, as in "hits is NULL".
    pub(crate) fn about(self, name: &'static str) -> Self {
        Self { subject: Some((name, None)), ..self }
    }

    /// The error for any failed allocation. It needs no memory itself.
    pub(crate) fn out_of_memory() -> Self {
        Self::limit(OUT_OF_MEMORY)
    }

    /// Whether the same call may succeed once there is more memory.
    #[cfg(any(test, feature = "navigator"))]
    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.cause == OUT_OF_MEMORY
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Some((noun, Some(index))) => write!(formatter, "{noun} {index}: ")?,
            Some((name, None)) => write!(formatter, "{name} ")?,
            None => {}
        }
        formatter.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// Refuses an option that is out of its range, by name.
#[cfg(feature = "navigator")]
pub(crate) fn check_range<T: PartialOrd + fmt::Display>(
    name: &str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end())))
}
