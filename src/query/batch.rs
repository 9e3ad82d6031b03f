//! What every query over an array shares: a bad element gets a miss, the rest are answered, and the first is named.

use crate::error::{Error, Result};
use crate::util::output::Output;

#[inline(always)]
pub(super) fn check_lengths(inputs: usize, outputs: usize) -> Result<()> {
    if inputs == outputs { Ok(()) } else { Err(Error::invalid("the input and output arrays differ in length")) }
}

/// Answers each input. An invalid one gets `miss`, and the first of those is named.
#[inline]
pub(crate) fn answer_each<I, O: Copy>(
    (inputs, noun): (&[I], &'static str),
    (mut outputs, miss): (Output<'_, O>, O),
    mut answer: impl FnMut(&I) -> Result<O>,
) -> Result<()> {
    check_lengths(inputs.len(), outputs.len())?;
    let mut status = Ok(());
    for (index, (input, mut output)) in inputs.iter().zip(outputs.slots()).enumerate() {
        output.set(answer(input).unwrap_or_else(|error| {
            if status.is_ok() {
                status = Err(error.at(noun, index));
            }
            miss
        }));
    }
    status
}
