//! Paths, and the options that every navmesh query takes.

use super::navigator::{chosen, uf_navigator};
use super::navigator_links::UF_NO_LINK;
use super::options::{CBool, Growable, init_options, read_options};
use super::pointers::{Handle, input_slice, output, output_array};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::{PathCorner, PathOptions, PathStatus};
use crate::util::output::Output;

/// The rules of one navmesh query. In each field, 0 means the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_options {
    /// Set by uf_path_options_init.
    pub struct_size: u32,
    /// How far to look for the navmesh round a position, in plan and in world units. Wider is slower.
    /// Default: twice the agent's radius plus three cells.
    pub search_radius: f32,
    /// How far to look above and below a position, in world units. Default: twice the agent's height.
    pub search_height: f32,
    /// If true, a path also gets a corner wherever it enters another area, such as at a shore. Default: false.
    pub corners_at_area_changes: CBool,
    /// Must be 0.
    pub reserved: [u8; 3],
    /// Bit n closes area n, as if it had no navmesh. Default: 0.
    pub excluded_areas: u64,
    /// The cost of a unit of length in each area, from 0.001 to 1,000,000. Only the ratios matter. A search is quickest
    /// when most ground is of the cheapest area. Default: 1 each.
    pub area_costs: [f32; 64],
    /// A path also counts as arriving if it ends within this many world units of `end`. Use it for a target that stands
    /// on a table or behind a counter. The path still goes as near as it can. Default: 0.
    pub end_tolerance: f32,
    /// A budget for this query, at least 16, which stands in for max_search_nodes. More than that counts as that.
    /// Default: the navigator's max_search_nodes.
    pub max_nodes: u32,
    /// If true, an `end` with no navmesh near it, such as one beyond the active tiles, gets a partial path to the
    /// nearest place that can be reached. Default: false.
    pub allow_end_off_navmesh: CBool,
    /// Must be 0.
    pub reserved2: [u8; 7],
    /// If true, a path leaves out each via point that has no navmesh or that nothing leads to, and goes on to the next.
    /// Otherwise it ends there. Default: false.
    pub skip_unreachable_via: CBool,
    /// Must be 0.
    pub reserved3: [u8; 7],
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_path_options {
    fn defaults() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            search_radius: 0.0,
            search_height: 0.0,
            corners_at_area_changes: false.into(),
            reserved: [0; 3],
            excluded_areas: 0,
            area_costs: PathOptions::default().area_costs,
            end_tolerance: 0.0,
            max_nodes: 0,
            allow_end_off_navmesh: false.into(),
            reserved2: [0; 7],
            skip_unreachable_via: false.into(),
            reserved3: [0; 7],
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 3] || self.reserved2 != [0; 7] || self.reserved3 != [0; 7]
    }
}

