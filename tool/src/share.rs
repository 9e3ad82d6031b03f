//! One machine's share of a level's tiles.

use underfoot::Tile;

#[derive(Clone, Copy)]
pub struct Share {
    /// From 1.
    number: u32,
    count: u32,
}

impl Share {
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let share = numbers.filter(|&(number, count)| (1..=count).contains(&number));
        share.map(|(number, count)| Self { number, count }).ok_or("it must be I/N, with I from 1 to N")
    }

    /// The shares differ by at most one tile, and have none in common.
    pub fn of(self, tiles: &[Tile]) -> &[Tile] {
        let end_of = |number: u32| (tiles.len() as u64 * u64::from(number) / u64::from(self.count)) as usize;
        &tiles[end_of(self.number - 1)..end_of(self.number)]
    }
}

/// Cuts a run of tiles, which are sorted row by row, into batches of about `size`. The rectangle round a batch holds no
/// other tile of the level, so the first and last rows, which the run may hold only in part, stand alone.
pub fn batches(tiles: &[Tile], size: usize) -> Vec<&[Tile]> {
    let (mut batches, mut start, mut end) = (Vec::new(), 0, 0);
    let last_row_start: usize = tiles.partition_point(|tile| tile.y < tiles[tiles.len() - 1].y);
    for row in tiles.chunk_by(|a, b| a.y == b.y) {
        end += row.len();
        if start == 0 || end >= last_row_start || end - start >= size {
            batches.push(&tiles[start..end]);
            start = end;
        }
    }
    batches
}

/// The corners of the rectangle round some tiles.
pub fn corners(tiles: &[Tile]) -> Option<[Tile; 2]> {
    let columns = || tiles.iter().map(|tile| tile.x);
    Some([Tile { x: columns().min()?, y: tiles.first()?.y }, Tile { x: columns().max()?, y: tiles.last()?.y }])
}
