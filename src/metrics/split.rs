//! Taking a list of metrics apart, as it is typed or pasted from a script or a configuration.

use std::collections::HashSet;

use super::presets::Entry;

const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
/// The brackets of an array, a shell's continuation, and the mark of a file that was appended.
const WRAPPING: [char; 8] = ['[', ']', '(', ')', '{', '}', '\\', '\u{feff}'];

/// The names and [definitions](crate::Capture::derive) in a text, in order and without repeats.
///
/// Commas, semicolons, blanks and line ends separate names. Comments, quotes, brackets, a `\` at a
/// line's end, `--metrics`, `VARIABLE="` and the structure of a YAML list are left out.
///
/// ```
/// let pasted = "--metrics sm__cycles_elapsed.avg,\\\n  occupancy, half = occupancy / 2";
/// let names = nvperf::metrics::split_metric_list(pasted);
/// assert_eq!(names, ["sm__cycles_elapsed.avg", "occupancy", "half = occupancy / 2"]);
/// ```
pub fn split_metric_list(text: &str) -> Vec<String> {
    entries(text).into_iter().map(|(_, entry)| entry).collect()
}

/// The same, each with its line, counted from 1.
pub(super) fn entries(text: &str) -> Vec<(usize, String)> {
    let (mut entries, mut definition_goes_on) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let line = content(line);
        let (line, goes_on) = line.strip_suffix('\\').map_or((line, false), |it| (it, true));
        let line = line.strip_prefix("- ").filter(|_| !definition_goes_on).unwrap_or(line);
        let mut in_definition = false;
        for field in line.split([',', ';']).map(without_variable) {
            let definition = field.trim().trim_matches(QUOTES).trim();
            in_definition = definition_goes_on || is_definition(field);
            match entries.last_mut() {
                Some((_, start)) if definition_goes_on => start.extend([" ", definition]),
                _ if in_definition => entries.push((number, definition.into())),
                _ => entries.extend(names(field).map(|name| (number, name.into()))),
            }
            definition_goes_on = false;
        }
        definition_goes_on = in_definition && goes_on;
    }
    let mut seen = HashSet::new();
    entries.retain(|(_, entry)| seen.insert(entry.clone()));
    entries
}

/// The `=` of a regular expression defines nothing.
pub(super) fn is_definition(entry: &str) -> bool {
    entry.split_once('=').is_some_and(|(name, _)| !name.contains(':'))
}

/// A line without its comment; nothing of a heading, or of the keys that NVIDIA's YAML begins with.
fn content(line: &str) -> &str {
    let line = line.split('#').next().unwrap_or_default();
    // In a definition that is a mistake, and is reported.
    let code = line.split_once("//").map(|(code, _)| code).filter(|code| !code.contains('='));
    let line = code.unwrap_or(line).trim();
    let is_name = |word: &str| word.contains("__") || Entry::named(word).is_some();
    let is_heading = line.strip_suffix(':').is_some_and(|words| !names(words).any(is_name));
    if is_heading || line.starts_with("version: ") || line.starts_with("gpu: ") { "" } else { line }
}

/// What follows `METRICS="`, `metrics += [` or `--metrics=`. No expression starts that way.
fn without_variable(field: &str) -> &str {
    let Some((variable, value)) = field.split_once('=') else { return field };
    let inner = value.trim_start().trim_start_matches('(').trim_start();
    let is_list = inner.starts_with(QUOTES) || inner.starts_with(['[', '{']) || value.trim() == "(";
    let is_option = is_option(variable.trim());
    if is_option || is_list && !variable.contains(':') { value } else { field }
}

fn is_option(word: &str) -> bool {
    matches!(word, "--metrics" | "--metric")
}

fn names(field: &str) -> impl Iterator<Item = &str> {
    let words = field.split_whitespace();
    let words =
        words.map(|it| it.trim_matches(|it| QUOTES.contains(&it) || WRAPPING.contains(&it)));
    words.filter(|word| !word.is_empty() && !is_option(word))
}

#[cfg(test)]
mod tests {
    use super::split_metric_list as split;

    #[test]
    fn lists_read_alike_wherever_they_were_pasted_from() {
        for text in [
            "sm__a.sum\noccupancy\n",
            "\u{feff}# mine\r\n\r\n  sm__a.sum  # why\r\noccupancy",
            "sm__a.sum\roccupancy\rsm__a.sum\r",
            "\"sm__a.sum\";;\n\"occupancy\";;\n",
            "sm__a.sum,occupancy",
            "sm__a.sum occupancy",
            "sm__a.sum\u{a0}\t“occupancy”",
            "sm__a.sum,\\\r\noccupancy",
            "sm__a.sum \\  \n  occupancy\\\n",
            "--metrics sm__a.sum,\\\noccupancy \\",
            "--metrics=sm__a.sum,occupancy",
            "metrics=\"sm__a.sum,\"\nmetrics+=\"occupancy\"",
            "export METRICS=(\n  sm__a.sum\n  occupancy\n)",
            "metrics = [\n  'sm__a.sum',\n  'occupancy',\n]",
            "const char* names[] = {\n  \"sm__a.sum\", // why\n  \"occupancy\" };",
            "version: 1.0.0\ngpu: ad10x\ngroups:\n  - Mine:\n      metrics:\n  - sm__a.sum\n  - occupancy",
        ] {
            assert_eq!(split(text), ["sm__a.sum", "occupancy"], "{text:?}");
        }
    }

    #[test]
    fn a_definition_is_kept_whole() {
        assert_eq!(split("a\n\"x\t= a / 2\",, # half"), ["a", "x\t= a / 2"]);
        assert_eq!(split("x = (a) \\\n - b, c \\\n d"), ["x = (a) - b", "c", "d"]);
        assert_eq!(split("x = a,\\\nb"), ["x = a", "b"]);
        assert_eq!(split("x = a // 2"), ["x = a // 2"]);
    }

    #[test]
    fn nothing_that_could_be_a_name_is_dropped() {
        assert_eq!(split("sm__a.sum:\noccupancy:"), ["sm__a.sum:", "occupancy:"]);
        assert_eq!(split("a - b\nmetrics: c"), ["a", "-", "b", "metrics:", "c"]);
    }
}
