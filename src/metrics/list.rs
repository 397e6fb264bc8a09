//! A user's own list of metrics.

use std::path::{Path, PathBuf};

use super::lookup::LONGEST_NAME;
use super::nsight_compute;
use super::split::{entries, is_definition};
use crate::capture::ExpressionError;
use crate::capture::derived::Derived;
use crate::files::{FileError, read_text, shown};
use crate::text::Capped;
use crate::text::printable::shortened;

/// Room for every metric of the largest chip, with each of its suffixes.
const MAX_BYTES: u64 = 16 << 20;

/// A metric list that could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MetricListError {
    /// The file itself could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// It names no metric.
    #[error("{} names no metric; write one a line", shown(path))]
    #[non_exhaustive]
    Empty {
        /// The file.
        path: PathBuf,
    },
    /// A line holds something other than names.
    #[error("{}, {}", shown(path), explain(*line, text, more))]
    #[non_exhaustive]
    NotAName {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What stands there.
        text: String,
        /// The same for each further one.
        more: Vec<(usize, String)>,
    },
    /// A line defines a derived column badly.
    #[error("{}, line {line}: {cause}", shown(path))]
    #[non_exhaustive]
    Expression {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: ExpressionError,
    },
}

fn explain(line: usize, text: &str, more: &[(usize, String)]) -> String {
    let all = std::iter::once((line, text)).chain(more.iter().map(|(line, text)| (*line, &**text)));
    let causes = all.map(|(line, text)| {
        let cause = match text {
            _ if nsight_compute::is_form(text) => {
                "has a form that only Nsight Compute takes; name each metric itself".into()
            }
            _ if text.len() > LONGEST_NAME => {
                format!("is past a name's limit of {LONGEST_NAME} bytes")
            }
            _ => "is not a metric name; start comments with #".to_owned(),
        };
        format!("line {line}: `{}` {cause}", shortened(text, 80))
    });
    Capped("\n  ", &causes.collect::<Vec<_>>()).to_string()
}

/// Reads a text file of metric names, as [`split_metric_list`](super::split_metric_list) does.
///
/// `name = expression` is a [derived column](crate::Capture::derive), and comes back whole.
pub fn read_metric_list(path: impl AsRef<Path>) -> Result<Vec<String>, MetricListError> {
    let path = path.as_ref();
    let entries = entries(&read_text(path, MAX_BYTES)?);
    let mut bad = entries.iter().filter(|(_, it)| !is_definition(it) && !is_name(it)).cloned();
    if let Some((line, text)) = bad.next() {
        let more = bad.collect();
        return Err(MetricListError::NotAName { path: path.into(), line, text, more });
    } else if entries.is_empty() {
        return Err(MetricListError::Empty { path: path.into() });
    }
    let checked = |(line, entry): (usize, String)| match is_definition(&entry)
        .then(|| Derived::parse(&entry))
    {
        Some(Err(cause)) => Err(MetricListError::Expression { path: path.into(), line, cause }),
        _ => Ok(entry),
    };
    entries.into_iter().map(checked).collect()
}

fn is_name(text: &str) -> bool {
    // The end of `x = a * 1,5` is none.
    text.len() <= LONGEST_NAME
        && text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
}

#[test]
fn a_bad_list_names_each_cause_and_its_line() {
    let message = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_metric_list(&file).unwrap_err().to_string()
    };
    for (text, cause) in [
        ("# nothing\n", "names no metric"),
        ("a.sum\r\nmy metrics\x1b", r"line 2: `metrics\u{1b}` is not a metric name"),
        ("a?\n\ngroup:b", "line 3: `group:b` has a form that only Nsight Compute takes"),
        ("x = a * 1,5", "line 1: `5` is not a metric name"),
        ("regex:a(?=b).*", "only Nsight Compute takes"),
        ("a\nx = a / *5", "line 2: cannot derive `x = a / *5`: at character 9"),
    ] {
        assert!(message(text).contains(cause), "{}", message(text));
    }
}
