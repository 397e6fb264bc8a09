//! Ranges across threads, command buffers and queues.

use nvperf::{Engine, Quality, Reason};

use super::Open;
use crate::common::{GROUPS, Work, paths, qualities};

pub fn eight_threads(open: Open) {
    let mut rig = open(Default::default());
    let gpu = rig.gpu.clone();
    let work: Vec<_> = (1..=8).map(|thread| Work::new(&gpu, thread)).collect();
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.command_pool().unwrap();
        let (first, last) = (pool.primary().unwrap(), pool.primary().unwrap());
        let scene = ranges.on(frame, first).push("scene");
        let recorded: Vec<_> = std::thread::scope(|threads| {
            let record = |(thread, work): (usize, &Work)| {
                let pool = gpu.command_pool().unwrap();
                let commands = pool.primary().unwrap();
                // Half of them name their parent; the others are found to run inside it.
                let recorder = ranges.on(frame, commands);
                let recorder = if thread % 2 == 0 { recorder.under(scene) } else { recorder };
                let _chunk = recorder.scope("chunk");
                (0..3).for_each(|_| work.in_range(recorder, commands, "draw"));
                (pool, commands)
            };
            let threads: Vec<_> =
                work.iter().enumerate().map(|job| threads.spawn(move || record(job))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        ranges.on(frame, last).pop(scene);
        let all: Vec<_> = [first]
            .into_iter()
            .chain(recorded.iter().map(|(_, commands)| *commands))
            .chain([last])
            .collect();
        all.iter().for_each(|&commands| gpu.end(commands).unwrap());
        gpu.submit(&all).unwrap().wait().unwrap();
    });
    assert_eq!(capture.ranges().len(), 1 + 8 * 4);
    rig.expect(&capture, "scene", 3 * 36);
    rig.expect(&capture, "scene/chunk", 3);
    for thread in 1..8 {
        rig.expect(&capture, &format!("scene/chunk[{thread}]"), 3 * (thread + 1));
        rig.expect(&capture, &format!("scene/chunk[{thread}]/draw[2]"), thread + 1);
    }
}

pub fn push_and_pop_in_different_command_buffers(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let outer = gpu.submit_and_wait(|commands| {
            let recorder = ranges.on(frame, commands);
            let outer = recorder.push("outer");
            work.in_range(recorder, commands, "early");
            outer
        });
        let finish = |commands| {
            let recorder = ranges.on(frame, commands);
            work.in_range(recorder, commands, "late");
            recorder.pop(outer.unwrap());
            work.in_range(recorder, commands, "after");
        };
        gpu.submit_and_wait(finish).unwrap();
    });
    assert_eq!(paths(&capture), ["outer", "outer/early", "outer/late", "after"]);
    rig.expect(&capture, "outer", 14);
    rig.expect(&capture, "after", 7);
}

pub fn queue_ranges_around_submits(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 300));
    let capture = rig.capture_frames(|profiler, ranges, frame| unsafe {
        let submits = profiler.queue_push(frame, "submits");
        gpu.submit_and_wait(|commands| work.record(commands)).unwrap();
        gpu.submit_and_wait(|commands| {
            work.in_range(ranges.on(frame, commands), commands, "second")
        })
        .unwrap();
        profiler.queue_pop(frame, submits);
    });
    rig.expect(&capture, "submits", 600);
    rig.expect(&capture, "submits/second", 300);
}

pub fn secondary_command_buffers(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.command_pool().unwrap();
        let secondary = pool.secondary().unwrap();
        work.in_range(ranges.on(frame, secondary), secondary, "secondary");
        gpu.end(secondary).unwrap();
        let primary = |commands| {
            let _scope = ranges.on(frame, commands).scope("primary");
            work.record(commands);
            gpu.device.cmd_execute_commands(commands, &[secondary]);
        };
        gpu.submit_and_wait(primary).unwrap();
    });
    rig.expect(&capture, "primary", 14);
    rig.expect(&capture, "primary/secondary", 7);
}

pub fn recorded_once_and_submitted_often(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 300));
    let pool = gpu.command_pool().unwrap();
    let record = |name| unsafe {
        let commands = pool.primary().unwrap();
        let reusable = rig
            .ranges
            .reusable(commands, 4, |recorder| work.in_range(recorder, commands, name))
            .unwrap();
        gpu.end(commands).unwrap();
        (commands, reusable)
    };
    let ((used, _keep), (once, _keep_too), _never) =
        (record("used"), record("only while idle"), record("never"));
    unsafe { gpu.submit(&[used, once]) }.unwrap().wait().unwrap();
    for _ in 0..2 {
        let capture = rig.capture_frames(|profiler, _, frame| unsafe {
            let around = profiler.queue_push(frame, "around");
            gpu.submit(&[used]).unwrap().wait().unwrap();
            profiler.queue_pop(frame, around);
        });
        assert_eq!(paths(&capture), ["around", "around/used"]);
        rig.expect(&capture, "around", 300);
        let used = capture.range("around/used").unwrap();
        assert!(used.duration_ns().number().is_some());
        // It has no gaps and no markers.
        match (rig.engine, used.value(GROUPS).map(|value| value.quality())) {
            (Engine::Timing, None)
            | (Engine::Sampled, Some(Quality::Estimated(_)))
            | (Engine::Native, Some(Quality::Missing(_))) => {}
            other => panic!("{other:?} in\n{capture}"),
        }
    }
}

