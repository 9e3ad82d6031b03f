//! Sequences of edits and collision queries.
#![no_main]

use underfoot::WorldOptions;
use underfoot_fuzz::{draw::Draw, level::Level, queries::check_level};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let draw = &mut Draw(bytes);
    let mut options = WorldOptions::default();
    options.up_axis = draw.up_axis();
    let mut level = Level::new(options).unwrap();
    while !draw.0.is_empty() {
        if draw.flag() { check_level(draw, &level) } else { level.edit(draw) }
    }
});
