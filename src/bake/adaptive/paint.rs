//! Applies a tile's volumes to a row.

use super::merge::Columns;
use super::span::Span;
use crate::bake::volumes::{Crossing, Layer, Volumes};
use crate::util::maths::SameBits;

/// Gives `None` if no area changes.
pub(super) fn paint(volumes: &Volumes, z: i32, columns: &Columns) -> Option<Columns> {
    let crossings = volumes.row(z);
    if crossings.is_empty() {
        return None;
    }
    let (mut near, mut events) = (Vec::<Crossing>::new(), Vec::<i32>::new());
    let (mut painted, mut has_changed) = (Columns::default(), false);
    let (mut over, mut first, mut later) = (Vec::<Crossing>::new(), Vec::<Layer>::new(), Vec::<Layer>::new());
    for block in &columns.blocks {
        let (spans, mut start) = (&columns.spans[block.span_range()], block.start);
        near.clear();
        if let Some(lowest) = spans.iter().find(|span| span.area != 0) {
            // Faces that are under every floor of the block still tell whether a volume is closed there.
            let is_over_block = |crossing: &&Crossing| crossing.start < block.end && block.start < crossing.end;
            let bottom: f32 = lowest.top.at(block.start).fmin(lowest.top.at(block.end - 1));
            if crossings.iter().filter(is_over_block).any(|crossing| volumes.reaches(crossing, bottom)) {
                near.extend(crossings.iter().filter(is_over_block));
            }
        }
        if near.is_empty() {
            painted.push(block.start, block.end, spans.iter().copied());
            continue;
        }
        events.clear();
        events.extend(near.iter().flat_map(|crossing| [crossing.start, crossing.end]));
        events.sort_unstable();
        while start < block.end {
            let next_event = events.get(events.partition_point(|&x| x <= start));
            let mut end = next_event.map_or(block.end, |&x| x.min(block.end));
            over.clear();
            over.extend(near.iter().filter(|crossing| (crossing.start..crossing.end).contains(&start)));
            let paint_at = |x: i32, layers: &mut Vec<Layer>| {
                layers.clear();
                let layer = |span: &Span| Layer { bottom: span.bottom.at(x), top: span.top.at(x), area: span.area };
                layers.extend(spans.iter().map(layer));
                volumes.paint(&over, x, layers)
            };
            let checksum = paint_at(start, &mut first);
            while end - start > 1
                && !(paint_at(end - 1, &mut later) == checksum
                    && first.iter().zip(&later).all(|(a, b)| a.area == b.area))
            {
                end = start.midpoint(end);
            }
            has_changed |= spans.iter().zip(&first).any(|(span, layer)| span.area != layer.area);
            // Columns of one block that get the same areas stay together.
            let latest: usize = painted.spans.len().saturating_sub(spans.len());
            if start > block.start
                && painted.spans[latest..].iter().zip(&first).all(|(span, layer)| span.area == layer.area)
            {
                start = painted.blocks.pop().map_or(start, |latest| latest.start);
                painted.spans.truncate(latest);
            }
            painted.push(start, end, spans.iter().zip(&first).map(|(&span, layer)| Span { area: layer.area, ..span }));
            start = end;
        }
    }
    has_changed.then_some(painted)
}
