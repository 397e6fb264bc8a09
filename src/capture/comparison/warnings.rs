//! Reasons to doubt a comparison.

use super::{Change, Comparison};
use crate::capture::{Capture, ClockState, Readings, readings};
use crate::text::numbers::time;

pub(super) fn of(old: &Capture, new: &Capture, comparison: &Comparison) -> Vec<String> {
    type Aspect = (&'static str, fn(&Capture) -> Option<String>);
    let aspects: [Aspect; 7] = [
        ("kind of capture", |it| {
            Some(if it.rhythm.is_stretch { "a stretch" } else { "a frame" }.into())
        }),
        ("device", |it| Some(it.device.name.clone())),
        ("chip", |it| it.device.chip.clone()),
        ("engine", |it| Some(it.engine.to_string())),
        ("driver", |it| Some(it.device.driver.clone())),
        ("library", |it| it.device.library.clone()),
        ("clock state", |it| {
            (it.device.clocks != ClockState::Unknown).then(|| it.device.clocks.to_string())
        }),
    ];
    let mut warnings = Vec::new();
    for (aspect, of) in aspects {
        if let Some((before, after)) =
            of(old).zip(of(new)).filter(|(before, after)| before != after)
        {
            warnings.push(format!("the {aspect} differs: {before} before, {after} now"));
        }
    }
    warnings.extend(readings::clock_change(old.readings.as_ref(), new.readings.as_ref()));
    for (which, capture) in [("old", old), ("new", new)] {
        if !capture.losses.is_empty() {
            warnings.push(format!("the {which} capture lost data; its report says what"));
        }
        let doubts = capture.readings.iter().flat_map(Readings::warnings);
        warnings.extend(doubts.map(|doubt| format!("in the {which} capture {doubt}")));
    }
    let Comparison { ranges, frame, .. } = comparison;
    if frame.change == Change::Slower && !frame.regressed {
        warnings.push(format!(
            "the frame takes {} longer, but nothing shows that this is GPU work; it may be waits \
             for the CPU or the swapchain, or work in no range",
            time((frame.new_ns - frame.old_ns) as f64)
        ));
    }
    let unknown = ranges.iter().filter(|range| range.change == Change::NotComparable).count();
    if let Some(cause) = comparison.nothing_compared() {
        warnings.push(cause.into());
    } else if unknown > 0 {
        warnings.push(format!(
            "{unknown} of {} ranges lack a time and were not compared",
            ranges.len()
        ));
    }
    warnings
}
