//! The outcome of a comparison, why it cannot tell, and reasons to doubt it.

use std::collections::BTreeMap;

use super::interval::Doubt;
use super::{Change, Compared, Comparison, Exemption, Gate, Outcome};
use crate::capture::readings::clocks_differ;
use crate::capture::{Capture, ClockState, Readings, STEADY_CLOCK};
use crate::text::numbers::time;
use crate::text::printable::quoted;

/// The SM and the memory clock, where both captures have them.
fn clocks([old, new]: [&Compared; 2]) -> impl Iterator<Item = (&'static str, f64, f64)> {
    let all = [("SM", old.sm_mhz, new.sm_mhz), ("memory", old.memory_mhz, new.memory_mhz)];
    all.into_iter()
        .filter_map(|(name, old, new)| Some((name, old?, new?)))
        .filter(|it| it.1.min(it.2) > 0.0)
}

/// By what factor times may differ between these two runs though each one's repeats agree, and why.
fn drift([old, new]: [&Capture; 2]) -> Option<(f64, &'static str)> {
    let is_software =
        |it: &Capture| ["llvmpipe", "SwiftShader"].iter().any(|name| it.device.name.contains(name));
    if is_software(old) || is_software(new) {
        let why = "a software renderer's times differ twofold between runs. Use a GPU, or a threshold of 300%";
        return Some((2.0, why));
    }
    // A path tracer's own pipeline ran the same instructions 8% sooner beside its twin, on an H200.
    let why =
        "only one capture was taken with lines, which can move a time by a tenth. Take both alike";
    (old.has_twins != new.has_twins).then_some((1.1, why))
}

/// By what share of a new time the clocks or a drift may have shortened it, and lengthened it.
pub(super) fn bias(captures: [&Capture; 2], sides: &[Compared; 2]) -> [f64; 2] {
    let drift = drift(captures).map_or(1.0, |(factor, _)| factor);
    clocks(sides.each_ref()).fold(
        [drift - 1.0, 1.0 - 1.0 / drift],
        |[shorter, longer], (_, old, new)| {
            [shorter.max(new / old - 1.0), longer.max(1.0 - new / old)]
        },
    )
}

impl Comparison {
    /// `untold` are the names that matter and cannot be told.
    pub(super) fn conclude(
        &mut self,
        gate: &Gate,
        captures: [&Capture; 2],
        untold: &[(String, Option<Doubt>)],
    ) {
        self.nothing_compared = match Gate::unmatched(&gate.only, captures)[..] {
            [pattern, ..] => Some(format!("no range has the name or the path {}", quoted(pattern))),
            [] => self.why_nothing_is_paired().map(Into::into),
        };
        self.warnings = warnings(captures, self);
        let unmatched = Gate::unmatched(&gate.ignored, captures).into_iter();
        self.warnings.extend(
            unmatched
                .map(|it| format!("no range to ignore has the name or the path {}", quoted(it))),
        );
        let is_slower = self.regressions().next().is_some()
            || self.groups.iter().any(|group| group.regressed)
            || self.frame.regressed;
        let (mut causes, unlike_clocks) =
            (Vec::from_iter(self.nothing_compared.clone()), self.unlike_clocks());
        causes.extend(unlike_captures(captures));
        if is_slower && causes.is_empty() {
            self.warnings.extend(unlike_clocks);
            self.outcome = Outcome::Slower;
            return;
        }
        causes.extend(unlike_clocks);
        if causes.is_empty() {
            self.wants_repeats = untold.iter().filter_map(|it| it.1).any(|doubt| match doubt {
                Doubt::Disturbed { is_new } | Doubt::Varies { is_new } => is_new,
                Doubt::Unrepeated { .. } => true,
                Doubt::Short => false,
            });
            causes = of_untold(untold, self.threshold_percent);
            if let Some((_, why)) = drift(captures).filter(|_| !causes.is_empty()) {
                causes.insert(0, why.into());
            }
        }
        self.outcome = if causes.is_empty() { Outcome::Passed } else { Outcome::CannotTell };
        self.causes = causes;
    }

