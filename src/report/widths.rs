//! How much room the terminal's views give to names, headings and findings.

use crate::capture::Column;
use crate::text::numbers::shows_unit;
use crate::text::printable::shortened;
use crate::text::table::wrapped;

pub(super) const DEFAULT_WIDTH: usize = 100;
pub(super) const FINDINGS: usize = 5;
pub(super) const NAME_WIDTH: usize = 40;
const HEADING_WIDTH: usize = 12;

pub(super) fn name(name: &str) -> String {
    if name.is_empty() { "\"\"".into() } else { shortened(name, NAME_WIDTH) }
}

pub(super) fn heading(column: &Column) -> Vec<String> {
    let mut lines = wrapped(&shortened(&column.name, 160), &['_', '.'], HEADING_WIDTH);
    if !column.name.ends_with(&column.unit) && !shows_unit(&column.unit) {
        lines.push(format!("({})", shortened(&column.unit, NAME_WIDTH)));
    }
    lines
}
