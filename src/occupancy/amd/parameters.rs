//! The parameter file: one dispatch, as lines of `Key=value`.

use super::dispatch::Record;
use super::field::Field;
use super::{Content, Fault, lines};

/// The field and value of a line. Comments and unknown keys have none.
pub(super) fn entry(line: &str) -> Option<(Field, &str)> {
    let (key, value) = line.split_once('=').filter(|(key, _)| !key.contains(['#', '/', ';']))?;
    let value = value.trim();
    let unquoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
    Some((Field::named(key)?, unquoted.unwrap_or(value)))
}

pub(super) fn parse(text: &str) -> Result<Content, Fault> {
    let mut content = Content::default();
    let mut record = Record::new(Field::key);
    let mut warned = [false; Field::ALL.len()];
    for (number, line) in lines(text) {
        let Some((field, value)) = entry(line) else { continue };
        if let Some((earlier, old)) = record.set(field, number, value)
            && old != value
            && !std::mem::replace(&mut warned[field as usize], true)
        {
            content.warnings.push(format!(
                "\"{}\" differs between lines {earlier} and {number}; its last value is used",
                field.key()
            ));
        }
    }
    content.dispatches.push(record.dispatch()?);
    Ok(content)
}
