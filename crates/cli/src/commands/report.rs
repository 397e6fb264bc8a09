//! `nvperf report`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use nvperf::Capture;
use nvperf::capture::{Pipeline, Saved};
use nvperf::report::{Format, Printable};

use crate::exit::{Outcome, Stop};
use crate::output::is_same_file;
use crate::request::Derived;
use crate::{output, progress, shader_files};

/// On a terminal, a longer frame gets the summary.
const MOST_RANGES: usize = 40;
const MOST_LISTED: usize = 30;

/// Show a capture or a sweep as a table, CSV, a Perfetto trace or an HTML page; no GPU needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf report capture.json
  nvperf report capture.json --by name
  nvperf report capture.json --shader blur.comp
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
    /// One shader's facts, calls and verdict: by its name, hash or source file, or a range's name
    #[arg(long, value_name = "NAME", conflicts_with_all = ["by", "summary"])]
    shader: Option<String>,
    /// The lines that `run --lines` has measured
    #[arg(long, conflicts_with_all = ["by", "summary", "shader"])]
    lines: bool,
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
    let Arguments { file, format, out, by, summary, shader, lines, derived } = &arguments;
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
    } else if shader.is_some() && format != Format::Text {
        return Err(Stop::bad_input("--shader gives text; the page has a view by shader"));
    } else if by.is_some() && format == Format::Trace {
        return Err(Stop::bad_input("a trace has no totals by name; use text, csv or html"));
    } else if *lines && format == Format::Trace {
        return Err(Stop::bad_input("a trace has no lines; use text, csv or html"));
    }
    match (load(file)?, out) {
        (Saved::Capture(mut capture), _) => {
            derived.add_to(&mut capture)?;
            match shader {
                Some(name) => show_shader(&capture, name, &arguments),
                None if *lines => show_lines(&capture, format, out.as_deref()),
                None => show(&capture, format, &arguments),
            }
        }
        _ if by.is_some() || *summary || shader.is_some() || *lines || !derived.is_empty() => {
            Err(Stop::bad_input(
                "--by, --summary, --shader, --lines and --derive are for captures, and this is a sweep",
            ))
        }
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

fn show_lines(capture: &Capture, format: Format, file: Option<&Path>) -> Outcome {
    match file {
        _ if capture.lines().is_empty() => {
            Err(Stop::bad_input("this capture has no lines; take one with `nvperf run --lines`"))
        }
        Some(path) => output::save(path, |out| format.write_lines(capture, out)),
        None if format == Format::Text => output::text(&capture.line_report()),
        None => output::write(|out| format.write_lines(capture, out)),
    }
}

fn show_shader(capture: &Capture, name: &str, arguments: &Arguments) -> Outcome {
    let list = |all: &[&Pipeline]| {
        let more = all.len().saturating_sub(MOST_LISTED);
        let lines =
            all.iter().take(MOST_LISTED).map(|it| format!("\n  {}", Printable(&it.to_string())));
        String::from_iter(lines.chain((more > 0).then(|| format!("\n  and {more} more"))))
    };
    let (all, found) = (capture.pipelines(), capture.find_pipelines(name));
    let pipeline = match found[..] {
        [pipeline] => pipeline,
        _ if all.is_empty() => {
            return Err(Stop::bad_input(
                "this capture lists no shaders; take a new one with `nvperf run`",
            ));
        }
        [] => {
            return Err(Stop::BadInput(format!(
                "no shader is called `{name}`. The capture has:{}",
                list(&all)
            )));
        }
        _ => {
            return Err(Stop::BadInput(format!(
                "`{name}` fits several; give one's hash:{}",
                list(&found)
            )));
        }
    };
    match &arguments.out {
        Some(path) => output::save(path, |out| write!(out, "{}", capture.about(pipeline)))?,
        None => output::text(&capture.about(pipeline))?,
    }
    let files = shader_files::of(&[pipeline], &arguments.file.with_file_name(shader_files::FOLDER));
    files.iter().for_each(|file| output::tell("file", file.display()));
    Ok(())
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
