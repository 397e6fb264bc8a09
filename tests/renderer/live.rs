//! Live mode on the timing engine.

use nvperf::capture::Verdict;
use nvperf::{Engine, Error, Frame, Preset, Request};

use crate::common::{Rig, Work, paths, until};

/// Runs one frame, and says whether it was measured.
fn step(rig: &mut Rig, work: &Work) -> bool {
    let (gpu, mut measured) = (rig.gpu.clone(), false);
    rig.frame(|ranges, frame| {
        measured = frame.is_measured();
        let record = |commands| {
            let recorder = unsafe { ranges.on(frame, commands) };
            let _frame = recorder.scope("frame");
            work.in_range(recorder, commands, "work");
        };
        gpu.submit_and_wait(record).unwrap();
    });
    measured
}

#[test]
fn every_frame_arrives_in_order_or_is_counted_as_lost() {
    let mut rig = Rig::lavapipe(Default::default());
    let work = Work::new(&rig.gpu, 7);
    rig.profiler.start_live(Request::from(Preset::Live).derive("time = duration_ns"));
    let first = until(|| (step(&mut rig, &work), rig.profiler.poll_live()).1);
    assert!(first.ranges().all(|range| range.value("time") == Some(range.duration_ns())));
    assert_eq!(
        (first.engine, paths(&first)),
        (Engine::Timing, vec!["frame".into(), "frame/work".into()])
    );

    // A consumer that is away for 100 frames.
    (0..100).for_each(|_| until(|| step(&mut rig, &work).then_some(())));
    until(|| rig.profiler.latest().filter(|latest| latest.rows[1].recent.unwrap().frames > 100));
    let frames: Vec<_> = std::iter::from_fn(|| rig.profiler.poll_live()).collect();
    let lost: u64 = frames.iter().map(|frame| frame.losses.lost_frames).sum();
    assert!(
        frames.len() >= 64 && lost >= 30 && frames.is_sorted_by_key(|frame| frame.frame.number)
    );
    assert!(frames.len() as u64 + lost >= frames.last().unwrap().frame.number - first.frame.number);

    let latest = rig.profiler.latest().unwrap();
    let (row, recent) = (&latest.rows[1], latest.rows[1].recent.unwrap());
    assert_eq!((row.name.as_str(), row.depth, row.verdict), ("work", 1, Verdict::NoCounters));
    assert!(
        0.0 < recent.median_ns
            && recent.median_ns <= recent.p95_ns
            && recent.p95_ns <= recent.p99_ns
    );
    assert!(latest.to_string().contains("  work"));
}

#[test]
fn one_profiler_goes_between_idle_live_and_a_capture() {
    let mut rig = Rig::lavapipe(Default::default());
    let work = Work::new(&rig.gpu, 7);
    for _ in 0..3 {
        rig.profiler.start_live(Request::timing());
        until(|| (step(&mut rig, &work), rig.profiler.poll_live()).1);
        let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "exact"));
        assert_eq!(paths(&capture), ["exact"]);
        until(|| {
            (step(&mut rig, &work), rig.profiler.poll_live())
                .1
                .filter(|live| live.frame.number > capture.frame.number)
        });
        rig.profiler.stop_live();
        assert!(!step(&mut rig, &work));
        while rig.profiler.poll_live().is_some() {}
    }
    unsafe { rig.profiler.release() }.unwrap();
    assert!(rig.profiler.poll().is_none());
}

#[test]
fn a_named_engine_that_cannot_run_stops_live_mode() {
    let mut rig = Rig::lavapipe(Default::default());
    rig.profiler.start_live(Request::from(Preset::Live).engine(Engine::Native));
    let failure = until(|| rig.profiler.poll()).unwrap_err();
    assert!(
        matches!(failure.error, Error::Unsupported { .. })
            && failure.to_string().contains("no live mode")
    );
    rig.frame(|_, frame| assert!(!frame.is_measured()));
}

#[test]
fn starting_live_mode_in_every_frame_is_starting_it_once() {
    let mut rig = Rig::lavapipe(Default::default());
    let work = Work::new(&rig.gpu, 7);
    let mut shown = 0;
    until(|| {
        rig.profiler.start_live(Preset::Live);
        step(&mut rig, &work);
        let frames = rig.profiler.latest().map_or(0, |it| it.rows[1].recent.unwrap().frames);
        assert!(frames >= shown, "it started over after {shown} frames");
        shown = frames;
        (frames >= 100).then_some(())
    });
}

#[test]
fn the_newest_frame_stays_the_latest_when_an_older_one_ends_after_it() {
    let mut rig = Rig::lavapipe(Default::default());
    rig.profiler.start_live(Request::timing());
    let [older, newer] = ["older", "newer"].map(|name| {
        let frame =
            until(|| Some(unsafe { rig.profiler.begin_frame() }).filter(Frame::is_measured));
        let record = |commands| drop(unsafe { rig.ranges.on(&frame, commands) }.scope(name));
        rig.gpu.submit_and_wait(record).unwrap();
        frame
    });
    for (frame, name) in [(newer, "newer"), (older, "older")] {
        unsafe { rig.profiler.end_frame(frame) };
        assert_eq!(paths(&until(|| rig.profiler.poll_live())), [name]);
        assert_eq!(rig.profiler.latest().unwrap().rows[0].name, "newer");
    }
}
