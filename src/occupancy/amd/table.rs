//! The `.occupancy` table: lines of `# Key=value`, the column names, then a row for each dispatch.
//!
//! Its writers quote nothing, and may separate the column names and the rows differently.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::dispatch::{Dispatch, Record};
use super::field::{self, Field};
use super::{Content, Fault, lines};

/// Commas come last, as they may be decimal marks between other separators.
const USUAL_SEPARATORS: [char; 4] = [';', '\t', '|', ','];

/// The cells of a line, trimmed, with a spreadsheet's quotes removed.
fn split(line: &str, separator: char) -> Vec<Cow<'_, str>> {
    let mut cells = Vec::with_capacity(Field::ALL.len());
    let mut rest = Some(line);
    while let Some(text) = rest {
        let (cell, after) = quoted(text, separator).unwrap_or_else(|| {
            let (cell, after) = text.split_once(separator).unzip();
            (Cow::Borrowed(cell.unwrap_or(text).trim()), after)
        });
        cells.push(cell);
        rest = after;
    }
    cells
}

/// The first cell of `text` if it is quoted, and what follows its separator.
fn quoted(text: &str, separator: char) -> Option<(Cow<'_, str>, Option<&str>)> {
    let inner = text.trim_start_matches(' ').strip_prefix('"')?;
    let mut end = inner.find('"')?;
    while inner[end + 1..].starts_with('"') {
        end += 2 + inner[end + 2..].find('"')?;
    }
    let after = inner[end + 1..].trim_start_matches(|c| c == ' ' && separator != ' ');
    let rest = if after.is_empty() { None } else { Some(after.strip_prefix(separator)?) };
    Some((Cow::Owned(inner[..end].trim().replace("\"\"", "\"")), rest))
}

/// The key and value of a `# Key=value` line.
fn comment(line: &str) -> Option<(&str, &str)> {
    let text = line.trim_start_matches([' ', '\t', '"']).strip_prefix('#')?;
    Some(text.split_once('=').unwrap_or((text, "")))
}

pub(super) fn is_column_line(line: &str) -> bool {
    comment(line).is_none() && Columns::find(line).is_some()
}

struct Columns {
    /// `None` for a column that is not known.
    fields: Vec<Option<Field>>,
    separator: char,
}

impl Columns {
    fn find(line: &str) -> Option<Self> {
        if line.len() > 16384 || !line.to_ascii_lowercase().contains("kernel") {
            return None;
        }
        // The profiler takes any character for a separator.
        let mut marks: Vec<char> = line.chars().filter(|c| !c.is_alphanumeric()).collect();
        marks.sort_unstable();
        marks.dedup();
        let known = |columns: &Self| columns.fields.iter().flatten().count();
        let splits = marks.into_iter().take(32).map(|separator| {
            let mut names = split(line, separator);
            while names.pop_if(|name| name.is_empty()).is_some() {}
            Self { fields: names.iter().map(|name| Field::named(name)).collect(), separator }
        });
        splits.max_by_key(known).filter(|columns| known(columns) >= 3)
    }

    fn position(&self, field: Field) -> Option<usize> {
        self.fields.iter().position(|column| *column == Some(field))
    }

    fn check(&self, line: usize) -> Result<(), Fault> {
        for &field in Field::ALL {
            let problem = match self.fields.iter().filter(|f| **f == Some(field)).count() {
                0 if !field.is_optional() => "is missing from the column names",
                2.. => "names more than one column",
                _ => continue,
            };
            return Err(Fault::on_line(line, problem).in_field(field.column()));
        }
        Ok(())
    }

    /// Reads a row with the first separator that works, which then moves to the front.
    fn row(&self, number: usize, line: &str, separators: &mut [char]) -> Result<Dispatch, Fault> {
        let mut faults = Vec::new();
        for index in 0..separators.len() {
            let separator = separators[index];
            match self.separated_row(number, line, separator) {
                Ok(dispatch) => {
                    separators.swap(0, index);
                    return Ok(dispatch);
                }
                Err(fault) => faults.push((line.matches(separator).count(), fault)),
            }
        }
        let likeliest = faults.into_iter().min_by_key(|(count, _)| Reverse(*count));
        Err(likeliest.expect("there are always separators").1)
    }

