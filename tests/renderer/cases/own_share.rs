//! What the profiler's own timestamps, samples and passes do to a value.

use nvperf::{Capture, Preset, Quality, Reason, Request, Value};

use super::Open;
use crate::common::{GROUPS, SECOND_PASS, Work};

const OWN: Quality = Quality::Estimated(Reason::ProfilerShare);

fn value(capture: &Capture, path: &str, metric: &str) -> Value {
    capture.range(path).unwrap().value(metric).unwrap()
}

pub fn traffic_is_exact_only_far_above_the_profilers_own(open: Open) {
    let mut rig = open(Default::default());
    rig.request = Preset::Memory.into();
    let bytes = if rig.fake.is_some() { 96 << 20 } else { 1 << 30 };
    let (small, fma, copy) =
        (Work::new(&rig.gpu, 300), rig.gpu.fma(4096, 4000).unwrap(), rig.gpu.copy(bytes).unwrap());
    for _ in 0..rig.rounds(5) {
        let capture = rig.capture(|recorder, commands| unsafe {
            drop(recorder.scope("empty"));
            let parent = recorder.scope("parent");
            (0..100).for_each(|_| small.in_range(recorder, commands, "child"));
            drop(parent);
            for (name, work) in [("fma", &fma), ("copy", &copy)] {
                let _scope = recorder.scope(name);
                work.record(commands);
            }
        });
        let rows = [
            ("empty", "l2_bytes"),
            ("parent", "l2_bytes"),
            ("fma", "pcie_write_bytes"),
            ("parent/child", "l2_hit_rate"),
        ];
        for (path, metric) in rows {
            let value = value(&capture, path, metric);
            assert!(value.exact().is_none_or(|it| it == 0.0), "{path} {metric}: {value:?}");
        }
        assert_eq!(value(&capture, "empty", "l2_bytes").quality(), OWN);
        for (column, value) in capture.ranges().flat_map(|range| range.values()) {
            assert!(column.unit != "percent" || value.exact().is_none_or(|it| it <= 100.0));
        }
        assert!(
            value(&capture, "copy", "l2_bytes").exact().is_some(),
            "{:?}",
            capture.range("copy")
        );
        let read = value(&capture, "copy", "dram_read_bytes").exact().unwrap();
        assert!(rig.fake.is_some() || (read / bytes as f64 - 1.0).abs() < 0.01);
    }
}

pub fn a_parent_of_short_kernels_is_not_exact_in_time(open: Open) {
    let mut rig = open(Default::default());
    let work = Work::new(&rig.gpu, 300);
    rig.request = rig.request.clone().repeat(5);
    let [bare, ranged] = [false, true].map(|has_children| {
        rig.capture(|recorder, commands| {
            let _parent = recorder.scope("parent");
            for _ in 0..150 {
                let _child = has_children.then(|| recorder.scope("child"));
                work.record(commands);
            }
        })
    });
    let time = |capture: &Capture, path| capture.range(path).unwrap().duration_ns();
    let (truth, added_ns) =
        (time(&bare, "parent").exact().unwrap(), ranged.frame.added_ns.unwrap());
    let (parent, child) = (time(&ranged, "parent"), time(&ranged, "parent/child[70]"));
    println!("{truth} ns with no children; {parent:?} with them; {child:?}; {added_ns} ns added");
    assert_eq!(parent.quality(), OWN);
    assert!((parent.number().unwrap() / truth - 1.0).abs() < 0.1 && added_ns > 150 * 2 * 300);
    assert!((child.exact().unwrap() * 150.0 / truth - 1.0).abs() < 0.1);
}

pub fn every_preset_has_all_its_values(open: Open) {
    let mut rig = open(Default::default());
    let work = rig.gpu.l2(4096, 20).unwrap();
    for preset in [Preset::Shader, Preset::Graphics, Preset::Raytracing] {
        rig.request = preset.into();
        let capture = rig.capture(|recorder, commands| {
            let _scope = recorder.scope("work");
            unsafe { work.record(commands) };
        });
        let mut values = capture.range("work").unwrap().values();
        assert!(values.all(|(_, value)| value.number().is_some()), "{capture}");
    }
}

pub fn values_that_span_passes_need_the_same_work(open: Open) {
    let mut rig = open(Default::default());
    rig.request = Request::metrics([GROUPS, "sm_active", SECOND_PASS]);
    let gpu = rig.gpu.clone();
    let works = [20_000, 21_600].map(|groups| gpu.fma(groups, 4000).unwrap());
    for varies in [false, true] {
        let capture = rig.capture_frames(|_, ranges, frame| {
            let is_even = frame.pass().is_some_and(|pass| pass.number % 2 == 0);
            let record = |commands| unsafe {
                let _scope = ranges.on(frame, commands).scope("work");
                works[usize::from(varies && is_even)].record(commands);
            };
            gpu.submit_and_wait(record).unwrap();
        });
        let spanning =
            if varies { Quality::Estimated(Reason::WorkChanged) } else { Quality::Exact };
        assert_eq!(value(&capture, "work", SECOND_PASS).quality(), spanning, "{capture}");
        let exact = ["sm_active", GROUPS].map(|metric| value(&capture, "work", metric).exact());
        assert!(capture.passes > 1 && exact.iter().flatten().count() > usize::from(!varies));
        assert!(exact[1].is_none_or(|groups| groups == 20_000.0), "{capture}");
    }
}
