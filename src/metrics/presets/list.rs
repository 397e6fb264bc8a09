//! A user's own list of metrics.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::capture::ExpressionError;
use crate::capture::derived::Derived;
use crate::files::{FileError, read_text, shown};
use crate::text::printable::shortened;

/// Twenty times a list of every metric of the largest chip.
const MAX_BYTES: u64 = 4 << 20;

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
    #[error(
        "{}, line {line}: `{}` is not a metric name; write one a line, and start comments with #",
        shown(path),
        shortened(text, 80)
    )]
    #[non_exhaustive]
    NotAName {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What stands there.
        text: String,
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

/// Reads metric names from a text file, one a line, in order and without repeats.
///
/// `#` starts a comment. Commas, semicolons and tabs also separate names, and quotes are ignored.
/// `name = expression` is a [derived column](crate::Capture::derive), and comes back whole.
pub fn read_metric_list(path: impl AsRef<Path>) -> Result<Vec<String>, MetricListError> {
    let path = path.as_ref();
    let text = read_text(path, MAX_BYTES)?.replace("\r\n", "\n");
    let mut seen = HashSet::new();
    let mut names = Vec::new();
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let content = line.split('#').next().unwrap_or_default();
        // In a definition a tab is a blank.
        let separates = |it| matches!(it, ',' | ';') || it == '\t' && !content.contains('=');
        for field in content.split(separates) {
            let name = field.trim().trim_matches(['"', '\'']).trim();
            if name.contains('=') {
                let (path, line) = (path.into(), index + 1);
                Derived::parse(name).map_err(|cause| MetricListError::Expression {
                    path,
                    line,
                    cause,
                })?;
            } else if !name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
            {
                let (path, text) = (path.into(), name.into());
                return Err(MetricListError::NotAName { path, line: index + 1, text });
            }
            if !name.is_empty() && seen.insert(name) {
                names.push(name.to_owned());
            }
        }
    }
    if names.is_empty() { Err(MetricListError::Empty { path: path.into() }) } else { Ok(names) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<String>, MetricListError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_metric_list(&file)
    }

    #[test]
    fn lists_read_alike_however_they_were_saved() {
        for text in [
            "sm__a.sum\noccupancy\n",
            "\u{feff}# mine\r\n\r\n  sm__a.sum  # why\r\noccupancy",
            "sm__a.sum\roccupancy\rsm__a.sum\r",
            "\"sm__a.sum\";;\n\"occupancy\";;\n",
            "sm__a.sum, occupancy",
        ] {
            assert_eq!(read(text).unwrap(), ["sm__a.sum", "occupancy"], "{text:?}");
        }
    }

    #[test]
    fn a_definition_is_kept_whole() {
        assert_eq!(read("a\n\"x\t= a / 2\",, # half").unwrap(), ["a", "x\t= a / 2"]);
        let message = read("a\nx = a / *5").unwrap_err().to_string();
        assert!(
            message.contains("line 2: cannot derive `x = a / *5`: at character 9"),
            "{message}"
        );
    }

    #[test]
    fn a_bad_list_names_the_cause() {
        assert!(matches!(read("# nothing\n"), Err(MetricListError::Empty { .. })));
        let message = read("a.sum\r\nmy metrics\x1b").unwrap_err().to_string();
        assert!(message.contains(r"line 2: `my metrics\u{1b}`"), "{message}");
    }
}
