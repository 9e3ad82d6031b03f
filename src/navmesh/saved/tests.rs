//! Bytes that pass the checksum and are false all the same. The C++ tests have the rest.

use crate::saved::seal;
use crate::{ErrorKind, NavmeshSet};

const SAMPLE: &[u8] = include_bytes!("../../../tests/formats/navmesh-1.ufnav");

#[test]
fn any_forged_word_is_refused_as_malformed_or_gives_a_navmesh_that_is_safe_to_search() {
    let (mut accepted, mut false_counts) = (0, 0);
    for at in (24..SAMPLE.len() - 12).step_by(2) {
        let word = u32::from_le_bytes(*SAMPLE[at..].first_chunk().unwrap());
        for forged in [0, word.wrapping_add(1), i32::MAX.cast_unsigned(), u32::MAX] {
            let mut bytes = SAMPLE.to_vec();
            bytes[at..at + 4].copy_from_slice(&forged.to_le_bytes());
            seal(&mut bytes);
            match NavmeshSet::from_bytes(&bytes, None) {
                Ok(navmeshes) => {
                    accepted += 1;
                    let (start, end) = ([4.0, 0.0, 5.0], [18.0, 0.5, 5.0]);
                    for agent in 0..2 {
                        let found = navmeshes.find_path(agent, start, end, &Default::default(), |_| {});
                        assert!(!found.is_err_and(|error| error.kind() == ErrorKind::Internal));
                    }
                }
                Err(error) => {
                    // An attempt to allocate for a false count would give `Limit`.
                    assert_eq!(error.kind(), ErrorKind::Parse, "{error}");
                    false_counts += usize::from(error.to_string().contains("counts"));
                }
            }
        }
    }
    assert!(accepted > 100 && false_counts > 20, "{accepted} were accepted, and {false_counts} had false counts");
}
