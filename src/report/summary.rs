//! What every view says about a capture as a whole. Its strings are not yet escaped.

use std::fmt;

use crate::capture::{
    Capture, ClockState, Engine, PassedOver, Quality, Reason, Rhythm, Rules, STEADY_CLOCK, Skipped,
};
use crate::text::Printable;
use crate::text::numbers::{counted, grouped, time};
use crate::text::table::write_paragraph;

/// SM activity outside all ranges, in percent, that is worth a warning.
const NOTABLE_OUTSIDE_PERCENT: f64 = 5.0;
/// So is this much of the frame, if it is also this long.
const NOTABLE_OUTSIDE_SHARE: f64 = 25.0;
const NOTABLE_OUTSIDE_NS: f64 = 100_000.0;
/// The GPU's speed before the warm-up is worth a warning below this share of its full speed.
const NOTABLE_OWN_SPEED: f64 = 0.75;
const PROBED: &str = "The program's work did not repeat, so its times and counters are those of the run \
    with probes. Without `--lines` they are its own.";
const STRETCH: &str = "This is no single frame, but a stretch of the program from its first draw or \
    dispatch.";

pub(super) fn write_facts(
    f: &mut fmt::Formatter<'_>,
    capture: &Capture,
    limit: usize,
) -> fmt::Result {
    facts(capture).iter().try_for_each(|(label, fact)| {
        write_paragraph(f, &format!("{label:8}"), &Printable(fact).to_string(), limit)
    })
}

pub(super) fn write_remarks(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    remarks: &[String],
    limit: usize,
) -> fmt::Result {
    if !remarks.is_empty() {
        writeln!(f)?;
    }
    remarks.iter().try_for_each(|it| write_paragraph(f, label, &Printable(it).to_string(), limit))
}

/// Labelled facts about where and how the capture was taken.
pub(crate) fn facts(capture: &Capture) -> Vec<(&'static str, String)> {
    let Capture { device, frame, .. } = capture;
    let mut about = vec![match &device.chip {
        Some(chip) => format!("{} ({chip})", device.name),
        None => device.name.clone(),
    }];
    about.push(format!("driver {}", device.driver));
    about.extend(device.library.iter().map(|version| format!("library {version}")));
    if device.clocks != ClockState::Unknown {
        about.push(format!("clocks {}", device.clocks));
    }

    let mut engine = vec![capture.engine.to_string()];
    if capture.passes > 0 {
        engine.push(counted(capture.passes.into(), "counter frame", "counter frames"));
    }
    if capture.further_passes > 0 {
        engine.push(format!("{} more for the causes", capture.further_passes));
    }
    if capture.repeats > 1 {
        engine.push(format!("median of {} repeats", capture.repeats));
    }
    if let Some(sampling) = capture.sampling {
        engine.push(format!("a sample every {}", time(sampling.interval_ns as f64)));
        if sampling.gaps_ns > 0 {
            engine.push(format!("gaps added {} to a counter frame", time(sampling.gaps_ns as f64)));
        }
        if sampling.retakes > 0 {
            let frames = counted(sampling.retakes, "frame", "frames");
            engine.push(format!("{frames} taken again for other work"));
        }
    }

    if capture.held_ns > 0 {
        engine.push(format!("the program was held for {}", time(capture.held_ns as f64)));
    }

    let (elapsed, busy) = (time(frame.elapsed_ns as f64), time(frame.busy_ns as f64));
    let ranges = counted(capture.ranges().len() as u64, "range", "ranges");
    let mut whole = format!("{elapsed} elapsed, {busy} busy, {ranges}");
    if let Some(added_ns @ 1..) = frame.added_ns {
        whole += &format!(", whose timestamps added {} more", time(added_ns as f64));
    }
    let kind = if capture.rhythm.is_stretch { "Stretch" } else { "Frame" };
    let mut facts =
        vec![("Device", about.join(", ")), ("Engine", engine.join(", ")), (kind, whole)];
    facts.extend(kinds(capture.rhythm).map(|kinds| ("Kinds", kinds)));
    facts.extend(clocks(capture).map(|clocks| ("Clocks", clocks)));
    let queues = capture.other_queues();
    facts.extend((!queues.is_empty()).then(|| ("Queues", format!("main, {}", queues.join(", ")))));
    let (sensors, _) = readings(capture);
    facts.extend((!sensors.is_empty()).then(|| ("Sensors", sensors.join(", "))));
    facts
}

