//! A benchmark's options, and how a command line becomes a sweep.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::Write;
use std::ops::RangeInclusive;

use super::Error;
use super::grid::{Axis, Bench};

const MAX_CASES: usize = 100_000;
const MAX_RUNS: u64 = 100_000;

const SWEEP_HELP: &str = "
Give an option several values to run every combination.
  --bench-x             marks the next option as the X axis
  --bench-n N           timed runs of each case [default: 1]
  --bench-warmup N      untimed runs before them [default: 3]
  --bench-seed N        seeds the 95% intervals [default: 0]
  --bench-o FILE        where the results go [default: a.json]
  --bench-std           shows each case's own output in place of the progress
  --bench-no-rawdata    leaves raw_legend and raw_data out of the file";

#[derive(Clone, Debug)]
struct Declared {
    name: String,
    /// `None` for a flag.
    default: Option<String>,
    help: String,
}

/// The options of a benchmark program. Parsing adds `--help` and the `--bench-*` options.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    declared: Vec<Declared>,
}

/// `-5` and `-.5e3` are values.
fn is_option(token: &str) -> bool {
    let Some(rest) = token.strip_prefix('-') else { return false };
    let digits = rest.strip_prefix('.').unwrap_or(rest);
    !(rest.is_empty() || rest == "inf" || digits.starts_with(|c: char| c.is_ascii_digit()))
}

fn usage<T>(problem: String) -> Result<T, Error> {
    Err(Error::Usage(problem))
}

fn number(option: &Axis, range: RangeInclusive<u64>) -> Result<u64, Error> {
    let (Axis { name, values }, min, max) = (option, range.start(), range.end());
    match values.first().and_then(|value| value.parse().ok()) {
        Some(number) if values.len() == 1 && range.contains(&number) => Ok(number),
        _ => usage(format!("{name} takes one whole number from {min} to {max}, not {values:?}")),
    }
}

impl Options {
    /// No options yet. While none is declared, any option is accepted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares an option that takes a value. `name` includes its dashes.
    pub fn value(mut self, name: &str, default: impl ToString, help: &str) -> Self {
        let default = Some(default.to_string());
        self.declared.push(Declared { name: name.into(), default, help: help.into() });
        self
    }

    /// Declares an option that takes no value.
    pub fn flag(mut self, name: &str, help: &str) -> Self {
        self.declared.push(Declared { name: name.into(), default: None, help: help.into() });
        self
    }

    /// Reads a command line that starts with the program's name, such as [`std::env::args_os`].
    pub fn parse(
        &self,
        command_line: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Bench, Error> {
        let raw: Vec<OsString> = command_line.into_iter().map(Into::into).collect();
        // Only the program and the output are paths, which need not be text.
        let output = raw.iter().position(|token| token == "--bench-o").map(|at| at + 1);
        let mut others = raw.iter().enumerate().filter(|(at, _)| *at > 0 && Some(*at) != output);
        if let Some((_, token)) = others.find(|(_, token)| token.to_str().is_none()) {
            return usage(format!("{token:?} is not UTF-8"));
        }
        let tokens: Vec<String> = raw.iter().map(|token| token.to_string_lossy().into()).collect();
        let mut bench = Bench::new(&tokens);
        let (mut given, mut names) = (Vec::<Axis>::new(), HashSet::new());
        for token in tokens.iter().skip(1) {
            if is_option(token) {
                let (name, value) = token.split_once('=').unzip();
                let name = name.unwrap_or(token).to_owned();
                if !names.insert(name.clone()) {
                    return usage(format!("{name} is given twice; list its values after one"));
                }
                given.push(Axis { name, values: value.into_iter().map(String::from).collect() });
            } else {
                let last = given.last_mut().filter(|option| !self.is_flag(&option.name));
                last.map_or(&mut bench.arguments, |option| &mut option.values).push(token.clone());
            }
        }

        let mut given = given.into_iter().peekable();
        while let Some(option) = given.next() {
            match option.name.as_str() {
                "--bench-x" => {
                    let is_axis =
                        |x: &Axis| !x.values.is_empty() && !x.name.starts_with("--bench-");
                    if !option.values.is_empty() || !given.peek().is_some_and(is_axis) {
                        return usage(
                            "--bench-x must stand right before an option with values".into(),
                        );
                    }
                    bench.x = Some(bench.options.len());
                }
                "--bench-n" => bench.runs = number(&option, 1..=MAX_RUNS)? as usize,
                "--bench-warmup" => bench.warmup = number(&option, 0..=MAX_RUNS)? as usize,
                "--bench-seed" => bench.seed = number(&option, 0..=u64::MAX)?,
                "--bench-o" => match &option.values[..] {
                    [path] if !path.is_empty() => {
                        bench.output = Some(output.map_or(path.into(), |at| (&raw[at]).into()));
                    }
                    _ => return usage("--bench-o takes one file name".into()),
                },
                name if self.is_flag(name) && !option.values.is_empty() => {
                    return usage(format!("{name} takes no value"));
                }
                "--bench-std" => bench.shows_output = true,
                "--bench-no-rawdata" => bench.raw_data = false,
                "--help" | "-h" if self.find(&option.name).is_none() => {
                    return Err(Error::Help(self.help(&bench.program)));
                }
                _ => bench.options.push(self.checked(option)?),
            }
        }
        self.finish(bench)
    }

    fn find(&self, name: &str) -> Option<&Declared> {
        self.declared.iter().find(|declared| declared.name == name)
    }

    fn is_flag(&self, name: &str) -> bool {
        matches!(name, "--bench-std" | "--bench-no-rawdata")
            || self.find(name).is_some_and(|declared| declared.default.is_none())
    }

    fn checked(&self, option: Axis) -> Result<Axis, Error> {
        let name = &option.name;
        match self.find(name) {
            None if !self.declared.is_empty() || name.starts_with("--bench-") => {
                usage(format!("{name} is not an option of this benchmark"))
            }
            Some(Declared { default: Some(_), .. }) if option.values.is_empty() => {
                usage(format!("{name} needs a value"))
            }
            _ => Ok(option),
        }
    }

    fn finish(&self, mut bench: Bench) -> Result<Bench, Error> {
        let swept = bench.options.iter().find(|option| option.values.len() > 1);
        if let (Some(Axis { name, .. }), None) = (swept, bench.x) {
            return usage(format!(
                "{name} has several values; put --bench-x before the option that is the X axis"
            ));
        }
        if bench.case_count() > MAX_CASES {
            return usage(format!("the options make more than the limit of {MAX_CASES} cases"));
        }
        let defaults = self.declared.iter().filter_map(|it| Some((&it.name, it.default.as_ref()?)));
        bench.defaults = defaults
            .filter(|(name, _)| bench.options.iter().all(|option| option.name != **name))
            .map(|(name, default)| (name.clone(), default.clone()))
            .collect();
        Ok(bench)
    }

    fn help(&self, program: &str) -> String {
        let mut text = format!("Usage: {program} [OPTIONS]\n\n");
        for Declared { name, default, help } in &self.declared {
            let _ = match default {
                Some(default) => {
                    writeln!(
                        text,
                        "  {:21} {help} [default: {default}]",
                        format!("{name} VALUE...")
                    )
                }
                None => writeln!(text, "  {name:21} {help}"),
            };
        }
        text + SWEEP_HELP
    }
}
