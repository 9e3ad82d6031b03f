//! What edits change, and the lock round it.

use std::ops::{Deref, DerefMut};

use super::objects::Objects;
use super::origin::Followers;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::UpAxis;
use crate::scene::Scene;
use crate::util::biased_lock::{BiasedLock, ReadGuard};
use crate::util::filter_guard::check_not_in_filter;

pub(super) struct State {
    pub scene: Scene,
    pub objects: Objects,
    /// How many objects the tables have room for.
    pub room: usize,
    /// Whether a clear keeps the tables.
    pub is_reserved: bool,
    pub followers: Followers,
}

pub(super) struct SharedState(BiasedLock<State>);

struct SceneGuard<'a>(ReadGuard<'a, State>);

impl Deref for SceneGuard<'_> {
    type Target = Scene;

    #[inline(always)]
    fn deref(&self) -> &Scene {
        &self.0.scene
    }
}

impl SharedState {
    pub fn new(up_axis: UpAxis) -> Self {
        Self(BiasedLock::new(State {
            scene: Scene::new(up_axis),
            objects: Objects::default(),
            room: 0,
            is_reserved: false,
            followers: Followers::new(),
        }))
    }

    #[inline(always)]
    pub fn read(&self) -> Result<ReadGuard<'_, State>> {
        check_not_in_filter()?;
        self.0.read().ok_or_else(broken_world)
    }

    #[inline(always)]
    pub fn scene(&self) -> Result<impl Deref<Target = Scene>> {
        self.read().map(SceneGuard)
    }

    #[inline]
    pub fn write(&self) -> Result<impl DerefMut<Target = State>> {
        check_not_in_filter()?;
        self.0.write().ok_or_else(broken_world)
    }

    pub fn is_poisoned(&self) -> bool {
        self.0.is_poisoned()
    }
}

/// What every call gives once a panic has poisoned one of a world's locks.
#[cold]
pub(super) fn broken_world() -> Error {
    Error::new(ErrorKind::Internal, "an earlier edit of this world failed halfway, so it refuses further use")
}
