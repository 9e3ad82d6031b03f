//! Adding, removing and switching off-mesh links. Each takes effect at once, with no bake.

use arrayvec::ArrayVec;

use super::agent_size::EDIT_BYTES;
use super::link_curve::{LinkCurve, MAX_CURVE_POINTS};
use super::links::{DROP_LINK, JUMP_LINK, Link, LinkOptions, LinkState, Links, missing};
use super::position::checked_position;
use super::set::NavmeshSet;
use crate::error::{Error, Result};
use crate::tiles::RecastPoint;
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;
use crate::util::overdraft::on_credit;
use crate::util::storage::check_room;

impl NavmeshSet {
    /// Adds an off-mesh link of any length between two places in world space. It lies idle while an end has no navmesh.
    pub fn add_link(&self, id: u32, start: [f32; 3], end: [f32; 3], options: &LinkOptions) -> Result<()> {
        self.add_wide_link(id, [start; 2], [end; 2], options)
    }

    /// Adds an off-mesh link between two segments, whose points may be in either order. A path crosses it straight over,
    /// from a share of one segment to the same share of the other, wherever that is shortest and both have navmesh.
    pub fn add_wide_link(
        &self,
        id: u32,
        start: [[f32; 3]; 2],
        end: [[f32; 3]; 2],
        options: &LinkOptions,
    ) -> Result<()> {
        let side = |side: usize| -> Result<[RecastPoint; 2]> {
            Ok([checked_position(self.grid(), start[side], "start")?, checked_position(self.grid(), end[side], "end")?])
        };
        let [mut first, mut second] = [side(0)?, side(1)?];
        if (second[0].plan() - first[0].plan()).dot(second[1].plan() - first[1].plan()) < 0.0 {
            std::mem::swap(&mut first[1], &mut second[1]);
        }
        if [DROP_LINK, JUMP_LINK].contains(&id) {
            return Err(Error::invalid(format!("a link's id cannot be {id}, which stands for a drop or a jump")));
        }
        check_room(EDIT_BYTES)?;
        let link = || Link { origin: self.origin.get(), ..Link::new([first, second], options) };
        self.edit_link(id, |links| links.add(id, link()).map(|()| true))
    }

    /// Removes an off-mesh link.
    pub fn remove_link(&self, id: u32) -> Result<()> {
        self.edit_link(id, |links| links.remove(id).map(|()| true))
    }

    /// Switches an off-mesh link on or off, as for a door that is locked.
    pub fn set_link_enabled(&self, id: u32, enabled: bool) -> Result<()> {
        self.edit_link(id, |links| links.set_enabled(id, enabled))
    }

    /// Keeps one agent from using an off-mesh link, or lets it again. The exclusion goes with the agent.
    pub fn set_link_excluded(&self, id: u32, agent: u32, excluded: bool) -> Result<()> {
        self.edit_link(id, |links| self.agent(agent).and_then(|_| links.set_excluded(id, agent, excluded)))
    }

    /// Whether an off-mesh link is joined to an agent's navmesh, and where.
    pub fn link_state(&self, agent: u32, id: u32) -> Result<LinkState> {
        let (size, grid) = (self.agent(agent)?, self.grid());
        let links = intact(self.links.lock())?;
        let link: &Link = links.get(id).ok_or_else(|| missing(id))?;
        let [start, end] = size.navmesh.link_positions(id)?.map(|end| end.map(|position| grid.to_world(position)));
        let joined: bool = start.and(end).is_some() && !link.excluded_agents.contains(&agent);
        Ok(LinkState { start, end, joined, enabled: link.is_enabled })
    }

    /// The way that an agent's feet take along a link, from the corner of a path that names it to the next corner. It is
    /// straight from each point to the next. Ground near an end may be up to a step higher, and is then walked on.
    pub fn link_curve(
        &self,
        agent: u32,
        id: u32,
        start: [f32; 3],
        end: [f32; 3],
    ) -> Result<impl ExactSizeIterator<Item = [f32; 3]> + use<>> {
        let (size, grid) = (self.agent(agent)?, self.grid());
        let ends = [checked_position(grid, start, "start")?, checked_position(grid, end, "end")?];
        let curve = LinkCurve::new(id, ends.map(|end| end.0.into()), &size.settings.tolerances());
        let mut points: ArrayVec<[f32; 3], MAX_CURVE_POINTS> =
            curve.points().map(|point| grid.to_world(RecastPoint(point.into()))).collect();
        // The way to Recast space and back may round them.
        let last: usize = points.len() - 1;
        (points[0], points[last]) = (start, end);
        Ok(points.into_iter())
    }

    /// `edit` gives whether it changed the link. The links stay locked, so that every navmesh gets the edits in one order.
    fn edit_link(&self, id: u32, edit: impl FnOnce(&mut Links) -> Result<bool>) -> Result<()> {
        check_not_in_filter()?;
        let mut links = intact(self.links.lock())?;
        on_credit(|| if edit(&mut links)? { self.publish_links(&links, &[id]) } else { Ok(()) })
    }
}
