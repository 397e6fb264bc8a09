//! The views that can be written to a file.

use std::io::{self, Write};
use std::path::Path;

use crate::capture::Capture;
use crate::files::{Audience, FileError, write_file};

/// A view of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The terminal table.
    Text,
    /// A row for each range, with every digit of each value.
    Csv,
    /// Chrome's trace JSON, which Perfetto opens.
    Trace,
    /// One interactive page that needs no network.
    Html,
}

impl Format {
    /// Writes this view of the capture. Give it a buffered writer.
    pub fn write(self, capture: &Capture, mut out: impl Write) -> io::Result<()> {
        match self {
            Format::Text => write!(out, "{capture}"),
            Format::Csv => super::csv::write(capture, &mut out),
            Format::Trace => super::trace::write(capture, &mut out),
            Format::Html => super::html::write(capture, false, &mut out),
        }
    }

    /// Writes it to a file. An existing file is replaced only once the new one is complete.
    pub fn save(self, capture: &Capture, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_file(path.as_ref(), Audience::Usual, |out| self.write(capture, out))
    }

    /// Writes this view with a row for each [name](Capture::by_name). A trace has no such form, and
    /// is an error of the kind `InvalidInput`.
    pub fn write_by_name(self, capture: &Capture, mut out: impl Write) -> io::Result<()> {
        match self {
            Format::Text => write!(out, "{}", capture.by_name()),
            Format::Csv => super::csv::write_by_name(capture, &mut out),
            Format::Trace => {
                Err(io::Error::new(io::ErrorKind::InvalidInput, "a trace has no totals by name"))
            }
            Format::Html => super::html::write(capture, true, &mut out),
        }
    }

    /// Writes this view of the capture's [lines](Capture::lines). The page is the usual one, which
    /// has them. A trace has no such form, and is an error of the kind `InvalidInput`.
    pub fn write_lines(self, capture: &Capture, mut out: impl Write) -> io::Result<()> {
        match self {
            Format::Text => write!(out, "{}", capture.line_report()),
            Format::Csv => super::csv::write_lines(capture, &mut out),
            Format::Trace => {
                Err(io::Error::new(io::ErrorKind::InvalidInput, "a trace has no lines"))
            }
            Format::Html => self.write(capture, out),
        }
    }
}