fn kinds(Rhythm { kinds, frames, frames_alike, .. }: Rhythm) -> Option<String> {
    (kinds > 1).then(|| match kinds > frames / 2 {
        true => format!("frames differ in their calls: {kinds} kinds in the last {frames}"),
        false => format!(
            "frames take turns in {kinds} kinds; {frames_alike} of the last {frames} were like this"
        ),
    })
}

fn clocks(capture: &Capture) -> Option<String> {
    let rates = &capture.clock_rates;
    let all = || rates.frames.iter().map(|it| it.sm_mhz);
    let sm = match all().reduce(f64::min).zip(all().reduce(f64::max)) {
        Some((least, most)) if least < STEADY_CLOCK * most => {
            Some(format!("SM {} to {} MHz", grouped(least), grouped(most)))
        }
        _ => rates.sm_mhz().map(|mhz| format!("SM {} MHz", grouped(mhz.round()))),
    };
    let memory = rates.memory_mhz().map(|mhz| format!("memory {} MHz", grouped(mhz.round())));
    let how = if rates.warmed { "kept up by the profiler" } else { "as the program gets them" };
    let how = (rates.warmed || sm.is_some()).then(|| how.to_owned());
    Some([sm, memory, Some(how?)].into_iter().flatten().collect::<Vec<_>>().join(", "))
}

fn own_clock(capture: &Capture) -> Option<String> {
    let rates = &capture.clock_rates;
    let speed = rates.own_speed.filter(|speed| (0.01..NOTABLE_OWN_SPEED).contains(speed))?;
    let clock = rates
        .sm_mhz()
        .map(|mhz| format!(" (about {} MHz)", grouped((mhz * speed / 10.0).round() * 10.0)));
    Some(format!(
        "By itself the program had the GPU at a lower clock{}, where work takes up to {:.1} times as \
         long as here. `--clocks as-is` measures that.",
        clock.unwrap_or_default(),
        1.0 / speed
    ))
}

/// Each sensor's median, and the monitor's warnings.
#[cfg(any(feature = "json", feature = "monitor"))]
fn readings(capture: &Capture) -> (Vec<String>, Vec<String>) {
    let Some(readings) = &capture.readings else { return Default::default() };
    let medians = readings
        .sensors()
        .map(|(sensor, it)| format!("{sensor} {:.0} {}", it.median, sensor.unit()));
    (medians.collect(), readings.warnings())
}

#[cfg(not(any(feature = "json", feature = "monitor")))]
fn readings(_: &Capture) -> (Vec<String>, Vec<String>) {
    Default::default()
}

/// What puts the numbers in doubt.
pub(crate) fn warnings(capture: &Capture) -> Vec<String> {
    let lost = capture.losses;
    let losses = [
        (
            lost.dropped_ranges,
            "range was",
            "ranges were",
            "dropped, past the limit on their number or depth: use fewer, as `--ranges passes` or `labels` does, or in code raise `max_ranges`",
        ),
        (
            lost.dropped_trace_bytes,
            "byte",
            "bytes",
            "of trace did not fit: use fewer ranges or shorter names",
        ),
        (
            lost.merged_samples,
            "sample was",
            "samples were",
            "merged by the hardware: ask for fewer metrics",
        ),
        (
            lost.overflows,
            "overflow",
            "overflows",
            "of the record buffer lost samples: capture again, or ask for fewer metrics",
        ),
        (
            lost.lost_frames,
            "live frame was",
            "live frames were",
            "lost before this one: poll more often",
        ),
    ];
    let mut warnings: Vec<String> = losses
        .into_iter()
        .filter(|&(count, ..)| count > 0)
        .map(|(count, one, many, rest)| format!("{} {rest}.", counted(count, one, many)))
        .collect();
    if let (lacking @ 1.., Some(sampling)) = (lost.frames_without_counters, capture.sampling) {
        warnings.push(format!(
            "{} of the {} since live mode began got no counters, as the profiler fell behind. The \
             `live` preset is the quickest to read.",
            grouped(lacking as f64),
            counted(sampling.live_frames, "frame", "frames")
        ));
    }
    if let Some(gaps @ 1..) = capture.sampling.map(|sampling| sampling.busy_gaps) {
        warnings.push(format!(
            "Work ran in {}, where the GPU should have been idle. If nothing else uses the GPU, \
             `nvperf selftest` shows whether gaps part ranges on this card.",
            counted(gaps, "gap", "gaps")
        ));
    }
    if capture.rhythm.is_unsettled {
        warnings.push(
            "The program was still making pipelines, or its frames were still changing, so a later \
             frame may differ."
                .into(),
        );
    }
    if capture.ranges().any(|it| it.duration_ns().quality() == Quality::Estimated(Reason::Probed)) {
        warnings.push(PROBED.into());
    }
    warnings.extend(super::lines::notes(capture));
    warnings.extend(own_clock(capture));
    let (_, doubts) = readings(capture);
    warnings.extend(doubts.iter().map(|doubt| format!("During the capture {doubt}.")));
    warnings.extend(outside(capture));
    warnings
}

