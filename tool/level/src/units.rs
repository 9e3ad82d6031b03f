//! The units of length that levels come in.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub metres: f32,
}

pub const METRES: Unit = Unit { name: "metres", metres: 1.0 };
pub const CENTIMETRES: Unit = Unit { name: "centimetres", metres: 0.01 };
pub const MILLIMETRES: Unit = Unit { name: "millimetres", metres: 0.001 };
pub const INCHES: Unit = Unit { name: "inches", metres: 0.0254 };
pub const UNITS: [Unit; 5] = [METRES, CENTIMETRES, MILLIMETRES, INCHES, Unit { name: "feet", metres: 0.3048 }];
