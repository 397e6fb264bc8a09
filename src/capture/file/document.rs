//! The file's fields, and the checks that make a [`Capture`] of them.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::capture::{
    Capture, ClockRates, Column, Command, Device, Engine, FrameTimes, Losses, MAX_DEPTH, Occupancy,
    PassedOver, Pipeline, RangeData, Readings, Reason, Rhythm, Sampling, ShaderLines, Skipped,
    Tracks, Value,
};
use crate::text::printable::shortened;

const LONGEST_HASH: usize = 64;
const MOST_PROBED: usize = 256;

/// A field added after version 1 must be optional.
#[derive(Serialize, Deserialize)]
pub(super) struct Document<'a> {
    pub format: String,
    pub version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    device: Device,
    engine: Engine,
    #[serde(default)]
    passed_over: Vec<PassedOver>,
    #[serde(default)]
    skipped: Vec<Skipped>,
    /// A file without this watched for nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    unwatched: Option<Vec<Reason>>,
    frame: FrameTimes,
    #[serde(skip_serializing_if = "Option::is_none")]
    rhythm: Option<Rhythm>,
    passes: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    further_passes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_twins: Option<bool>,
    repeats: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    sampling: Option<Sampling>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clock_rates: Option<ClockRates>,
    losses: Losses,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_ns: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    named_metrics: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    readings: Option<Readings>,
    metrics: Cow<'a, [Column]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pipelines: Vec<Cow<'a, Pipeline>>,
    ranges: Vec<StoredRange<'a>>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    lines: Cow<'a, [ShaderLines]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<Vec<Sample<'a>>>,
}

#[derive(Serialize, Deserialize)]
struct StoredRange<'a> {
    name: Cow<'a, str>,
    occurrence: u32,
    depth: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<Box<Command>>,
    /// Indices into the table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pipelines: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pipeline_shares: Vec<f64>,
    start_ns: Option<u64>,
    duration_ns: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repeats_ns: Vec<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alone_ns: Option<Value>,
    values: Cow<'a, [Value]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    theoretical_occupancy: Option<Occupancy>,
}

#[derive(Serialize, Deserialize)]
struct Sample<'a> {
    start_ns: u64,
    end_ns: u64,
    values: Cow<'a, [Option<f64>]>,
}

impl<'a> Document<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        let pipelines = capture.pipelines();
        let numbers = HashMap::<_, _>::from_iter(pipelines.iter().copied().zip(0..));
        let ranges = capture.ranges.iter().enumerate().map(|(index, range)| StoredRange {
            name: Cow::Borrowed(&range.name),
            occurrence: range.occurrence,
            depth: range.depth,
            start_ns: range.start_ns,
            duration_ns: range.duration_ns,
            alone_ns: range.alone_ns,
            queue: range.queue.as_deref().map(Cow::Borrowed),
            command: range.command.clone(),
            pipelines: range.pipelines.iter().map(|it| numbers[&**it]).collect(),
            repeats_ns: range.repeats_ns.clone(),
            pipeline_shares: range.pipeline_shares.clone(),
            values: Cow::Borrowed(&range.values),
            theoretical_occupancy: capture.theoretical.get(index).cloned().flatten(),
        });
        let samples = capture.tracks().map(|tracks| {
            let samples = tracks.samples().map(|(span, values)| Sample {
                start_ns: span.start,
                end_ns: span.end,
                values: Cow::Borrowed(values),
            });
            samples.collect()
        });
        Self {
            format: super::FORMAT.into(),
            version: super::VERSION,
            label: capture.label.clone(),
            device: capture.device.clone(),
            engine: capture.engine,
            passed_over: capture.passed_over.clone(),
            skipped: capture.skipped.clone(),
            unwatched: Some(capture.unwatched.clone()).filter(|it| *it != Reason::OTHER_WORK),
            frame: capture.frame,
            rhythm: Some(capture.rhythm).filter(|it| *it != Rhythm::default()),
            passes: capture.passes,
            further_passes: Some(capture.further_passes).filter(|&passes| passes > 0),
            has_twins: capture.has_twins.then_some(true),
            repeats: capture.repeats,
            sampling: capture.sampling,
            clock_rates: Some(capture.clock_rates.clone()).filter(|it| *it != <_>::default()),
            losses: capture.losses,
            held_ns: Some(capture.held_ns).filter(|&ns| ns > 0),
            named_metrics: capture.named_metrics.clone(),
            readings: capture.readings.clone(),
            metrics: Cow::Borrowed(&capture.columns),
            ranges: ranges.collect(),
            pipelines: pipelines.into_iter().map(Cow::Borrowed).collect(),
            lines: Cow::Borrowed(&capture.lines),
            samples,
        }
    }

    pub fn into_capture(self) -> Result<Capture, String> {
        let width = self.metrics.len();
        let pipelines =
            Vec::from_iter(self.pipelines.into_iter().map(|it| Arc::new(it.into_owned())));
        pipelines.iter().try_for_each(|it| check(it))?;
        if self.lines.len() > MOST_PROBED {
            return Err(format!("it has the lines of more than {MOST_PROBED} shaders"));
        }
        Ok(Capture {
            label: self.label,
            device: self.device,
            engine: self.engine,
            passed_over: self.passed_over,
            skipped: self.skipped,
            unwatched: self.unwatched.unwrap_or(Reason::OTHER_WORK.into()),
            frame: self.frame,
            rhythm: self.rhythm.unwrap_or_default(),
            passes: self.passes,
            further_passes: self.further_passes.unwrap_or(0),
            has_twins: self.has_twins.unwrap_or(false),
            repeats: self.repeats,
            sampling: self.sampling,
            clock_rates: self.clock_rates.unwrap_or_default(),
            losses: self.losses,
            held_ns: self.held_ns.unwrap_or(0),
            named_metrics: self.named_metrics,
            readings: self.readings,
            theoretical: if self.ranges.iter().any(|range| range.theoretical_occupancy.is_some()) {
                self.ranges.iter().map(|range| range.theoretical_occupancy.clone()).collect()
            } else {
                Vec::new()
            },
            raw_samples: Vec::new(),
            lines: self.lines.into_owned(),
            columns: self.metrics.into_owned(),
            ranges: tree(self.ranges, width, &pipelines)?,
            tracks: self.samples.map(|samples| tracks(&samples, width)).transpose()?,
        })
    }
}

