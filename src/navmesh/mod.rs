//! Navmeshes: their tiles, the polygon graph, off-mesh links, searches, queries and the saved form.
//!
//! It knows neither a world nor a baker. Tiles come in as finished bytes.

mod agent;
mod agent_size;
mod agents;
mod decks;
mod entry_points;
mod export;
mod exported_tiles;
pub(crate) mod graph;
mod identities;
mod landmarks;
mod link_curve;
mod link_edits;
mod links;
mod listing;
mod obj_dump;
mod path_types;
mod position;
mod query;
mod saved;
pub(crate) mod search;
mod search_pool;
mod set;
mod settings;
pub(crate) mod tile;
mod welding;

pub use self::agent::AgentOptions;
pub(crate) use self::agent::AgentSettings;
pub(crate) use self::agent_size::AgentSize;
pub(crate) use self::decks::{Deck, DeckPose, Hull, Mooring, Seeker};
pub use self::export::{DetourParams, NavmeshTriangle};
pub(crate) use self::identities::Identity;
pub(crate) use self::landmarks::TableWork;
pub(crate) use self::link_curve::LinkCurve;
pub(crate) use self::link_curve::MAX_CURVE_POINTS;
pub use self::links::{DROP_LINK, JUMP_LINK, LinkOptions, LinkState};
pub use self::listing::{NavmeshIsland, NavmeshLink};
pub use self::path_types::{FoundPath, PathCorner, PathRequest, PathStatus, PathSummary};
pub(crate) use self::position::checked_position;
pub use self::query::{DistanceField, FieldSample, FieldTriangle, NavmeshRayHit, NavmeshWall, PathOptions};
pub(crate) use self::query::{SearchRange, off_navmesh};
pub(crate) use self::set::HeldSize;
pub use self::set::NavmeshSet;
pub use self::settings::PolyRefWidth;
pub(crate) use self::settings::{NavmeshSettings, QueryLimits};
pub use self::welding::WeldedMesh;
