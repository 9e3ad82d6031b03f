//! The union of tile rectangles, found without walking their tiles.

use super::TileRect;

/// Rectangles that share no tile and cover what `rects` do, or `None` if that is over `max_area` tiles.
pub(super) fn disjoint_union(mut rects: Vec<TileRect>, max_area: u64) -> Option<Vec<TileRect>> {
    rects.retain(|rect| !rect.is_empty());
    rects.sort_unstable_by_key(|rect| std::cmp::Reverse((rect.min.y, rect.min.x, rect.max)));
    rects.dedup();
    let (mut union, mut area) = (Vec::<TileRect>::new(), 0);
    // A sweep along y, in bands within which the same rectangles are open.
    let (mut open, mut y) = (Vec::<TileRect>::new(), 0);
    loop {
        if open.is_empty() {
            let Some(next) = rects.last() else { return Some(union) };
            y = next.min.y;
        }
        open.extend(std::iter::from_fn(|| rects.pop_if(|rect| rect.min.y == y)));
        open.sort_by_key(|rect| rect.min.x);
        let before_next = rects.last().map_or(i32::MAX, |next| next.min.y - 1);
        let last_row = open.iter().map(|rect| rect.max.y).fold(before_next, i32::min);
        let mut uncovered_x = i32::MIN;
        for rect in &open {
            let span = TileRect::new([rect.min.x.max(uncovered_x), y], [rect.max.x, last_row]);
            if !span.is_empty() {
                uncovered_x = rect.max.x + 1;
                area += span.area();
                union.push(span);
            }
        }
        if area > max_area {
            return None;
        }
        y = last_row + 1;
        open.retain(|rect| rect.max.y >= y);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn covers_each_tile_once_and_counts_exactly() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in 1..60 {
            let mut corner = || [rng.i32(-12..12), rng.i32(-12..12)];
            let rects: Vec<_> = (0..count).map(|_| TileRect::new(corner(), corner())).collect();
            let expected: BTreeSet<_> = rects.iter().flat_map(|rect| rect.tiles()).collect();
            let area = expected.len() as u64;
            let mut found: Vec<_> =
                disjoint_union(rects.clone(), area).unwrap().iter().flat_map(|rect| rect.tiles()).collect();
            found.sort();
            assert!(found.iter().eq(&expected));
            assert!(area == 0 || disjoint_union(rects, area - 1).is_none());
        }
    }
}
