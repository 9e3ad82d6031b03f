//! A path in the graph's own terms.

use glam::DVec2;

use super::bounded::Bounded;
use crate::navmesh::graph::{LinkEnd, Place, closest_on_segment};

/// What a path needs to remember of a link that it takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TakenLink {
    pub id: u32,
    pub area: u8,
}

impl From<&LinkEnd> for TakenLink {
    fn from(link: &LinkEnd) -> Self {
        Self { id: link.id, area: link.area }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Waypoint {
    pub place: Place,
    /// The link that leads to the next waypoint. With none, a straight walk does.
    pub link: Option<TakenLink>,
}

impl From<Place> for Waypoint {
    fn from(place: Place) -> Self {
        Self { place, link: None }
    }
}

/// A search's memory or its budget ran out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Exhausted;

/// Drops the waypoints that are within `rounding` of the straight walk between their neighbours.
pub(super) fn drop_needless(path: &mut Bounded<Waypoint>, rounding: f64) {
    let is_near = |first: DVec2, second: DVec2| first.distance_squared(second) <= rounding * rounding;
    let mut kept: usize = 0;
    for index in 0..path.len() {
        let next: Waypoint = path[index];
        if let [.., before, last] = path[..kept]
            && before.link.is_none()
            && last.link.is_none()
            && is_near(closest_on_segment([before.place.point, next.place.point], last.place.point), last.place.point)
        {
            kept -= 1;
        }
        match path[..kept].last_mut() {
            Some(last) if last.link.is_none() && is_near(last.place.point, next.place.point) => last.link = next.link,
            _ => {
                path[kept] = next;
                kept += 1;
            }
        }
    }
    path.truncate(kept);
}
