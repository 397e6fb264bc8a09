//! An overlay of live GPU times, counters and advice, for any of nvperf's profilers.
//!
//! ```no_run
//! # fn frame(ui: &mut egui::Ui, profiler: &mut nvperf::VulkanProfiler) {
//! let mut overlay = nvperf_egui::Overlay::new("captures");
//! profiler.start_live(nvperf::Preset::Live);
//!
//! // In each frame:
//! if let Some(request) = overlay.show(ui, profiler.latest()) {
//!     profiler.request_capture(request);
//! }
//! if let Some(result) = profiler.poll() {
//!     overlay.deliver(&result);
//! }
//! # }
//! ```
#![forbid(unsafe_code)]

mod advice;
mod captures;
mod plots;
mod sheet;
mod table;
mod task;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use egui::Ui;
use nvperf::capture::Overview;
use nvperf::report::format_time;
use nvperf::{Capture, Failure, Preset, Request};

use captures::Captures;
use plots::Plots;
use sheet::Sheet;
use table::Table;
use task::Task;

/// Numbers that changed in every frame would be unreadable, and costly to lay out.
const REFRESH_SECONDS: f64 = 0.25;

/// The widget and its state. Keep it from frame to frame.
pub struct Overlay {
    request: Request,
    live: Option<Sheet>,
    refresh: Task<Sheet>,
    refreshed: Option<(f64, u64)>,
    captures: Captures,
    shows_capture: bool,
    plots: Plots,
    table: Table,
}

impl Overlay {
    /// Its button saves `capture-N.json` and `report-N.html` in `folder`, which is made if need be.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            request: Preset::Triage.into(),
            live: None,
            refresh: Task::default(),
            refreshed: None,
            captures: Captures::new(folder.into()),
            shows_capture: false,
            plots: Plots::default(),
            table: Table::default(),
        }
    }

    /// Says what its button asks for, in place of [`Preset::Triage`].
    #[must_use]
    pub fn request(self, request: impl Into<Request>) -> Self {
        Self { request: request.into(), ..self }
    }

    /// Draws it, with the profiler's `latest()`. Gives a request when its button is clicked.
    #[must_use = "give the request to the profiler"]
    pub fn show(&mut self, ui: &mut Ui, latest: Option<Arc<Overview>>) -> Option<Request> {
        self.update(ui, latest.as_ref());
        let request = ui.horizontal(|ui| self.header(ui, latest.as_deref())).inner;
        self.captures.show_status(ui);
        self.plots.show(ui);
        let sheet = if self.shows_capture { &self.captures.sheet } else { &self.live };
        match sheet {
            Some(sheet) => {
                self.table.show(ui, sheet);
                ui.separator();
                advice::show(ui, sheet, self.table.selected(sheet));
            }
            None => {
                drop(ui.weak(
                    "No live frame yet. The profiler needs start_live, and frames with ranges.",
                ))
            }
        }
        request
    }

    /// Takes each result of the profiler's `poll()`. It saves and shows the captures that its button
    /// asked for, and shows every failure.
    pub fn deliver(&mut self, result: &Result<Capture, Failure>) {
        self.captures.deliver(result);
    }

    fn update(&mut self, ui: &Ui, latest: Option<&Arc<Overview>>) {
        self.shows_capture |= self.captures.update();
        self.live = self.refresh.take().or(self.live.take());
        if let Some(overview) = latest {
            self.plots.add(overview, self.table.selected_path());
            let (now, number) = (ui.input(|input| input.time), overview.frame.number);
            let is_due = self
                .refreshed
                .is_none_or(|(then, shown)| shown != number && now - then >= REFRESH_SECONDS);
            if is_due && !self.refresh.is_running() {
                let overview = overview.clone();
                self.refreshed = Some((now, number));
                self.plots.renew_means();
                self.refresh.start(move || Sheet::new(overview.smoothed(), &overview));
            }
        }
        if self.refresh.is_running() || self.captures.is_saving() {
            ui.ctx().request_repaint();
        }
    }

    fn header(&mut self, ui: &mut Ui, latest: Option<&Overview>) -> Option<Request> {
        let button =
            ui.button("Capture").on_hover_text("Measures some frames exactly, and saves a report");
        ui.separator();
        ui.selectable_value(&mut self.table.is_by_name, false, "Tree");
        ui.selectable_value(&mut self.table.is_by_name, true, "By name");
        if self.captures.sheet.is_some() {
            ui.separator();
            ui.selectable_value(&mut self.shows_capture, false, "Live");
            ui.selectable_value(&mut self.shows_capture, true, "Captured");
        }
        if let Some(Overview { engine, .. }) = latest {
            ui.separator();
            let busy = self.plots.mean_busy_ns().map(format_time).unwrap_or_default();
            ui.label(format!("GPU {busy}, {engine} engine"));
        }
        button.clicked().then(|| self.captures.ask(&self.request))
    }
}

impl fmt::Debug for Overlay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Overlay").field("request", &self.request).finish_non_exhaustive()
    }
}
