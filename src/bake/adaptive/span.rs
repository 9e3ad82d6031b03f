//! A span is Recast's solid interval in one column, widened to many columns of a row.

pub(super) const NO_PEAK: f32 = f32::NEG_INFINITY;

/// A height that is linear along a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Line {
    /// The height in column 0.
    pub intercept: f32,
    pub slope: f32,
}

impl Line {
    pub fn level(height: f32) -> Self {
        Self { intercept: height, slope: 0.0 }
    }

    pub fn at(self, x: i32) -> f32 {
        self.intercept + self.slope * x as f32
    }

    /// Whether two lines are within a tolerance in the columns from `start` up to `end`.
    pub fn is_near(self, other: Self, start: i32, end: i32, tolerance: f32) -> bool {
        let gap = Self { intercept: self.intercept - other.intercept, slope: self.slope - other.slope };
        (gap.at(start).abs() <= tolerance) & (gap.at(end - 1).abs() <= tolerance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Material {
    Ground,
    /// A water surface that has not been merged with its bed yet.
    WaterSurface,
    /// Water that is too deep to wade, together with its bed.
    DeepWater,
}

/// What is solid in the columns from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub start: i32,
    pub end: i32,
    pub bottom: Line,
    pub top: Line,
    /// The highest walkable surface. It is below `top` where a low obstacle stands on it. In deep water it is the
    /// surface, from which steps count, and `top` is where a swimmer's feet are.
    pub floor: Line,
    /// If its top is part of a slope that is too steep, how high that goes. Otherwise `NO_PEAK`.
    pub peak: f32,
    /// The highest step to or from it. That is more than the agent's climb on a slope that rises more in a cell.
    pub max_step: f32,
    /// 0 if it cannot be walked on.
    pub area: u8,
    pub material: Material,
}

impl Span {
    /// A surface with no thickness.
    pub fn sheet(start: i32, end: i32, height: Line, max_step: f32, area: u8) -> Self {
        Self {
            start,
            end,
            bottom: height,
            top: height,
            floor: height,
            peak: NO_PEAK,
            max_step,
            area,
            material: Material::Ground,
        }
    }

    pub fn is_sheet(&self) -> bool {
        (self.bottom.intercept == self.top.intercept)
            & (self.bottom.slope == self.top.slope)
            & (self.material == Material::Ground)
    }
}
