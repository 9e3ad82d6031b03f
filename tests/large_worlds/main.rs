//! Large worlds and servers: several focuses, shifts of the origin, and meshes that deform.
#![cfg(feature = "navigator")]

mod crowds;
mod deforming;
mod focuses;
mod level;
mod shifts;
mod support;
