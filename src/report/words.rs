//! The reports' wording, for a view of your own.

use super::findings;
use crate::capture::{Column, Diagnosis};
use crate::text::numbers;

/// A time with three significant digits, in the unit that suits it: `12.3 us`.
pub fn format_time(nanoseconds: f64) -> String {
    numbers::time(nanoseconds)
}

impl Column {
    /// One of its numbers as the reports write it: `83.7%`, `253 MB`, `16,384`.
    pub fn format(&self, number: f64) -> String {
        numbers::quantity(number, &self.unit)
    }
}

impl Diagnosis {
    /// The verdict in a few characters, for a table: `DRAM 87%`.
    pub fn brief(&self) -> String {
        findings::brief(self.judgement())
    }
}
