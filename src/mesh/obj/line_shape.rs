//! Where the words and digits of a short ASCII line are, found eight bytes at a time. A loop over single bytes would
//! cost a third of the time that tobj takes.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// Bit i of a mask stands for byte i.
pub(super) struct LineShape {
    word_starts: u128,
    digits: u128,
    /// Any byte above `9`.
    pub has_letter: bool,
}

impl LineShape {
    /// Gives `None` for a line that has control characters but tabs, is not ASCII, or is longer than a mask.
    #[inline(always)]
    pub fn of(line: &[u8]) -> Option<Self> {
        if line.len() > u128::BITS as usize {
            return None;
        }
        let (mut visible, mut digits, mut letters, mut odd) = (0_u128, 0_u128, 0, 0);
        let mut take = |bytes: u64| {
            // Adding to an ASCII byte cannot carry into the next.
            let at_least = |lowest: u8| bytes.wrapping_add(ONES * u64::from(0x80 - lowest)) & HIGH_BITS;
            let gather = |flags: u64| u128::from((flags >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56);
            visible = visible << 8 | gather(at_least(b'!'));
            digits = digits << 8 | gather(at_least(b'0'));
            letters |= at_least(b':');
            let tabs = at_least(b'\t') ^ at_least(b'\n');
            odd |= bytes | !(at_least(b' ') | tabs);
        };
        let (whole, tail) = line.as_chunks::<8>();
        let tail_bits = 8 * tail.len() as u32;
        let tail = match line.last_chunk::<8>() {
            Some(&last) => u64::from_le_bytes(last).unbounded_shr(64 - tail_bits),
            None => tail.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
        };
        take(tail | u64::from_le_bytes([b' '; 8]) << tail_bits);
        whole.iter().rev().for_each(|&bytes| take(u64::from_le_bytes(bytes)));
        let word_starts = visible & !(visible << 1);
        (odd & HIGH_BITS == 0).then_some(Self { word_starts, digits, has_letter: letters != 0 })
    }

    /// The offset of each word.
    #[inline(always)]
    pub fn word_starts(&self) -> impl Iterator<Item = usize> {
        let mut starts = self.word_starts;
        std::iter::from_fn(move || {
            let first = (starts != 0).then(|| starts.trailing_zeros() as usize)?;
            starts &= starts - 1;
            Some(first)
        })
    }

    /// Whether eleven digits stand in a row, as they must in a number above 1e10 that has no exponent.
    #[inline(always)]
    pub fn has_long_number(&self) -> bool {
        [1, 2, 4, 3].iter().fold(self.digits, |run, step| run & run >> step) != 0
    }
}
