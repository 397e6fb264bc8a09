//! Options whose values are the names of one of the library's enums.

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub fn of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|&item| name(item))).try_map(move |text| {
        all.iter()
            .copied()
            .find(|&item| name(item).eq_ignore_ascii_case(&text))
            .ok_or("no such name")
    })
}
