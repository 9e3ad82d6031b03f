//! How low and how high a triangle is in each column of one row. Both rasterisers read their spans off this.

use glam::DVec2;

const NO_HEIGHTS: DVec2 = DVec2::INFINITY;

/// For each column of a row, and one more at each end: the lowest height, and minus the highest.
pub(super) struct ColumnHeights(Vec<DVec2>);

impl ColumnHeights {
    pub fn new(width: i32) -> Self {
        Self(vec![NO_HEIGHTS; width as usize + 2])
    }

    /// Takes a convex outline, as x and height. It is lowest and highest at a corner, or where a side leaves the column.
    #[inline(always)]
    pub fn trace(&mut self, outline: &[DVec2], column_of: impl Fn(f64) -> i32) {
        let mut previous: DVec2 = outline[outline.len() - 1];
        let mut previous_column: i32 = column_of(previous.x);
        for &point in outline {
            let column: i32 = column_of(point.x);
            self.reach(column, point.y);
            if column != previous_column {
                let slope: f64 = (point.y - previous.y) / (point.x - previous.x);
                for line in column.min(previous_column) + 1..=column.max(previous_column) {
                    let height: f64 = point.y + slope * (f64::from(line) - point.x);
                    self.reach(line - 1, height);
                    self.reach(line, height);
                }
            }
            (previous, previous_column) = (point, column);
        }
    }

    /// The lowest height and the highest.
    #[inline(always)]
    pub fn get(&self, column: i32) -> DVec2 {
        self.0[(column + 1) as usize] * DVec2::new(1.0, -1.0)
    }

    /// Call it for the traced columns before the next outline.
    #[inline(always)]
    pub fn clear(&mut self, first: i32, last: i32) {
        self.0[(first + 1) as usize..=(last + 1) as usize].fill(NO_HEIGHTS);
    }

    #[inline(always)]
    fn reach(&mut self, column: i32, height: f64) {
        let (heights, new) = (&mut self.0[(column + 1) as usize], DVec2::new(height, -height));
        *heights = DVec2::select(heights.cmplt(new), *heights, new);
    }
}
