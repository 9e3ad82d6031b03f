//! The navmeshes that a crowd's walkers are on, each as it was when the last update began.

use std::sync::Arc;

use glam::DVec2;

use crate::error::Result;
use crate::navmesh::graph::Graph;
use crate::navmesh::{AgentSize, HeldSize};
use crate::tiles::Tile;
use crate::util::overdraft::on_credit;
use crate::util::storage::reserve;

/// One size's graph, and how it differs from that of the update before.
pub(super) struct NavmeshView {
    pub held: HeldSize,
    /// For a deck's navmesh: its frame, and the ordinary one of that size.
    pub frame: u16,
    pub shore: Option<HeldSize>,
    pub graph: Arc<Graph>,
    /// Both are sorted.
    changed_slots: Vec<u32>,
    pub changed_tiles: Vec<[i32; 2]>,
    walkers: usize,
}

impl NavmeshView {
    pub fn ordinary(&self) -> &HeldSize {
        self.shore.as_ref().unwrap_or(&self.held)
    }

    /// The ordinary size, and its navmesh as it is now.
    pub fn ordinary_graph(&self) -> Result<(&AgentSize, Arc<Graph>)> {
        let graph = self.shore.as_ref().map_or_else(|| self.latest_graph(), |shore| shore.size.navmesh.graph())?;
        Ok((&self.ordinary().size, graph))
    }

    pub fn has_changed(&self) -> bool {
        !self.changed_tiles.is_empty()
    }

    /// Whether the places in this slot have lost their meaning.
    pub fn has_slot_changed(&self, slot: u32) -> bool {
        self.changed_slots.binary_search(&slot).is_ok()
    }

    /// Whether a changed tile comes within about `margin` of the line between two points.
    pub fn has_changed_along(&self, ends: [DVec2; 2], margin: f64) -> bool {
        let (width, origin) = (self.graph.tolerances.tile_width, self.graph.tolerances.corner_of(Tile::default()));
        let ([from, to], reach) = (ends.map(|end| (end - origin) / width - 0.5), 0.5 + margin / width);
        let (low, high, along) = (from.min(to) - reach, from.max(to) + reach, to - from);
        let first: usize = self.changed_tiles.partition_point(|&[x, _]| f64::from(x) < low.x);
        let tiles = self.changed_tiles[first..].iter().map(|&[x, y]| DVec2::new(x.into(), y.into()));
        tiles.take_while(|tile| tile.x <= high.x).any(|tile| {
            (low.y..=high.y).contains(&tile.y) && along.perp_dot(tile - from).abs() <= reach * along.abs().element_sum()
        })
    }

    /// Whether a way between two points that is no longer than `length` could touch a changed tile.
    pub fn has_changed_between(&self, ends: [DVec2; 2], length: f64) -> bool {
        let width: f64 = self.graph.tolerances.tile_width;
        ends[0].distance(ends[1]) < length
            && self.changed_tiles.iter().any(|&[x, y]| {
                let low: DVec2 = self.graph.tolerances.corner_of(Tile { x, y });
                ends.iter().map(|end| end.distance(end.clamp(low, low + width))).sum::<f64>() < length
            })
    }

    /// The navmesh as it is now, but without a shift that another thread has made during this call.
    pub fn latest_graph(&self) -> Result<Arc<Graph>> {
        let latest: Arc<Graph> = self.held.size.navmesh.graph()?;
        if latest.tolerances.origin == self.graph.tolerances.origin {
            return Ok(latest);
        }
        Ok(on_credit(|| latest.shifted_as(&self.graph).map_or_else(|| Arc::clone(&latest), Arc::new)))
    }

    /// It takes in no other change.
    fn follow_shifts(&mut self, latest: &Graph) {
        if let Some(shifted) = on_credit(|| self.graph.shifted_as(latest).map(Arc::new)) {
            self.graph = shifted;
        }
    }

