//! A crowd as bytes, for saved games and for rollback. docs/formats.md describes them.

mod fields;
mod reading;
mod transfer;

use std::cell::RefCell;

use self::transfer::Transfer;
use super::Crowd;
use super::dispatch::Turns;
use super::ground::Ground;
use super::layers::LAYERS;
use super::long_search::LongSearch;
use super::navmeshes::{NavmeshView, NavmeshViews};
use super::roster::own;
use super::shared_search::{Errand, Progress};
use super::simulation::Simulation;
use super::traits::PathTerms;
use super::walker::Footing;
use crate::error::Result;
use crate::geometry::{Transform, UpAxis};
use crate::navmesh::graph::Graph;
use crate::saved::{Format, Writer};
use crate::tiles::{Grid, Tile};
use crate::util::output::Output;

const FORMAT: Format = Format { name: "saved crowd", magic: *b"UFCRWD\r\n", version: 2 };
const MOST_COUNTED: usize = u32::MAX as usize;

impl Crowd {
    /// All that the crowd holds, for [`restore`](Self::restore). It changes nothing that the crowd will do.
    pub fn save(&self) -> Result<Vec<u8>> {
        let simulation = RefCell::new(self.lock()?);
        simulation.borrow_mut().prepare_to_save(&self.ground)?;
        FORMAT.save(|writer| simulation.borrow_mut().write(writer, &self.ground))
    }

    pub(crate) fn save_into(&self, bytes: Output<'_, u8>, size: &mut usize) -> Result<()> {
        let simulation = RefCell::new(self.lock()?);
        simulation.borrow_mut().prepare_to_save(&self.ground)?;
        FORMAT.save_into(bytes, size, |writer| simulation.borrow_mut().write(writer, &self.ground))
    }

    /// Replaces all that the crowd holds with what [`save`](Self::save) gave. On the same navmesh and world, and with the
    /// same options, the same calls then give the same bits as they did after the save. If it fails, nothing changes.
    ///
    /// If the world's origin has been shifted since the save, the crowd moves with it.
    pub fn restore(&self, bytes: &[u8]) -> Result<()> {
        let simulation: &mut Simulation = &mut *self.lock()?;
        simulation.frames.refresh(&self.navmeshes, &self.ground)?;
        let saved = FORMAT.load(bytes, |reader| reading::read(reader, &self.navmeshes, simulation))?;
        let origin: Tile = saved.origin;
        saved.replace(simulation)?;
        simulation.remainders.clear();
        // A loaded navmesh counts from the origin of the moment when it was saved.
        if self.ground.has_world() {
            self.ground.origin.set(origin);
        }
        self.follow_origin(simulation)
    }
}

/// What a saved position means.
fn grid_numbers(grid: Grid) -> [u32; 4] {
    [(grid.up_axis == UpAxis::Z).into(), grid.scale.to_bits(), grid.cell_size.to_bits(), grid.tile_size]
}

/// Tells most navmeshes from one another.
fn fingerprint(graph: &Graph) -> [u32; 2] {
    [graph.tile_count as u32, graph.polygon_count as u32]
}

fn counters(io: &mut impl Transfer, [updates, steps]: [&mut u64; 2], turns: &mut Turns) -> Result<()> {
    [updates, steps, &mut turns.plans, &mut turns.steps].into_iter().try_for_each(|count| io.counter(count))?;
    let [quick, long] = &mut turns.next;
    [quick, long, &mut turns.requests_expected].into_iter().try_for_each(|count| io.count(count, MOST_COUNTED))
}

fn flood(io: &mut impl Transfer, progress: &mut Progress) -> Result<()> {
    io.count(&mut progress.steps, MOST_COUNTED >> 2)?;
    io.count(&mut progress.credit, MOST_COUNTED)?;
    io.optional(&mut progress.full_at, Transfer::any)
}

fn write_terms(writer: &mut Writer<'_>, terms: &mut PathTerms, view: &NavmeshView) -> Result<()> {
    writer.put(terms.agent.number());
    writer.put(view.frame);
    fields::terms(writer, terms, &view.graph)
}

