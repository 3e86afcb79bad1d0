//! The screens visited on the current build, in a fixed amount of memory per state.

use std::collections::HashMap;

const BITS_PER_STATE: usize = 1 << 19;
const BITS_PER_WORD: usize = u64::BITS as usize;

/// One bit set per state, indexed by screen hash. As a set fills, collisions make more new screens count as visited.
#[derive(Default)]
pub struct VisitedScreens {
    bit_sets_by_state: HashMap<String, Vec<u64>>,
}

impl VisitedScreens {
    /// Returns whether the screen was not yet in the set.
    pub fn insert(&mut self, state_name: &str, screen_hash: u32) -> bool {
        let create_bit_set = || vec![0; BITS_PER_STATE / BITS_PER_WORD];
        let bit_set = self.bit_sets_by_state.entry(state_name.to_owned()).or_insert_with(create_bit_set);
        let bit_index = screen_hash as usize % BITS_PER_STATE;
        let word = &mut bit_set[bit_index / BITS_PER_WORD];
        let mask = 1 << (bit_index % BITS_PER_WORD);
        let is_new = *word & mask == 0;
        *word |= mask;
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn screen_is_new_once_per_state() {
        let mut screens = VisitedScreens::default();
        assert!(screens.insert("a", 7));
        assert!(!screens.insert("a", 7));
        assert!(screens.insert("a", 8));
        assert!(screens.insert("b", 7));
    }
}
