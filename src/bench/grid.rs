//! The cases that a command line stands for.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use super::Error;

/// An option as it was given. A flag has no values.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl Axis {
    fn length(&self) -> usize {
        self.values.len().max(1)
    }
}

/// A parsed command line, ready to [`run`](Self::run). [`Options::parse`](super::Options::parse)
/// makes one.
#[derive(Clone, Debug)]
pub struct Bench {
    pub(super) command_line: String,
    pub(super) program: String,
    /// Those that belong to no option.
    pub(super) arguments: Vec<String>,
    pub(super) options: Vec<Axis>,
    /// Of the declared options that were not given.
    pub(super) defaults: Vec<(String, String)>,
    /// Which of the options is the X axis.
    pub(super) x: Option<usize>,
    pub(super) runs: usize,
    pub(super) warmup: usize,
    pub(super) seed: u64,
    pub(super) output: Option<PathBuf>,
    pub(super) shows_output: bool,
    pub(super) raw_data: bool,
}

impl Bench {
    pub(super) fn new(tokens: &[String]) -> Self {
        Self {
            command_line: tokens.join(" "),
            program: tokens.first().cloned().unwrap_or_default(),
            arguments: Vec::new(),
            options: Vec::new(),
            defaults: Vec::new(),
            x: None,
            runs: 1,
            warmup: 3,
            seed: 0,
            output: None,
            shows_output: false,
            raw_data: true,
        }
    }

    pub(super) fn case_count(&self) -> usize {
        self.options.iter().map(Axis::length).fold(1, usize::saturating_mul)
    }

    /// Every case, in the order that they run: X changes fastest, then the other options from
    /// left to right.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = Parameters<'_>> {
        (0..self.case_count()).map(|index| Parameters { bench: self, index })
    }
}

/// The values that the options have in one case. It displays as the case's command line.
#[derive(Clone, Copy, Debug)]
pub struct Parameters<'a> {
    bench: &'a Bench,
    pub(super) index: usize,
}

impl<'a> Parameters<'a> {
    /// The options of the command line in their order, each with its value unless it is a flag.
    fn given(&self) -> impl Iterator<Item = (&'a Axis, Option<&'a str>)> + use<'a> {
        let Self { bench, index } = *self;
        let mut slower = index / bench.x.map_or(1, |x| bench.options[x].length());
        bench.options.iter().enumerate().map(move |(position, option)| {
            let is_x = bench.x == Some(position);
            let choice = if is_x { index } else { slower } % option.length();
            slower /= if is_x { 1 } else { option.length() };
            (option, option.values.get(choice).map(String::as_str))
        })
    }

    /// The same, then the defaults.
    fn all(&self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + use<'a> {
        let defaults = self.bench.defaults.iter().map(|(name, value)| (&**name, Some(&**value)));
        self.given().map(|(option, value)| (option.name.as_str(), value)).chain(defaults)
    }

    /// The value of an option, named with its dashes, or else its default.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, Error> {
        let text = self.all().find(|option| option.0 == name).and_then(|option| option.1);
        let text = text.ok_or_else(|| Error::Usage(format!("{name} needs a value")))?;
        text.parse().map_err(|why| Error::Usage(format!("{name} cannot be {text:?}: {why}")))
    }

    /// Whether the command line has this option.
    pub fn flag(&self, name: &str) -> bool {
        self.given().any(|(option, _)| option.name == name)
    }

    /// The arguments that belong to no option.
    pub fn arguments(&self) -> &'a [String] {
        &self.bench.arguments
    }

    pub(super) fn x(&self) -> &'a str {
        self.bench.x.and_then(|x| self.given().nth(x)?.1).unwrap_or_default()
    }

    /// As in `loops=100,kind=copy`.
    pub(super) fn series(&self) -> String {
        let others = self.given().enumerate().filter(|(at, _)| self.bench.x != Some(*at));
        let swept = others.filter_map(|(_, (option, value))| {
            let name = option.name.trim_start_matches('-');
            value.filter(|_| option.length() > 1).map(|value| format!("{name}={value}"))
        });
        swept.collect::<Vec<_>>().join(",")
    }

    /// The names and the values, as words that readers split at white space and join with commas.
    pub(super) fn raw_data(&self) -> (String, String) {
        let word = |text: &str| match text {
            "" => "_".to_owned(),
            _ => text.replace(|c: char| c.is_whitespace() || c == ',', "_"),
        };
        let (names, values): (Vec<_>, Vec<_>) = (self.all())
            .map(|(name, value)| (word(name.trim_start_matches('-')), word(value.unwrap_or("1"))))
            .unzip();
        (names.join(" "), values.join(" "))
    }
}

impl Display for Parameters<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.bench.program)?;
        let options = self.given().flat_map(|(option, value)| [Some(&*option.name), value]);
        let mut words = self.arguments().iter().map(String::as_str).chain(options.flatten());
        words.try_for_each(|word| write!(f, " {word}"))
    }
}
