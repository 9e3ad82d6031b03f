//! The two levels of the graph that the search over portals runs on.

use glam::DVec2;

use super::frontier::Keyed;
use crate::navmesh::graph::{Graph, LinkEnd, PolygonRef, RegionRef, with_ends};

/// What the search goes from one of to the next: a polygon or a region.
pub(super) trait Cell: Keyed {
    /// How many pieces a portal as long as a tile is cut into: on cheap ground, and where the cost is high or changes.
    const PIECES: [f64; 2];
    /// Whether the ends of a portal where the cost changes get labels too.
    const LABELS_VERTICES: bool;
    /// Whether the search gets greedier as its memory runs out. A costlier way is then better than none.
    const HURRIES: bool;

    fn holding(graph: &Graph, polygon: PolygonRef) -> Self;
    /// Each way out on foot: its right and left ends, what lies beyond, and that one's area.
    fn portals(self, graph: &Graph) -> impl Iterator<Item = ([DVec2; 2], Self, u8)>;
    fn links(self, graph: &Graph) -> &[LinkEnd];
}

impl Cell for PolygonRef {
    const PIECES: [f64; 2] = [3.0, 8.0];
    const LABELS_VERTICES: bool = true;
    const HURRIES: bool = false;

    fn holding(_: &Graph, polygon: PolygonRef) -> Self {
        polygon
    }

    fn portals(self, graph: &Graph) -> impl Iterator<Item = ([DVec2; 2], Self, u8)> {
        with_ends(graph.sides(self)).map(|(side, ends)| (ends, side.next(), side.next_area))
    }

    fn links(self, graph: &Graph) -> &[LinkEnd] {
        graph.tile(self.slot).links(self.index)
    }
}

impl Cell for RegionRef {
    const PIECES: [f64; 2] = [0.0, 0.0];
    const LABELS_VERTICES: bool = false;
    const HURRIES: bool = true;

    fn holding(graph: &Graph, polygon: PolygonRef) -> Self {
        graph.region(polygon)
    }

    fn portals(self, graph: &Graph) -> impl Iterator<Item = ([DVec2; 2], Self, u8)> {
        let portals = graph.tile(self.slot).region_portals(self.index).iter();
        portals.map(|portal| (portal.ends.map(|end| end.as_dvec2()), portal.next, portal.next_area))
    }

    fn links(self, graph: &Graph) -> &[LinkEnd] {
        graph.tile(self.slot).region_links(self.index)
    }
}
