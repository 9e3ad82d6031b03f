//! Searches on the polygon graph. Everything here is in Recast space, and distances are measured in plan.
//!
//! | Question | Answered by |
//! |---|---|
//! | Is the straight line clear? | `walk` |
//! | Is there a way at all, and if not, how near can one get? | `reach` |
//! | Which way is the shortest? | `intervals` |
//! | Which way is the cheapest, or which regions does a long way cross? | `portals`, then `corridor` |
//! | Which of those does this path need? | `planner` |

mod cell;
mod cone;
mod corridor;
mod coverage;
mod frontier;
mod intervals;
mod label;
mod memory;
mod planner;
mod portals;
mod reach;
mod root;
mod rules;
mod surroundings;
mod walk;
mod waypoints;

pub(crate) use self::intervals::PortalKey;
pub(crate) use self::memory::SearchMemory;
pub(crate) use self::planner::{Destination, Planner};
pub(crate) use self::rules::Rules;
pub(crate) use self::walk::{Stretch, WalkEnd};
pub(crate) use self::waypoints::{Exhausted, Waypoint, push_within};
