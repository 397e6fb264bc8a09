//! Finding the same range in several captures.

use std::collections::HashMap;

use super::Capture;

/// One path, and its index among the ranges of each capture.
pub(super) struct Match {
    pub indices: Vec<Option<usize>>,
    /// The position of the parent's match.
    pub parent: Option<usize>,
}

/// Every path of the captures once, depth first. Siblings come in the order that they first appear.
pub(super) fn match_ranges(captures: &[&Capture]) -> Vec<Match> {
    #[derive(Default)]
    struct Node {
        indices: Vec<Option<usize>>,
        children: Vec<usize>,
    }
    const ROOT: usize = 0;

    let mut nodes = vec![Node::default()];
    let mut by_segment = HashMap::new();
    for (which, capture) in captures.iter().enumerate() {
        let mut node_of: Vec<usize> = Vec::with_capacity(capture.ranges.len());
        for (index, range) in capture.ranges.iter().enumerate() {
            let parent = range.parent.map_or(ROOT, |parent| node_of[parent as usize]);
            let key = (parent, range.name.as_str(), range.occurrence);
            let node = *by_segment.entry(key).or_insert_with(|| {
                let node = nodes.len();
                nodes.push(Node { indices: vec![None; captures.len()], children: Vec::new() });
                nodes[parent].children.push(node);
                node
            });
            nodes[node].indices[which] = Some(index);
            node_of.push(node);
        }
    }

    let mut matches = Vec::with_capacity(nodes.len());
    let mut pending: Vec<_> = nodes[ROOT].children.iter().rev().map(|&node| (node, None)).collect();
    while let Some((node, parent)) = pending.pop() {
        let Node { indices, children } = std::mem::take(&mut nodes[node]);
        pending.extend(children.into_iter().rev().map(|child| (child, Some(matches.len()))));
        matches.push(Match { indices, parent });
    }
    matches
}
