//! The first captures of the opening screens of one build. A later difference from them is data drift.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use super::capture::Capture;

#[derive(Default)]
pub struct OpeningScreens {
    /// The first capture of each screenshot, by screenshot name.
    captures: RefCell<HashMap<String, Rc<Capture>>>,
    is_unreliable: bool,
    /// The names of the states whose opening screen has drifted and has not matched its baseline since.
    drifted_states: RefCell<HashSet<String>>,
}

impl OpeningScreens {
    pub fn create_for_next_build(&self) -> Self {
        let is_unreliable = !self.drifted_states.borrow().is_empty();
        Self { captures: RefCell::default(), is_unreliable, drifted_states: self.drifted_states.clone() }
    }

    /// Whether the data had drifted before this build, so that even its first captures may show the drift.
    pub fn is_unreliable(&self) -> bool {
        self.is_unreliable
    }

    /// Does nothing if `screenshot_name` already has a capture.
    pub fn record_capture(&self, screenshot_name: String, capture: &Capture) {
        self.captures.borrow_mut().entry(screenshot_name).or_insert_with(|| Rc::new(capture.clone()));
    }

    /// The capture of `screenshot_name` from before any drift, if there is one.
    pub fn get_capture(&self, screenshot_name: &str) -> Option<Rc<Capture>> {
        if self.is_unreliable { None } else { self.captures.borrow().get(screenshot_name).cloned() }
    }

    pub fn mark_drifted(&self, state_name: &str) {
        self.drifted_states.borrow_mut().insert(state_name.to_owned());
    }

    pub fn clear_drift(&self, state_name: &str) {
        self.drifted_states.borrow_mut().remove(state_name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_build_is_unreliable_until_the_drift_is_cleared() {
        let first_build = OpeningScreens::default();
        first_build.mark_drifted("home");
        let second_build = first_build.create_for_next_build();
        assert!(second_build.is_unreliable());
        assert!(second_build.create_for_next_build().is_unreliable());
        second_build.clear_drift("home");
        assert!(!second_build.create_for_next_build().is_unreliable());
    }
}
