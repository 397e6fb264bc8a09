//! Theoretical occupancy beside the achieved one.

use std::fmt;

use super::widths::NAME_WIDTH;
use crate::capture::{Capture, Range};
use crate::text::numbers::quantity;
use crate::text::printable::shortened;
use crate::text::table::{TextColumn, write_tables};

/// As in `31.2%`, with `~` before an estimate.
fn achieved(range: Range<'_>) -> Option<String> {
    let value = range.achieved_occupancy()?;
    let mark = if value.exact().is_some() { "" } else { "~" };
    Some(format!("{mark}{}", quantity(value.number()?, "percent")))
}

/// One sentence, if the range has a theoretical occupancy.
#[cfg(feature = "report")]
pub(super) fn sentence(range: Range<'_>) -> Option<String> {
    let theoretical = range.theoretical_occupancy()?;
    let achieved = achieved(range).map(|percent| format!("; achieved {percent}"));
    Some(format!("Theoretical occupancy {theoretical}{}.", achieved.unwrap_or_default()))
}

/// A row for each range that has a theoretical occupancy.
pub(super) fn write_table(f: &mut fmt::Formatter<'_>, capture: &Capture) -> fmt::Result {
    let (mut paths, mut measured, mut computed) = (Vec::new(), Vec::new(), Vec::new());
    for range in capture.ranges() {
        let Some(theoretical) = range.theoretical_occupancy() else { continue };
        paths.push(shortened(&range.bounded_path(), NAME_WIDTH));
        measured.push(achieved(range).unwrap_or_else(|| "-".into()));
        computed.push(shortened(&theoretical.to_string(), 3 * NAME_WIDTH));
    }
    if paths.is_empty() {
        return Ok(());
    }
    let columns = [
        TextColumn::right(vec!["achieved".into()], measured),
        TextColumn::left(vec!["theoretical".into()], computed),
    ];
    write_tables(f, &TextColumn::left(vec!["occupancy of".into()], paths), columns, usize::MAX)
}
