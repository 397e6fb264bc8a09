//! `nvperf report`

use std::path::{Path, PathBuf};

use nvperf::capture::Saved;
use nvperf::report::Format;

use crate::exit::{Outcome, Stop};
use crate::{output, progress};

/// Show a capture or a sweep as a table, CSV, a Perfetto trace or an HTML page; no GPU needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf report capture.json
  nvperf report capture.json --format html -o report.html")]
pub struct Arguments {
    /// The capture or sweep file
    file: PathBuf,
    /// The view [default: as OUT's extension suggests, else text]
    #[arg(long, ignore_case = true)]
    format: Option<View>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// A table with the diagnosis
    Text,
    /// A row for each range or case, with every digit
    Csv,
    /// Chrome trace JSON, for Perfetto
    Trace,
    /// One interactive page that needs no network
    Html,
}

pub fn run(Arguments { file, format, out }: Arguments) -> Outcome {
    if out.as_deref().is_some_and(|out| is_same_file(&file, out)) {
        return Err(Stop::bad_input("the report would replace its own input; choose another OUT"));
    }
    let format = match format.or_else(|| suggested_view(out.as_deref()?)) {
        None | Some(View::Text) => Format::Text,
        Some(View::Csv) => Format::Csv,
        Some(View::Trace) => Format::Trace,
        Some(View::Html) => Format::Html,
    };
    let saved = |result: Result<(), nvperf::FileError>| result.map_err(Stop::bad_input);
    match (load(&file)?, out) {
        (Saved::Capture(capture), Some(out)) => {
            saved(progress::during("writing", || format.save(&capture, out)))
        }
        (Saved::Capture(capture), None) if format == Format::Text => output::text(&capture),
        (Saved::Capture(capture), None) => output::write(|out| format.write(&capture, out)),
        (Saved::Sweep(sweep), Some(out)) => saved(format.save_sweep(&sweep, out)),
        (Saved::Sweep(sweep), None) if format == Format::Text => output::text(&sweep),
        (Saved::Sweep(sweep), None) => output::write(|out| format.write_sweep(&sweep, out)),
        _ => Err(Stop::bad_input("this kind of file has no report")),
    }
}

pub fn load(file: &Path) -> Result<Saved, Stop> {
    progress::during("reading", || Saved::load(file)).map_err(Stop::bad_input)
}

fn suggested_view(out: &Path) -> Option<View> {
    match out.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(View::Csv),
        "json" | "trace" => Some(View::Trace),
        "html" | "htm" => Some(View::Html),
        _ => None,
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && one.canonicalize().ok() == other.canonicalize().ok()
}
