//! The last frames' times, and the loads of the GPU's units.

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{Align2, Color32, Rect, Stroke, TextStyle, Ui, pos2, vec2};
use nvperf::capture::Overview;
use nvperf::report::format_time;

use crate::sheet::shown;

const FRAMES: usize = 120;
const HEIGHT: f32 = 64.0;
/// One for each of the busiest units. People who confuse red and green can tell them apart.
const COLOURS: [Color32; 4] = [
    Color32::from_rgb(0x3b, 0x9c, 0xe0),
    Color32::from_rgb(0xe6, 0x8f, 0x00),
    Color32::from_rgb(0x00, 0xa8, 0x7b),
    Color32::from_rgb(0xcc, 0x79, 0xa7),
];

struct Series {
    name: String,
    /// NaN where a frame has none.
    numbers: VecDeque<f32>,
    mean: Option<f32>,
}

impl Series {
    fn new(name: &str) -> Self {
        Self { name: name.into(), numbers: VecDeque::new(), mean: None }
    }

    fn add(&mut self, number: Option<f64>) {
        self.numbers.drain(..self.numbers.len().saturating_sub(FRAMES - 1));
        self.numbers.push_back(number.map_or(f32::NAN, |number| number as f32));
        if self.mean.is_none() {
            self.renew_mean();
        }
    }

    fn renew_mean(&mut self) {
        let (sum, count) =
            self.known().fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
        self.mean = (count > 0.0).then(|| sum / count);
    }

    fn known(&self) -> impl Iterator<Item = f32> {
        self.numbers.iter().copied().filter(|number| !number.is_nan())
    }
}

pub(crate) struct Plots {
    last_frame: Option<u64>,
    times: [Series; 2],
    /// The path of the range whose units are shown; `None` for the frame.
    subject: Option<Arc<str>>,
    units: Vec<Series>,
}

impl Default for Plots {
    fn default() -> Self {
        Self {
            last_frame: None,
            times: ["busy", "elapsed"].map(Series::new),
            subject: None,
            units: Vec::new(),
        }
    }
}

impl Plots {
    pub fn add(&mut self, overview: &Overview, subject: Option<&Arc<str>>) {
        if self.last_frame.replace(overview.frame.number) == Some(overview.frame.number) {
            return;
        }
        let times = [overview.frame.busy_ns, overview.frame.elapsed_ns];
        self.times.iter_mut().zip(times).for_each(|(series, ns)| series.add(Some(ns as f64)));

        let units = || overview.columns().iter().enumerate().filter(|(_, it)| it.unit == "percent");
        let are_the_same = units().map(|(_, it)| &it.name).eq(self.units.iter().map(|it| &it.name));
        if !are_the_same || subject != self.subject.as_ref() {
            self.units = units().map(|(_, column)| Series::new(&column.name)).collect();
            self.subject = subject.cloned();
        }
        let values = match subject {
            Some(path) => overview.rows.iter().find(|row| row.path == *path).map(|row| &row.values),
            None => Some(&overview.values),
        };
        for (series, (at, _)) in self.units.iter_mut().zip(units()) {
            series.add(values.and_then(|values| values.get(at)?.number()));
        }
    }

    pub fn renew_means(&mut self) {
        self.times.iter_mut().chain(&mut self.units).for_each(Series::renew_mean);
    }

    pub fn mean_busy_ns(&self) -> Option<f64> {
        self.times[0].mean.map(f64::from)
    }

    pub fn show(&self, ui: &mut Ui) {
        let Some(longest) = self.times[1].known().reduce(f32::max) else { return };
        let time = |ns: f32| format_time(ns.into());
        plot(ui, "frame time", &self.times.each_ref(), 1.1 * longest, time);

        let mut units = Vec::from_iter(self.units.iter().filter(|it| it.mean.is_some()));
        units.sort_by(|one, other| other.mean.unwrap_or(0.0).total_cmp(&one.mean.unwrap_or(0.0)));
        // These are high whenever anything runs, and say nothing of which unit is loaded.
        units.sort_by_key(|it| it.name.ends_with("_active") || it.name.ends_with("occupancy"));
        units.truncate(COLOURS.len());
        // So that two which are about as busy keep their colours.
        units.sort_by_key(|series| &series.name);
        if !units.is_empty() {
            let title = self.subject.as_deref().map_or("frame".into(), shown);
            plot(ui, &format!("busiest units of {title}"), &units, 100.0, |it| format!("{it:.0}%"));
        }
    }
}

/// Lines from 0 to `top`, with their names and means on the right.
fn plot(ui: &mut Ui, title: &str, lines: &[&Series], top: f32, format: impl Fn(f32) -> String) {
    let (_, whole) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
    let (area, legend) = whole.split_left_right_at_fraction(0.68);
    let (painter, font) = (ui.painter_at(whole), TextStyle::Body.resolve(ui.style()));
    let (small, weak) = (TextStyle::Small.resolve(ui.style()), ui.visuals().text_color());
    painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
    let (title, corner) = (format!("{title}, 0 to {}", format(top)), area.min + vec2(3.0, 2.0));
    let title = ui.painter_at(area).text(corner, Align2::LEFT_TOP, title, small, weak);
    let area = area.with_min_y(title.bottom()).shrink(1.0);
    for (at, (series, colour)) in lines.iter().zip(COLOURS).enumerate() {
        painter.line(points(series, area, top), Stroke::new(1.0, colour));
        let text = format!("{} {}", series.name, series.mean.map(&format).unwrap_or_default());
        let place = legend.left_top() + vec2(6.0, at as f32 * HEIGHT / COLOURS.len() as f32);
        painter.text(place, Align2::LEFT_TOP, text, font.clone(), colour);
    }
}

/// The newest is at the right edge.
fn points(series: &Series, area: Rect, top: f32) -> Vec<egui::Pos2> {
    let step = area.width() / (FRAMES - 1) as f32;
    let point = |(age, number): (usize, &f32)| {
        let height = (number / top.max(1.0)).clamp(0.0, 1.0) * area.height();
        (!number.is_nan()).then(|| pos2(area.right() - age as f32 * step, area.bottom() - height))
    };
    series.numbers.iter().rev().enumerate().filter_map(point).collect()
}
