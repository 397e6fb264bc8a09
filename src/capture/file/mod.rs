//! The capture file. docs/capture-format.md describes it.

mod document;
mod value;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use self::document::Document;
use super::Capture;
use crate::files::{Audience, FileError, read_text, shown, write_file};
use crate::text::printable::shortened;

const FORMAT: &str = "nvperf-capture";
const VERSION: u64 = 1;
/// Twenty times a capture of 10,000 ranges and 100 metrics.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
/// Views repeat a metric's name and unit for each range. No definition is longer than this.
const LONGEST_HEADING: usize = 4096;

/// Text that is not a capture which this version can read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// There is nothing in it.
    #[error("the file is empty; save the capture again")]
    Empty,
    /// It stops in the middle.
    #[error("the file is truncated: it ends early, at line {line}; copy or save it again")]
    #[non_exhaustive]
    Truncated {
        /// The last line, counted from 1.
        line: usize,
    },
    /// It is some other kind of file.
    #[error("this is not an nvperf capture: {0}")]
    Foreign(String),
    /// A later version of this crate wrote it.
    #[error(
        "the capture has format version {version}, newer than the version {VERSION} that this nvperf reads; update nvperf"
    )]
    #[non_exhaustive]
    Newer {
        /// The file's format version.
        version: u64,
    },
    /// It says that it is a capture, but breaks the format's rules.
    #[error("the capture is damaged: {}", shortened(.0, 300))]
    Damaged(String),
    /// It breaks the rules of a sweep file.
    #[error("this is not a valid sweep: {}", shortened(.0, 300))]
    BadSweep(String),
}

/// A capture file that could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file itself could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// What it holds is not a capture.
    #[error("{}: {cause}", shown(path))]
    #[non_exhaustive]
    Format {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: FormatError,
    },
}

impl Capture {
    /// Reads a capture file. This needs neither a GPU nor NVIDIA's library.
    pub fn load(path: impl AsRef<Path>) -> Result<Capture, LoadError> {
        let path = path.as_ref();
        Capture::from_json(&read_text(path, MAX_BYTES)?)
            .map_err(|cause| LoadError::Format { path: path.into(), cause })
    }

    /// Writes a capture file. An existing file is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_file(path.as_ref(), Audience::Usual, |out| self.write_json(out))
    }

    /// Reads the text of a capture file.
    pub fn from_json(text: &str) -> Result<Capture, FormatError> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        match text.trim_start().chars().next() {
            None => return Err(FormatError::Empty),
            Some('{') => {}
            Some(_) => return Err(FormatError::Foreign("it is not a JSON object".into())),
        }
        match serde_json::from_str::<Document<'_>>(text) {
            Ok(document) => {
                check_identity(Some(&document.format), Some(document.version))?;
                document.into_capture().and_then(check_headings).map_err(FormatError::Damaged)
            }
            Err(error) => Err(explain(text, &error)),
        }
    }

    /// Writes the text of a capture file, which [`Capture::from_json`] reads back exactly.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        crate::files::json::write(&mut out, &Document::new(self))
    }
}

fn check_headings(capture: Capture) -> Result<Capture, String> {
    match capture.columns.iter().position(|it| it.name.len().max(it.unit.len()) > LONGEST_HEADING) {
        Some(index) => Err(format!(
            "the name or unit of metric {index} is longer than the limit of {LONGEST_HEADING} bytes"
        )),
        None => Ok(capture),
    }
}

fn check_identity(format: Option<&str>, version: Option<u64>) -> Result<(), FormatError> {
    match version {
        _ if format != Some(FORMAT) => {
            Err(FormatError::Foreign(format!("it lacks \"format\": \"{FORMAT}\"")))
        }
        Some(VERSION) => Ok(()),
        Some(version) if version > VERSION => Err(FormatError::Newer { version }),
        _ => Err(FormatError::Damaged("its \"version\" is not a whole number from 1".into())),
    }
}

/// A foreign or newer file fails on some field, but its identity is the real cause.
fn explain(text: &str, error: &serde_json::Error) -> FormatError {
    #[derive(Deserialize)]
    struct Identity {
        format: Option<serde_json::Value>,
        version: Option<serde_json::Value>,
    }
    match serde_json::from_str(text) {
        Ok(Identity { format, version }) => {
            let format = format.as_ref().and_then(|format| format.as_str());
            let identity = check_identity(format, version.and_then(|version| version.as_u64()));
            identity.err().unwrap_or_else(|| FormatError::Damaged(error.to_string()))
        }
        Err(skimming) if skimming.is_eof() || error.is_eof() => {
            FormatError::Truncated { line: skimming.line() }
        }
        Err(error) if text.contains(FORMAT) => FormatError::Damaged(error.to_string()),
        Err(error) => FormatError::Foreign(format!("it is not valid JSON ({error})")),
    }
}
