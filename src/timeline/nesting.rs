//! Joining the ranges of many recorders into one tree.

use std::collections::HashMap;

use super::Node;
use crate::capture::tree::{Place, depth_first};
use crate::capture::{MAX_DEPTH, Quality, Reason};

/// Puts the nodes in depth-first order, and returns how many were too deep to keep.
pub(super) fn arrange(nodes: &mut Vec<Node>) -> u64 {
    let mut by_time: Vec<usize> = (0..nodes.len()).collect();
    by_time.sort_by_key(|&node| {
        let Node { span, track, .. } = &nodes[node];
        (*track, span.as_ref().map_or((u64::MAX, 0), |span| (span.start, u64::MAX - span.end)))
    });
    let tracks: Vec<_> = by_time.chunk_by(|&a, &b| nodes[a].track == nodes[b].track).collect();
    tracks.into_iter().for_each(|track| nest_by_time(nodes, track));

    let order = depth_first(&by_time, |node| nodes[node].parent);
    let mut source: Vec<_> = nodes.drain(..).map(Some).collect();
    for Place { index, parent, depth } in order {
        nodes.extend(source[index].take().map(|node| Node { parent, depth, ..node }));
    }

    let mut seen = HashMap::with_capacity(nodes.len());
    for Node { parent, name, occurrence, .. } in nodes.iter_mut() {
        *occurrence =
            *seen.entry((*parent, name.as_str())).and_modify(|count| *count += 1).or_insert(0);
    }
    (source.len() - nodes.len()) as u64
}

/// A recorder only knows its own ranges. This puts each under the innermost range of another
/// recorder of its queue that was open while it ran, and flags ranges that overlap without nesting.
fn nest_by_time(nodes: &mut [Node], by_time: &[usize]) {
    let mut open: Vec<usize> = Vec::new();
    for &node in by_time {
        let Some(span) = nodes[node].span.clone() else { break };
        let end = |nodes: &[Node], other: usize| {
            nodes[other].span.as_ref().map_or(u64::MAX, |span| span.end)
        };
        let stream = nodes[node].stream;
        // Its recorder's open range may have been popped through another recorder.
        while let Some(parent) = nodes[node].parent
            && nodes[parent].stream == stream
            && end(nodes, parent) < span.start
        {
            nodes[node].parent = nodes[parent].parent;
        }
        while open.pop_if(|other| end(nodes, *other) <= span.start).is_some() {}
        for &other in open.iter().rev().take(MAX_DEPTH) {
            if end(nodes, other) >= span.end {
                let named_parent =
                    nodes[node].parent.is_some_and(|parent| nodes[parent].stream != stream);
                let deeper = |parent| other != parent && descends(nodes, other, parent);
                if nodes[other].stream != stream
                    && !named_parent
                    && nodes[node].parent.is_none_or(deeper)
                    && !descends(nodes, other, node)
                {
                    nodes[node].parent = Some(other);
                }
                break;
            }
            if end(nodes, other) > span.start {
                for overlapping in [node, other] {
                    nodes[overlapping].quality = nodes[overlapping]
                        .quality
                        .worst(Quality::Estimated(Reason::OverlappingWork));
                }
            }
        }
        open.push(node);
    }
}

fn descends(nodes: &[Node], node: usize, ancestor: usize) -> bool {
    std::iter::successors(Some(node), |&node| nodes[node].parent)
        .take(MAX_DEPTH + 1)
        .any(|node| node == ancestor)
}
