//! Work that changes from frame to frame.

use nvperf::{Capture, Quality, Reason, Request};

use super::Open;
use crate::common::{GROUPS, Rig};

const SIZES: [u32; 5] = [4000, 8000, 12_000, 16_000, 20_000];

/// Each frame has a range of each size, which `choose` gives with its name, and one that is steady.
fn take(rig: &mut Rig, choose: impl Fn(usize, usize, u32) -> (String, usize)) -> Capture {
    let gpu = rig.gpu.clone();
    let works = SIZES.map(|groups| gpu.fma(groups, 2000).unwrap());
    let mut numbers = 0..;
    rig.capture_frames(|_, ranges, frame| {
        let number = if frame.is_measured() { numbers.next().unwrap() } else { 0 };
        let pass = frame.pass().map_or(0, |it| it.number);
        let varied = (0..SIZES.len()).map(|at| choose(number, at, pass));
        let record = |commands| unsafe {
            for (name, size) in varied.chain([("steady".into(), 4)]) {
                let _scope = ranges.on(frame, commands).scope(&name);
                works[size].record(commands);
                gpu.barrier(commands);
            }
        };
        gpu.submit_and_wait(record).unwrap();
    })
}

fn count(range: nvperf::Range, metric: &str) -> nvperf::Value {
    range.value(metric).unwrap()
}

pub fn a_row_has_the_time_of_the_work_that_it_counts(open: Open) {
    let mut rig = open(Default::default());
    let truth = take(&mut rig, |_, at, _| (SIZES[at].to_string(), at));
    let capture = take(&mut rig, |number, at, _| ("chunk".into(), (at + number) % SIZES.len()));
    let mut end_ns = 0.0;
    for range in capture.ranges() {
        let like = truth.range(&count(range, GROUPS).exact().unwrap().to_string()).unwrap();
        let [ns, true_ns] = [range, like].map(|it| it.duration_ns().exact().unwrap());
        assert!((ns / true_ns - 1.0).abs() < 0.05, "{capture}{truth}");
        let start_ns = range.start_ns().unwrap() as f64;
        assert!(start_ns >= std::mem::replace(&mut end_ns, start_ns + ns), "{capture}");
    }
    assert!((capture.frame.busy_ns as f64 / truth.frame.busy_ns as f64 - 1.0).abs() < 0.05);
}

pub fn passes_join_only_where_they_did_the_same_work(open: Open) {
    let mut rig = open(Default::default());
    rig.request = Request::from(nvperf::Preset::Graphics).metric(GROUPS);
    let capture = take(&mut rig, |_, at, pass| ("chunk".into(), (at + pass as usize) % 5));
    let changed = Quality::Estimated(Reason::WorkChanged);
    for range in capture.ranges() {
        let marked = range.values().filter(|(_, value)| value.quality() == changed).count();
        let is_right = match range.name() {
            "steady" => count(range, GROUPS).exact() == Some(20_000.0),
            _ => (1..capture.columns().len()).contains(&marked),
        };
        let size = f64::from(SIZES[(range.occurrence() + 1) % 5]);
        let is_own = count(range, GROUPS).exact().is_none_or(|it| it == size);
        assert!(is_right && (is_own || range.name() == "steady"), "{range:?}");
    }
}

pub fn a_frame_number_in_each_name(open: Open) {
    let mut rig = open(Default::default());
    rig.request = rig.request.clone().repeat(3);
    let capture = take(&mut rig, |number, at, _| (format!("frame {number} k{at}"), at));
    let counts = Vec::from_iter(capture.ranges().map(|it| count(it, GROUPS).exact()));
    assert_eq!(
        counts,
        [&SIZES[..], &[20_000]].concat().iter().map(|&it| Some(it.into())).collect::<Vec<_>>()
    );
    assert!(capture.ranges().all(|it| it.duration_ns().exact().is_some()), "{capture}");
}
