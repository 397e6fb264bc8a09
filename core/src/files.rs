//! Reading and writing users' files.
#![forbid(unsafe_code)]

use std::fmt;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::report::Printable;

/// A file that could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub enum FileError {
    /// The system refused to read it.
    #[non_exhaustive]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// The system refused to write it. What the file held before is unharmed.
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// It is far larger than any real file of its kind.
    #[non_exhaustive]
    TooLarge {
        /// The file.
        path: PathBuf,
        /// The most that is read, in bytes.
        limit: u64,
    },
    /// It is not text in an encoding that can be recognised.
    #[non_exhaustive]
    NotText {
        /// The file.
        path: PathBuf,
        /// The first line that is not text, counted from 1.
        line: usize,
    },
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(f, "cannot read {}: {cause}", shown(path)),
            Self::Write { path, cause } => write!(f, "cannot write {}: {cause}", shown(path)),
            Self::TooLarge { path, limit } => write!(
                f,
                "{} is larger than the limit of {} MiB; is it the right file?",
                shown(path),
                limit >> 20
            ),
            Self::NotText { path, line } => write!(
                f,
                "{} is not UTF-8 or UTF-16 text (line {line}); is it the right file?",
                shown(path)
            ),
        }
    }
}

impl std::error::Error for FileError {}

/// A path, fit for a message.
pub fn shown(path: &Path) -> String {
    Printable(&path.to_string_lossy()).to_string()
}

/// Reads at most `limit` bytes of UTF-8, or of UTF-16 that starts with a byte-order mark.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    let failed = |cause| FileError::Read { path: path.into(), cause };
    let too_large = || FileError::TooLarge { path: path.into(), limit };
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(too_large());
    }
    // A pipe has no size to ask for.
    let mut bytes = Vec::with_capacity(size as usize);
    if file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)? as u64 > limit {
        return Err(too_large());
    }
    decode(bytes).map_err(|line| FileError::NotText { path: path.into(), line })
}

/// The error is the number of the first bad line.
fn decode(mut bytes: Vec<u8>) -> Result<String, usize> {
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => return decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => return decode_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes)
        .map_err(|error| last_line(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| last_line(text.as_bytes()))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(last_line(text.as_bytes())) }
}

fn last_line(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte == b'\n').count() + 1
}

/// Replaces the file only once `write` has succeeded, so that a failure loses nothing.
#[cfg_attr(not(feature = "json"), allow(dead_code))]
pub(crate) fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path, write).map_err(|cause| FileError::Write { path: path.into(), cause })
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let fill = |file: File| {
        let mut writer = BufWriter::new(file);
        write(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)
    };

    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device must be written to, never replaced.
        return fill(File::create(path)?).map(drop);
    }
    // A symbolic link stays one.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let serial = WRITES.fetch_add(1, Ordering::Relaxed);
    let temporary = target.with_file_name(format!(".nvperf-{}-{serial}.tmp", std::process::id()));
    let written = fill(File::create_new(&temporary)?).and_then(|file| {
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all()?;
        drop(file);
        fs::rename(&temporary, &target)
    });
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_alike() {
        let text = "größe\r\n影\n";
        let marked = format!("\u{feff}{text}");
        let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        for bytes in
            [text.into(), marked.clone().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(decode(bytes).as_deref(), Ok(text));
        }
        assert_eq!(decode(b"a\nb\xff".into()), Err(2));
        assert_eq!(decode(b"\xff\xfea\0b".into()), Err(1));
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "12345").unwrap();
        assert_eq!(read_text(file.path(), 5).unwrap(), "12345");
        assert!(matches!(read_text(file.path(), 4), Err(FileError::TooLarge { .. })));
    }

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        write_atomically(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write_atomically(&path, |out| {
            out.write_all(b"new")?;
            Err(io::Error::other("disk full"))
        });
        assert!(failed.unwrap_err().to_string().contains("disk full"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
