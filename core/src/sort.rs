//! The one sort that the default build compiles. Each use of std's with another type or closure
//! adds about 0.3 s to a dependent's release build.

/// Sorts by two numbers, and keeps the order of equal items.
pub(crate) fn sort_by_key<T: Clone>(items: &mut Vec<T>, key: impl Fn(&T) -> (u64, u64)) {
    let mut keys = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        keys.push((key(item), index));
    }
    keys.sort_unstable();
    let mut sorted = Vec::with_capacity(items.len());
    for (_, index) in keys {
        sorted.push(items[index].clone());
    }
    *items = sorted;
}

/// A key that puts larger numbers first.
pub(crate) fn descending(number: f64) -> (u64, u64) {
    ascending(-number)
}

/// A key in the order of [`f64::total_cmp`].
pub(crate) fn ascending(number: f64) -> (u64, u64) {
    let bits = number.to_bits();
    (if number.is_sign_negative() { !bits } else { bits | 1 << 63 }, 0)
}

#[test]
fn numbers_sort_as_total_cmp_has_them() {
    let mut numbers = vec![2.5, -0.0, f64::MAX, -3.0, 0.0, f64::MIN, 1e-300, -1e-300];
    sort_by_key(&mut numbers, |&number| ascending(number));
    assert!(numbers.is_sorted_by(|one, other| one.total_cmp(other).is_lt()));
    sort_by_key(&mut numbers, |&number| descending(number));
    assert!(numbers.is_sorted_by(|one, other| one.total_cmp(other).is_gt()));
}
