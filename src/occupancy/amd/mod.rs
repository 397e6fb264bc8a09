//! The occupancy files of AMD's profilers: APP Profiler, CodeXL and Radeon Compute Profiler.
//!
//! ```no_run
//! let file = nvperf::occupancy::amd::File::open("session.occupancy")?;
//! for dispatch in file.dispatches() {
//!     println!("{}: {}", dispatch.kernel, dispatch.occupancy()?);
//! }
//! # Ok::<(), nvperf::occupancy::Error>(())
//! ```
//!
//! | format | written by | versions read |
//! |---|---|---|
//! | `.occupancy` table | APP Profiler, CodeXL, Radeon Compute Profiler; OpenCL and HSA | 24 and 26 columns |
//! | `Key=value` parameter file | CodeXL, as input to `rcprof --occupancydisplay` | 25 and 27 keys |
//!
//! - The content decides the format. Files may be UTF-8, or UTF-16 with a byte-order mark, up to 1
//!   GiB, with lines up to 1 MiB. Line endings, letter case, blank lines and the order of columns
//!   or keys do not matter.
//! - The column names and the rows may use different separators. A kernel's name may hold the
//!   separator. Decimal commas are read, between comma separators only if the calculation confirms
//!   the number.
//! - An error names the file, the line and the field. `20.000` in a whole-number field is refused
//!   as ambiguous.
//! - A wrong `KernelCount`, a key given twice (the last counts), and a recorded occupancy that
//!   differs from the computed one are warnings.
//! - The formulas cover chips before GCN and GFX6 to GFX9. Without a graphics IP version the
//!   device's name decides. Later chips, and dispatches that the profiler marked as failed, are
//!   listed but not computed.

mod dispatch;
mod field;
mod model;
mod parameters;
mod table;

use std::path::{Path, PathBuf};

pub use dispatch::Dispatch;

use super::Error;

/// A million dispatches take about 150 MB.
const MAX_BYTES: u64 = 1 << 30;
const MAX_LINE_BYTES: usize = 1 << 20;

/// An `.occupancy` table, or a `Key=value` parameter file.
#[derive(Clone, Debug, PartialEq)]
pub struct File {
    path: PathBuf,
    content: Content,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Content {
    header: Vec<(String, String)>,
    dispatches: Vec<Dispatch>,
    warnings: Vec<String>,
}

/// An [`Error::Format`] that does not know its file yet.
#[derive(Debug)]
struct Fault {
    line: Option<usize>,
    field: Option<&'static str>,
    problem: String,
}

impl Fault {
    fn of_file(problem: impl Into<String>) -> Self {
        Self { line: None, field: None, problem: problem.into() }
    }

    fn on_line(line: usize, problem: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::of_file(problem) }
    }

    fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }
}

impl File {
    /// Reads a file of either format, told apart by its content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::parse(path, &crate::files::read_text(path, MAX_BYTES)?)
    }

    /// Reads text of either format. `path` only names it in errors.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        match parse(text) {
            Ok(content) => Ok(Self { path, content }),
            Err(Fault { line, field, problem }) => {
                Err(Error::Format { path, line, field, problem })
            }
        }
    }

    /// Every dispatch, in the file's order. A parameter file has one.
    pub fn dispatches(&self) -> &[Dispatch] {
        &self.content.dispatches
    }

    /// The dispatch of this index, counted from 0.
    pub fn dispatch(&self, index: usize) -> Result<&Dispatch, Error> {
        let count = self.dispatches().len();
        let out_of_range = || Error::IndexOutOfRange { path: self.path.clone(), index, count };
        self.dispatches().get(index).ok_or_else(out_of_range)
    }

    /// The value of a table's `# Key=value` line, such as `ProfilerVersion` or `Application`.
    pub fn header(&self, key: &str) -> Option<&str> {
        self.content.header(key)
    }

    /// Oddities that did not stop the reading, such as a wrong `KernelCount`.
    pub fn warnings(&self) -> &[String] {
        &self.content.warnings
    }
}

impl Content {
    fn header(&self, key: &str) -> Option<&str> {
        let entry = self.header.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        entry.map(|(_, value)| value.as_str())
    }
}

/// The lines that are not blank, with their numbers, whichever way they end.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    (1..)
        .zip(lines)
        .map(|(number, line)| (number, line.trim_start_matches('\u{feff}')))
        .filter(|(_, line)| line.contains(char::is_alphanumeric))
}

fn parse(text: &str) -> Result<Content, Fault> {
    if let Some((number, _)) = lines(text).find(|(_, line)| line.len() > MAX_LINE_BYTES) {
        return Err(Fault::on_line(number, "the line is longer than the limit of 1 MiB"));
    }
    for (_, line) in lines(text).take(1000) {
        if table::is_column_line(line) {
            return table::parse(text);
        }
        if parameters::entry(line).is_some() {
            return parameters::parse(text);
        }
    }
    Err(Fault::of_file(if text.trim().is_empty() {
        "the file is empty"
    } else {
        "not an occupancy file: it has neither a line of column names (Thread ID, Kernel Name, \
         ...) nor lines such as KernelName=..."
    }))
}
