//! What every query over an array shares: a bad element gets a miss, the rest are answered, and the first is named.

use super::QueryOptions;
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

/// As `answer_each`, and gives each input its own options.
#[inline]
pub(super) fn query_each<I, O: Copy>(
    inputs: (&[I], &'static str),
    options: &QueryOptions<'_>,
    outputs: (Output<'_, O>, O),
    mut answer: impl FnMut(&I, &QueryOptions<'_>) -> Result<O>,
) -> Result<()> {
    options.check_count(inputs.0.len())?;
    let mut index: usize = 0;
    answer_each(inputs, outputs, |input| {
        index += 1;
        answer(input, &options.of_element(index - 1))
    })
}
