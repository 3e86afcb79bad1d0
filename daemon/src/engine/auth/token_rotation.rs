//! Decides after which steps a page's storage may contain a rotated token.

/// A page may store a token some steps after it received it.
const STORAGE_DELAY_STEPS: u8 = 3;

#[derive(Default)]
pub(super) struct RotationSchedule {
    issued_token_count: u64,
    remaining_check_count: u8,
}

impl RotationSchedule {
    /// Returns whether to read the storage after this step. `issued_token_count` is the total that servers have issued.
    pub fn record_step(&mut self, issued_token_count: u64) -> bool {
        if issued_token_count != self.issued_token_count {
            self.issued_token_count = issued_token_count;
            self.remaining_check_count = STORAGE_DELAY_STEPS;
        }
        let is_check_due = self.remaining_check_count > 0;
        self.remaining_check_count = self.remaining_check_count.saturating_sub(1);
        is_check_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storage_is_read_for_three_steps_after_each_issued_token() {
        let mut schedule = RotationSchedule::default();
        let results = [0, 1, 1, 1, 1, 2].map(|issued_token_count| schedule.record_step(issued_token_count));
        assert_eq!(results, [false, true, true, true, false, true]);
    }
}
