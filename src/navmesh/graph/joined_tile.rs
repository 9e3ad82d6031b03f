//! A tile as it stands in the graph: joined to its neighbours and to the links that end in it.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::baked_tile::{BakedTile, Bounds};
use super::islands::Part;
use super::link_end::LinkEnd;
use super::parts::{NextWall, Polygon, RegionPortal, RegionRef, Side, with_ends};
use super::seam::{Join, axis_along};
use super::shift::OwnFrame;
use super::tolerances::Tolerances;
use super::wall_corners::note_next_walls;
use crate::navmesh::tile::{Across, Reframing, Sections};
use crate::tiles::Tile;
use crate::util::simd::prefetch;

/// The tile across a seam, with its slot.
pub(super) type Neighbour<'a> = Option<(u32, &'a BakedTile)>;

/// Each part is shared, so that an edit copies only the one that it changes.
/// What searches read comes first, and `bounds` and `position` repeat the baked tile's to spare a wait for memory.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct JoinedTile {
    pub(super) polygons: Arc<[Polygon]>,
    pub(super) sides: Arc<[Side]>,
    /// By polygon, and so by region too.
    pub(super) links: Arc<[LinkEnd]>,
    pub(super) bounds: Arc<[Bounds]>,
    /// Leads up to each region's island.
    pub(super) islands: Arc<[Part]>,
    pub(super) position: Tile,
    pub(super) baked: Arc<BakedTile>,
    /// By region.
    pub(super) portals: Arc<[RegionPortal]>,
    /// From its own frame, in which `baked`, `bounds` and `joins` are, to the graph's.
    pub(super) reframing: Reframing,
    pub(super) joins: Arc<[Arc<[Join]>; 4]>,
    pub(super) own_frame: Arc<OwnFrame>,
    /// If the origin has moved since the last edit: `links` as they were then, and that origin.
    pub(super) links_as_joined: Option<(Arc<[LinkEnd]>, Tile)>,
    /// Another with each edit, and the same after a shift.
    pub(super) stamp: u64,
}

impl JoinedTile {
    /// It has no polygons until [`rejoin`](Self::rejoin) has run.
    pub(super) fn new(baked: Arc<BakedTile>) -> Self {
        Self {
            polygons: Arc::default(),
            sides: Arc::default(),
            links: Arc::default(),
            islands: vec![Part::ALONE; baked.region_count().into()].into(),
            portals: Arc::default(),
            joins: Default::default(),
            bounds: Arc::clone(&baked.bounds),
            reframing: Reframing::new(baked.tile, baked.tile, 0.0),
            own_frame: OwnFrame::of(&baked, Arc::default(), Arc::default()),
            links_as_joined: None,
            stamp: 0,
            position: baked.tile,
            baked,
        }
    }

    #[inline(always)]
    pub fn sides(&self, polygon: u16) -> &[Side] {
        &self.sides[self.polygons[usize::from(polygon)].sides()]
    }

    #[inline(always)]
    pub fn area(&self, polygon: u16) -> u8 {
        self.polygons[usize::from(polygon)].area()
    }

    #[inline(always)]
    pub fn is_steep(&self, polygon: u16) -> bool {
        self.polygons[usize::from(polygon)].is_steep()
    }