    fn separated_row(&self, number: usize, line: &str, separator: char) -> Result<Dispatch, Fault> {
        let width = self.fields.len();
        let mut cells = split(line, separator);
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let miscount =
            format!("the row has {} fields where the column names have {width}", cells.len());
        let Some(extra) = cells.len().checked_sub(width) else {
            let absent = self.fields[cells.len()..].iter().flatten().next();
            return Err(match absent {
                Some(field) => Fault::on_line(number, format!("is missing: {miscount}"))
                    .in_field(field.column()),
                None => Fault::on_line(number, miscount),
            });
        };
        if extra == 0 {
            return self.dispatch(number, &cells);
        }

        // A kernel's name may hold the separator, so the other fields count from the ends.
        let name = self.position(Field::KernelName).expect("the columns were checked");
        let with_name_of = |extra: usize| {
            let parts: Vec<&str> = line.split(separator).skip(name).take(extra + 1).collect();
            let whole = parts.join(&separator.to_string()).trim().to_owned();
            let mut cells = cells.clone();
            cells.splice(name..=name + extra, [Cow::Owned(whole)]);
            cells
        };
        let names_a_device = |dispatch: &Dispatch| field::decimal(&dispatch.device).is_none();
        let first = self.dispatch(number, &with_name_of(extra));
        if first.as_ref().is_ok_and(names_a_device) {
            return first;
        }
        // A decimal comma between commas is believed only if the calculation confirms it.
        if separator == ',' {
            let percent = self.position(Field::Occupancy).expect("the columns were checked");
            let mut cells = with_name_of(extra - 1);
            let fraction = cells.remove(percent + 1);
            cells[percent] = format!("{}.{fraction}", cells[percent]).into();
            let second = self.dispatch(number, &cells).ok();
            if let Some(dispatch) = second.filter(|it| names_a_device(it) && it.agrees()) {
                return Ok(dispatch);
            }
        }
        Err(Fault::on_line(number, miscount))
    }

    fn dispatch(&self, number: usize, cells: &[Cow<'_, str>]) -> Result<Dispatch, Fault> {
        let mut record = Record::new(Field::column);
        for (field, cell) in self.fields.iter().zip(cells) {
            if let Some(field) = field {
                record.set(*field, number, cell);
            }
        }
        record.dispatch()
    }
}

pub(super) fn parse(text: &str) -> Result<Content, Fault> {
    let mut content = Content::default();
    let mut columns: Option<Columns> = None;
    let mut separators = USUAL_SEPARATORS.to_vec();
    let prefer = |separators: &mut Vec<char>, separator: char| {
        if !separators.contains(&separator) && separators.len() < 8 {
            separators.insert(0, separator);
        }
    };
    for (number, line) in lines(text) {
        if let Some((key, value)) = comment(line) {
            let key = key.trim();
            if key.eq_ignore_ascii_case("ListSeparator") {
                value.chars().next().into_iter().for_each(|mark| prefer(&mut separators, mark));
            }
            if columns.is_none() {
                content.header.push((key.to_owned(), value.trim().to_owned()));
            }
            continue;
        }
        let row = columns.as_ref().map(|columns| columns.row(number, line, &mut separators));
        if let Some(Ok(dispatch)) = row {
            content.dispatches.push(dispatch);
        } else if let Some(found) = Columns::find(line) {
            // Files that were joined repeat their column names.
            found.check(number)?;
            prefer(&mut separators, found.separator);
            columns = Some(found);
        } else if let Some(Err(fault)) = row {
            return Err(fault);
        }
    }

    let rows = content.dispatches.len() as u64;
    let stated = content.header("KernelCount").and_then(|count| field::whole(count).ok());
    if let Some(stated) = stated.filter(|stated| *stated != rows) {
        content.warnings.push(format!(
            "KernelCount is {stated} but the table has {rows} rows; the file may be cut short, \
             though profilers before 5.6 could miscount"
        ));
    } else if rows == 0 {
        content.warnings.push("the table has no rows".to_owned());
    }
    Ok(content)
}
