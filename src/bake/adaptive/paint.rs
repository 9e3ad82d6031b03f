//! Applies a tile's volumes to a row.

use super::merge::Columns;
use super::span::Span;
use crate::bake::volumes::{Crossing, Layer, Volumes};

/// Gives `None` if no area changes.
pub(super) fn paint(volumes: &Volumes, z: i32, columns: &Columns) -> Option<Columns> {
    let crossings = volumes.row(z);
    if crossings.is_empty() {
        return None;
    }
    let mut events: Vec<i32> = crossings.iter().flat_map(|crossing| [crossing.start, crossing.end]).collect();
    events.sort_unstable();
    let (mut painted, mut has_changed) = (Columns::default(), false);
    let (mut over, mut first, mut later) = (Vec::<Crossing>::new(), Vec::<Layer>::new(), Vec::<Layer>::new());
    for block in &columns.blocks {
        let (spans, mut start) = (&columns.spans[block.span_range()], block.start);
        while start < block.end {
            let next_event = events.get(events.partition_point(|&x| x <= start));
            let mut end = next_event.map_or(block.end, |&x| x.min(block.end));
            over.clear();
            over.extend(crossings.iter().filter(|crossing| (crossing.start..crossing.end).contains(&start)));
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
            painted.push(start, end, spans.iter().zip(&first).map(|(&span, layer)| Span { area: layer.area, ..span }));
            start = end;
        }
    }
    has_changed.then_some(painted)
}