pub fn a_reusable_secondary_that_runs_twice(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let pool = gpu.command_pool().unwrap();
    let secondary = pool.secondary().unwrap();
    let _keep = unsafe {
        rig.ranges.reusable(secondary, 1, |recorder| work.in_range(recorder, secondary, "twice"))
    }
    .unwrap();
    unsafe { gpu.end(secondary) }.unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        let _scope = recorder.scope("both");
        for _ in 0..2 {
            gpu.device.cmd_execute_commands(commands, &[secondary]);
            gpu.barrier(commands);
        }
    });
    rig.expect(&capture, "both", 14);
    let qualities = qualities(&capture, "both/twice");
    assert!(
        !qualities.contains(&Quality::Exact)
            && qualities.contains(&Quality::Estimated(Reason::RanAgain)),
        "{qualities:?}"
    );
}

pub fn recorded_but_never_submitted(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.command_pool().unwrap();
        let unused = pool.primary().unwrap();
        work.in_range(ranges.on(frame, unused), unused, "culled");
        gpu.end(unused).unwrap();
        gpu.submit_and_wait(|commands| {
            work.in_range(ranges.on(frame, commands), commands, "drawn")
        })
        .unwrap();
    });
    rig.expect(&capture, "drawn", 7);
    assert!(
        qualities(&capture, "culled")
            .iter()
            .all(|&quality| quality == Quality::Missing(Reason::NotSubmitted))
    );
}

pub fn a_busy_second_queue(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work, background) =
        (rig.gpu.clone(), Work::new(&rig.gpu, 7), Work::new(&rig.gpu, 64));
    // Lavapipe has one queue, which then plays both parts.
    let queue = gpu.second_queue.map_or(gpu.queue, |second| second.queue);
    assert!(queue != gpu.queue || gpu.is_software());
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool =
            gpu.second_command_pool().unwrap().unwrap_or_else(|| gpu.command_pool().unwrap());
        let other = pool.primary().unwrap();
        background.in_range(ranges.on_other_queue(frame, other), other, "async");
        gpu.end(other).unwrap();
        let fence = gpu.submit_to(queue, &[other]).unwrap();
        gpu.submit_and_wait(|commands| work.in_range(ranges.on(frame, commands), commands, "main"))
            .unwrap();
        fence.wait().unwrap();
    });
    let other = capture.range("async").unwrap();
    assert!(other.queue() == Some("other") && other.duration_ns().number().is_some(), "{capture}");
    for (range, groups) in capture.ranges().zip([7.0, 64.0]).filter(|_| rig.real_counters) {
        let exact = range.value(GROUPS).unwrap().exact();
        assert!(exact.is_none_or(|count| count == groups), "{capture}");
    }
    assert_eq!(paths(&capture), ["main", "async"]);
}

/// Its queries can never be known to be free, so they are leaked.
pub fn another_queue_that_never_gets_its_command_buffer(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.command_pool().unwrap();
        let other = pool.primary().unwrap();
        work.in_range(ranges.on_other_queue(frame, other), other, "culled");
        gpu.submit_and_wait(|commands| work.in_range(ranges.on(frame, commands), commands, "main"))
            .unwrap();
    });
    rig.expect(&capture, "main", 7);
    assert_eq!(qualities(&capture, "culled")[0], Quality::Missing(Reason::NotSubmitted));
    let is_validated = gpu.is_software();
    drop((gpu, work));
    assert_eq!(rig.close_and_count_leaks() > 0, is_validated);
}

pub fn overlapping_ranges(open: Open) {
    let mut rig = open(Default::default());
    let work = Work::new(&rig.gpu, 7);
    let capture = rig.capture(|recorder, commands| {
        let first = recorder.push("first");
        work.record(commands);
        let second = recorder.push("second");
        work.record(commands);
        recorder.pop(first);
        work.record(commands);
        recorder.pop(second);
    });
    assert_eq!(capture.ranges().len(), 2);
    for range in capture.ranges() {
        assert!(!qualities(&capture, &range.path()).contains(&Quality::Exact), "{capture}");
        if rig.real_counters && rig.engine == Engine::Sampled {
            assert_eq!(range.values().next().unwrap().1.number(), Some(14.0));
        }
    }
}
