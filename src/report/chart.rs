//! Pages of line charts, laid out here and drawn as SVG by `templates/charts.html`.

use std::io::{self, Write};

use askama::Template;

const LEFT: f64 = 62.0;
const RIGHT: f64 = 500.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 250.0;

/// Maps numbers to the share of an axis that lies below them.
#[derive(Clone)]
pub(super) struct Axis {
    label: String,
    low: f64,
    high: f64,
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to a round number at or above `max`.
    pub fn from_zero(label: impl Into<String>, max: f64) -> Self {
        let max = if max > 0.0 { max.clamp(1e-200, 1e200) } else { 1.0 };
        let magnitude = 10_f64.powf((max / 5.0).log10().floor());
        let steps = [1.0, 2.0, 2.5, 5.0].map(|step| step * magnitude);
        let step = steps.into_iter().find(|step| max / step <= 5.0).unwrap_or(10.0 * magnitude);
        let count = (max / step).ceil();
        let ticks = (0..=count as u32).map(|tick| f64::from(tick) * step);
        Self::new(label, 0.0, count * step, false, ticks.map(|at| (at, short(at))).collect())
    }

    /// From 0 to exactly `max`.
    pub fn up_to(label: impl Into<String>, max: f64) -> Self {
        let mut axis = Self::from_zero(label, max);
        axis.high = max.max(1.0);
        axis.ticks.retain(|tick| tick.0 <= max);
        axis
    }

    /// Logarithmic if the numbers are positive and span over two powers of ten.
    pub fn fitting(label: &str, numbers: impl Iterator<Item = f64> + Clone) -> Self {
        let (min, max) = (numbers.clone().fold(f64::MAX, f64::min), numbers.fold(0.0, f64::max));
        if min <= 0.0 || max / min <= 100.0 {
            return Self::from_zero(label, max);
        }
        let (low, high) = (min.log10().floor(), max.log10().ceil().min(308.0));
        let powers = (low as i32..=high as i32).step_by((high - low) as usize / 8 + 1);
        let ticks = powers.map(|power| 10_f64.powi(power)).map(|at| (at, short(at))).collect();
        Self::new(format!("{label}, log scale"), low, high, true, ticks)
    }

    /// Labels the ticks as `text` writes their numbers.
    pub fn labelled(mut self, text: impl Fn(f64) -> String) -> Self {
        self.ticks.iter_mut().for_each(|(at, label)| *label = text(*at));
        self
    }

    /// Evenly spaced names; the first is at 0, the next at 1.
    pub fn categories(label: &str, names: &[String]) -> Self {
        let names: Vec<String> =
            names.iter().map(|n| crate::text::printable::shortened(n, 14)).collect();
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let every = (names.len() * (longest + 2)).div_ceil(64).max(1);
        let high = names.len() as f64 - 0.5;
        let ticks = (0..).map(f64::from).zip(names).step_by(every).collect();
        Self::new(label, -0.5, high, false, ticks)
    }

    fn new(
        label: impl Into<String>,
        low: f64,
        high: f64,
        logarithmic: bool,
        ticks: Vec<(f64, String)>,
    ) -> Self {
        Self { label: label.into(), low, high, logarithmic, ticks }
    }

    fn position(&self, number: f64, start: f64, end: f64) -> f64 {
        let number = if self.logarithmic { number.log10() } else { number };
        let share = ((number - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        ((start + share * (end - start)) * 10.0).round() / 10.0
    }
}

/// A tick's label, as in `2.5k`.
fn short(number: f64) -> String {
    let (number, suffix) = match number {
        1e15.. => return format!("{number:.1e}"),
        1e12.. => (number / 1e12, "T"),
        1e9.. => (number / 1e9, "G"),
        1e6.. => (number / 1e6, "M"),
        1e4.. => (number / 1e3, "k"),
        0.0 | 1e-4.. => (number, ""),
        _ => return format!("{number:.1e}"),
    };
    format!("{}{suffix}", (number * 1e6).round() / 1e6)
}

/// A dot, with a bar for its interval.
pub(super) struct Mark {
    pub x: f64,
    pub y: f64,
    pub interval: Option<(f64, f64)>,
    pub tooltip: String,
    pub is_minor: bool,
}

pub(super) struct Line {
    pub name: String,
    /// `None` leaves a gap.
    pub points: Vec<Option<(f64, f64)>>,
    pub marks: Vec<Mark>,
}

pub(super) struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub lines: Vec<Line>,
    /// The values of a staircase, in words.
    pub steps: Vec<String>,
}

impl Chart {
    fn across(&self, x: &f64) -> f64 {
        self.x.position(*x, LEFT, RIGHT)
    }

    fn down(&self, y: &f64) -> f64 {
        self.y.position(*y, BOTTOM, TOP)
    }

    fn path(&self, line: &Line) -> String {
        let runs = line.points.split(Option::is_none).filter(|run| !run.is_empty());
        runs.map(|run| {
            // Inside a flat stretch, only its ends matter.
            let flats = run.chunk_by(|one, next| one.map(|p| p.1) == next.map(|p| p.1));
            let ends = flats.flat_map(|flat| [flat.first(), flat[1..].last()]).flatten().flatten();
            let points: Vec<_> =
                ends.map(|(x, y)| format!("{} {}", self.across(x), self.down(y))).collect();
            format!("M{}", points.join("L"))
        })
        .collect()
    }
}

#[derive(Default)]
pub(super) struct Section {
    pub heading: String,
    pub text: String,
    pub charts: Vec<Chart>,
    /// The first row holds the headings.
    pub table: Vec<Vec<String>>,
}

#[derive(Default, Template)]
#[template(path = "charts.html", config = "src/report/askama.toml")]
pub(super) struct Page {
    pub title: String,
    pub facts: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
    pub sections: Vec<Section>,
}

impl Page {
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        self.write_into(&mut out)
    }
}

pub(super) mod filters {
    /// Control characters are no more welcome in a page than on a terminal.
    pub fn plain(text: &str, _: &dyn askama::Values) -> askama::Result<String> {
        Ok(crate::text::Printable(text).to_string())
    }
}
