//! `nvperf report`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use nvperf::Capture;
use nvperf::capture::Saved;
use nvperf::report::Format;

use crate::exit::{Outcome, Stop};
use crate::request::Derived;
use crate::{output, progress};

/// On a terminal, a longer frame gets the summary.
const MOST_RANGES: usize = 40;

/// Show a capture or a sweep as a table, CSV, a Perfetto trace or an HTML page; no GPU needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf report capture.json
  nvperf report capture.json --by name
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
    /// A row for each name, with its calls, time and share, instead of each range
    #[arg(long, ignore_case = true)]
    by: Option<Key>,
    /// The costliest names and the findings, in 60 lines [default on a terminal, past 40 ranges]
    #[arg(long)]
    summary: bool,
    #[command(flatten)]
    derived: Derived,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Key {
    Name,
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

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { file, format, out, by, summary, derived } = &arguments;
    if out.as_deref().is_some_and(|out| is_same_file(file, out)) {
        return Err(Stop::bad_input("the report would replace its own input; choose another OUT"));
    }
    let format = match format.or_else(|| suggested_view(out.as_deref()?)) {
        None | Some(View::Text) => Format::Text,
        Some(View::Csv) => Format::Csv,
        Some(View::Trace) => Format::Trace,
        Some(View::Html) => Format::Html,
    };
    if *summary && format != Format::Text {
        return Err(Stop::bad_input("the summary is text; use --by name for another format"));
    } else if by.is_some() && format == Format::Trace {
        return Err(Stop::bad_input("a trace has no totals by name; use text, csv or html"));
    }
    match (load(file)?, out) {
        (Saved::Capture(mut capture), _) => {
            derived.add_to(&mut capture)?;
            show(&capture, format, &arguments)
        }
        _ if by.is_some() || *summary || !derived.is_empty() => Err(Stop::bad_input(
            "--by, --summary and --derive are for captures, and this is a sweep",
        )),
        (Saved::Sweep(sweep), Some(path)) => {
            output::save(path, |out| format.write_sweep(&sweep, out))
        }
        (Saved::Sweep(sweep), None) if format == Format::Text => output::text(&sweep),
        (Saved::Sweep(sweep), None) => output::write(|out| format.write_sweep(&sweep, out)),
        _ => Err(Stop::bad_input("this kind of file has no report")),
    }
}

fn show(capture: &Capture, format: Format, arguments: &Arguments) -> Outcome {
    let (by_name, summary) = (arguments.by.is_some(), arguments.summary);
    if let Some(path) = &arguments.out {
        return progress::during("writing", || {
            output::save(path, |out| match (summary, by_name) {
                (true, _) => write!(out, "{}", capture.summary()),
                (_, true) => format.write_by_name(capture, out),
                _ => format.write(capture, out),
            })
        });
    }
    // The summary has no columns, so it would hide a derived one.
    let is_default = arguments.format.is_none() && arguments.derived.is_empty();
    let is_long = capture.ranges().len() > MOST_RANGES && std::io::stdout().is_terminal();
    match format {
        Format::Text if summary => output::text(&capture.summary()),
        Format::Text if by_name => output::text(&capture.by_name()),
        Format::Text if is_default && is_long => {
            output::text(&capture.summary())?;
            output::tell("note", "--by name shows every name, and --format text every range");
            Ok(())
        }
        Format::Text => output::text(capture),
        _ if by_name => output::write(|out| format.write_by_name(capture, out)),
        _ => output::write(|out| format.write(capture, out)),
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