impl uf_path_options {
    pub(super) fn to_core(self) -> Result<PathOptions> {
        Ok(PathOptions {
            search_radius: chosen(self.search_radius),
            search_height: chosen(self.search_height),
            corners_at_area_changes: self.corners_at_area_changes.into(),
            excluded_areas: self.excluded_areas,
            area_costs: self.area_costs.map(|cost| chosen(cost).unwrap_or(1.0)),
            end_tolerance: self.end_tolerance,
            max_nodes: chosen(self.max_nodes),
            allow_end_off_navmesh: self.allow_end_off_navmesh.into(),
            skip_unreachable_via: self.skip_unreachable_via.into(),
        })
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_path_options_init(options: *mut uf_path_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// A point of a path, with what a character must know there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_path_corner {
    /// In world space.
    pub position: uf_vec3,
    /// The id of the off-mesh link that leads from here to the next corner, or UF_NO_LINK. Those that the
    /// navigator makes itself are UF_DROP_LINK and UF_JUMP_LINK.
    pub link: u32,
    /// The area that the path enters here. At the last corner, the area that it ends in.
    pub area: u8,
    /// Always 0.
    pub reserved: [u8; 3],
}

impl From<PathCorner> for uf_path_corner {
    fn from(PathCorner { position, area, link }: PathCorner) -> Self {
        Self { position: position.into(), area, link: link.unwrap_or(UF_NO_LINK), reserved: [0; 3] }
    }
}

/// The arguments that both kinds of path share.
struct PathCall {
    navigator: *const uf_navigator,
    agent: u32,
    ends: [uf_vec3; 2],
    options: *const uf_path_options,
    count: *mut usize,
    complete: *mut bool,
}

impl PathCall {
    unsafe fn answer<T: Copy>(self, buffer: Result<Output<'_, T>>, convert: impl Fn(PathCorner) -> T) -> Result<()> {
        // SAFETY: the caller's promise.
        let (count, complete, navigator, options) = unsafe {
            (
                output(self.count, "count")?.write(0),
                output(self.complete, "complete")?.write(false),
                uf_navigator::get(self.navigator, "navigator")?,
                read_options(self.options)?.to_core()?,
            )
        };
        let ([start, end], mut buffer) = (self.ends.map(Into::into), buffer?);
        let mut places = buffer.list_from(0);
        let path = navigator.find_path(self.agent, start, end, &options, |corner| {
            places.try_push(convert(corner));
        })?;
        *count = path.corner_count;
        if path.corner_count > buffer.len() {
            return Err(Error::new(ErrorKind::BufferTooSmall, "the path has more corners than the buffer's capacity"));
        }
        *complete = path.status == PathStatus::Complete;
        match path.status {
            PathStatus::OutOfNodes => Err(Error::limit(
                "the search reached max_search_nodes, or the max_nodes of its options, before the end",
            )),
            _ => Ok(()),
        }
    }
}

/// Finds a path between the navmesh's nearest points to `start` and `end`, as corners in world space. Measured along
/// the ground, it is within 2% of the shortest on level ground and 5% on slopes. With area costs it is within 10% of
/// the cheapest. `complete` is false where the path cannot arrive: it then ends at the reachable place that is nearest
/// to `end`. Between corners, clamp a character to the ground.
///
/// - UF_ERROR_NOT_FOUND: there is no navmesh near `start` or `end` (see uf_path_options), or no such agent.
/// - UF_ERROR_BUFFER_TOO_SMALL: `points` holds the first `capacity` corners, and `count` is how many there are.
/// - UF_ERROR_LIMIT: the search spent its budget (max_nodes). The outputs hold the most promising start that it found.
///   Or its memory could not grow, and there is no path.
///
/// A navmesh query sees the navmesh as it was when the query began, and never waits for a bake. The navigator keeps one
/// search memory for each query that has run at the same time as others. It grows with use, and is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_find_path(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    points: *mut uf_vec3,
    capacity: usize,
    count: *mut usize,
    complete: *mut bool,
) -> uf_status {
    let request = PathCall { navigator, agent, ends: [start, end], options, count, complete };
    // SAFETY: the caller's promise.
    guard(|| unsafe { request.answer(output_array(points, capacity, "points"), |corner| corner.position.into()) })
}

/// As uf_navigator_find_path, but each corner also tells of its area and of any off-mesh link that starts there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_find_path_corners(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    corners: *mut uf_path_corner,
    capacity: usize,
    count: *mut usize,
    complete: *mut bool,
) -> uf_status {
    let request = PathCall { navigator, agent, ends: [start, end], options, count, complete };
    // SAFETY: the caller's promise.
    guard(|| unsafe { request.answer(output_array(corners, capacity, "corners"), uf_path_corner::from) })
}

/// Whether uf_navigator_find_path would arrive, given enough nodes. Closed areas, one-way links and switched-off links
/// count. Where the ends are on different islands there is no search, and usually there is none where they are on one.
/// It gives the same UF_ERROR_NOT_FOUND as a path, and UF_ERROR_LIMIT if the budget runs out before it can tell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_is_reachable(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    reachable: *mut bool,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (reachable, navigator) =
            (output(reachable, "reachable")?.write(false), uf_navigator::get(navigator, "navigator")?);
        *reachable = navigator.is_reachable(agent, start.into(), end.into(), &read_options(options)?.to_core()?)?;
        Ok(())
    })
}

/// Tells whether a path that you have kept is still good after tiles or links have changed. `good_count` is how many of
/// its first corners can still be reached along it, so the whole path is good if that is `count`. Each leg must be a
/// clear walk under `options`, or the link that its corner names. You may replace the first corner with where the
/// character now is. Whether a better path has opened is not checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_check_path(
    navigator: *const uf_navigator,
    agent: u32,
    corners: *const uf_path_corner,
    count: usize,
    options: *const uf_path_options,
    good_count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (good_count, navigator) =
            (output(good_count, "good_count")?.write(0), uf_navigator::get(navigator, "navigator")?);
        let leg =
            |corner: &uf_path_corner| (corner.position.into(), Some(corner.link).filter(|&link| link != UF_NO_LINK));
        let legs = input_slice(corners, count, "corners")?.iter().map(leg);
        *good_count = navigator.check_legs(agent, legs, &read_options(options)?.to_core()?)?;
        Ok(())
    })
}
