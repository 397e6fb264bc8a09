//! Many draws of known and unlike sizes in one pass.

use nvperf::ash::vk;
use nvperf::vulkan::Recorder;
use nvperf::{Capture, Quality, Reason, Request};
use nvperf_scene::{DeviceOptions, Rendering, Triangle};

use super::Open;
use crate::common::{PIXELS, Rig, VERTICES};

const DRAWS: u32 = 200;

/// The rows and the triangles of a draw.
fn size(draw: u32) -> (u32, u32) {
    let triangles = if draw % 50 == 7 { 51_212 } else { 2 + draw * draw % 97 };
    (1 + draw * 131 % Triangle::SIDE, triangles)
}

fn record(triangle: &Triangle, recorder: Recorder, commands: vk::CommandBuffer) {
    for (rows, triangles) in (0..DRAWS).map(size) {
        let _draw = recorder.in_render_pass(triangle.views()).scope("draw");
        unsafe { triangle.draw_rows(commands, rows, triangles) };
    }
}

fn record_pass(triangle: &Triangle, recorder: Recorder, commands: vk::CommandBuffer) {
    unsafe { triangle.begin(commands) };
    record(triangle, recorder, commands);
    unsafe { triangle.end(commands) };
}

fn check(mut rig: Rig, views: u32, mut capture: impl FnMut(&mut Rig) -> Capture) {
    rig.request = Request::metrics([VERTICES, PIXELS]);
    // The fake counts one view.
    let views = if rig.fake.is_some() { 1 } else { views };
    for round in 0..rig.rounds(20) {
        let capture = capture(&mut rig);
        assert_eq!(capture.ranges().len(), DRAWS as usize);
        for (range, (rows, triangles)) in capture.ranges().zip((0..DRAWS).map(size)) {
            let count = |metric| range.value(metric).unwrap().exact().map(|count| count as u32);
            let context = format!("round {round}: {range:?} {:?}", capture.sampling);
            assert_eq!(count(PIXELS), Some(views * rows * Triangle::SIDE), "{context}");
            // The hardware may run a vertex once for all views.
            assert!(
                [1, views].map(|it| Some(3 * triangles * it)).contains(&count(VERTICES)),
                "{context}"
            );
            assert!(range.alone_ns().unwrap().exact().unwrap() > 0.0, "{context}");
            assert_eq!(range.duration_ns().quality(), Quality::Estimated(Reason::InRenderPass));
        }
    }
}

fn inline(open: Open, options: DeviceOptions, rendering: Rendering) {
    let rig = open(options);
    let triangle = rig.gpu.triangle(rendering).unwrap();
    check(rig, triangle.views(), move |rig| {
        rig.capture(|recorder, commands| record_pass(&triangle, recorder, commands))
    });
}

pub fn unlike_draws_in_a_render_pass(open: Open) {
    inline(open, DeviceOptions::default(), Rendering::RenderPass);
}

pub fn unlike_draws_in_dynamic_rendering(open: Open) {
    inline(open, DeviceOptions::default().dynamic_rendering(true), Rendering::Dynamic);
}

pub fn unlike_draws_with_multiview(open: Open) {
    inline(open, DeviceOptions::default().multiview(true), Rendering::Multiview);
}

pub fn unlike_draws_in_a_secondary(open: Open) {
    let rig = open(Default::default());
    let (gpu, triangle) = (rig.gpu.clone(), rig.gpu.triangle(Rendering::RenderPass).unwrap());
    check(rig, 1, move |rig| {
        rig.capture_frames(|_, ranges, frame| unsafe {
            let pool = gpu.command_pool().unwrap();
            let secondary = triangle.secondary(&pool).unwrap();
            record(&triangle, ranges.on(frame, secondary), secondary);
            gpu.end(secondary).unwrap();
            let primary = |commands| {
                triangle.begin_for_secondaries(commands);
                gpu.device.cmd_execute_commands(commands, &[secondary]);
                triangle.end(commands);
            };
            gpu.submit_and_wait(primary).unwrap();
        })
    });
}

pub fn unlike_draws_in_a_reusable_with_gaps(open: Open) {
    let rig = open(Default::default());
    let (gpu, triangle) = (rig.gpu.clone(), rig.gpu.triangle(Rendering::RenderPass).unwrap());
    let pool = gpu.command_pool().unwrap();
    let commands = pool.primary().unwrap();
    let record = |recorder: Recorder| record_pass(&triangle, recorder, commands);
    let reusable = unsafe { rig.ranges.reusable_with_gaps(commands, DRAWS, record) }.unwrap();
    unsafe { gpu.end(commands) }.unwrap();
    check(rig, 1, move |rig| {
        let _kept = (&pool, &triangle, &reusable);
        rig.capture_frames(|_, _, _| unsafe { gpu.submit(&[commands]) }.unwrap().wait().unwrap())
    });
}
