//! Loops over the set bits of a mask.

/// The lanes whose bits are set, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    set_bits::<8>(mask)
}

/// The positions of a mask's set bits, which are all below `WIDTH`.
#[inline(always)]
pub(crate) fn set_bits<const WIDTH: usize>(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (mask != 0).then(|| {
            // The remainder changes nothing, and spares the caller a bounds check.
            let position = mask.trailing_zeros() as usize % WIDTH;
            mask &= mask - 1;
            position
        })
    })
}
