//! Putting a tree in the order that a capture holds it.

use super::MAX_DEPTH;

/// Where an item goes in a depth-first order.
pub(crate) struct Place {
    /// Its index before.
    pub index: usize,
    /// Its parent's index in the new order.
    pub parent: Option<usize>,
    pub depth: u32,
}

/// Orders a tree depth first, down to [`MAX_DEPTH`]. `items` lists every index once, and gives
/// the order of siblings.
pub(crate) fn depth_first(
    items: &[usize],
    parent_of: impl Fn(usize) -> Option<usize>,
) -> Vec<Place> {
    // Linked lists of siblings. The last entry holds the roots.
    let roots = items.len();
    let (mut first_child, mut next_sibling) = (vec![None; roots + 1], vec![None; roots]);
    for &item in items.iter().rev() {
        next_sibling[item] = first_child[parent_of(item).unwrap_or(roots)].replace(item);
    }
    let mut pending =
        Vec::from_iter(first_child[roots].map(|index| Place { index, parent: None, depth: 0 }));
    let mut order = Vec::with_capacity(items.len());
    while let Some(place) = pending.pop() {
        pending.extend(next_sibling[place.index].map(|index| Place { index, ..place }));
        let (parent, depth) = (Some(order.len()), place.depth + 1);
        let child = first_child[place.index].filter(|_| depth < MAX_DEPTH as u32);
        pending.extend(child.map(|index| Place { index, parent, depth }));
        order.push(place);
    }
    order
}
