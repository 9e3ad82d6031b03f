//! Why there is no level.

use std::fmt;

#[derive(Debug)]
pub enum Error {
    /// What is wrong with the file.
    File(String),
    /// A setting that is wrong, or does not suit the file.
    Setting(String),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::File(message) | Self::Setting(message)) = self;
        formatter.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::File(message)
    }
}

impl Error {
    /// With the file's name before it.
    pub fn in_file(self, name: &str) -> Self {
        match self {
            Self::File(message) => Self::File(format!("{name}: {message}")),
            setting => setting,
        }
    }
}
