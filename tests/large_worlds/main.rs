//! Large worlds and servers: several focuses, shifts of the origin, and meshes that deform.
#![cfg(feature = "navigator")]

mod focuses;
mod support;
