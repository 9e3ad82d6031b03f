//! Whether a document asks for a version or an extension without which its geometry would be misread.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::messages::Result;

const READ_EXTENSIONS: [&str; 5] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// An extension's name is its vendor, its topic and the rest. These topics leave the triangles as they are. A node that is
/// not drawn is as solid as any other.
const HARMLESS_TOPICS: &str = "animation audio blend image implicit interactivity lightmap lights materials node physics \
    technique techniques texture xmp";

type Extensions = Option<BTreeMap<String, IgnoredAny>>;

/// What says whether the rest can be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asset {
    version: String,
    min_version: Option<String>,
}

/// The document or one of its parts that hold geometry, with the extensions that it has.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Extended {
    extensions: Extensions,
    nodes: Vec<Self>,
    meshes: Vec<Self>,
    primitives: Vec<Self>,
    accessors: Vec<Self>,
    buffer_views: Vec<Self>,
    buffers: Vec<Self>,
}

impl Extended {
    fn has(&self, extension: &str) -> bool {
        self.extensions.as_ref().is_some_and(|extensions| extensions.contains_key(extension))
    }

    fn has_in_geometry(&self, extension: &str) -> bool {
        let lists = [&self.nodes, &self.meshes, &self.primitives, &self.accessors, &self.buffer_views, &self.buffers];
        lists.into_iter().flatten().any(|part| part.has(extension) || part.has_in_geometry(extension))
    }
}

fn is_known(extension: &str) -> bool {
    READ_EXTENSIONS.contains(&extension)
        || extension.split('_').nth(1).is_some_and(|topic| HARMLESS_TOPICS.split(' ').any(|known| known == topic))
}

impl Requirements {
    pub fn check(self, json: &str) -> Result<()> {
        let Self { asset: Asset { version, min_version }, extensions_required: mut lacking } = self;
        if version.split('.').next() != Some("2") {
            return Err(format!("it is glTF {version}, and only version 2 is read"));
        }
        if let Some(least) = min_version.filter(|least| least.split('.').nth(1).is_some_and(|minor| minor != "0")) {
            return Err(format!("its minVersion is {least}, and only glTF 2.0 is read: export it as that"));
        }
        lacking.retain(|extension| !is_known(extension));
        if !lacking.is_empty()
            && let Ok(document) = serde_json::from_str::<Extended>(json)
        {
            // One with no data at all may change what the geometry means, as quantization does.
            lacking.retain(|extension| !document.has(extension) || document.has_in_geometry(extension));
        }
        match lacking.is_empty() {
            true => Ok(()),
            false => Err(format!("it needs {}, which underfoot lacks: export it without that", lacking.join(" and "))),
        }
    }
}
