//! The names, number and depth of ranges.

use nvperf::Engine;

use super::Open;
use crate::common::{GROUPS, Work, paths};

pub fn repeated_names(open: Open) {
    let mut rig = open(Default::default());
    let work = [7, 300, 11].map(|groups| Work::new(&rig.gpu, groups));
    let capture = rig.capture(|recorder, commands| {
        {
            let _bloom = recorder.scope("bloom");
            work[0].in_range(recorder, commands, "blur");
            work[1].in_range(recorder, commands, "blur");
        }
        let _shadows = recorder.scope("shadows");
        work[2].in_range(recorder, commands, "blur");
    });
    assert_eq!(
        paths(&capture),
        ["bloom", "bloom/blur", "bloom/blur[1]", "shadows", "shadows/blur"]
    );
    for (path, groups) in [("bloom/blur", 7), ("bloom/blur[1]", 300), ("shadows/blur", 11)] {
        rig.expect(&capture, path, groups);
    }
}

pub fn odd_names(open: Open) {
    let mut rig = open(Default::default());
    let long = "é".repeat(5000);
    let names = ["", &long, "影 🌑", "nul\0one", "nul\0two", "a/b", "a", "a[1]", "a\\"];
    let work: Vec<_> = (1..=names.len() as u32).map(|groups| Work::new(&rig.gpu, groups)).collect();
    let capture = rig.capture(|recorder, commands| {
        std::iter::zip(&work, names)
            .for_each(|(work, name)| work.in_range(recorder, commands, name));
    });
    assert_eq!(capture.ranges().map(|range| range.name()).collect::<Vec<_>>(), names);
    for (range, groups) in capture.ranges().zip(1..) {
        rig.expect(&capture, &range.path(), groups);
    }
}

pub fn ten_thousand_ranges(open: Open) {
    let mut rig = open(Default::default());
    // Lavapipe under validation is too slow for work in every range.
    let (work, every) = (Work::new(&rig.gpu, 3), if rig.real_counters { 1 } else { 1000 });
    let capture = rig.capture(|recorder, commands| {
        for index in 0..10_000 {
            let _scope = recorder.scope("object");
            if index % every == 0 {
                work.record(commands);
            }
        }
    });
    assert_eq!((capture.ranges().len(), capture.losses.dropped_ranges), (10_000, 0));
    rig.expect(&capture, "object[9000]", 3);
    if rig.real_counters {
        let wrong: Vec<_> = capture
            .ranges()
            .filter(|range| range.values().any(|(_, value)| value.exact() != Some(3.0)))
            .collect();
        assert!(
            wrong.is_empty(),
            "{} wrong, such as {:?}; {:?}",
            wrong.len(),
            wrong[0],
            capture.sampling
        );
    }
}

pub fn depth_64(open: Open) {
    let mut rig = open(Default::default());
    let work = Work::new(&rig.gpu, 2);
    let capture = rig.capture(|recorder, commands| {
        let open: Vec<_> =
            (0..64).map(|_| (recorder.push("level"), work.record(commands)).0).collect();
        open.into_iter().rev().for_each(|id| recorder.pop(id));
    });
    for depth in 0..64 {
        rig.expect(&capture, &vec!["level"; depth + 1].join("/"), 2 * (64 - depth as u64));
    }
    if rig.engine == Engine::Sampled {
        assert_eq!(capture.passes, 1);
    }
}

pub fn more_ranges_than_capacity(open: Open) {
    let mut rig = open(Default::default());
    rig.rebuild(|builder| builder.max_ranges(8));
    let work = Work::new(&rig.gpu, 1);
    let capture = rig.capture(|recorder, commands| {
        let _all = recorder.scope("all");
        (0..100).for_each(|_| work.in_range(recorder, commands, "one"));
    });
    assert!(capture.losses.dropped_ranges > 0 && capture.ranges().len() >= 8);
    assert!(capture.ranges().len() as u64 + capture.losses.dropped_ranges >= 101);
    assert!(capture.to_string().contains("dropped"), "{capture}");
    rig.expect(&capture, "all", 100);
    rig.expect(&capture, "all/one[6]", 1);
}

pub fn derived_columns(open: Open) {
    let mut rig = open(Default::default());
    let work = Work::new(&rig.gpu, 300);
    let request = rig.request.clone().derive("us = duration_ns / 1000").repeat(2);
    rig.request = request.derive(&format!("threads = 256 * {GROUPS}"));
    let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "work"));
    let range = capture.range("work").unwrap();
    assert_eq!(
        range.value("us").unwrap().number(),
        range.duration_ns().number().map(|ns| ns / 1000.0)
    );
    match rig.engine {
        Engine::Timing => {
            assert!(capture.skipped.iter().any(|it| it.name == "threads"), "{capture}")
        }
        _ => assert_eq!(
            range.value("threads").unwrap().number(),
            range.value(GROUPS).unwrap().number().map(|it| 256.0 * it)
        ),
    }

    rig.request = rig.request.clone().derive("x = (1");
    let failure = rig.try_capture(|recorder, commands| work.in_range(recorder, commands, "work"));
    assert!(failure.unwrap_err().to_string().contains("at character 7"));
}
