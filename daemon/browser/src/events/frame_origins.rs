//! The origin of each frame's main-world execution context.

use std::collections::HashMap;

use soakd_config::is_same_domain;
use url::{Origin, Url};

use crate::page_events::CallFrame;

#[derive(Default)]
pub(super) struct FrameOrigins {
    main_frame_origin: Option<Origin>,
    /// The origins, by execution context id. A value is `None` for an opaque origin.
    child_frame_origins: HashMap<i64, Option<Origin>>,
}

impl FrameOrigins {
    /// Also removes the contexts of the previous document's child frames.
    pub fn set_main_frame_origin(&mut self, origin: &str) {
        self.main_frame_origin = parse_origin(origin);
        self.child_frame_origins.clear();
    }

    pub fn add_child_context(&mut self, context_id: i64, origin: &str) {
        self.child_frame_origins.insert(context_id, parse_origin(origin));
    }

    pub fn remove_child_context(&mut self, context_id: i64) {
        self.child_frame_origins.remove(&context_id);
    }

    /// The origin of the context `context_id`, if it belongs to a child frame outside the main frame's domain.
    /// `stack` is the call stack of the code that ran in the context.
    pub fn find_cross_domain_origin(&self, context_id: i64, stack: &[CallFrame]) -> Option<Origin> {
        let origin = match self.child_frame_origins.get(&context_id)? {
            Some(origin) => origin.clone(),
            // A sandboxed frame has an opaque origin, and is attributed to the origin that served its code.
            None => stack.iter().find_map(|frame| parse_origin(&frame.url))?,
        };
        let is_in_main_domain = self
            .main_frame_origin
            .as_ref()
            .is_some_and(|main_origin| *main_origin == origin || is_same_domain(main_origin, &origin));
        (!is_in_main_domain).then_some(origin)
    }
}

/// Returns `None` for an invalid URL or an opaque origin.
fn parse_origin(url: &str) -> Option<Origin> {
    Url::parse(url).ok().map(|url| url.origin()).filter(Origin::is_tuple)
}
