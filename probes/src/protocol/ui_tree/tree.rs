//! The UI tree, its text format, and the probe commands that its clients use.

use std::{
    collections::{HashMap, HashSet},
    fmt,
};

use serde::{Deserialize, Serialize};
use soakd_config::{Point, Target};

use crate::{json::to_json, protocol::calls::Call};

/// Reads a tree with at most this many nodes.
#[derive(Serialize)]
pub struct ReadUiTree(pub usize);

impl Call for ReadUiTree {
    const NAME: &str = "readUiTree";
    type Response = UiTree;
}

/// Returns whether the focused field is for a password or another secret.
#[derive(Serialize)]
pub struct IsFocusSecret;

impl Call for IsFocusSecret {
    const NAME: &str = "isFocusSecret";
    type Response = bool;
}

/// Returns false if the focused element is a `select` with no allowed option that has this label or value.
#[derive(Serialize)]
pub struct CanFill<'a>(pub &'a str);

impl Call for CanFill<'_> {
    const NAME: &'static str = "canFill";
    type Response = bool;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UiTree {
    pub title: String,
    /// If false, `nodes` contains only the content of the viewport, which may be truncated too.
    pub is_complete: bool,
    /// The nodes are in document order.
    pub nodes: Vec<UiNode>,
    /// The point at which a wheel event scrolls the page.
    pub wheel_point: Point,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct UiNode {
    pub depth: usize,
    pub role: String,
    pub name: String,
    /// A field's value. It is `None` for a secret field.
    pub value: Option<String>,
    /// The node's states, such as `disabled` or `withheld`.
    pub flags: Vec<String>,
    pub options: Vec<String>,
    /// A node has a handle only if its element can be an action's target.
    pub handle: Option<ElementFingerprint>,
    /// The name by which a client targets the node, such as `e12`. `ReferenceTable::assign_references` sets it.
    pub reference: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementFingerprint {
    /// A number that is constant for the lifetime of the element.
    pub serial: u64,
    pub target: Target,
    /// A hash of the text of the enclosing row or list item. It distinguishes identical buttons in different rows.
    pub row_hash: u32,
}

impl UiTree {
    /// Applies `redact_text` to every displayed string. Returns whether any call returned true.
    pub fn redact(&mut self, redact_text: impl Fn(&mut String) -> bool) -> bool {
        let mut has_secret = false;
        for UiNode { name, value, options, .. } in &mut self.nodes {
            for text in std::iter::once(name).chain(value).chain(options) {
                has_secret |= redact_text(text);
            }
        }
        has_secret |= redact_text(&mut self.title);
        has_secret
    }

    /// Reduces the tree to `max_node_count` nodes, by removing nodes from the largest groups of equal role and depth.
    /// Within a group, the nodes that satisfy `is_preferred` are removed last.
    pub fn prune(&mut self, max_node_count: usize, is_preferred: impl Fn(&UiNode) -> bool) {
        let (preferred_indices, other_indices): (Vec<_>, Vec<_>) =
            (0..self.nodes.len()).partition(|&index| is_preferred(&self.nodes[index]));
        let mut group_sizes = HashMap::new();
        let mut ranked_indices = Vec::new();
        for index in preferred_indices.into_iter().chain(other_indices) {
            let node = &self.nodes[index];
            let group_size = group_sizes.entry((&node.role, node.depth)).or_insert(0_usize);
            ranked_indices.push((*group_size, index));
            *group_size += 1;
        }
        ranked_indices.sort_unstable();
        let retained_indices: HashSet<_> =
            ranked_indices.into_iter().take(max_node_count).map(|(_, index)| index).collect();
        self.nodes = std::mem::take(&mut self.nodes)
            .into_iter()
            .enumerate()
            .filter(|(index, _)| retained_indices.contains(index))
            .map(|(_, node)| node)
            .collect();
    }

    pub fn get_target(&self, reference: &str) -> Option<&Target> {
        let node = self.nodes.iter().find(|node| node.reference.as_deref() == Some(reference))?;
        node.handle.as_ref().map(|handle| &handle.target)
    }
}

impl UiNode {
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|node_flag| node_flag == flag)
    }
}

/// Writes one line for each node. Text from the page is quoted as JSON, so it cannot inject a line.
impl fmt::Display for UiTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "page {}", to_json(&self.title))?;
        for node in &self.nodes {
            write!(f, "\n{}", "  ".repeat(node.depth))?;
            if let Some(reference) = &node.reference {
                write!(f, "[{reference}] ")?;
            }
            f.write_str(&node.role)?;
            if !node.name.is_empty() {
                write!(f, " {}", to_json(&node.name))?;
            }
            if let Some(value) = &node.value {
                write!(f, " = {}", to_json(value))?;
            }
            if !node.options.is_empty() {
                write!(f, " of {}", to_json(&node.options))?;
            }
            if !node.flags.is_empty() {
                write!(f, " ({})", node.flags.join(", "))?;
            }
        }
        if !self.is_complete {
            f.write_str("\n(The page has more than this. Scroll to bring it on screen.)")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prune_retains_rare_and_preferred_nodes() {
        let create_node = |role: &str, name: String| UiNode { role: role.into(), name, ..UiNode::default() };
        let mut nodes: Vec<_> = (0..99).map(|row| create_node("link", row.to_string())).collect();
        nodes.push(create_node("dialog", "Save".into()));
        let mut tree = UiTree { nodes, ..UiTree::default() };

        tree.prune(3, |node| node.name == "70");

        let names: Vec<_> = tree.nodes.iter().map(|node| node.name.as_str()).collect();
        assert_eq!(names, ["0", "70", "Save"]);
    }
}
