//! Which way is up.

/// The axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// +Y, as in Recast.
    #[default]
    Y,
    /// +Z.
    Z,
}

impl UpAxis {
    /// The index of the up coordinate.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Y => 1,
            Self::Z => 2,
        }
    }

    /// The index of the horizontal coordinate that is not x.
    pub(crate) fn across(self) -> usize {
        3 - self.index()
    }

    /// The unit vector that points up.
    pub(crate) fn vector(self) -> glam::Vec3 {
        glam::Vec3::AXES[self.index()]
    }
}
