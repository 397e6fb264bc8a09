//! Writing a file whole, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::FileError;
use crate::sync::lock;

/// The temporary files that are being written.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// For a process that must end in the middle of a write. Shared with the program; not a stable
/// interface.
pub fn remove_unfinished_files() {
    if let Ok(paths) = UNFINISHED.try_lock() {
        paths.iter().for_each(|path| _ = fs::remove_file(path));
    }
}

/// Whom a file is for. Shared with the program; not a stable interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Whoever could read the file that it replaces, or else any new file.
    Usual,
    /// Its owner alone.
    Owner,
    /// Another running process, so that it need not reach the disk.
    Process,
}

/// Replaces the file only once `write` has succeeded, so that a failure loses nothing. Shared with
/// the program; not a stable interface.
pub fn write_file(
    path: &Path,
    audience: Audience,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path, audience, write).map_err(|cause| FileError::Write { path: path.into(), cause })
}

fn replace(
    path: &Path,
    audience: Audience,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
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
    let mut options = File::options();
    #[cfg(unix)]
    if audience != Audience::Usual {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let file = options.write(true).create_new(true).open(&temporary)?;
    lock(&UNFINISHED).push(temporary.clone());
    let written = fill(file).and_then(|file| {
        if let Some(old) = old.filter(|_| audience == Audience::Usual) {
            file.set_permissions(old.permissions())?;
        }
        if audience != Audience::Process {
            file.sync_all()?;
        }
        drop(file);
        fs::rename(&temporary, &target)
    });
    if written.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    lock(&UNFINISHED).retain(|path| *path != temporary);
    written
}

#[test]
fn a_failed_write_keeps_the_old_file_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    write_file(&path, Audience::Usual, |out| out.write_all(b"old")).unwrap();
    let failed = write_file(&path, Audience::Usual, |out| {
        out.write_all(b"new")?;
        Err(io::Error::other("disk full"))
    });
    assert!(failed.unwrap_err().to_string().contains("disk full"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
