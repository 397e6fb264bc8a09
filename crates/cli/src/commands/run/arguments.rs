//! The command line of `nvperf run`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use nvperf::Preset;
use nvperf::intercept::{Detail, FrameEnd};
use nvperf_layer::folder::Settings;

use crate::exit::Stop;
use crate::gate;
use crate::request::Metrics;

/// While a comparison cannot tell.
const MOST_REPEATS: u32 = 20;

/// Run any Vulkan program, and capture one of its frames
#[derive(clap::Args)]
#[command(
    after_help = "It captures a settled frame, or a stretch of a program whose frames never repeat, prints a summary to standard error, \
and lets the program run on. The exit status is the program's if that is not 0, else 3 if nothing \
could be captured, else that of the comparison."
)]
#[command(mut_group("gate", |it| it.requires("baseline")))]
pub struct Arguments {
    /// The folder for capture.json and report.html, created if need be
    #[arg(long, value_name = "DIR", default_value = "nvperf-run")]
    pub out: PathBuf,
    #[command(flatten)]
    metrics: Metrics,
    /// Take the median of N captures
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub repeat: Option<u32>,
    /// The GPU's clock to measure at [default: warm; as-is when live]
    #[arg(long, ignore_case = true)]
    clocks: Option<Clocks>,
    /// Measure none of the first frames
    #[arg(long, value_name = "FRAMES")]
    pub skip: Option<u64>,
    /// Begin so long after the program's start
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub after: Option<Duration>,
    /// Capture at each Enter; the program gets no standard input
    #[arg(long, conflicts_with = "after")]
    pub wait: bool,
    /// Measure every frame, by default with the live preset, and redraw a table; the last is saved
    #[arg(long, conflicts_with = "repeat")]
    pub live: bool,
    /// Then measure the lines of the costliest shaders, with probes in twins of their pipelines
    #[arg(long, conflicts_with = "live")]
    lines: bool,
    /// Where a frame ends: auto, present, wait, submits:N, or all for a stretch from the start
    #[arg(long, value_name = "END", default_value = "auto", value_parser = frame_end)]
    pub frame: FrameEnd,
    /// What becomes a range [default: passes; labels when live]
    #[arg(long, ignore_case = true)]
    ranges: Option<Ranges>,
    /// Then compare with this capture as `diff` does, and repeat until that can tell
    #[arg(long, value_name = "FILE", conflicts_with_all = ["wait", "live"], help_heading = "Comparing")]
    pub baseline: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Comparing")]
    pub comparing: gate::Options,
    /// The program, and its arguments
    #[arg(
        value_name = "PROGRAM",
        required = true,
        trailing_var_arg = true,
        help_heading = "Arguments"
    )]
    pub command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ranges {
    /// Debug labels; in a frame that has none, command buffers
    Labels,
    /// Also render passes, dispatches, ray traces and copies
    Passes,
    /// Also each draw
    Draws,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Clocks {
    /// Keep it up, with work of our own between measured frames
    Warm,
    /// Whatever the program gets
    AsIs,
}

fn seconds(text: &str) -> Result<Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn frame_end(text: &str) -> Result<FrameEnd, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "auto" => Some(FrameEnd::Auto),
        "present" => Some(FrameEnd::Present),
        "wait" => Some(FrameEnd::Wait),
        "all" => Some(FrameEnd::All),
        text => text.strip_prefix("submits:").and_then(|n| n.parse().ok()).map(FrameEnd::Submits),
    }
    .ok_or("use auto, present, wait, all, or submits:N with N from 1")
}

impl Arguments {
    pub fn settings(&self) -> Result<Settings, Stop> {
        let is_later = self.skip.is_some() || self.after.is_some() || self.wait;
        if self.frame == FrameEnd::All && (is_later || self.live || self.repeat.is_some()) {
            return Err(Stop::bad_input(
                "--frame all has one frame, from the start: drop --repeat, --skip, --after, --wait and --live",
            ));
        }
        if self.live && self.clocks == Some(Clocks::Warm) {
            return Err(Stop::bad_input(
                "--live measures every frame at the clock that the program gets: drop --clocks warm",
            ));
        }
        let (presets, metrics) =
            self.metrics.lists(if self.live { Preset::Live } else { Preset::Triage })?;
        let gate =
            self.baseline.as_ref().filter(|_| self.repeat.is_none()).map(|_| self.comparing.gate());
        Ok(Settings {
            holds: !presets.is_empty() || !metrics.is_empty(),
            presets: presets.iter().map(|preset| preset.name().into()).collect(),
            metrics,
            repeats: self.repeat.unwrap_or(if gate.is_some() { MOST_REPEATS } else { 1 }),
            gate,
            needs_a_frame: false,
            clocks_as_is: self.clocks == Some(Clocks::AsIs),
            skipped_frames: self.skip.unwrap_or(0),
            detail: match self.ranges {
                None if self.live => Detail::Labels,
                Some(Ranges::Labels) => Detail::Labels,
                None | Some(Ranges::Passes) => Detail::Passes,
                Some(Ranges::Draws) => Detail::Draws,
            },
            frame_end: self.frame,
            measures_lines: self.lines,
            is_live: self.live,
            is_repeated: self.wait,
        })
    }
}
