//! How much room the terminal's views give to names, headings and findings.

use crate::capture::Column;
use crate::text::numbers::shows_unit;
pub(super) use crate::text::printable::NAME_WIDTH;
use crate::text::printable::shortened;
use crate::text::table::wrapped;

pub(super) const DEFAULT_WIDTH: usize = 100;
pub(super) const FINDINGS: usize = 5;
const HEADING_WIDTH: usize = 12;

/// One that is already short and printable.
pub(super) fn name(short: &str) -> String {
    if short.is_empty() { "\"\"".into() } else { short.into() }
}

pub(super) fn heading(column: &Column) -> Vec<String> {
    let mut lines = wrapped(&shortened(&column.name, 160), &['_', '.'], HEADING_WIDTH);
    if !column.name.ends_with(&column.unit) && !shows_unit(&column.unit) {
        lines.push(format!("({})", shortened(&column.unit, NAME_WIDTH)));
    }
    lines
}
