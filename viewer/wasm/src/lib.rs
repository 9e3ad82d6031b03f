//! The library as the viewer's worker calls it: one level, and requests about it in JSON.
//!
//! The other side is viewer/src/worker/library.ts, and the replies' types are in viewer/src/model.ts.

mod answers;
mod crowd;
#[allow(unsafe_code)]
mod host;
mod level;
mod navmesh;
mod request;
mod scene;

type Point = [f32; 3];
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
type Reply = Result<serde_json::Value>;
