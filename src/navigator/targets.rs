//! The navmeshes that jobs bake for, each with the settings of its bakes.

use std::sync::Arc;

use crate::bake::{BakeOptions, BakeSettings};
use crate::error::Result;
use crate::navmesh::{AgentSize, NavmeshSet};

#[derive(Clone)]
pub(super) struct Targets {
    pub navmeshes: Arc<NavmeshSet>,
    pub options: BakeOptions,
}

pub(super) struct Target {
    /// The lowest number among its agents, for messages.
    pub agent: u32,
    pub size: Arc<AgentSize>,
    pub settings: BakeSettings,
}

impl Targets {
    pub fn list(&self) -> Result<Vec<Target>> {
        let target = |(agent, size): (u32, Arc<AgentSize>)| {
            Ok(Target { agent, settings: BakeSettings::new(&size.settings, &self.options)?, size })
        };
        self.navmeshes.sizes()?.into_iter().map(target).collect()
    }

    /// How many tiles to each side a change can affect.
    pub fn tiles_in_reach(&self) -> Result<i32> {
        Ok(self.list()?.iter().map(|target| target.settings.tiles_in_reach()).max().unwrap_or(0))
    }
}
