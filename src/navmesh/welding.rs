//! The navmesh as one triangle mesh with no T-junctions, for engines that join triangles by their shared edges.
//!
//! Polygons meet along parts of their edges, and each has height samples of its own. So wherever the graph lets a path
//! cross, both polygons get a vertex at every point at which either has one, and those two become one.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::export::chosen_tiles;
use super::graph::{Graph, PolygonRef, closest_on_segment, with_ends};
use super::set::NavmeshSet;
use crate::error::Result;
use crate::tiles::RecastPoint;
use crate::util::disjoint_sets::DisjointSets;

/// A navmesh in which two triangles share an edge, with both its vertices, exactly where one leads to the other.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WeldedMesh {
    /// In world space.
    pub positions: Vec<[f32; 3]>,
    /// Indices of positions, counter-clockwise from above.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's area.
    pub areas: Vec<u8>,
}

impl NavmeshSet {
    /// An agent's whole navmesh, welded. Off-mesh links are not in it: [`list_links`](Self::list_links) gives those.
    pub fn welded_mesh(&self, agent: u32) -> Result<WeldedMesh> {
        let (grid, graph) = (self.grid(), self.agent(agent)?.navmesh.graph()?);
        let mut mesh = WeldedMesh::default();
        Welder::run(&graph, agent).append_to(&mut mesh, |point| grid.to_world(point));
        self.for_each_deck(agent, &graph, |deck, own, pose| {
            let welder = Welder::run(&*deck.agent(own)?.navmesh.graph()?, own);
            welder.append_to(&mut mesh, |point| pose.to_world(deck.grid().to_world(point)));
            Ok(())
        })?;
        Ok(mesh)
    }
}

#[derive(Clone, Copy)]
struct Triangle {
    corners: [u32; 3],
    /// Whether the side from each corner to the next is on the polygon's outline.
    on_outline: [bool; 3],
}

/// One polygon's triangles.
struct Patch {
    area: u8,
    triangles: Vec<Triangle>,
}

impl Patch {
    /// Each side on the outline: its triangle, and the corner at which it starts.
    fn outline(&self) -> impl Iterator<Item = (usize, usize)> {
        let sides = (0..self.triangles.len()).flat_map(|triangle| [0, 1, 2].map(|corner| (triangle, corner)));
        sides.filter(|&(triangle, corner)| self.triangles[triangle].on_outline[corner])
    }

    fn ends(&self, (triangle, corner): (usize, usize)) -> [u32; 2] {
        [corner, (corner + 1) % 3].map(|corner| self.triangles[triangle].corners[corner])
    }

    /// Cuts a triangle in two, from a new vertex on one side to the opposite corner.
    fn split(&mut self, (triangle, corner): (usize, usize), vertex: u32) {
        let (next, last) = ((corner + 1) % 3, (corner + 2) % 3);
        let (mut first, mut second) = (self.triangles[triangle], self.triangles[triangle]);
        (first.corners[next], first.on_outline[next]) = (vertex, false);
        (second.corners[corner], second.on_outline[last]) = (vertex, false);
        self.triangles[triangle] = first;
        self.triangles.push(second);
    }
}

#[derive(Default)]
struct Welder {
    /// No two patches share one. `welds` says which are to become one.
    vertices: Vec<Vec3>,
    welds: DisjointSets,
    patches: Vec<Patch>,
}

impl Welder {
    fn run(graph: &Graph, agent: u32) -> Self {
        let mut welder = Self::default();
        let mut patches: FxHashMap<PolygonRef, usize> = FxHashMap::default();
        for polygon in chosen_tiles(graph, None).into_iter().flat_map(|tile| graph.entered_polygons(tile, agent)) {
            let patch: usize = welder.add_patch(graph, polygon);
            for (side, ends) in with_ends(graph.sides(polygon)).filter(|(side, _)| side.next_area != 0) {
                if let Some(&earlier) = patches.get(&side.next()) {
                    welder.weld([patch, earlier], ends, graph.tolerances.rounding(ends[0]));
                }
            }
            patches.insert(polygon, patch);
        }
        welder
    }

