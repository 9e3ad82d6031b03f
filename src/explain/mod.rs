//! Says why a place has no navmesh, or why two places are not joined.
//!
//! It lays the baker's own cells over the exact geometry, only where it looks, and keeps which triangle made each floor.
//!
//! | File | Job |
//! |---|---|
//! | `explanation`, `miss` | The answer and its sentence, and the same in Recast space |
//! | `faces`, `floors`, `steps` | The triangles near a place, the floors in a cell, and the way from one to the next |
//! | `footprint` | What is within the agent's radius of a floor, and how far from it exactly |
//! | `survey` | All that one call knows |
//! | `point` | The first call |
//! | `passages`, `gap` | The ways between parts of a navmesh that the agent lacks, and the search of the second call |

mod explanation;
mod faces;
mod floors;
mod footprint;
mod gap;
mod miss;
mod passages;
mod point;
mod steps;
mod survey;

pub use self::explanation::{Explanation, Reason};
use self::miss::Miss;
use self::survey::Survey;
use crate::error::Result;
use crate::navigator::Navigator;
use crate::navmesh::PathOptions;
use crate::util::overdraft::fallibly;

impl Navigator {
    /// Says why the ground under a position has no navmesh, or gives [`Reason::None`] if it has.
    ///
    /// It looks `search_height` down, and heeds `excluded_areas`. A loaded navigator has no geometry, and refuses.
    pub fn explain_point(&self, agent: u32, position: [f32; 3], options: &PathOptions) -> Result<Explanation> {
        fallibly(|| {
            let mut survey = Survey::new(self, agent, options)?;
            let miss: Miss = survey.explain_point(survey.checked(position, "position")?)?;
            survey.finish(miss)
        })
    }

    /// Gives the narrowest miss on any way from `start` to `end`, or [`Reason::None`] if there is a path.
    ///
    /// A place with no navmesh near it is explained as by [`explain_point`](Self::explain_point). Entry points make no
    /// difference. It can take as long as baking 256 tiles a few times over.
    pub fn explain_gap(
        &self,
        agent: u32,
        start: [f32; 3],
        end: [f32; 3],
        options: &PathOptions,
    ) -> Result<Explanation> {
        fallibly(|| {
            let mut survey = Survey::new(self, agent, options)?;
            let miss: Miss = survey.explain_gap([survey.checked(start, "start")?, survey.checked(end, "end")?])?;
            survey.finish(miss)
        })
    }
}
