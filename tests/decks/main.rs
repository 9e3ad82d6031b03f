//! Ships, trains and lifts, objects that are attached to others, and journeys past the active tiles.
#![cfg(feature = "navigator")]

mod attachments;
mod departures;
mod harbour;
mod journeys;
mod moorings;
mod queries;
mod walkers;
