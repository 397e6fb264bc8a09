//! Users' text on a terminal.

use std::fmt::{self, Write};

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

/// A name in a message, however long it is.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", shortened(name, 160))
}
