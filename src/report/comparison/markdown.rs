//! A comparison in Markdown, short enough for a pull request.

use std::fmt::{self, Write};

use super::{compared, duration, frame, moved, outcome, percent, result, story, unpaired};
use crate::capture::Comparison;
use crate::report::widths::NAME_WIDTH;
use crate::text::printable::shortened;

const MOST_ROWS: usize = 10;
const EXPLAINED: usize = 3;
const EXPLAINED_METRICS: usize = 3;
const LONGEST_LINE: usize = 600;

impl Comparison {
    /// Its outcome, the rows that moved most, and what was compared, as GitHub and GitLab show them.
    pub fn markdown(&self) -> impl fmt::Display {
        Markdown(self)
    }
}

struct Markdown<'a>(&'a Comparison);

/// Text in which nothing is markup, a link or a mention.
struct Plain<'a>(&'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = Vec::from_iter(shortened(self.0, LONGEST_LINE).chars());
        for (at, &letter) in text.iter().enumerate() {
            let is_in_word = |at: usize| text.get(at).is_some_and(|it| it.is_alphanumeric());
            let (follows_word, precedes_word) =
                (is_in_word(at.wrapping_sub(1)), is_in_word(at + 1));
            match letter {
                '_' if follows_word && precedes_word => f.write_char(letter),
                // These are linked even after their escapes are read, so a joiner goes behind them.
                '@' | '#' | '!' if precedes_word => write!(f, "\\{letter}&#8288;"),
                ':' if text.get(at + 1) == Some(&'/') => f.write_str(":&#8288;"),
                '.' if text[..at].ends_with(&['w'; 3]) => f.write_str("&#8288;."),
                '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' => {
                    write!(f, "&#{};", u32::from(letter))
                }
                _ => f.write_char(letter),
            }?;
        }
        Ok(())
    }
}

impl fmt::Display for Markdown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (it, name) = (self.0, |path: &str| Plain(&shortened(path, 2 * NAME_WIDTH)).to_string());
        writeln!(f, "### {}\n\n{}", Plain(&outcome(it)), Plain(&frame(&it.frame)))?;
        it.causes
            .iter()
            .take(EXPLAINED)
            .try_for_each(|cause| writeln!(f, "\nCause: {}.", Plain(cause)))?;
        let moved = moved(it);
        let paired = moved.iter().map(|row| {
            let change = percent(row.percent, row.change);
            [name(&row.path), duration(row.old_ns), duration(row.new_ns), change, result(row)]
        });
        let single = unpaired(it)
            .into_iter()
            .map(|(path, [old, new], result)| [name(path), old, new, String::new(), result.into()]);
        let count = moved.len() + it.added.len() + it.removed.len();
        if count > 0 {
            writeln!(f, "\n| name | old | new | change | result |\n|---|--:|--:|--:|---|")?;
        }
        for [name, rest @ ..] in paired.take(MOST_ROWS).chain(single).take(MOST_ROWS + EXPLAINED) {
            writeln!(f, "| {name} | {} |", rest.map(|cell| Plain(&cell).to_string()).join(" | "))?;
        }
        let shown = (moved.len().min(MOST_ROWS) + it.added.len() + it.removed.len())
            .min(MOST_ROWS + EXPLAINED);
        if count > shown {
            writeln!(f, "\nAnd {} more.", count - shown)?;
        }
        for row in moved.iter().take(EXPLAINED) {
            let lines = story(row, EXPLAINED_METRICS);
            if !lines.is_empty() {
                writeln!(f, "\n<b>{}</b>\n", name(&row.path))?;
            }
            lines.iter().try_for_each(|(label, text)| writeln!(f, "- {label}: {}", Plain(text)))?;
        }
        writeln!(f, "\n<details><summary>What was compared</summary>\n")?;
        let warnings = it.warnings.iter().take(MOST_ROWS).map(|it| ("warning", it.clone()));
        let mut lines = compared(it).into_iter().chain(warnings);
        lines.try_for_each(|(label, text)| writeln!(f, "- {label}: {}", Plain(&text)))?;
        writeln!(f, "\n</details>")
    }
}