/// A shader's hash names its files, and a pipeline's is in the title of each of its groups.
fn check(pipeline: &Pipeline) -> Result<(), String> {
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit());
    match pipeline.shaders.iter().find(|shader| !is_hash(&shader.hash)) {
        Some(shader) => Err(format!(
            "the shader hash `{}` is not 16 hexadecimal digits",
            shortened(&shader.hash, 40)
        )),
        None if pipeline.hash.len() > LONGEST_HASH => {
            Err(format!("a pipeline's hash is longer than {LONGEST_HASH} bytes"))
        }
        None => Ok(()),
    }
}

fn tree(
    stored: Vec<StoredRange<'_>>,
    width: usize,
    pipelines: &[Arc<Pipeline>],
) -> Result<Vec<RangeData>, String> {
    let fault = |index: usize, name: &str, what: &str| format!("range {index} (`{name}`) {what}");
    let is_impossible =
        |time: Value| time.number().is_some_and(|time| !(0.0..=u64::MAX as f64).contains(&time));
    let mut ranges = Vec::with_capacity(stored.len());
    let mut ancestors: Vec<u32> = Vec::new();
    for (index, range) in stored.into_iter().enumerate() {
        let (depth, count) = (range.depth as usize, range.values.len());
        let wrong = |what: &str| Err(fault(index, &range.name, what));
        if depth > MAX_DEPTH {
            return wrong(&format!("is nested deeper than the limit of {MAX_DEPTH}"));
        } else if depth > ancestors.len() {
            return wrong(&format!("has depth {depth}, but no parent before it"));
        } else if count != width {
            return wrong(&format!("has {count} values for {width} metrics"));
        } else if range.pipelines.iter().any(|&at| at >= pipelines.len()) {
            return wrong("refers to a pipeline that the capture lacks");
        } else if ![0, range.pipelines.len()].contains(&range.pipeline_shares.len())
            || range.pipeline_shares.iter().any(|share| !(0.0..=1.0).contains(share))
        {
            return wrong("does not have a share from 0 to 1 for each of its pipelines");
        } else if is_impossible(range.duration_ns) || range.alone_ns.is_some_and(is_impossible) {
            return wrong("has a negative or impossibly long duration");
        }
        ancestors.truncate(depth);
        ranges.push(RangeData {
            name: range.name.into_owned(),
            occurrence: range.occurrence,
            depth: range.depth,
            parent: ancestors.last().copied(),
            start_ns: range.start_ns,
            duration_ns: range.duration_ns,
            alone_ns: range.alone_ns,
            queue: range.queue.map(Into::into),
            command: range.command,
            pipelines: range.pipelines.iter().map(|&at| pipelines[at].clone()).collect(),
            repeats_ns: range.repeats_ns,
            pipeline_shares: range.pipeline_shares,
            values: range.values.into_owned(),
        });
        ancestors.push(index as u32);
    }

    let mut paths = HashSet::with_capacity(ranges.len());
    match ranges
        .iter()
        .position(|range| !paths.insert((range.parent, &range.name, range.occurrence)))
    {
        Some(index) => {
            Err(fault(index, &ranges[index].name, "has the name and occurrence of a sibling"))
        }
        None => Ok(ranges),
    }
}

fn tracks(samples: &[Sample<'_>], width: usize) -> Result<Tracks, String> {
    let mut tracks = Tracks::default();
    for (index, sample) in samples.iter().enumerate() {
        if sample.values.len() != width {
            return Err(format!(
                "sample {index} has {} values for {width} metrics",
                sample.values.len()
            ));
        } else if width == 0 {
            return Err("there are samples, but no metrics".into());
        } else if sample.end_ns < sample.start_ns {
            return Err(format!("sample {index} ends before it starts"));
        }
        tracks.times_ns.push((sample.start_ns, sample.end_ns));
        tracks.numbers.extend_from_slice(&sample.values);
    }
    Ok(tracks)
}
