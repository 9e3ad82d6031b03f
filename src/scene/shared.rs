//! The lock round a world's scene.

use std::ops::{Deref, DerefMut};

use super::Scene;
use crate::error::{Error, ErrorKind, Result};
use crate::util::biased_lock::BiasedLock;
use crate::util::filter_guard::check_not_in_filter;

pub(crate) struct SharedScene(BiasedLock<Scene>);

impl SharedScene {
    pub fn new(scene: Scene) -> Self {
        Self(BiasedLock::new(scene))
    }

    #[inline(always)]
    pub fn read(&self) -> Result<impl Deref<Target = Scene>> {
        check_not_in_filter()?;
        self.0.read().ok_or_else(broken_world)
    }

    pub fn write(&self) -> Result<impl DerefMut<Target = Scene>> {
        check_not_in_filter()?;
        self.0.write().ok_or_else(broken_world)
    }
}

/// What every call gives once a panic has poisoned one of a world's locks.
#[cold]
pub(crate) fn broken_world() -> Error {
    Error::new(ErrorKind::Internal, "an earlier edit of this world failed halfway, so it refuses further use")
}
