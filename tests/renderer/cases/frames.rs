//! Frame loops that are not one tidy frame after another.

use std::collections::BTreeMap;

use nvperf::{Capture, Engine, Error, Frame, Quality, Ranges, Reason};

use super::Open;
use crate::common::{GROUPS, Rig, SECOND_PASS, Work, paths, until};

fn draw(rig: &Rig, groups: u32) -> impl Fn(&Ranges, &Frame) + use<> {
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, groups));
    move |ranges, frame| {
        gpu.submit_and_wait(|commands| {
            work.in_range(unsafe { ranges.on(frame, commands) }, commands, "work")
        })
        .unwrap()
    }
}

fn play(rig: &mut Rig, mut render: impl FnMut(&Ranges, &Frame)) -> Capture {
    rig.profiler.request_capture(&rig.request);
    until(|| {
        rig.frame(&mut render);
        rig.profiler.poll()
    })
    .unwrap()
}

fn ask_for_two_passes(rig: &mut Rig) {
    if rig.engine != Engine::Timing {
        rig.request = rig.request.clone().metric(SECOND_PASS);
    }
}

pub fn three_frames_in_flight(open: Open) {
    let mut rig = open(Default::default());
    ask_for_two_passes(&mut rig);
    let (small, large) = (Work::new(&rig.gpu, 7), Work::new(&rig.gpu, 300));
    let mut frames = rig.gpu.frames(3).unwrap();
    for _ in 0..3 {
        let capture = play(&mut rig, |ranges, frame| unsafe {
            let record = |commands| {
                let recorder = ranges.on(frame, commands);
                let _frame = recorder.scope("frame");
                small.in_range(recorder, commands, "small");
                large.in_range(recorder, commands, "large");
            };
            frames.submit(record).unwrap();
        });
        rig.expect(&capture, "frame", 307);
        rig.expect(&capture, "frame/small", 7);
        assert!(capture.frame.busy_ns <= capture.frame.elapsed_ns);
    }
    frames.wait().unwrap();
}

pub fn the_next_frame_begins_before_this_one_ends(open: Open) {
    let mut rig = open(Default::default());
    let draw = draw(&rig, 7);
    rig.profiler.request_capture(&rig.request);
    let mut current = unsafe { rig.profiler.begin_frame() };
    let capture = until(|| unsafe {
        let next = rig.profiler.begin_frame();
        draw(&rig.ranges, &current);
        rig.profiler.end_frame(std::mem::replace(&mut current, next));
        rig.profiler.poll()
    });
    rig.expect(&capture.unwrap(), "work", 7);
}

pub fn frames_with_no_ranges(open: Open) {
    let mut rig = open(Default::default());
    let (draw, mut measured) = (draw(&rig, 7), 0);
    let capture = play(&mut rig, |ranges, frame| {
        measured += u32::from(frame.is_measured());
        if measured % 3 == 0 {
            draw(ranges, frame);
        }
    });
    rig.expect(&capture, "work", 7);
    assert_eq!(
        unsafe { rig.profiler.capture(&rig.request, |_| ()) }.unwrap_err().error,
        Error::NoRanges
    );
    let capture = play(&mut rig, draw);
    rig.expect(&capture, "work", 7);
}

pub fn skipped_frames(open: Open) {
    let mut rig = open(Default::default());
    let (draw, mut measured) = (draw(&rig, 7), 0);
    rig.profiler.request_capture(&rig.request);
    let capture = until(|| unsafe {
        let frame = rig.profiler.begin_frame();
        measured += u32::from(frame.is_measured());
        match measured {
            // As when the swapchain is out of date: before any work, and after some.
            1 | 4 => drop(frame),
            2 | 5 => {
                draw(&rig.ranges, &frame);
                draw(&rig.ranges, &frame);
            }
            _ => {
                draw(&rig.ranges, &frame);
                rig.profiler.end_frame(frame);
            }
        }
        rig.profiler.poll()
    });
    let capture = capture.unwrap();
    assert_eq!(paths(&capture), ["work"]);
    rig.expect(&capture, "work", 7);
}