fn outside(capture: &Capture) -> Option<String> {
    // A stretch has the program's pauses in it.
    let nanoseconds = capture.outside_ns().number().filter(|_| !capture.rhythm.is_stretch)?;
    let share = capture.frame_percent(capture.outside_ns()).unwrap_or(0.0);
    let how_long = format!("{} of the frame, {share:.0}%, is in no range.", time(nanoseconds));
    match capture.sampling.and_then(|sampling| sampling.sm_active_outside_percent) {
        Some(active @ NOTABLE_OUTSIDE_PERCENT..) => Some(format!(
            "{how_long} The SMs were {active:.0}% active outside all ranges. If that is not this \
             frame's own unmarked work, another queue or process is using the GPU."
        )),
        _ => (share >= NOTABLE_OUTSIDE_SHARE && nanoseconds >= NOTABLE_OUTSIDE_NS).then(|| {
            format!("{how_long} That is unmarked work, or waits for the CPU or the swapchain.")
        }),
    }
}

/// The engines and metrics that were left out, and how to read the rest.
pub(crate) fn notes(capture: &Capture) -> Vec<String> {
    let engines = capture.passed_over.iter();
    engines
        .map(|PassedOver { engine, reason }| {
            let cause = reason.strip_prefix(&format!("the {engine} engine cannot run here: "));
            format!("The {engine} engine did not run: {}", cause.unwrap_or(reason))
        })
        .chain(capture.rhythm.is_stretch.then(|| STRETCH.into()))
        .chain(skipped(&capture.skipped))
        .chain(unwatched(capture))
        .chain(few_draw(capture))
        .map(|note| note.lines().map(str::trim).collect::<Vec<_>>().join(" "))
        .collect()
}

fn few_draw(capture: &Capture) -> Option<String> {
    let rules = Rules::new(capture);
    capture.ranges().any(|range| rules.is_scaled(range)).then(|| {
        "Only a few of this chip's SMs can draw. A draw's verdict is of those; the columns are means \
         over all SMs."
            .into()
    })
}

/// The timing engine can never watch, so its captures need no note of that.
fn unwatched(capture: &Capture) -> Option<String> {
    let kind = |reason: &Reason| match reason {
        Reason::ContextSwitch => "other processes",
        Reason::AsyncCompute => "compute queues",
        Reason::CopyEngine => "copy engines",
        Reason::GraphicsWork => "graphics queues",
        _ => "other work",
    };
    let kinds: Vec<_> = capture.unwatched.iter().map(kind).collect();
    (capture.engine != Engine::Timing && !kinds.is_empty()).then(|| {
        format!(
            "This capture could not watch for {}, which can disturb a range unseen.",
            kinds.join(" or ")
        )
    })
}

/// One line for each run of metrics that share a reason.
fn skipped(metrics: &[Skipped]) -> impl Iterator<Item = String> {
    metrics.chunk_by(|one, next| one.reason == next.reason).map(|alike| {
        let names: Vec<&str> = alike.iter().map(|metric| metric.name.as_str()).collect();
        format!("Skipped {}: {}", names.join(", "), alike[0].reason)
    })
}
