//! Captures on a GPU that has other work to do.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nvperf::{Capture, Frame, Preset, Quality, Ranges, Reason, Request};
use nvperf_fake::Bursts;
use nvperf_scene::{DeviceOptions, Gpu, Workload};

use super::Open;
use crate::background::{Kind, Load, OtherProcess, serve_if_child};
use crate::common::{GROUPS, Rig, Work};

const LEAVES: usize = 250;

/// Dispatches of five sizes that take about 4 ms in all, under one parent.
struct Scene(Gpu, [Workload; 5]);

impl Scene {
    fn new(gpu: &Gpu) -> Self {
        Self(gpu.clone(), [70, 130, 260, 500, 900].map(|groups| gpu.fma(groups, 3000).unwrap()))
    }

    fn works(&self) -> impl Iterator<Item = &Workload> {
        self.1.iter().cycle().take(LEAVES)
    }

    fn render(&self, ranges: &Ranges, frame: &Frame) {
        let record = |commands| unsafe {
            let recorder = ranges.on(frame, commands);
            let _frame = recorder.scope("frame");
            for work in self.works() {
                let _leaf = recorder.scope("leaf");
                work.record(commands);
                self.0.barrier(commands);
            }
        };
        self.0.submit_and_wait(record).unwrap();
    }

    fn capture(&self, rig: &mut Rig) -> Capture {
        rig.capture_frames(|_, ranges, frame| self.render(ranges, frame))
    }

    /// Checks what is exact against the truth, and against a capture of a quiet GPU. Counts the
    /// leaves by the quality of their time alone.
    fn judge(&self, capture: &Capture, quiet: &Capture, found: &mut BTreeMap<String, usize>) {
        let total = self.works().map(Workload::groups).sum();
        let truths = std::iter::once(total).chain(self.works().map(Workload::groups));
        assert_eq!(capture.ranges().len(), 1 + LEAVES);
        for ((range, quiet), groups) in capture.ranges().zip(quiet.ranges()).zip(truths) {
            let value = range.value(GROUPS).unwrap();
            assert!(
                value.exact().is_none_or(|count| count == groups as f64),
                "{groups}: {range:?}"
            );
            let times = [
                (range.duration_ns(), quiet.duration_ns()),
                (range.alone_ns().unwrap(), quiet.alone_ns().unwrap()),
            ];
            for (time, quiet) in times.map(|(time, quiet)| (time.exact(), quiet.number().unwrap()))
            {
                // Clocks move, the GPU pauses now and then, and a switch leaves the caches cold.
                assert!(
                    time.is_none_or(|time| (time - quiet).abs() < 0.15 * quiet + 12_000.0),
                    "{quiet}: {range:?}"
                );
            }
            let is_leaf = range.depth() > 0;
            let quality = if is_leaf { range.alone_ns().unwrap() } else { value }.quality();
            *found.entry(quality.to_string()).or_default() += usize::from(is_leaf);
        }
    }
}

fn set_up(open: Open) -> (Rig, Scene, Capture) {
    let mut rig = open(DeviceOptions::default().async_queues(true));
    let scene = Scene::new(&rig.gpu);
    rig.request = rig.request.clone().repeat(3);
    let quiet = scene.capture(&mut rig);
    rig.request = rig.request.clone().repeat(1);
    (rig, scene, quiet)
}

fn names(found: &BTreeMap<String, usize>, reason: Reason) -> bool {
    found.contains_key(&Quality::Estimated(reason).to_string())
}

pub fn a_quiet_gpu_is_exact_with_one_frame_for_each_pass(open: Open) {
    let (mut rig, scene, quiet) = set_up(open);
    rig.request = Request::from(Preset::Triage).metric(GROUPS);
    let (mut found, mut retaken) = (BTreeMap::new(), 0);
    for _ in 0..rig.rounds(20) {
        let mut counter_frames = 0;
        let capture = rig.capture_frames(|_, ranges, frame| {
            counter_frames += u32::from(frame.pass().is_some());
            scene.render(ranges, frame);
        });
        scene.judge(&capture, &quiet, &mut found);
        retaken += usize::from(counter_frames != capture.passes);
        assert!(
            !capture.unwatched.contains(&Reason::ContextSwitch)
                && capture.sampling.unwrap().busy_gaps == 0
        );
    }
    // A GPU pauses now and then, which cannot be told from more work.
    let paused = found.remove(&Quality::Estimated(Reason::WorkChanged).to_string()).unwrap_or(0);
    println!("{found:?}, and {paused} with a pause");
    assert!(paused <= LEAVES * rig.rounds(20) / 200 * usize::from(rig.fake.is_none()));
    assert_eq!(found, [("exact".into(), LEAVES * rig.rounds(20) - paused)].into());
    assert!(retaken <= rig.rounds(20) / 20, "{retaken} captures took a frame again");
}

