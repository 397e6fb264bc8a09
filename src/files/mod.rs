//! Reading and writing users' files.
#![forbid(unsafe_code)]

#[cfg(feature = "json")]
pub mod json;
mod read;
mod write;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use read::read_text;
pub use write::{Audience, remove_unfinished_files, write_file};

use crate::text::Printable;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The system refused to read it.
    #[error("cannot read {}: {cause}", shown(path))]
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// The system refused to write it. What the file held before is unharmed.
    #[error("cannot write {}: {cause}", shown(path))]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// It is far larger than any real file of its kind.
    #[error("{} is larger than the limit of {} MiB; is it the right file?", shown(path), limit >> 20)]
    #[non_exhaustive]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The most that is read, in bytes.
        limit: u64,
    },
    /// It is not text in an encoding that can be recognised.
    #[error("{} is not UTF-8 or UTF-16 text (line {line}); is it the right file?", shown(path))]
    #[non_exhaustive]
    NotText {
        /// The file.
        path: PathBuf,
        /// The first line that is not text, counted from 1.
        line: usize,
    },
}

/// A path, fit for a message.
pub(crate) fn shown(path: &Path) -> String {
    Printable(&path.to_string_lossy()).to_string()
}
