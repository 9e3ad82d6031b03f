//! Arguments drawn from the fuzzer's bytes. Most are ordinary, so that things meet; the rest are extreme or invalid.

use std::array::from_fn;

use underfoot::{Capsule, OrientedBox, Ray, Transform, UpAxis};

const EXTREMES: [f32; 12] = [0.0, 1e-42, 1e-30, 1e-12, 1e-6, 1e-3, 1e3, 1e5, 1e9, 1e10, f32::MAX, f32::INFINITY];

/// Gives zeros once the bytes have run out.
pub struct Draw<'a>(pub &'a [u8]);

impl Draw<'_> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn below(&mut self, bound: u8) -> u8 {
        self.byte() % bound
    }

    pub fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// `usual` three times in four.
    pub fn mostly<T>(&mut self, usual: T, other: impl FnOnce(&mut Self) -> T) -> T {
        if self.below(4) == 3 { other(self) } else { usual }
    }

    /// Mostly a multiple of 1/8 within 7 of zero, so that edges, vertices and ties are met exactly.
    pub fn number(&mut self) -> f32 {
        let byte = self.byte();
        let magnitude = match byte / 2 {
            eighths @ 0..112 => f32::from(eighths % 56) / 8.0,
            112..122 => f32::from(u16::from_le_bytes([self.byte(), self.byte()])) / 9973.0,
            122..126 => self.pick(&EXTREMES),
            _ => f32::from_le_bytes(from_fn(|_| self.byte())),
        };
        if byte % 2 == 1 { -magnitude } else { magnitude }
    }

    /// Rarely negative.
    pub fn length(&mut self) -> f32 {
        let number = self.number();
        if number == -6.875 { number } else { number.abs() }
    }

    pub fn point(&mut self) -> [f32; 3] {
        from_fn(|_| self.number())
    }

    pub fn up_axis(&mut self) -> UpAxis {
        self.pick(&[UpAxis::Y, UpAxis::Z])
    }

    pub fn area(&mut self) -> u8 {
        self.mostly(63, |draw| draw.below(66))
    }

    pub fn list<T>(&mut self, longest: u8, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..=self.below(longest)).map(|_| item(self)).collect()
    }

    pub fn ray(&mut self) -> Ray {
        Ray { origin: self.point(), direction: self.point(), max_distance: self.mostly(f32::INFINITY, Self::length) }
    }

    pub fn capsule(&mut self) -> Capsule {
        let a = self.point();
        Capsule { a, b: if self.flag() { self.point() } else { a }, radius: self.length() / 4.0 }
    }

    pub fn oriented_box(&mut self) -> OrientedBox {
        let rotation = self.mostly([0.0, 0.0, 0.0, 1.0], |draw| from_fn(|_| draw.number()));
        OrientedBox { center: self.point(), half_extents: from_fn(|_| self.length()), rotation }
    }

    /// A shift, alone or with a scale, a turn about an axis or any matrix.
    pub fn transform(&mut self) -> Transform {
        let Transform { mut rows } = Transform::from_translation(self.point());
        match self.below(6) {
            3 => (0..3).for_each(|axis| rows[axis][axis] = self.number()),
            4 => {
                let ((sine, cosine), other) = (self.number().sin_cos(), self.pick(&[1, 2]));
                [rows[0][0], rows[0][other], rows[other][0], rows[other][other]] = [cosine, sine, -sine, cosine];
            }
            5 => rows.iter_mut().for_each(|row| row[..3].copy_from_slice(&self.point())),
            _ => {}
        }
        Transform { rows }
    }
}
