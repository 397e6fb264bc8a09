//! Results go to standard output; progress and warnings to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use nvperf::Audience;
use nvperf::report::Printable;
use serde::Serialize;

use crate::exit::{Outcome, Stop};

/// A reader that has seen enough, such as `head`, is no failure.
pub fn write(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Stop::unable(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Replaces the file only once the new one is whole.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    nvperf::write_file(path, Audience::Usual, write).map_err(Stop::bad_input)
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && one.canonicalize().ok() == other.canonicalize().ok()
}

/// Passes the terminal's width on as the format's width.
pub fn text(result: &impl Display) -> Outcome {
    write(|out| match terminal_size::terminal_size_of(io::stdout()) {
        Some((width, _)) => write!(out, "{result:0$}", width.0.into()),
        None => write!(out, "{result}"),
    })
}

/// As [`text`], on standard error, for when standard output is another program's.
pub fn aside(result: &impl Display) {
    let text = match terminal_size::terminal_size_of(io::stderr()) {
        Some((width, _)) => format!("{result:0$}", width.0.into()),
        None => result.to_string(),
    };
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn json(result: &impl Serialize) -> Outcome {
    write(|out| nvperf::json::write(out, result))
}

/// Writes `label: message` to standard error.
pub fn tell(label: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<String> = message.lines().map(|line| Printable(line).to_string()).collect();
    let _ = writeln!(io::stderr(), "{label}: {}", lines.join("\n"));
}