pub fn nothing_is_wrong_and_exact_beside_another_queue(open: Open) {
    let (mut rig, scene, quiet) = set_up(open);
    let gpu = rig.gpu.clone();
    let loads = [
        (gpu.second_queue, Kind::Compute, None),
        (gpu.second_queue, Kind::Copy, None),
        (gpu.compute_queue, Kind::Compute, Some(Reason::AsyncCompute)),
        (gpu.compute_queue, Kind::Copy, None),
        (gpu.transfer_queue, Kind::Copy, Some(Reason::CopyEngine)),
    ];
    for (queue, kind, cause) in loads {
        for period_ms in [0, 5].into_iter().take(rig.rounds(2)) {
            let (load, stop, mut found) =
                (Load::on(&gpu, queue, kind), AtomicBool::new(false), BTreeMap::new());
            let captures: Vec<_> = if rig.fake.is_some() {
                // The fake's clock does not run by itself, so the load goes in with each frame.
                vec![rig.capture_frames(|_, ranges, frame| {
                    let _waits = load.submit();
                    scene.render(ranges, frame);
                })]
            } else {
                std::thread::scope(|threads| {
                    let stop = &stop;
                    threads.spawn(move || load.repeat(Duration::from_millis(period_ms), stop));
                    let (request, ranges) = (&rig.request, &rig.ranges);
                    let capture =
                        |_| unsafe { rig.profiler.capture(request, |it| scene.render(ranges, it)) };
                    let captures: Vec<_> = (0..4).map(capture).collect();
                    stop.store(true, Ordering::Relaxed);
                    captures.into_iter().map(Result::unwrap).collect()
                })
            };
            captures.iter().for_each(|capture| scene.judge(capture, &quiet, &mut found));
            println!("family {}, {kind:?} every {period_ms} ms: {found:?}", queue.unwrap().family);
            assert!(period_ms > 0 || cause.is_none_or(|cause| names(&found, cause)));
        }
    }
}

/// Runs `trial` while another process takes the GPU for 1 ms in every period.
fn beside_a_process(rig: &mut Rig, kind: Kind, period_ms: u64, trial: impl FnOnce(&mut Rig)) {
    let _process = rig.fake.is_none().then(|| OtherProcess::start(kind, period_ms));
    if let Some(fake) = &rig.fake {
        let bursts = Bursts { period_ns: period_ms.max(2) * 1_000_000, length_ns: 1_000_000 };
        fake.0.state().settings.other_process = Some(bursts);
    }
    trial(rig);
}

pub fn nothing_is_wrong_and_exact_beside_another_process(open: Open) {
    serve_if_child(open);
    let (mut rig, scene, quiet) = set_up(open);
    let loads = [(Kind::Compute, 0), (Kind::Compute, 5), (Kind::Copy, 0), (Kind::Copy, 5)];
    for (kind, period_ms) in loads.into_iter().take(rig.rounds(4)) {
        let mut found = BTreeMap::new();
        beside_a_process(&mut rig, kind, period_ms, |rig| {
            (0..rig.rounds(4)).for_each(|_| scene.judge(&scene.capture(rig), &quiet, &mut found));
        });
        println!("another process, {kind:?} every {period_ms} ms: {found:?}");
        // Steady work reaches the parent in every frame.
        assert!(
            period_ms > 0
                || names(&found, Reason::ContextSwitch)
                || names(&found, Reason::CopyEngine)
        );
    }
}