fn write_errand(writer: &mut Writer<'_>, errand: Option<&Errand>, views: &NavmeshViews) -> Result<()> {
    writer.put(u8::from(errand.is_some()));
    let Some(mut errand) = errand.cloned() else { return Ok(()) };
    write_terms(writer, &mut errand.terms, views.get(errand.view))?;
    writer.vec3(&mut errand.target)
}

impl Simulation {
    /// A restored crowd starts on the latest navmesh. So the changes since the last update are saved as yet to be heeded.
    fn prepare_to_save(&mut self, ground: &Ground) -> Result<()> {
        if self.frames.iter().any(|(_, frame)| frame.is_gone) {
            self.follow_anchors(ground);
            self.muster(ground)?;
        }
        self.views.catch_up()?;
        own(&mut self.dispatch.long).heed_changes(&self.views);
        for walker in self.roster.groups.iter_mut().flat_map(|group| &mut own(group).walkers) {
            walker.needs_place |= matches!(walker.footing, Footing::Navmesh)
                && self.views.get(walker.view).has_slot_changed(walker.place.polygon.slot);
        }
        Ok(())
    }

    fn write(&mut self, writer: &mut Writer<'_>, ground: &Ground) -> Result<()> {
        let Tile { x, y } = ground.origin.get();
        writer.put(grid_numbers(ground.grid));
        writer.put([x, y]);
        counters(writer, [&mut self.updates, &mut self.steps], &mut self.dispatch.turns)?;
        (0..LAYERS as u8).map(|layer| self.layers.of(layer)).for_each(|own| writer.put([own.ignores, own.gives_way]));

        writer.put(self.frames.iter().count() as u32);
        for (number, frame) in self.frames.iter() {
            writer.put(number);
            writer.put(frame.deck.object);
            fields::pose(writer, &mut Transform::from_affine(&frame.pose.outwards))?;
        }

        writer.put(self.roster.len() as u32);
        let (mut last, mut views) = (None::<(u32, PathTerms)>, 0_u32);
        for walker in self.roster.groups.iter_mut().flat_map(|group| &mut own(group).walkers) {
            let (graph, terms): (&Graph, _) = (&self.views.get(walker.view).graph, &mut walker.itinerary.terms);
            let is_new: bool = last.as_ref().is_none_or(|(view, last)| *view != walker.view || !last.are_like(terms));
            writer.put(u8::from(is_new));
            if is_new {
                write_terms(writer, terms, self.views.get(walker.view))?;
                last = Some((walker.view, terms.clone()));
            }
            fields::walker(writer, walker, graph)?;
        }
        // In the order of their first walkers, which is how reading numbers them.
        let count = self.views.numbers().count() as u32;
        for index in 0..self.roster.len() {
            let number: u32 = self.roster.walker(index).view;
            if views < count && (0..index).rev().all(|earlier| self.roster.walker(earlier).view != number) {
                let view = self.views.get(number);
                writer.put(fingerprint(&view.graph));
                writer.put(view.changed_tiles.len() as u32);
                writer.put_all(&view.changed_tiles);
                views += 1;
            }
        }

        let bodies = &mut self.bodies;
        writer.put(bodies.ids.len() as u32);
        for ((&id, disc), outline) in bodies.ids.iter().zip(&mut bodies.discs).zip(&mut bodies.outlines) {
            writer.put(id);
            fields::body(writer, disc, outline)?;
        }
        self.write_searches(writer)
    }

    fn write_searches(&mut self, writer: &mut Writer<'_>) -> Result<()> {
        let LongSearch { jobs, nodes, .. } = own(&mut self.dispatch.long);
        write_errand(writer, jobs.first().map(|job| &job.errand), &self.views)?;
        if let Some(job) = jobs.first_mut() {
            fields::job(writer, job)?;
            writer.put([nodes.limit as u32, nodes.all.len() as u32]);
            let graph: &Graph = &self.views.get(job.errand.view).graph;
            nodes.all.iter_mut().try_for_each(|node| fields::node(writer, node, graph))?;
        }
        for (number, planner) in self.dispatch.planners.iter_mut().enumerate() {
            if let Some((errand, mut progress)) = own(planner).shared.progress(&self.views) {
                write_errand(writer, Some(errand), &self.views)?;
                writer.put(number as u8);
                flood(writer, &mut progress)?;
            }
        }
        write_errand(writer, None, &self.views)
    }
}
