//! Derives the name, owner and retainer path of a growing collection from its position in a retainer tree.

use std::fmt;

use super::retainer_tree::{ROOT_INDEX, RetainerEdge, RetainerTree};

/// The variable in which the page hooks store the page's timers.
const TIMERS_VARIABLE: &str = "soakdTimers";
/// The prefix of the other variables and properties in which the injected scripts store data.
const HOOK_VARIABLE_PREFIX: &str = "soakd";
/// A longer retainer path is abbreviated in the middle.
const MAX_RETAINER_PATH_LENGTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionOrigin {
    App,
    /// The app's undo history, which is meant to grow with the user's edits.
    Undo,
    /// A collection whose name contains "history". It is an undo history only if the app has an undo control.
    History,
    /// Chrome's undo stack, console or navigation history, or the page hooks.
    Browser,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CollectionName {
    /// The timers that the page has set and that have not fired.
    PendingTimers,
    /// A JavaScript object, such as a `Set` in `store.subscribers`.
    Variable { class: String, variable: String },
    /// A native object, or one that no variable or property refers to.
    Unnamed { class: String },
    /// Only browser-internal objects retain the entries.
    BrowserInternal,
}

impl CollectionName {
    /// The text that is hashed into finding ids. It is frozen, whereas `Display` may be reworded.
    pub(crate) fn stable_key(&self) -> String {
        match self {
            Self::PendingTimers => "pending timers".to_owned(),
            Self::Variable { class, variable } => format!("the {class} `{variable}`"),
            Self::Unnamed { class } => format!("`{class}`"),
            Self::BrowserInternal => "the browser, on the page's behalf".to_owned(),
        }
    }
}

impl fmt::Display for CollectionName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PendingTimers => formatter.write_str("pending timers"),
            Self::Variable { class, variable } => write!(formatter, "the {class} `{variable}`"),
            Self::Unnamed { class } => write!(formatter, "`{class}`"),
            Self::BrowserInternal => formatter.write_str("the browser, on the page's behalf"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Collection {
    pub name: CollectionName,
    /// The path from a GC root to the growing objects, without engine-internal edges.
    pub retainer_path: Vec<String>,
    /// The collection's id in the later snapshot, if it is a JavaScript object whose insertions can be traced.
    pub object_id: Option<u32>,
    pub bytes_per_iteration: f64,
    pub origin: CollectionOrigin,
}

impl Collection {
    /// Returns the collection that contains the objects at `path_index` of `tree`. `has_script_objects` is whether
    /// those objects, or what they retain, include JavaScript objects.
    pub(super) fn from_path(
        tree: &RetainerTree,
        path_index: usize,
        bytes_per_iteration: f64,
        has_script_objects: bool,
    ) -> Self {
        let mut path_indexes: Vec<_> = tree.iter_ancestors(path_index).filter(|index| *index != ROOT_INDEX).collect();
        path_indexes.reverse();
        let chain = EdgeChain::new(path_indexes.iter().map(|index| tree.get_last_edge(*index)).collect());
        let object_id = chain.find_traceable_container().map(|index| tree.paths[path_indexes[index]].representative_id);
        Self {
            name: chain.get_collection_name(),
            retainer_path: chain.format_retainer_path(),
            object_id,
            bytes_per_iteration,
            origin: chain.get_owner(has_script_objects),
        }
    }

    /// Applies `redact_text` to all text that comes from the page.
    pub fn redact(&mut self, redact_text: impl Fn(&mut String)) {
        for edge in &mut self.retainer_path {
            redact_text(edge);
        }
        match &mut self.name {
            CollectionName::Variable { class, variable } => {
                redact_text(class);
                redact_text(variable);
            }
            CollectionName::Unnamed { class } => redact_text(class),
            CollectionName::PendingTimers | CollectionName::BrowserInternal => {}
        }
    }
}

/// The edges from a GC root to the growing objects.
struct EdgeChain<'a> {
    edges: Vec<&'a RetainerEdge>,
    /// The index in `edges` of the container: the closest retainer of the growing objects that the app can see.
    container_index: Option<usize>,
    /// The variable and property names from the root to the container.
    names: Vec<&'a str>,
}

impl<'a> EdgeChain<'a> {
    fn new(edges: Vec<&'a RetainerEdge>) -> Self {
        let container_index = edges[..edges.len() - 1].iter().rposition(|edge| is_visible_to_app(edge));
        let edges_to_container = &edges[..container_index.map_or(edges.len(), |index| index + 1)];
        let names = edges_to_container.iter().filter(|edge| edge.is_named()).map(|edge| edge.name.as_str()).collect();
        Self { edges, container_index, names }
    }

    /// Returns the last `count` names, or all if there are fewer.
    fn get_last_names(&self, count: usize) -> &[&'a str] {
        &self.names[self.names.len().saturating_sub(count)..]
    }

    /// Whether the timers themselves accumulate, as opposed to something that one timer retains.
    fn is_timer_store(&self) -> bool {
        self.get_last_names(2).contains(&TIMERS_VARIABLE)
    }

    /// Returns `container_index` if the collection tracer can be installed on the container.
    fn find_traceable_container(&self) -> Option<usize> {
        self.container_index.filter(|index| {
            let container = self.edges[*index];
            !container.is_native && !container.class.starts_with("Window") && !self.is_timer_store()
        })
    }

    fn get_collection_name(&self) -> CollectionName {
        if self.is_timer_store() {
            return CollectionName::PendingTimers;
        }
        let Some(container_index) = self.container_index else { return CollectionName::BrowserInternal };
        let container = self.edges[container_index];
        if container.is_native || self.names.is_empty() {
            return CollectionName::Unnamed { class: format_class(&container.class) };
        }
        // A property is qualified by the name of its object, and a variable is not.
        let qualified_name = self.get_last_names(2).join(".");
        let variable = if ends_in_variable(&self.edges[..=container_index]) {
            qualified_name.rsplit('.').next().unwrap_or_default().to_owned()
        } else {
            qualified_name
        };
        CollectionName::Variable { class: container.class.clone(), variable }
    }

    fn get_owner(&self, has_script_objects: bool) -> CollectionOrigin {
        let is_hook_store =
            self.names.iter().any(|name| name.starts_with(HOOK_VARIABLE_PREFIX) && *name != TIMERS_VARIABLE);
        // DOM nodes that only Blink's internal objects retain, with no script object involved, are not the app's leak.
        let is_retained_by_blink = !has_script_objects
            && self.container_index.is_none_or(|index| self.edges[index].is_native)
            && self.edges.iter().any(|edge| edge.class.contains("::"));
        let nearest_names = self.get_last_names(3);
        if is_hook_store || is_retained_by_blink || self.edges.iter().any(|edge| edge.is_browser_store) {
            CollectionOrigin::Browser
        } else if nearest_names.iter().any(|name| is_undo_name(name)) {
            CollectionOrigin::Undo
        } else if nearest_names.iter().any(|name| contains_word(name, "history")) {
            CollectionOrigin::History
        } else {
            CollectionOrigin::App
        }
    }

    fn format_retainer_path(&self) -> Vec<String> {
        // The edges from the GC root to the window, or through the hooks to a timer, are not part of the app.
        let root_index = self.edges.iter().rposition(|edge| edge.name == TIMERS_VARIABLE || edge.class == "Window");
        let mut path = Vec::new();
        if self.names.contains(&TIMERS_VARIABLE) {
            path.push("a timer".to_owned());
        } else if root_index.is_some() {
            path.push("Window".to_owned());
        }
        let edges_after_root = &self.edges[root_index.map_or(0, |index| index + 1)..];
        for edge in edges_after_root.iter().filter(|edge| is_visible_to_app(edge)) {
            let class = format_class(&edge.class);
            path.push(if edge.name.is_empty() { class } else { format!("{}: {class}", edge.name) });
        }
        path.dedup();
        if path.len() > MAX_RETAINER_PATH_LENGTH {
            // Keeps the first two entries, the ellipsis, and as many of the last entries as fit.
            path.splice(2..path.len() + 3 - MAX_RETAINER_PATH_LENGTH, ["…".to_owned()]);
        }
        path
    }
}

/// Matches names such as `undoSteps` and `editStack`, and the `past` and `future` of a past-present-future store.
fn is_undo_name(identifier: &str) -> bool {
    contains_word(identifier, "undo")
        || contains_word(identifier, "redo")
        || (contains_word(identifier, "edit") && contains_word(identifier, "stack"))
        || matches!(identifier.trim_matches(['_', '#']), "past" | "future")
}

/// Whether the target of `edge` is neither engine-internal nor a C++ object.
fn is_visible_to_app(edge: &RetainerEdge) -> bool {
    !edge.class.is_empty() && !edge.class.contains("::")
}

/// Whether the last named edge of `edges` starts at a scope or at the global object, instead of at an ordinary object.
fn ends_in_variable(edges: &[&RetainerEdge]) -> bool {
    let last_named_index = edges.iter().rposition(|edge| edge.is_named()).unwrap_or(0);
    let Some(source_index) = last_named_index.checked_sub(1) else { return true };
    let source_class = &edges[source_index].class;
    source_class.is_empty() || source_class.starts_with("Window")
}

/// Restores the closing bracket of an element's `class`, which was truncated after the tag name.
fn format_class(class: &str) -> String {
    if class.contains('<') { format!("{class}>") } else { class.to_owned() }
}

/// Whether `word` or its plural is a whole word of `identifier`: `undoStack` contains "undo", and `boundObservers` does
/// not.
fn contains_word(identifier: &str, word: &str) -> bool {
    let mut separated_words = String::new();
    let mut previous_character = ' ';
    for character in identifier.chars() {
        if character.is_uppercase() && previous_character.is_lowercase() {
            separated_words.push(' ');
        }
        separated_words.extend(character.to_lowercase());
        previous_character = character;
    }
    separated_words.split(|character: char| !character.is_alphabetic()).any(|part| part.trim_suffix('s') == word)
}