pub fn leaves_end_up_exact_beside_a_compositor(open: Open) {
    serve_if_child(open);
    let (mut rig, scene, quiet) = set_up(open);
    println!("{:?}", quiet.frame);
    assert!((3e6..6e6).contains(&(quiet.frame.busy_ns as f64)));
    let (mut found, mut timed, mut retakes) = (BTreeMap::new(), 0, 0);
    beside_a_process(&mut rig, Kind::Compute, 16, |rig| {
        for _ in 0..8 {
            let capture = scene.capture(rig);
            scene.judge(&capture, &quiet, &mut found);
            timed += capture.ranges().skip(1).filter_map(|it| it.duration_ns().exact()).count();
            retakes += capture.sampling.unwrap().retakes;
        }
    });
    println!("{found:?}; {timed} exact durations; {retakes} retakes");
    assert!(retakes > 0 && found["exact"].min(timed) >= 8 * LEAVES * 95 / 100);
}

pub fn a_frame_with_a_pause_is_taken_again(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 300));
    let fake = rig.fake.as_ref().map(|fake| fake.0.shared_state());
    for paused_frame in 0..3 {
        let mut measured = 0..;
        let capture = rig.capture_frames(|_, ranges, frame| {
            match (frame.is_measured() && measured.next() == Some(paused_frame), fake) {
                (true, Some(fake)) => fake.lock().unwrap().idle(300_000_000),
                (true, None) => std::thread::sleep(Duration::from_millis(300)),
                (false, _) => {}
            }
            gpu.submit_and_wait(|cb| work.in_range(unsafe { ranges.on(frame, cb) }, cb, "work"))
                .unwrap();
        });
        rig.expect(&capture, "work", 300);
        let sampling = capture.sampling.unwrap();
        assert!(
            capture.frame.elapsed_ns < 50_000_000 && sampling.interval_ns <= 16_384,
            "{capture}"
        );
    }
}

pub fn the_frames_own_copy_disturbs_nothing(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, bytes) = (rig.gpu.clone(), 8 << 20);
    let (from, to) =
        (gpu.buffer(bytes, 0).unwrap(), gpu.host_buffer(bytes.try_into().unwrap()).unwrap());
    let work = gpu.fma(4096, 4000).unwrap();
    rig.request = Request::from(Preset::Triage).repeat(2);
    let capture = rig.capture(|recorder, commands| unsafe {
        let scope = recorder.scope("readback");
        let all = nvperf::ash::vk::BufferCopy::default().size(bytes);
        gpu.device.cmd_copy_buffer(commands, from.handle(), to.handle(), &[all]);
        gpu.barrier(commands);
        drop(scope);
        let _scope = recorder.scope("work");
        work.record(commands);
    });
    assert_eq!(capture.sampling.unwrap().retakes, 0, "{capture}");
    let copy = Quality::Estimated(Reason::CopyEngine);
    for range in capture.ranges() {
        assert!(range.values().all(|(_, value)| value.quality() != copy), "{capture}");
        assert_ne!(range.duration_ns().quality(), copy);
    }
}

pub fn a_disturbed_time_does_not_lead(open: Open) {
    serve_if_child(open);
    let (mut rig, _, _) = set_up(open);
    let work = rig.gpu.fma(20_000, 1000).unwrap();
    let take = |rig: &mut Rig| {
        rig.capture(|recorder, commands| {
            for number in 0..10 {
                let _scope = recorder.scope(&format!("kernel {number}"));
                unsafe { work.record(commands) };
            }
        })
    };
    let quiet_ns = take(&mut rig).range("kernel 1").unwrap().duration_ns().exact().unwrap();
    beside_a_process(&mut rig, Kind::Compute, 0, |rig| {
        let capture = take(rig);
        let summary = capture.summary().to_string();
        let leader = capture.ranges().find(|it| summary.starts_with(it.name())).unwrap();
        assert!(leader.duration_ns().exact().unwrap() < 1.4 * quiet_ns, "{summary}");
        let in_ranges: f64 = capture.ranges().filter_map(|it| it.duration_ns().number()).sum();
        assert!((capture.frame.busy_ns as f64 / in_ranges - 1.0).abs() < 0.01, "{summary}");
    });
}
