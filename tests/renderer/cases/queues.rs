//! Ranges on queues beside the profiler's own.

use nvperf::ash::vk;
use nvperf::vulkan::Recorder;
use nvperf::{Frame, Quality, Ranges, Reason, Request};
use nvperf_scene::{CommandPool, DeviceOptions, Fence, Gpu, Rendering, SecondQueue};

use super::Open;
use crate::common::{GROUPS, PIXELS, Rig, Work, paths, qualities, until};

/// A queue, and how its ranges are declared.
struct Other {
    gpu: Gpu,
    queue: SecondQueue,
    ranges: Ranges,
    is_added: bool,
}

impl Other {
    fn new(rig: &mut Rig, queue: Option<SecondQueue>, is_added: bool) -> Self {
        let queue = queue.expect("an NVIDIA GPU has this queue");
        let ranges = match is_added {
            true => unsafe { rig.profiler.add_queue("async", queue.queue, queue.family) }.unwrap(),
            false => rig.ranges.clone(),
        };
        Self { gpu: rig.gpu.clone(), queue, ranges, is_added }
    }

    fn run(&self, frame: &Frame, record: impl FnOnce(Recorder, vk::CommandBuffer)) {
        self.submit(frame, record).0.wait().unwrap();
    }

    /// Dropping the result waits for the work.
    fn submit(
        &self,
        frame: &Frame,
        record: impl FnOnce(Recorder, vk::CommandBuffer),
    ) -> (Fence, CommandPool) {
        let pool = self.gpu.command_pool_for(self.queue.family).unwrap();
        let commands = pool.primary().unwrap();
        unsafe {
            let on = if self.is_added { Ranges::on } else { Ranges::on_other_queue };
            record(on(&self.ranges, frame, commands), commands);
            self.gpu.end(commands).unwrap();
            (self.gpu.submit_to(self.queue.queue, &[commands]).unwrap(), pool)
        }
    }
}

fn with_compute_queue(open: Open, is_added: bool) -> (Rig, Other) {
    let mut rig = open(DeviceOptions::default().async_queues(true));
    let queue = rig.gpu.compute_queue;
    let other = Other::new(&mut rig, queue, is_added);
    (rig, other)
}

fn on_main(gpu: &Gpu, ranges: &Ranges, frame: &Frame, work: &Work, name: &str) {
    gpu.submit_and_wait(|cb| work.in_range(unsafe { ranges.on(frame, cb) }, cb, name)).unwrap();
}

pub fn a_compute_queue_alone_is_exact(open: Open) {
    for is_added in [true, false] {
        let (mut rig, other) = with_compute_queue(open, is_added);
        let (gpu, small, large) =
            (rig.gpu.clone(), Work::new(&rig.gpu, 7), Work::new(&rig.gpu, 60_000));
        for _ in 0..rig.rounds(10) {
            let capture = rig.capture_frames(|_, ranges, frame| {
                on_main(&gpu, ranges, frame, &large, "before");
                other.run(frame, |recorder, commands| {
                    large.in_range(recorder, commands, "large");
                    small.in_range(recorder, commands, "small");
                });
                on_main(&gpu, ranges, frame, &small, "after");
            });
            assert_eq!(paths(&capture), ["before", "after", "large", "small"]);
            for (path, groups) in
                [("before", 60_000), ("after", 7), ("large", 60_000), ("small", 7)]
            {
                rig.expect(&capture, path, groups);
            }
            let [before, large, after] =
                ["before", "large", "after"].map(|it| capture.range(it).unwrap());
            assert_eq!(
                (before.queue(), large.queue()),
                (None, Some(if is_added { "async" } else { "other" }))
            );
            assert!(before.start_ns() < large.start_ns() && large.start_ns() < after.start_ns());
            let ratio =
                large.duration_ns().exact().unwrap() / before.duration_ns().exact().unwrap();
            assert!((0.8..1.25).contains(&ratio) && capture.unwatched.is_empty(), "{capture}");
        }
    }
}

pub fn only_overlapped_ranges_are_flagged(open: Open) {
    let (mut rig, other) = with_compute_queue(open, true);
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let long =
        if rig.fake.is_some() { gpu.tiny(60_000) } else { gpu.low_occupancy(200_000) }.unwrap();
    let capture = rig.capture_frames(|_, ranges, frame| {
        let running = other.submit(frame, |recorder, commands| {
            let _scope = recorder.scope("long");
            unsafe { long.record(commands) };
        });
        on_main(&gpu, ranges, frame, &work, "beside");
        drop(running);
        on_main(&gpu, ranges, frame, &work, "after");
    });
    for path in ["long", "beside"] {
        assert_eq!(
            qualities(&capture, path),
            [Quality::Estimated(Reason::QueueOverlap); 2],
            "{capture}"
        );
    }
    assert_eq!(qualities(&capture, "after"), [Quality::Exact; 2], "{capture}");
    rig.expect(&capture, "after", 7);
}

pub fn draws_on_a_second_graphics_queue(open: Open) {
    let mut rig = open(DeviceOptions::default().async_queues(true));
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let (other, triangle) = (
        Other::new(&mut rig, gpu.second_queue, true),
        gpu.triangle(Rendering::RenderPass).unwrap(),
    );
    rig.request = Request::metrics([GROUPS, PIXELS]);
    let capture = rig.capture_frames(|_, ranges, frame| {
        on_main(&gpu, ranges, frame, &work, "main");
        other.run(frame, |recorder, commands| unsafe {
            triangle.begin(commands);
            for rows in [400, 3] {
                let _draw = recorder.in_render_pass(1).scope("draw");
                triangle.draw_rows(commands, rows, 2);
            }
            triangle.end(commands);
        });
    });
    rig.expect(&capture, "main", 7);
    let pixels: Vec<_> = capture.ranges().map(|it| it.value(PIXELS).unwrap().exact()).collect();
    assert_eq!(pixels, [0.0, 400.0 * 512.0, 3.0 * 512.0].map(Some), "{capture}");

    let copies = gpu.transfer_queue.unwrap();
    let refused = unsafe { rig.profiler.add_queue("copies", copies.queue, copies.family) };
    assert!(matches!(refused, Err(nvperf::Error::Unsupported { .. })));
}

pub fn live_frames_have_every_queue(open: Open) {
    let (mut rig, other) = with_compute_queue(open, true);
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 30_000));
    rig.profiler.start_live(rig.request.clone());
    let mut whole = 0;
    until(|| {
        rig.frame(|ranges, frame| {
            on_main(&gpu, ranges, frame, &work, "first");
            other.run(frame, |recorder, commands| work.in_range(recorder, commands, "async"));
            on_main(&gpu, ranges, frame, &work, "last");
        });
        while let Some(frame) = rig.profiler.poll_live() {
            let range = frame.range("async").unwrap();
            let is_whole =
                range.duration_ns().number().is_some() && range.value(GROUPS)?.number().is_some();
            assert!(is_whole || whole == 0, "{frame}");
            whole += u32::from(is_whole);
        }
        (whole > 40).then_some(())
    });
}