    pub(super) fn has_bytes_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.baked, &other.baked) || self.baked.data == other.baked.data
    }

    /// Whether the end of a wall, which is `to_corner` from `eye`, may hide some navmesh. `turn` is 1 if a path would
    /// turn left round it, and -1 if right.
    #[inline(always)]
    pub fn may_hide(&self, next: NextWall, eye: DVec2, to_corner: DVec2, turn: f64) -> bool {
        match next {
            NextWall::UNKNOWN => true,
            NextWall::INSIDE_CORNER => false,
            NextWall(side) => to_corner.perp_dot(self.sides[usize::from(side)].start.as_dvec2() - eye) * turn > 0.0,
        }
    }

    /// The height of a polygon at a point that is in it, or on its outline.
    #[inline]
    pub(super) fn height(&self, polygon: u16, point: DVec2) -> f32 {
        let Bounds { min, max } = self.bounds[usize::from(polygon)];
        if min.y == max.y { min.y } else { self.baked.height(polygon, point - self.reframing.offset) }
    }

    /// Asks for the memory that a query reads first, so that it waits once and not for each array in turn.
    #[inline]
    pub(super) fn prefetch(&self) {
        fn lines<T>(array: &[T], most: usize) {
            let start: *const u8 = array.as_ptr().cast();
            (0..(size_of_val(array) / 64 + 1).min(most)).for_each(|line| prefetch(start.wrapping_add(64 * line)));
        }
        lines(&self.polygons, 4);
        lines(&self.bounds, 8);
        lines(&self.sides, 20);
        lines(&self.islands, 1);
    }

    /// The ends of links in one polygon.
    #[inline(always)]
    pub fn links(&self, polygon: u16) -> &[LinkEnd] {
        if self.links.is_empty() { &[] } else { self.links_in(polygon..polygon + 1) }
    }

    pub fn region_links(&self, region: u16) -> &[LinkEnd] {
        if self.links.is_empty() { &[] } else { self.links_in(self.baked.polygons_of(region)) }
    }

    pub fn region_portals(&self, region: u16) -> &[RegionPortal] {
        let later: &[RegionPortal] = &self.portals[self.portals.partition_point(|portal| portal.from < region)..];
        &later[..later.partition_point(|portal| portal.from == region)]
    }

    fn links_in(&self, polygons: Range<u16>) -> &[LinkEnd] {
        let before = |polygon: u16| self.links.partition_point(|end| end.places[0].polygon.index < polygon);
        &self.links[before(polygons.start)..before(polygons.end)]
    }

    /// Makes the sides and the portals again from `joins`.
    pub(super) fn rejoin(&mut self, slot: u32, neighbours: [Neighbour<'_>; 4], tolerances: &Tolerances) {
        let sections: Sections<'_> = self.baked.data.sections();
        let mut renumbered: Vec<u16> = vec![0; self.baked.stored_index.len()];
        (0..).zip(&self.baked.stored_index).for_each(|(index, &stored)| renumbered[usize::from(stored)] = index);
        let (mut polygons, mut sides) = (Vec::<Polygon>::new(), Vec::<Side>::new());
        let mut portals: Vec<RegionPortal> = Vec::new();
        let area_of = |stored: usize| sections.ground_polygons()[stored].area();
        for (polygon, &stored) in (0..).zip(&self.baked.stored_index) {
            let (first_side, region) = (sides.len(), self.baked.regions[usize::from(polygon)]);
            for (ends, across) in sections.edges(stored.into()) {
                let ends @ [start, end] = ends.map(|[x, _, z]| Vec2::new(x, z));
                // Even an edge that makes no side is a portal, since the islands need each listed at both its ends.
                if let Across::Polygon(stored) = across {
                    let next = RegionRef { slot, index: self.baked.regions[usize::from(renumbered[stored])] };
                    let portal = RegionPortal { from: region, next, next_area: area_of(stored), ends };
                    portals.extend((next.index != region).then_some(portal));
                }
                match across {
                    // Far from the origin, two vertices can round to one.
                    _ if start == end && sides.len() > first_side => {}
                    Across::Polygon(next) => {
                        sides.push(Side {
                            start,
                            next_slot: slot,
                            next_index: renumbered[next],
                            next_area: area_of(next),
                        });
                    }
                    Across::Seam(seam) => self.split_edge(polygon, ends, seam, neighbours[seam], &mut sides),
                    Across::Wall => sides.push(wall(start)),
                }
            }
            let (area, is_steep) = (area_of(stored.into()), self.baked.slopes.is_steep(polygon));
            polygons.push(Polygon::new(first_side..sides.len(), area, is_steep, region));
        }
        note_next_walls(slot, &polygons, &mut sides);
        (self.polygons, self.sides) = (polygons.into(), sides.into());
        portals.extend(self.portals_on_seams(neighbours));
        portals.sort_by_key(|portal| portal.from);
        self.own_frame = OwnFrame::of(&self.baked, Arc::clone(&self.sides), portals.into());
        *self = self.in_frame(tolerances, tolerances.origin);
    }

    /// Cuts an edge on a seam into a side for each join, with walls between them.
    fn split_edge(&self, polygon: u16, ends: [Vec2; 2], seam: usize, next: Neighbour<'_>, sides: &mut Vec<Side>) {
        let ([mut start, end], axis) = (ends, axis_along(seam));
        if let Some((next_slot, next)) = next {
            let (rises, low, high) = (start[axis] < end[axis], start.min(end)[axis], start.max(end)[axis]);
            let joins: &[Join] = &self.joins[seam];
            let later: &[Join] = &joins[joins.partition_point(|join| join.polygon < polygon)..];
            let own: &[Join] = &later[..later.partition_point(|join| join.polygon == polygon)];
            let in_order = (0..own.len()).map(|index| own[if rises { index } else { own.len() - 1 - index }]);
            for Join { other, span, .. } in in_order.filter(|join| low <= join.span[0] && join.span[1] <= high) {
                let [from, to] = if rises { span } else { [span[1], span[0]] };
                if start[axis] != from {
                    sides.push(wall(start));
                    start[axis] = from;
                }
                let stored: usize = next.stored_index[usize::from(other)].into();
                let next_area: u8 = next.data.sections().ground_polygons()[stored].area();
                sides.push(Side { start, next_slot, next_index: other, next_area });
                start[axis] = to;
            }
        }
        if start[axis] != end[axis] || start == ends[0] {
            sides.push(wall(start));
        }
    }

    /// One for each pair of regions that are joined.
    fn portals_on_seams(&self, neighbours: [Neighbour<'_>; 4]) -> Vec<RegionPortal> {
        let mut portals: Vec<RegionPortal> = Vec::new();
        for from in 0..self.baked.region_count() {
            let mut on_seams: Vec<RegionPortal> = Vec::new();
            let sides = self.baked.polygons_of(from).flat_map(|polygon| with_ends(self.sides(polygon)));
            for (side, ends) in sides.filter(|(side, _)| side.next_area != 0) {
                let across = neighbours.iter().flatten().find(|&&(slot, _)| slot == side.next_slot);
                let Some(&(_, owner)) = across else { continue };
                let next = RegionRef { slot: side.next_slot, index: owner.regions[usize::from(side.next_index)] };
                let portal =
                    RegionPortal { from, next, next_area: side.next_area, ends: ends.map(|end| end.as_vec2()) };
                if let Some(RegionPortal { ends, .. }) = on_seams.iter_mut().find(|other| other.next == next) {
                    let leftwards: Vec2 = ends[1] - ends[0];
                    if (portal.ends[0] - ends[0]).dot(leftwards) < 0.0 {
                        ends[0] = portal.ends[0];
                    }
                    if (portal.ends[1] - ends[1]).dot(leftwards) > 0.0 {
                        ends[1] = portal.ends[1];
                    }
                } else {
                    on_seams.push(portal);
                }
            }
            portals.append(&mut on_seams);
        }
        portals
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<OwnFrame>()
            + size_of_val(&*self.joins)
            + self.moved_bytes()
            + self.baked.memory_bytes()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.sides)
            + size_of_val(&*self.links)
            + size_of_val(&*self.islands)
            + size_of_val(&*self.portals)
            + self.joins.iter().map(|joins| size_of_val(&**joins)).sum::<usize>()
    }
}

fn wall(start: Vec2) -> Side {
    Side::wall(start, [NextWall::UNKNOWN; 2])
}