pub fn work_that_changes_every_third_frame(open: Open) {
    let mut rig = open(Default::default());
    ask_for_two_passes(&mut rig);
    let (gpu, groups) = (rig.gpu.clone(), if rig.real_counters { 4096 } else { 4 });
    let (light, heavy) = (gpu.fma(groups, 2000).unwrap(), gpu.fma(3 * groups, 2000).unwrap());
    // The last phase is never heavy, so at least that capture has to be exact.
    for phase in [Some(0), Some(1), Some(2), None] {
        let (mut frames, mut groups_in_pass) = (0.., BTreeMap::new());
        let capture = rig.capture_frames(|_, ranges, frame| {
            let work = if frames.next().map(|it| it % 3) == phase { &heavy } else { &light };
            groups_in_pass.extend(frame.pass().map(|pass| (pass.number, work.groups() as f64)));
            let record = |commands| unsafe {
                let _scope = ranges.on(frame, commands).scope("temporal");
                work.record(commands);
            };
            gpu.submit_and_wait(record).unwrap();
        });
        let range = capture.range("temporal").unwrap();
        assert!(range.duration_ns().number().is_some());
        let Some(&groups) = groups_in_pass.get(&1) else {
            assert_eq!(rig.engine, Engine::Timing);
            continue;
        };
        let was_steady = groups_in_pass.values().all(|other| *other == groups);
        let exact = |metric| range.value(metric).unwrap().exact();
        assert!(exact(GROUPS).is_some() || !was_steady, "{groups_in_pass:?}\n{capture}");
        assert!(exact(GROUPS).is_none_or(|it| it == groups), "{groups_in_pass:?}\n{capture}");
        if let Some(count) = exact(SECOND_PASS).filter(|_| !gpu.is_software()) {
            assert!((count / (groups * 256.0 * 2000.0) - 1.0).abs() < 0.01, "{capture}");
        }
    }
}

pub fn a_range_absent_from_one_pass(open: Open) {
    let mut rig = open(Default::default());
    ask_for_two_passes(&mut rig);
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| {
        let record = |commands| {
            let recorder = unsafe { ranges.on(frame, commands) };
            if frame.pass().is_none_or(|pass| pass.number != 1) {
                work.in_range(recorder, commands, "flickers");
            } else {
                work.in_range(recorder, commands, "once");
            }
            work.in_range(recorder, commands, "steady");
        };
        gpu.submit_and_wait(record).unwrap();
    });
    rig.expect(&capture, "steady", 7);
    // The rows are those of one frame.
    let path = if rig.engine == Engine::Sampled { "once" } else { "flickers" };
    assert_eq!(paths(&capture), [path, "steady"]);
    if rig.engine != Engine::Timing {
        let quality = capture.range(path).unwrap().value(SECOND_PASS).unwrap().quality();
        let flagged =
            [Quality::Missing(Reason::AbsentFromPass), Quality::Estimated(Reason::AbsentFromPass)];
        assert!(flagged.contains(&quality) || capture.passes == 1, "{capture}");
    }
}

pub fn polling_any_number_of_times(open: Open) {
    let mut rig = open(Default::default());
    let draw = draw(&rig, 7);
    for polls in [0, 1, 3] {
        (0..2).for_each(|_| rig.profiler.request_capture(&rig.request));
        assert!(rig.profiler.poll().is_none(), "a result before any frame");
        let mut results = Vec::new();
        until(|| {
            rig.frame(&draw);
            results.extend((0..polls).filter_map(|_| rig.profiler.poll()));
            (!rig.profiler.is_capturing()).then_some(())
        });
        results.extend(std::iter::from_fn(|| rig.profiler.poll()));
        assert_eq!(results.len(), 2);
        results.into_iter().for_each(|result| rig.expect(&result.unwrap(), "work", 7));
    }
}

pub fn unbalanced_ranges(open: Open) {
    let mut rig = open(Default::default());
    let work = Work::new(&rig.gpu, 7);
    let mut stale = None;
    let failure = rig.try_capture(|recorder, commands| {
        work.in_range(recorder, commands, "fine");
        stale = Some(recorder.push("left open"));
    });
    let failure = failure.unwrap_err();
    assert!(
        matches!(&failure.error, Error::PushWithoutPop { name, .. } if name == "left open"),
        "{failure}"
    );
    assert!(failure.timings.unwrap().range("fine").unwrap().duration_ns().number().is_some());

    let twice = rig.try_capture(|recorder, _| {
        let id = recorder.push("popped twice");
        recorder.pop(id);
        recorder.pop(id);
    });
    assert!(twice.unwrap_err().to_string().contains("\"popped twice\" was popped while not open"));
    let foreign = rig.try_capture(|recorder, _| recorder.pop(stale.unwrap()));
    assert!(matches!(foreign.unwrap_err().error, Error::PopWithoutPush { name: None, .. }));

    let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "fine"));
    rig.expect(&capture, "fine", 7);
}

pub fn cancelling(open: Open) {
    let mut rig = open(Default::default());
    let draw = draw(&rig, 7);
    for measured_frames in 0..3 {
        rig.profiler.request_capture(rig.request.clone().repeat(100));
        let mut measured = 0;
        until(|| {
            rig.frame(|ranges, frame| {
                assert!(frame.hold_still() || frame.pass().is_none());
                measured += u32::from(frame.is_measured());
                draw(ranges, frame);
            });
            (measured >= measured_frames).then_some(())
        });
        rig.profiler.cancel();
        rig.frame(|_, frame| assert!(!frame.hold_still() && !frame.is_measured()));
        assert!(rig.profiler.poll().is_none());
    }
    rig.request = rig.request.clone().repeat(3);
    let capture = play(&mut rig, &draw);
    rig.expect(&capture, "work", 7);
    assert!(
        capture.repeats == 3 && capture.range("work").unwrap().duration_ns().spread().is_some()
    );
}
