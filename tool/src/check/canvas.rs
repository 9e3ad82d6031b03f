//! The picture's pixels: lines, marks, the legend, and the PNG file.

use font8x8::legacy::BASIC_LEGACY;
use glam::{IVec2, Vec2};

pub type Colour = [u8; 3];

/// In pixels. The font is drawn at twice its size.
const LETTER: i32 = 16;
const LINE: i32 = 28;
const INK: Colour = [225, 225, 225];
const PAPER: Colour = [62, 67, 78];

pub struct Canvas {
    pub pixels: Vec<Colour>,
    pub width: usize,
}

impl Canvas {
    fn set(&mut self, IVec2 { x, y }: IVec2, colour: Colour) {
        if (0..self.width as i32).contains(&x) && (0..(self.pixels.len() / self.width) as i32).contains(&y) {
            self.pixels[y as usize * self.width + x as usize] = colour;
        }
    }

    /// Paints the pixels of a square that `is_painted` picks, by their places in it.
    fn stamp(&mut self, corner: IVec2, side: i32, colour: Colour, is_painted: impl Fn(IVec2) -> bool) {
        let places = (0..side * side).map(|index| IVec2::new(index % side, index / side));
        places.filter(|&at| is_painted(at)).for_each(|at| self.set(corner.saturating_add(at), colour));
    }

    pub fn line(&mut self, [from, to]: [Vec2; 2], colour: Colour) {
        let steps: f32 = from.distance(to).ceil().clamp(1.0, 2.0 * self.width as f32);
        (0..=steps as u32).for_each(|step| self.set(from.lerp(to, step as f32 / steps).round().as_ivec2(), colour));
    }

    /// A dot with a dark rim.
    pub fn mark(&mut self, middle: Vec2, colour: Colour) {
        for (radius, colour) in [(8, [0; 3]), (6, colour)] {
            let corner: IVec2 = (middle - radius as f32).round().as_ivec2();
            self.stamp(corner, 2 * radius + 1, colour, |at| (at - radius).length_squared() <= radius * radius);
        }
    }

    /// Adds a band at the bottom, with a sample of each colour and its meaning, which is ASCII.
    pub fn add_legend(&mut self, entries: &[(Option<Colour>, String)]) {
        let mut next = IVec2::new(LETTER, (self.pixels.len() / self.width) as i32 + LINE / 2);
        for (sample, words) in entries {
            let indent: i32 = if sample.is_some() { 3 * LETTER / 2 } else { 0 };
            let length: i32 = indent + LETTER * words.len() as i32;
            if next.x > LETTER && next.x + length > self.width as i32 {
                next = IVec2::new(LETTER, next.y + LINE);
            }
            self.pixels.resize((next.y + LINE) as usize * self.width, PAPER);
            sample.iter().for_each(|&colour| self.stamp(next - IVec2::Y, LETTER, colour, |_| true));
            for (place, letter) in (0..).zip(words.bytes()) {
                let rows: [u8; 8] = BASIC_LEGACY[usize::from(letter & 127)];
                let corner: IVec2 = next + IVec2::X * (indent + place * LETTER);
                self.stamp(corner, LETTER, INK, |at| rows[at.y as usize / 2] >> (at.x / 2) & 1 != 0);
            }
            next.x += length + 2 * LETTER;
        }
    }

    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes: Vec<u8> = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, (self.pixels.len() / self.width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
