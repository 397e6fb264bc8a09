//! A shader's source for the page, with a bar beside each measured line.

use std::collections::{BTreeMap, HashMap};

use super::lines;
use crate::capture::{Capture, HotLine, Ranking, ShaderLines};
use crate::text::Printable;

/// Its strings are printable.
pub(super) struct Listing {
    pub pipeline: String,
    pub heading: String,
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub(super) struct Row {
    /// A file's name, above its lines.
    pub is_file: bool,
    pub is_first: bool,
    pub number: String,
    pub text: String,
    pub percent: String,
    /// Beside the costliest line's, in percent.
    pub bar: f64,
    pub numbers: String,
    pub advice: &'static str,
}

fn printable(text: &str) -> String {
    Printable(&text.replace('\t', "    ")).to_string()
}

/// A pipeline's costliest shader comes first.
pub(super) fn all(capture: &Capture) -> Vec<Listing> {
    let listing = |(shader, ranking): (&ShaderLines, Ranking<'_>)| Listing {
        pipeline: shader.pipeline.clone(),
        heading: printable(lines::heading(capture, shader, &ranking).trim_end_matches(':')),
        rows: rows(shader, &ranking.lines),
    };
    lines::ranked(capture).map(listing).collect()
}

fn rows(shader: &ShaderLines, ranked: &[HotLine<'_>]) -> Vec<Row> {
    let largest = ranked.first().map_or(0.0, |it| it.percent).max(f64::MIN_POSITIVE);
    let (mut files, mut rows) = (HashMap::<_, BTreeMap<_, Row>>::new(), Vec::new());
    for (at, hot) in ranked.iter().enumerate() {
        let row = Row {
            is_first: at == 0,
            text: printable(shader.text_of(hot.line).unwrap_or(&hot.line.place)),
            percent: if hot.percent >= 0.5 {
                format!("{:.0}%", hot.percent)
            } else {
                String::new()
            },
            bar: (100.0 * hot.percent / largest).round(),
            numbers: lines::numbers(shader, hot),
            advice: hot.advice,
            ..Row::default()
        };
        match hot.line.file.filter(|&it| it < shader.files.len()).zip(hot.line.line) {
            Some((file, line)) => _ = files.entry(file).or_default().insert(line, row),
            None => rows.push(row),
        }
    }
    for (at, file) in shader.files.iter().enumerate() {
        let Some(mut own) = files.remove(&at) else { continue };
        for (&line, text) in &file.text {
            own.entry(line).or_insert_with(|| Row { text: printable(text), ..Row::default() });
        }
        rows.push(Row { is_file: true, text: printable(&file.name), ..Row::default() });
        rows.extend(own.into_iter().map(|(line, row)| Row { number: line.to_string(), ..row }));
    }
    rows
}
