//! Searches on the polygon graph. Everything here is in Recast space.
//!
//! | Question | Answered by |
//! |---|---|
//! | Is the straight line clear? | `walk` |
//! | Is there a way at all, and if not, how near can one get? | `reach` |
//! | Which way is the shortest in plan? | `intervals` |
//! | Which way is the cheapest, with area costs and slopes? | `wavefront` and `ways`, then `corridor` or `smoothing` |
//! | What does the way cost from everywhere? | `wavefront` and `ways` |
//! | Which regions does a long way cross? | `outline` |
//! | How little could the rest cost, with teleporters? | `shortcuts` |
//! | Where is a wide link best crossed? | `wide_links` |
//! | Which of those does this path need? | `planner` |

mod bounded;
mod cone;
mod corridor;
mod coverage;
mod frontier;
mod intervals;
mod label;
mod memory;
mod outline;
mod planner;

mod reach;
mod rivals;
mod root;
mod rules;
mod sections;
mod shortcuts;
mod smoothing;
mod surroundings;
mod walk;
mod wavefront;
mod waypoints;
mod ways;
mod wide_links;
mod window;

pub(crate) use self::bounded::{Bounded, Growing, List};
pub(crate) use self::frontier::Keyed;
pub(crate) use self::intervals::PortalKey;
pub(crate) use self::memory::SearchMemory;
pub(crate) use self::planner::{Destination, Planner};
pub(crate) use self::rules::Rules;
pub(crate) use self::shortcuts::Shortcuts;
pub(crate) use self::walk::{Stretch, WalkEnd};
pub(crate) use self::wavefront::{Aim, Wavefront, WavefrontMemory};
pub(crate) use self::waypoints::{Exhausted, Waypoint};
pub(crate) use self::ways::Way;
