//! Tile coordinates, rectangles of tiles, and versions.

/// A navmesh tile: Detour's `tileX` and `tileY`, which count along Recast's x and z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Tile {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Tile {
    pub(crate) fn distance_squared(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)).pow(2).saturating_add(u64::from(self.y.abs_diff(other.y)).pow(2))
    }

    /// The other tiles of the square that reaches `reach` tiles each way.
    #[cfg(feature = "navigator")]
    pub(crate) fn neighbours(self, reach: i32) -> impl Iterator<Item = Self> {
        // Not `tiles`: nested in another loop, that compiles to a harmless test of unset bytes, which valgrind reports.
        let TileRect { min, max } = TileRect::around(self, reach);
        let [width, depth] = [max.x - min.x + 1, max.y - min.y + 1].map(|tiles| tiles.max(0));
        let tile_at = move |index: i32| Tile { x: min.x + index % width, y: min.y + index / width };
        (0..width * depth).map(tile_at).filter(move |&tile| tile != self)
    }
}

/// The version of a tile mesh or of a navmesh tile. Later ones compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C)]
pub struct Version {
    /// Rises when the world is cleared.
    pub generation: u64,
    /// Rises, by any amount, when the tile changes.
    pub revision: u64,
}

impl Version {
    /// Stands for a tile that was never built.
    pub const NEVER_BUILT: Self = Self { generation: 0, revision: 0 };
}

/// The largest magnitude of a tile coordinate. Geometry further out is in no tile.
pub(crate) const MAX_TILE_COORDINATE: i32 = 1 << 30;

/// The tiles from `min` to `max`, both included. It is empty where `min > max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TileRect {
    pub min: Tile,
    pub max: Tile,
}

impl TileRect {
    pub const EMPTY: Self = Self::new([1, 1], [0, 0]);
    pub const ALL: Self = Self::new([-MAX_TILE_COORDINATE; 2], [MAX_TILE_COORDINATE; 2]);

    pub const fn new(min: [i32; 2], max: [i32; 2]) -> Self {
        Self { min: Tile { x: min[0], y: min[1] }, max: Tile { x: max[0], y: max[1] } }
    }

    /// The square that reaches `reach` tiles each way from `centre`.
    pub fn around(centre: Tile, reach: i32) -> Self {
        Self { min: centre, max: centre }.widened(reach)
    }

    pub fn widened(self, reach: i32) -> Self {
        let corner = |Tile { x, y }: Tile, offset: i32| [x.saturating_add(offset), y.saturating_add(offset)];
        Self::new(corner(self.min, -reach), corner(self.max, reach)).intersection(Self::ALL)
    }

    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x || self.min.y > self.max.y
    }

    pub fn area(self) -> u64 {
        let length = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as u64;
        length(self.min.x, self.max.x) * length(self.min.y, self.max.y)
    }

    pub fn contains(self, tile: Tile) -> bool {
        (self.min.x..=self.max.x).contains(&tile.x) && (self.min.y..=self.max.y).contains(&tile.y)
    }

    pub fn intersection(self, other: Self) -> Self {
        let min = [self.min.x.max(other.min.x), self.min.y.max(other.min.y)];
        let common = Self::new(min, [self.max.x.min(other.max.x), self.max.y.min(other.max.y)]);
        if common.is_empty() { Self::EMPTY } else { common }
    }

    /// Up to four rectangles that share no tile and hold what `other` does not cover.
    pub fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let Self { min, max } = self;
        let hole = self.intersection(other);
        let parts = if hole.is_empty() {
            [self, Self::EMPTY, Self::EMPTY, Self::EMPTY]
        } else {
            [
                Self::new([min.x, min.y], [max.x, hole.min.y - 1]),
                Self::new([min.x, hole.min.y], [hole.min.x - 1, hole.max.y]),
                Self::new([hole.max.x + 1, hole.min.y], [max.x, hole.max.y]),
                Self::new([min.x, hole.max.y + 1], [max.x, max.y]),
            ]
        };
        parts.into_iter().filter(|part| !part.is_empty())
    }

    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Tile { x, y }))
    }
}
