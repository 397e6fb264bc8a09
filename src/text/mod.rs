//! Text for people: names that are safe to print, numbers, lists and tables.
#![forbid(unsafe_code)]

pub(crate) mod numbers;
pub(crate) mod printable;
pub(crate) mod table;

use std::fmt;

pub use printable::Printable;

/// What goes before the first item, what goes between two, and the items.
pub(crate) struct List<'a, T>(pub &'a str, pub &'a str, pub &'a [T]);

impl<T: fmt::Display> fmt::Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let List(mut separator, between, items) = *self;
        for item in items {
            write!(f, "{separator}{item}")?;
            separator = between;
        }
        Ok(())
    }
}

/// What goes between two items, and the items. Past 200, the rest are only counted.
pub(crate) struct Capped<'a, T>(pub &'a str, pub &'a [T]);

impl<T: fmt::Display> fmt::Display for Capped<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Capped(between, items) = *self;
        let (shown, rest) = items.split_at(items.len().min(200));
        List("", between, shown).fmt(f)?;
        if rest.is_empty() { Ok(()) } else { write!(f, "{between}and {} more", rest.len()) }
    }
}
