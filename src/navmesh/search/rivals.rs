//! Compares a window with the others on its portal, so that the wavefront carries on only what may be the cheapest.

use arrayvec::ArrayVec;
use glam::Vec4;

use super::wavefront::Wavefront;
use super::window::{Beam, Window};
use crate::util::maths::SameBits;

/// How many of a portal's latest windows a new one is compared with.
const MOST_RIVALS: usize = 128;
/// With a tolerance this small, nothing may be dropped but what is surely beaten.
const EXACT: f32 = 1e-5;

impl Wavefront<'_> {
    /// As `trim`, but the window takes over any that has its apex and touches its span.
    ///
    /// Lines from one point part at every vertex, so on open ground a portal would have ever more windows the further
    /// out it is. A merged window knows its bends, but not the polygons on the way, so a search for a goal has none.
    pub(super) fn trim_and_merge(&mut self, window: &mut Window, slack: f32) -> bool {
        let (own, mut twins) = (window.beam, ArrayVec::<u32, 2>::new());
        let rounding: f32 = self.sliver() + own.apex.abs().max_element() * 2e-6;
        let mut number: u32 = self.memory.latest[window.portal as usize];
        for _ in 0..MOST_RIVALS {
            let Some(rival @ Window { beam, .. }) = self.memory.windows.get(number as usize) else { break };
            if ((beam.cost - own.cost).abs() <= rounding + own.cost * 2e-7)
                & ((beam.apex - own.apex).abs().max_element() <= 8.0 * rounding)
                && !rival.is_beaten
                && (rival.polygon, beam.price) == (window.polygon, own.price)
                && beam.span[0].fmax(own.span[0]) <= beam.span[1].fmin(own.span[1]) + rounding
            {
                if beam.span[0] <= own.span[0] + rounding && own.span[1] <= beam.span[1] + rounding {
                    return false;
                }
                twins.try_push(number).ok();
            }
            number = rival.earlier;
        }
        twins.iter().for_each(|&twin| self.memory.windows[twin as usize].is_beaten = true);
        let is_kept: bool = self.trim(window, slack);
        for twin in twins {
            let Window { beam: Beam { span, .. }, is_beaten, .. } = &mut self.memory.windows[twin as usize];
            *is_beaten = is_kept;
            window.beam.span = [window.beam.span[0].fmin(span[0]), window.beam.span[1].fmax(span[1])];
        }
        is_kept
    }

    /// What is thinner than this is rounding.
    #[inline(always)]
    pub(super) fn sliver(&self) -> f32 {
        self.rules.graph.tolerances.cell_size * 2e-4
    }

    /// Cuts off the ends of a window's span where a rival is nearly as cheap, and gives whether any of it is left.
    ///
    /// The span is tried in three parts. A rival that wins at both ends of a part wins all of it, since the parts meet
    /// where the window's own lead peaks. Unless lengths must be exact, it is enough to lose to anyone at each point.
    #[inline(always)]
    pub(super) fn trim(&self, window: &mut Window, slack: f32) -> bool {
        let [low, high] = window.beam.span;
        let (middle, foot) = ((low + high) / 2.0, window.beam.clamp(window.beam.apex.x));
        let foot: f32 = if foot == low || foot == high { (foot + middle) / 2.0 } else { foot };
        let points =
            if foot < middle { Vec4::new(low, foot, middle, high) } else { Vec4::new(low, middle, foot, high) };
        let (to_beat, backwards) = (window.beam.costs_at(points, window.price_beyond) + slack, window.length - points);
        let (mut number, mut lost) = (self.memory.latest[window.portal as usize], 0_u32);
        let (is_rough, mut any) = (self.tolerance > EXACT, 0_u32);
        for _ in 0..MOST_RIVALS {
            let Some(rival) = self.memory.windows.get(number as usize) else { break };
            number = rival.earlier;
            if !rival.is_beaten {
                let points: Vec4 = if rival.polygon == window.polygon { points } else { backwards };
                let wins: u32 = rival.beam.costs_at(points, window.price_beyond).cmple(to_beat).bitmask();
                any |= wins;
                lost |= wins & wins >> 1;

                if lost == 0b111 || (is_rough && any == 0b1111) {
                    return false;
                }
            }
        }
        let points: [f32; 4] = points.to_array();
        window.beam.span = [points[lost.trailing_ones() as usize], points[3 - (lost << 29).leading_ones() as usize]];
        true
    }
}