    fn add_vertex(&mut self, position: Vec3) -> u32 {
        let vertex = self.vertices.len() as u32;
        self.vertices.push(position);
        self.welds.0.push(vertex);
        vertex
    }

    fn add_patch(&mut self, graph: &Graph, polygon: PolygonRef) -> usize {
        let first: usize = self.vertices.len();
        let mut vertex_at = |position: Vec3| match self.vertices[first..].iter().position(|&other| other == position) {
            Some(found) => (first + found) as u32,
            None => self.add_vertex(position),
        };
        let triangles: Vec<Triangle> = graph
            .outlined_triangles(polygon)
            .map(|(corners, on_outline)| Triangle { corners: corners.map(&mut vertex_at), on_outline })
            .collect();
        self.patches.push(Patch { area: graph.area(polygon), triangles });
        self.patches.len() - 1
    }

    fn plan(&self, vertex: u32) -> DVec2 {
        self.vertices[vertex as usize].xz().as_dvec2()
    }

    /// Joins two patches along a stretch of their outlines. Points that are within `rounding` are the same.
    fn weld(&mut self, pair: [usize; 2], stretch: [DVec2; 2], rounding: f64) {
        let patches = pair.iter().map(|&patch| &self.patches[patch]);
        let outlines = patches.flat_map(|patch| patch.outline().map(|side| self.plan(patch.ends(side)[0])));
        let on_stretch = outlines.filter(|&point| closest_on_segment(stretch, point).distance(point) <= rounding);
        for point in on_stretch.chain(stretch).collect::<Vec<DVec2>>() {
            if let [Some(first), Some(second)] = pair.map(|patch| self.outline_vertex(patch, point, rounding)) {
                self.welds.join(first, second);
            }
        }
    }

    /// A patch's vertex at a point of its outline, which is made if it is missing.
    fn outline_vertex(&mut self, index: usize, point: DVec2, rounding: f64) -> Option<u32> {
        let patch: &Patch = &self.patches[index];
        let vertices = patch.outline().map(|side| patch.ends(side)[0]);
        let (gap, nearest) = least(vertices.map(|vertex| (self.plan(vertex).distance(point), vertex)))?;
        if gap <= rounding {
            return Some(nearest);
        }
        let gap_to = |side| closest_on_segment(patch.ends(side).map(|end| self.plan(end)), point).distance(point);
        let (_, side) = least(patch.outline().map(|side| (gap_to(side), side)))?;
        let [from, to]: [DVec3; 2] = patch.ends(side).map(|end| self.vertices[end as usize].as_dvec3());
        let [before, after] = [from, to].map(|end| end.xz().distance(point));
        let height: f64 = from.y + (to.y - from.y) * before / (before + after);
        let vertex: u32 = self.add_vertex(DVec3::new(point.x, height, point.y).as_vec3());
        self.patches[index].split(side, vertex);
        Some(vertex)
    }

    /// Polygons may differ in height where they meet, as on stairs. Their vertex is then at the highest.
    fn append_to(mut self, mesh: &mut WeldedMesh, to_world: impl Fn(RecastPoint) -> [f32; 3]) {
        for vertex in 0..self.vertices.len() {
            let (root, height) = (self.welds.root(vertex as u32) as usize, self.vertices[vertex].y);
            if height > self.vertices[root].y {
                self.vertices[root].y = height;
            }
        }
        let mut indices: Vec<Option<u32>> = vec![None; self.vertices.len()];
        for Patch { area, triangles } in &self.patches {
            for triangle in triangles {
                let roots @ [a, b, c] = triangle.corners.map(|corner| self.welds.root(corner) as usize);
                if a == b || b == c || c == a {
                    continue;
                }
                mesh.areas.push(*area);
                mesh.triangles.push(roots.map(|root| {
                    *indices[root].get_or_insert_with(|| {
                        mesh.positions.push(to_world(RecastPoint(self.vertices[root].into())));
                        mesh.positions.len() as u32 - 1
                    })
                }));
            }
        }
    }
}

fn least<T>(candidates: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    candidates.min_by(|first, second| first.0.total_cmp(&second.0))
}
