//! Every query, each in a file or a folder of its own. A query walks a scene, takes candidates from each shape, and
//! decides with the exact tests in `geometry`.
//!
//! All paths of a query give the same answer, and differ only in how they find candidates. Sweeps, overlaps and closest
//! points get theirs from `midphase`. Where there are solids, `solids` tells whether a shape is inside one, and `way_out`
//! how it gets clear. Ground placement is a series of clamps and sweeps.

mod batch;
mod contact;
mod listing;
mod midphase;
mod options;
mod ranking;
mod solids;
mod way_out;

mod clamp;
mod closest_point;
mod ground_placement;
mod movement;
mod overlap;
mod ray;
mod sweep;

#[cfg(test)]
mod tests;

pub(crate) use batch::answer_each;
pub(crate) use clamp::ClampAnswer;
pub use ground_placement::{Ground, GroundOptions};
pub(crate) use movement::MoveRules;
pub use movement::{CapsuleMove, Character, CharacterResult, MoveOptions, MoveResult};
pub use options::{Filter, QueryOptions};
pub use overlap::TouchedTriangle;