    /// Adds to the changes, which still hold those of an update that failed.
    fn catch_up(&mut self) -> Result<()> {
        let latest: Arc<Graph> = self.latest_graph()?;
        if !Arc::ptr_eq(&latest, &self.graph) {
            // The origin may have gone out and come back.
            self.follow_shifts(&latest);
            let count: usize = latest.changes_since(&self.graph).count();
            reserve(&mut self.changed_slots, count)?;
            reserve(&mut self.changed_tiles, count)?;
            for (slot, Tile { x, y }) in latest.changes_since(&self.graph) {
                self.changed_slots.push(slot);
                self.changed_tiles.push([x, y]);
            }
            self.changed_slots.sort_unstable();
            self.changed_tiles.sort_unstable();
            self.changed_tiles.dedup();
            self.graph = latest;
        }
        Ok(())
    }
}

/// A view keeps its number for as long as a walker is on it.
#[derive(Default)]
pub(super) struct NavmeshViews(Vec<Option<NavmeshView>>);

impl NavmeshViews {
    #[inline(always)]
    pub fn get(&self, number: u32) -> &NavmeshView {
        self.0[number as usize].as_ref().expect("a view lasts as long as its walkers")
    }

    pub fn get_mut(&mut self, number: u32) -> &mut NavmeshView {
        self.0[number as usize].as_mut().expect("a view lasts as long as its walkers")
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> + Clone {
        (0..).zip(&self.0).filter(|(_, view)| view.is_some()).map(|(number, _)| number)
    }

    /// Makes room for `join`.
    pub fn reserve(&mut self) -> Result<()> {
        reserve(&mut self.0, 1)
    }

    /// Counts one more walker of a size, and gives the number of its view. `graph` is that size's latest.
    pub fn join(&mut self, held: HeldSize, graph: &Arc<Graph>) -> u32 {
        let known: Option<usize> = self.find(&held).map(|number| number as usize);
        let number: usize = known.or_else(|| self.0.iter().position(Option::is_none)).unwrap_or(self.0.len());
        if number == self.0.len() {
            self.0.push(None);
        }
        let view: &mut NavmeshView = self.0[number].get_or_insert_with(|| NavmeshView {
            held,
            frame: 0,
            shore: None,
            graph: Arc::clone(graph),
            changed_slots: Vec::new(),
            changed_tiles: Vec::new(),
            walkers: 0,
        });
        view.walkers += 1;
        number as u32
    }

    /// Counts one more walker on a view that is there.
    pub fn rejoin(&mut self, number: u32) {
        self.0[number as usize].iter_mut().for_each(|view| view.walkers += 1);
    }

    /// The number of a size's view.
    pub fn find(&self, held: &HeldSize) -> Option<u32> {
        let is_own = |view: &NavmeshView| Arc::ptr_eq(&view.held.size, &held.size);
        self.0.iter().position(|view| view.as_ref().is_some_and(is_own)).map(|number| number as u32)
    }

    /// Gives whether the view has gone with that walker.
    pub fn leave(&mut self, number: u32) -> bool {
        let is_last = |view: &mut NavmeshView| {
            view.walkers -= 1;
            view.walkers == 0
        };
        self.0[number as usize].take_if(is_last).is_some()
    }

    pub fn follow_shifts(&mut self) -> Result<()> {
        self.0
            .iter_mut()
            .flatten()
            .try_for_each(|view| view.held.size.navmesh.graph().map(|latest| view.follow_shifts(&latest)))
    }

    pub fn catch_up(&mut self) -> Result<()> {
        self.0.iter_mut().flatten().try_for_each(NavmeshView::catch_up)
    }

    /// Call once every walker has heeded the changes.
    pub fn forget_changes(&mut self) {
        for view in self.0.iter_mut().flatten() {
            view.changed_slots.clear();
            view.changed_tiles.clear();
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let lists = |view: &NavmeshView| 4 * view.changed_slots.capacity() + 8 * view.changed_tiles.capacity();
        self.0.capacity() * size_of::<Option<NavmeshView>>() + self.0.iter().flatten().map(lists).sum::<usize>()
    }
}
