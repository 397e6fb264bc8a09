//! `nvperf report`

use std::path::{Path, PathBuf};

use nvperf::Capture;
use nvperf::report::Format;

use crate::exit::{Outcome, Stop};
use crate::{output, progress};

/// Show a capture as a table, CSV, a Perfetto trace or an HTML page; no GPU needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf report capture.json
  nvperf report capture.json --format html -o report.html")]
pub struct Arguments {
    /// The capture file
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
    /// A row for each range, with every digit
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
    let capture = load(&file)?;
    match out {
        Some(out) => {
            progress::during("writing", || format.save(&capture, out)).map_err(Stop::bad_input)
        }
        None if format == Format::Text => output::text(&capture),
        None => output::write(|out| format.write(&capture, out)),
    }
}

pub fn load(file: &Path) -> Result<Capture, Stop> {
    progress::during("reading", || Capture::load(file)).map_err(Stop::bad_input)
}

fn suggested_view(out: &Path) -> Option<View> {
    match out.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(View::Csv),
        "json" | "trace" => Some(View::Trace),
        "html" | "htm" => Some(View::Html),
        _ => None,
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && one.canonicalize().ok() == other.canonicalize().ok()
}
