//! The folder of `--out`, which holds one run and the one before it.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use nvperf::report::Format;
use nvperf::{Audience, Capture, write_file};
use tempfile::NamedTempFile;

use crate::exit::Stop;
use crate::output::is_same_file;
use crate::shader_files::{self, FOLDER as SHADERS};

pub const FIRST_CAPTURE: &str = "capture.json";

pub struct Out {
    path: PathBuf,
    _lock: File,
}

/// The files of the capture with this number, from 1.
fn names(number: usize) -> [String; 2] {
    let number = if number == 1 { String::new() } else { format!("-{number}") };
    [format!("capture{number}.json"), format!("report{number}.html")]
}

/// A run numbers its files with no gap, so a user's `capture-2024.json` is not one.
fn own_files(folder: &Path) -> Vec<PathBuf> {
    let present =
        |number| Vec::from_iter(names(number).into_iter().filter(|it| folder.join(it).is_file()));
    let later = (2..).map(present).take_while(|files| !files.is_empty());
    let shaders = shader_files::names(&folder.join(SHADERS))
        .into_iter()
        .map(|it| Path::new(SHADERS).join(it));
    present(1).into_iter().chain(later.flatten()).map(PathBuf::from).chain(shaders).collect()
}

/// Labels can name what the user works on, so only the user may look inside.
fn create(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

impl Out {
    /// Fails now, and not after the program has run.
    pub fn claim(path: &Path) -> Result<Self, Stop> {
        let lock = create(path).and_then(|()| NamedTempFile::new_in(path)).and_then(|_| lock(path));
        let (shown, path) = (path.display(), path.to_owned());
        lock.map(|_lock| Self { path, _lock }).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => Stop::BadInput(format!(
                "another `nvperf run` is using {shown}; give this one its own --out"
            )),
            _ => Stop::BadInput(format!("cannot write to {shown}: {error}")),
        })
    }

    /// Where a file will be after [`set_aside`](Self::set_aside). One that would be deleted is refused.
    pub fn once_set_aside(&self, file: &Path) -> Result<PathBuf, Stop> {
        let previous = self.path.join("previous");
        let find = |folder: &Path| {
            own_files(folder).into_iter().find(|it| is_same_file(&folder.join(it), file))
        };
        if find(&previous).is_some() && !own_files(&self.path).is_empty() {
            let file = file.display();
            return Err(Stop::BadInput(format!(
                "this run would replace {file}; copy it out of that folder first"
            )));
        }
        Ok(find(&self.path).map_or(file.into(), |name| previous.join(name)))
    }

    /// Moves the last run's files to `previous`, in place of those of the run before it.
    pub fn set_aside(&self) -> Result<(), Stop> {
        let (files, previous) = (own_files(&self.path), self.path.join("previous"));
        let move_all = || {
            create(&previous.join(SHADERS))?;
            // The last first, so that a failure leaves no gap in the numbers.
            own_files(&previous)
                .iter()
                .rev()
                .try_for_each(|it| fs::remove_file(previous.join(it)))?;
            files
                .iter()
                .rev()
                .try_for_each(|it| fs::rename(self.path.join(it), previous.join(it)))?;
            // Only if they are empty.
            _ = [&self.path, &previous].map(|it| fs::remove_dir(it.join(SHADERS)));
            io::Result::Ok(())
        };
        (!files.is_empty()).then(move_all).transpose().map(drop).map_err(|error| {
            Stop::BadInput(format!("cannot move the last run to {}: {error}", previous.display()))
        })
    }

    /// Copies the capture's from the layer's folder.
    pub fn save_shaders(&self, capture: &Capture, from: &Path) -> Result<(), Stop> {
        let folder = self.path.join(SHADERS);
        shader_files::of(&capture.pipelines(), from).iter().try_for_each(|file| {
            create(&folder).map_err(|error| {
                Stop::BadInput(format!("cannot write to {}: {error}", folder.display()))
            })?;
            let copy = folder.join(file.file_name().unwrap_or_default());
            write_file(&copy, Audience::Owner, |out| out.write_all(&fs::read(file)?))
                .map_err(Stop::bad_input)
        })
    }

    /// Gives the paths.
    pub fn save(&self, capture: &Capture, number: usize) -> Result<[PathBuf; 2], Stop> {
        let [file, page] = names(number).map(|name| self.path.join(name));
        write_file(&file, Audience::Owner, |out| capture.write_json(out))
            .and_then(|()| {
                write_file(&page, Audience::Owner, |out| Format::Html.write(capture, out))
            })
            .map(|()| [file, page])
            .map_err(Stop::bad_input)
    }
}

/// The system lets go of it however we end.
#[cfg(unix)]
fn lock(folder: &Path) -> io::Result<File> {
    let file = File::open(folder)?;
    // SAFETY: the descriptor is open.
    let result = unsafe {
        libc::flock(std::os::fd::AsRawFd::as_raw_fd(&file), libc::LOCK_EX | libc::LOCK_NB)
    };
    // Some network file systems cannot lock a folder.
    let error = (result != 0).then(io::Error::last_os_error);
    error.filter(|it| it.kind() == ErrorKind::WouldBlock).map_or(Ok(file), Err)
}

#[cfg(windows)]
fn lock(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).truncate(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    options.open(folder.join(".lock")).map_err(|error| match error.raw_os_error() {
        Some(SHARING_VIOLATION) => ErrorKind::WouldBlock.into(),
        _ => error,
    })
}
