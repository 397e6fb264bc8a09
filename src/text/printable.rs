//! Users' text on a terminal.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::{self, Write};

/// The room for a name in a table.
pub(crate) const NAME_WIDTH: usize = 40;

/// Shows control characters as escapes, so that text cannot steer a terminal or reorder a line.
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| {
            if steers(character) {
                write!(f, "{}", character.escape_default())
            } else {
                f.write_char(character)
            }
        })
    }
}

/// Control characters, line separators and changes of writing direction.
pub(crate) fn steers(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Printable, and cut in the middle to about `limit` characters: names tend to differ at the ends.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return Printable(text).to_string();
    }
    let head: String = text.chars().take(limit / 2).collect();
    let tail: String = text.chars().skip(length - limit.saturating_sub(1) / 2).collect();
    format!("{}…{}", Printable(&head), Printable(&tail))
}

/// Each of these [`shortened`], but so that no two that differ read the same.
pub(crate) fn told_apart(names: &[&str], limit: usize) -> Vec<String> {
    /// So many characters come before the first that differs.
    const LEAD: usize = 4;
    let mut short = Vec::from_iter(names.iter().map(|name| shortened(name, limit)));
    let mut alike = HashMap::<&str, BTreeSet<&str>>::new();
    for (name, short) in std::iter::zip(names, &short).filter(|(name, _)| name.len() > limit) {
        alike.entry(short).or_default().insert(name);
    }
    let mut better = HashMap::<String, String>::new();
    for sorted in alike.into_values().filter(|it| it.len() > 1).map(Vec::from_iter) {
        let mut taken = HashSet::new();
        for (at, name) in sorted.iter().enumerate() {
            let common =
                |other: &&str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
            let neighbours =
                [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| sorted.get(at));
            let (head, differs) = (limit / 3, neighbours.map(common).max().unwrap_or(0));
            let window =
                name.chars().skip(differs.saturating_sub(LEAD).max(head)).take(limit - head - 2);
            let text = format!(
                "{}…{}…",
                String::from_iter(name.chars().take(head)),
                String::from_iter(window)
            );
            let number =
                if taken.insert(text.clone()) { String::new() } else { format!(" #{}", at + 1) };
            better.insert((*name).into(), format!("{}{number}", Printable(&text)));
        }
    }
    for (name, short) in std::iter::zip(names, &mut short).filter(|_| !better.is_empty()) {
        better.get(*name).into_iter().for_each(|it| short.clone_from(it));
    }
    short
}

/// A name in a message, however long it is.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", shortened(name, 160))
}

#[test]
fn names_that_are_cut_keep_what_tells_them_apart() {
    let name =
        |first, second| format!("{0}_{first}_{0}_{second}_{0}", "renderer/deferred/lighting");
    let names = [name("sun", "a"), name("spot", "a"), name("sun", "a"), "short".into()];
    let short = told_apart(&names.each_ref().map(String::as_str), 40);
    assert!(
        short[0].contains("sun") && short[1].contains("spot") && short[0] == short[2],
        "{short:?}"
    );
    assert!(short.iter().all(|it| it.chars().count() <= 40) && short[3] == "short");
    let names = [name("x", "a"), name("x", "b"), name("y", "a"), name("y", "b")];
    assert_eq!(
        HashSet::<_>::from_iter(told_apart(&names.each_ref().map(String::as_str), 40)).len(),
        4
    );
}
