//! Options on the command line, as lists of NAME=VALUE. The names and their meanings are those of the C header, so that
//! a host with the same numbers gets the same tiles.

use std::str::FromStr;

use underfoot::{AgentOptions, NavigatorOptions, Partition, WorldOptions};
use underfoot_level::UNITS;

/// Stores a value in an option, and gives `None` if that cannot hold it.
type Setter<T> = fn(&mut T, &str) -> Option<()>;

/// An options struct that a flag fills.
pub trait Options: Default + 'static {
    const FIELDS: &[(&str, Setter<Self>)];

    fn names() -> String {
        Self::FIELDS.iter().map(|&(name, _)| name).collect::<Vec<&str>>().join(", ")
    }

    /// Changes the options that a list names.
    fn with(self, list: &str) -> Result<Self, String> {
        let mut options: Self = self;
        for pair in list.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or_else(|| format!("{pair:?} is not NAME=VALUE"))?;
            let field = Self::FIELDS.iter().find(|&&(known, _)| known == name.trim());
            let (_, set) = field.ok_or_else(|| format!("{name:?} is none of {}", Self::names()))?;
            set(&mut options, value.trim()).ok_or_else(|| format!("{name} cannot be {value:?}"))?;
        }
        Ok(options)
    }
}

fn set<T: FromStr>(field: &mut T, value: &str) -> Option<()> {
    value.parse().ok().map(|value| *field = value)
}

/// For the fields in which the header takes 0 for the default.
fn set_unless_zero<T: FromStr + Default + PartialEq>(field: &mut T, value: &str) -> Option<()> {
    let value: T = value.parse().ok()?;
    if value != T::default() {
        *field = value;
    }
    Some(())
}

fn set_opposite(field: &mut bool, value: &str) -> Option<()> {
    value.parse().ok().map(|value: bool| *field = !value)
}

fn set_partition(options: &mut NavigatorOptions, value: &str) -> Option<()> {
    options.partition = match value {
        "watershed" => Partition::Watershed,
        "monotone" => Partition::Monotone,
        "layers" => Partition::Layers,
        _ => return None,
    };
    Some(())
}

impl Options for AgentOptions {
    const FIELDS: &[(&str, Setter<Self>)] = &[
        ("radius", |to, value| set(&mut to.radius, value)),
        ("height", |to, value| set(&mut to.height, value)),
        ("max_climb", |to, value| set(&mut to.max_climb, value)),
        ("max_slope_degrees", |to, value| set(&mut to.max_slope_degrees, value)),
        ("wade_depth", |to, value| set(&mut to.wade_depth, value)),
        ("max_drop", |to, value| set(&mut to.max_drop, value)),
        ("max_jump", |to, value| set(&mut to.max_jump, value)),
        ("max_jump_up", |to, value| set(&mut to.max_jump_up, value)),
        ("swim_depth", |to, value| set(&mut to.swim_depth, value)),
        ("jump_area", |to, value| set_unless_zero(&mut to.jump_area, value)),
    ];
}

impl Options for WorldOptions {
    const FIELDS: &[(&str, Setter<Self>)] = &[
        ("recast_scale", |to, value| set(&mut to.recast_scale, value)),
        ("cell_size", |to, value| set(&mut to.cell_size, value)),
        ("tile_size", |to, value| set(&mut to.tile_size, value)),
        ("border_size", |to, value| set(&mut to.border_size, value)),
    ];
}

impl Options for NavigatorOptions {
    const FIELDS: &[(&str, Setter<Self>)] = &[
        ("cell_height", |to, value| set(&mut to.cell_height, value)),
        ("pin_voxels", |to, value| set(&mut to.pin_voxels, value)),
        ("partition", set_partition),
        ("region_min_size", |to, value| set_unless_zero(&mut to.region_min_size, value)),
        ("region_merge_size", |to, value| set_unless_zero(&mut to.region_merge_size, value)),
        ("edge_max_length", |to, value| set_unless_zero(&mut to.edge_max_length, value)),
        ("edge_max_error", |to, value| set_unless_zero(&mut to.edge_max_error, value)),
        ("vertices_per_polygon", |to, value| set_unless_zero(&mut to.vertices_per_polygon, value)),
        ("detail_sample_distance", |to, value| set_unless_zero(&mut to.detail_sample_distance, value)),
        ("detail_max_error", |to, value| set_unless_zero(&mut to.detail_max_error, value)),
        ("skip_low_obstacle_filter", |to, value| set_opposite(&mut to.filter_low_obstacles, value)),
        ("skip_ledge_filter", |to, value| set_opposite(&mut to.filter_ledges, value)),
        ("skip_low_ceiling_filter", |to, value| set_opposite(&mut to.filter_low_ceilings, value)),
    ];
}

/// The length in metres of a unit that is given by its name, or as that number.
pub fn parse_unit(text: &str) -> Result<f32, String> {
    let name: String = text.to_lowercase().replace("meter", "metre");
    let named = ["m", "cm", "mm", "in", "ft"]
        .into_iter()
        .zip(UNITS)
        .find(|&(short, unit)| name == short || (name.len() > 3 && unit.name.starts_with(&name)));
    let number = || text.parse().ok().filter(|metres: &f32| (1e-6..=1e6).contains(metres));
    named.map(|(_, unit)| unit.metres).or_else(number).ok_or_else(|| {
        format!("it must be {}, or a length in metres from 1e-6 to 1e6", UNITS.map(|unit| unit.name).join(", "))
    })
}

pub fn parse_area(text: &str) -> Result<(String, u8), &'static str> {
    let rule = text.rsplit_once('=').and_then(|(name, area)| Some((name.into(), area.trim().parse().ok()?)));
    rule.filter(|&(_, area)| area <= 63).ok_or("it must be NAME=AREA, with an area from 0 to 63")
}

/// All that shapes a level's tiles, besides the level and its up axis.
#[derive(Clone)]
pub struct Settings {
    pub world: WorldOptions,
    pub navigator: NavigatorOptions,
    /// Never empty.
    pub agents: Vec<AgentOptions>,
}
