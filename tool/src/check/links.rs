//! The drops and jumps that the navigator made.

use glam::Vec3;
use underfoot::{AgentOptions, DROP_LINK, Navigator, NavmeshLink};

use crate::failure::Result;

/// A wide link is drawn as a row of its curves, at most this many of the agent's heights apart.
const SPACING: f32 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Drop,
    Jump,
}

pub struct Link {
    pub kind: Kind,
    /// The straight pieces of the curves that show it.
    pub segments: Vec<[Vec3; 2]>,
}

pub fn read(navigator: &Navigator, agent: u32, options: &AgentOptions) -> Result<Vec<Link>> {
    let drawn = |NavmeshLink { id, start, end, .. }: NavmeshLink| -> Result<Link> {
        let count: f32 = (Vec3::from(start[0]).distance(start[1].into()) / (SPACING * options.height)).ceil().max(1.0);
        let mut segments: Vec<[Vec3; 2]> = Vec::new();
        for share in (0..count as u32).map(|index| (index as f32 + 0.5) / count) {
            let [from, to] = [start, end].map(|[a, b]| Vec3::from(a).lerp(b.into(), share).into());
            let curve: Vec<Vec3> = navigator.link_curve(agent, id, from, to)?.map(Vec3::from).collect();
            segments.extend(curve.windows(2).map(|piece| [piece[0], piece[1]]));
        }
        Ok(Link { kind: if id == DROP_LINK { Kind::Drop } else { Kind::Jump }, segments })
    };
    navigator.list_links(agent)?.into_iter().map(drawn).collect()
}

impl Kind {
    pub fn colour(self) -> [u8; 3] {
        match self {
            Self::Drop => [20, 20, 20],
            Self::Jump => [255, 255, 255],
        }
    }
}
