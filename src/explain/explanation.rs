//! The answer to why there is no navmesh or no way, as data and as a sentence.

use std::fmt;

/// Each says what an explanation's `measure` and `limit` are. Where it does not, they are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// There is navmesh, or a path.
    None,
    /// Nothing is under the position. The limit is `search_height`.
    NoGround,
    /// It is inside something solid. The measure is how far under that thing's top.
    InsideSolid,
    /// The ground's triangle faces down.
    FacesDown,
    /// The ground's slope in degrees, against `max_slope_degrees`.
    TooSteep,
    /// The room over the ground, against `height`.
    LowCeiling,
    /// The distance to a wall or another obstacle, against `radius`.
    NearWall,
    /// The distance to where the ground ends, against `radius`.
    NearBrink,
    /// The ground, the water or an area volume has area 0.
    NotWalkable,
    /// The options close the area. The measure is its number.
    ClosedArea,
    /// There is navmesh, but no entry point leads to it.
    NotEntered,
    /// The island is smaller than `region_min_size`, which is the limit.
    SmallIsland,
    /// The geometry allows it, but the tile is not active, has failed, or has not been baked since an edit.
    NotBaked,
    /// The height of a step up or down, against `max_climb`.
    Step,
    /// The width of an opening or a ledge, against three radii, which are always enough.
    Narrow,
    /// How far down it is, against `max_drop`.
    Drop,
    /// How far up it is, against `max_jump_up`.
    Ledge,
    /// How far across it is, against `max_jump`.
    Gap,
    /// One of the host's links is switched off, leads the other way, or excludes the agent.
    ClosedLink,
    /// A wall or a door. The measure is its thickness.
    Wall,
    /// Nothing was found that nearly joins them. The measure is the distance between their parts of the navmesh.
    Apart,
}

impl Reason {
    /// As in `too_steep`.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::NoGround => "no_ground",
            Self::InsideSolid => "inside_solid",
            Self::FacesDown => "faces_down",
            Self::TooSteep => "too_steep",
            Self::LowCeiling => "low_ceiling",
            Self::NearWall => "near_wall",
            Self::NearBrink => "near_brink",
            Self::NotWalkable => "not_walkable",
            Self::ClosedArea => "closed_area",
            Self::NotEntered => "not_entered",
            Self::SmallIsland => "small_island",
            Self::NotBaked => "not_baked",
            Self::Step => "step",
            Self::Narrow => "narrow",
            Self::Drop => "drop",
            Self::Ledge => "ledge",
            Self::Gap => "gap",
            Self::ClosedLink => "closed_link",
            Self::Wall => "wall",
            Self::Apart => "apart",
        }
    }
}

/// Why there is no navmesh at a place, or no way between two. It prints as one sentence. Lengths are in world units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// What is wrong.
    pub reason: Reason,
    /// Where it is.
    pub position: [f32; 3],
    /// Between two places: the navmesh before the miss, and after it. For one place, both are the ground under it.
    pub sides: [[f32; 3]; 2],
    /// The object or the water that is to blame.
    pub object: Option<u64>,
    /// The triangle of that object's mesh.
    pub triangle: Option<u32>,
    /// The id of the host's link that is to blame.
    pub link: Option<u32>,
    /// What was measured there.
    pub measure: f32,
    /// What the agent or the options allow.
    pub limit: f32,
    /// Whether the way also has misses of other kinds, so that this limit alone does not open it.
    pub has_more: bool,
}

/// A number to three digits.
struct Short(f32);

impl fmt::Display for Short {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale: f64 =
            [1.0, 1e1, 1e2, 1e3, 1e4].into_iter().find(|scale| f64::from(self.0) * scale >= 100.0).unwrap_or(1e4);
        write!(formatter, "{}", (f64::from(self.0) * scale).round() / scale)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (measure, limit) = (Short(self.measure), Short(self.limit));
        let spare: &str = if self.measure >= self.limit { ", with a little to spare" } else { "" };
        match self.reason {
            Reason::None => write!(out, "nothing is wrong"),
            Reason::NoGround => write!(out, "no ground within {limit} below"),
            Reason::InsideSolid => write!(out, "inside a solid, {measure} under its top"),
            Reason::FacesDown => write!(out, "a face that points down"),
            Reason::TooSteep => write!(out, "a slope of {measure} degrees, and max_slope_degrees is {limit}"),
            Reason::LowCeiling => {
                write!(out, "a ceiling {measure} high, and the agent needs its height of {limit}{spare}")
            }
            Reason::NearWall => write!(out, "a wall {measure} away, and the agent needs its radius of {limit}{spare}"),
            Reason::NearBrink => {
                write!(out, "a brink {measure} away, and the agent needs its radius of {limit}{spare}")
            }
            Reason::NotWalkable => write!(out, "area 0, which is not walkable"),
            Reason::ClosedArea => write!(out, "area {measure}, which excluded_areas closes"),
            Reason::NotEntered => write!(out, "navmesh that no entry point leads to"),
            Reason::SmallIsland => write!(out, "an island that is too small, as region_min_size is {limit}"),
            Reason::NotBaked => write!(out, "a tile that is not active, has failed, or has yet to be baked"),
            Reason::Step => write!(out, "a step of {measure}, and max_climb is {limit}"),
            Reason::Narrow => {
                write!(out, "a way {measure} wide, and a radius of {} needs up to {limit}", Short(self.limit / 3.0))
            }
            Reason::Drop => write!(out, "a drop of {measure}, and max_drop is {limit}"),
            Reason::Ledge => write!(out, "a ledge {measure} high, and max_jump_up is {limit}"),
            Reason::Gap => write!(out, "a gap of {measure}, and max_jump is {limit}"),
            Reason::ClosedLink => {
                write!(out, "link {}, which is off, one-way or not for this agent", self.link.unwrap_or_default())
            }
            Reason::Wall if self.measure == 0.0 => write!(out, "a wall or a door"),
            Reason::Wall => write!(out, "a wall or a door, {measure} thick"),
            Reason::Apart => write!(out, "a distance of {measure}, with no near miss to be found"),
        }
    }
}
