//! A ground index as saved data.
//!
//! Loading makes sure that every lookup stays within the cells and the blocks, and ends. To prove that each list is
//! complete would cost as much as building it, so that rests on the checksum.

use bytemuck::{Pod, Zeroable};

use super::{CONTINUED, Cell, GroundIndex, LANES, Levels, REFINED, USE_TREE};
use crate::error::Result;
use crate::saved::{Array, Reader, Writer, require};
use crate::util::storage::large_vec;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SavedGrid {
    scale: f64,
    offset: [f64; 2],
    columns: u32,
    rows: u32,
    middle_level: f32,
    level_scale: f32,
    tolerance: f32,
    reserved: u32,
}

impl GroundIndex {
    pub fn save(&self, writer: &mut Writer<'_>) {
        let &Self { scale, offset, columns, rows, levels, tolerance, ref cells, ref guesses } = self;
        writer.put(SavedGrid {
            scale,
            offset: offset.into(),
            columns: columns as u32,
            rows: rows as u32,
            // Processors differ in which zero is the lesser. Adding zero turns -0 into 0.
            middle_level: levels.middle + 0.0,
            level_scale: levels.scale,
            tolerance,
            reserved: 0,
        });
        writer.put(cells.len() as u32);
        writer.put_all(cells);
        writer.put(guesses.len() as u32);
        writer.put_all(guesses);
    }

    pub fn load(reader: &mut Reader<'_>, block_count: usize) -> Result<Self> {
        let SavedGrid { scale, offset, columns, rows, middle_level, level_scale, tolerance, reserved } =
            reader.take()?;
        let saved_cells: Array<'_, Cell> = reader.take_list()?;
        // A guess is only prefetched, so any number will do.
        let guesses: Array<'_, [u32; 4]> = reader.take_list()?;
        let (columns, rows) = (u64::from(columns), u64::from(rows));
        let numbers: [f64; 6] =
            [scale, offset[0], offset[1], middle_level.into(), level_scale.into(), tolerance.into()];
        let is_sound: bool = numbers.iter().all(|number| number.is_finite())
            && (scale > 0.0 && level_scale > 0.0 && tolerance >= 0.0 && reserved == 0)
            && (1..=saved_cells.len() as u64).contains(&(columns * rows));
        require(is_sound, "its ground index has a false grid")?;

        let mut cells: Vec<Cell> = large_vec(saved_cells.len())?;
        let mut references = References::new(saved_cells, (columns * rows) as usize)?;
        for cell in saved_cells.iter() {
            require(references.add_those_of(&cell, block_count as u32), "its ground index has a false cell")?;
            cells.push(cell);
        }
        let levels = Levels { middle: middle_level, scale: level_scale };
        Ok(Self { scale, offset: offset.into(), columns, rows, levels, tolerance, cells, guesses: guesses.to_vec()? })
    }
}

/// Which cells something leads to. While no cell has two ways in, no lookup can go round in a circle.
struct References<'a> {
    cells: Array<'a, Cell>,
    is_reached: Vec<bool>,
}

impl<'a> References<'a> {
    fn new(cells: Array<'a, Cell>, top_cells: usize) -> Result<Self> {
        let mut is_reached: Vec<bool> = large_vec(cells.len())?;
        is_reached.resize(top_cells, true);
        is_reached.resize(cells.len(), false);
        Ok(Self { cells, is_reached })
    }

    /// Gives false if the cell is not sound.
    #[inline(always)]
    fn add_those_of(&mut self, cell: &Cell, block_count: u32) -> bool {
        let [first, side, .., last] = cell.blocks;
        if first & REFINED != 0 {
            return first == USE_TREE || (side >= 2 && self.add(first & !REFINED, u64::from(side).pow(2)));
        }
        let (highest, next) = (cell.blocks[..LANES - 1].iter().copied().fold(0, u32::max), last & !CONTINUED);
        let continues_as_list =
            |all: &mut Self| all.add(next, 1) && all.cells.at(next as usize).blocks[0] & REFINED == 0;
        highest < block_count && (last < block_count || (last & CONTINUED != 0 && continues_as_list(self)))
    }

    fn add(&mut self, first: u32, count: u64) -> bool {
        let later: Option<&mut [bool]> = self.is_reached.get_mut(first as usize..);
        let cells: Option<&mut [bool]> = later.and_then(|later| later.get_mut(..usize::try_from(count).ok()?));
        cells.is_some_and(|cells| cells.iter_mut().all(|is_reached| !std::mem::replace(is_reached, true)))
    }
}
