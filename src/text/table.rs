//! Aligned columns of text.

use std::fmt;

use unicode_width::UnicodeWidthStr;

const GUTTER: usize = 2;

pub(crate) struct TextColumn {
    heading: Vec<String>,
    cells: Vec<String>,
    right_aligned: bool,
    width: usize,
}

impl TextColumn {
    /// The heading's lines and the cells must be printable already.
    pub fn left(heading: Vec<String>, cells: Vec<String>) -> Self {
        let width = heading.iter().chain(&cells).map(|text| text.width()).max().unwrap_or(0);
        Self { heading, cells, right_aligned: false, width }
    }

    pub fn right(heading: Vec<String>, cells: Vec<String>) -> Self {
        Self { right_aligned: true, ..Self::left(heading, cells) }
    }
}

/// Writes as many tables as it takes to stay within `limit` cells, each led by `key`.
pub(crate) fn write_tables(
    f: &mut fmt::Formatter<'_>,
    key: &TextColumn,
    columns: impl IntoIterator<Item = TextColumn>,
    limit: usize,
) -> fmt::Result {
    let mut columns = columns.into_iter().peekable();
    while let Some(first) = columns.next() {
        let mut used = key.width + GUTTER + first.width;
        let mut block = vec![first];
        while let Some(next) = columns.next_if(|next| used + GUTTER + next.width <= limit) {
            used += GUTTER + next.width;
            block.push(next);
        }
        writeln!(f)?;
        write_table(f, &std::iter::once(key).chain(&block).collect::<Vec<_>>())?;
    }
    Ok(())
}

fn write_table(f: &mut fmt::Formatter<'_>, columns: &[&TextColumn]) -> fmt::Result {
    let height = columns.iter().map(|column| column.heading.len()).max().unwrap_or(0);
    for above_rule in (1..=height).rev() {
        write_line(f, columns, |column| {
            let line = column.heading.len().checked_sub(above_rule);
            line.map_or("", |line| &column.heading[line])
        })?;
    }
    let rules: Vec<String> = columns.iter().map(|column| "-".repeat(column.width)).collect();
    writeln!(f, "{}", rules.join(&" ".repeat(GUTTER)))?;
    (0..columns[0].cells.len()).try_for_each(|row| write_line(f, columns, |it| &it.cells[row]))
}

fn write_line(
    f: &mut fmt::Formatter<'_>,
    columns: &[&TextColumn],
    text_of: impl Fn(&TextColumn) -> &str,
) -> fmt::Result {
    let mut line = String::new();
    for column in columns {
        let text = text_of(column);
        let padding = column.width - text.width();
        let before = if column.right_aligned { padding } else { 0 };
        line.extend(std::iter::repeat_n(' ', before));
        line.push_str(text);
        line.extend(std::iter::repeat_n(' ', padding - before + GUTTER));
    }
    writeln!(f, "{}", line.trim_end())
}

/// Breaks text after any of `breaks`, into lines of at most `limit` cells where it can.
pub(crate) fn wrapped(text: &str, breaks: &[char], limit: usize) -> Vec<String> {
    let (mut lines, mut width) = (vec![String::new()], 0);
    for word in text.split_inclusive(breaks) {
        let last = lines.len() - 1;
        let overflows = width + word.trim_end().width() > limit;
        if overflows && !lines[last].is_empty() && !word.starts_with(breaks) {
            lines.push(word.into());
            width = 0;
        } else {
            lines[last].push_str(word);
        }
        width += word.width();
    }
    lines
}

/// Writes `label` and then `text`, with later lines indented to match.
pub(crate) fn write_paragraph(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    text: &str,
    limit: usize,
) -> fmt::Result {
    let indent = label.width();
    let lines = wrapped(text, &[' '], limit.saturating_sub(indent).max(20));
    for (number, line) in lines.iter().enumerate() {
        writeln!(f, "{:indent$}{}", if number == 0 { label } else { "" }, line.trim_end())?;
    }
    Ok(())
}