    fn why_nothing_is_paired(&self) -> Option<&'static str> {
        match (self.ranges.is_empty(), self.groups.is_empty()) {
            (true, true) => Some("the captures have no range in common, so nothing was compared"),
            (true, false) => Some(
                "the captures have no range in common, though some names match: they lie under other parents",
            ),
            _ if self.ranges.iter().all(|range| range.change == Change::NotComparable) => {
                Some("no range has a time in both captures, so nothing was compared")
            }
            _ => None,
        }
    }

    fn unlike_clocks(&self) -> Option<String> {
        let (name, old, new) =
            clocks([&self.old, &self.new]).find(|it| clocks_differ(it.1, it.2))?;
        Some(format!(
            "the {name} clock differs: {old:.0} MHz before, {new:.0} MHz now. Take both captures on \
             one idle GPU, with its clock kept up"
        ))
    }
}

/// Why no time of one capture stands beside the other's.
fn unlike_captures([old, new]: [&Capture; 2]) -> Option<String> {
    let has_clock =
        old.clock_rates.warmed || old.clock_rates.sm_mhz().is_some() || old.readings.is_some();
    let is_light = new.clock_rates.own_speed.is_some_and(|it| it < STEADY_CLOCK.powi(2));
    if old.rhythm.is_stretch != new.rhythm.is_stretch {
        Some(
            "one capture is a frame and the other a stretch. Run the program for as long in both"
                .into(),
        )
    } else {
        (is_light && !has_clock).then(|| {
            "the program lets the GPU's clock fall, and only the new capture kept it up. Take a new baseline".into()
        })
    }
}

/// One for each kind of doubt.
fn of_untold(untold: &[(String, Option<Doubt>)], threshold_percent: f64) -> Vec<String> {
    let mut kinds = BTreeMap::<_, Vec<&str>>::new();
    untold.iter().for_each(|(name, doubt)| kinds.entry(*doubt).or_default().push(name));
    let cause = |(doubt, names): (Option<Doubt>, Vec<&str>)| {
        let which = |is_new| if is_new { "the new capture" } else { "the baseline" };
        let more =
            if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        let why = match doubt {
            None => "a capture lacks the time. Its report says why".into(),
            Some(Doubt::Disturbed { is_new }) => format!(
                "other work or a low clock may have lengthened the time in {}. Take that again on an idle GPU, with 5 repeats",
                which(is_new)
            ),
            Some(Doubt::Unrepeated { is_new }) => {
                format!("{} has no repeats. Take it with 5 or more", which(is_new))
            }
            Some(Doubt::Varies { is_new }) => format!(
                "the time varies between the repeats of {}. Take that again on an idle GPU, with a still scene or more repeats",
                which(is_new)
            ),
            Some(Doubt::Short) => {
                "that is less than two runs differ by. Raise the threshold".into()
            }
        };
        format!("{threshold_percent}% more might not show in {}{more}: {why}", quoted(names[0]))
    };
    kinds.into_iter().map(cause).collect()
}

fn warnings([old, new]: [&Capture; 2], comparison: &Comparison) -> Vec<String> {
    type Aspect = (&'static str, fn(&Capture) -> Option<String>);
    let aspects: [Aspect; 6] = [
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
            time(frame.new_ns.saturating_sub(frame.old_ns) as f64)
        ));
    }
    let mut copies = comparison.groups.iter().map(|it| &it.total);
    if let Some(copy) =
        copies.find(|it| it.exemption == Some(Exemption::Pcie) && it.change == Change::Slower)
    {
        warnings.push(format!(
            "{} takes {} longer. Copies over PCIe vary by half between runs, so they fail only if they have grown",
            quoted(&copy.path),
            time(copy.growth_ns())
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
