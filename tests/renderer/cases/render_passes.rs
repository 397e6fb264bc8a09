//! Ranges around and inside render passes.

use nvperf::{Capture, Quality, Reason};
use nvperf_scene::{DeviceOptions, Rendering, Triangle};

use super::Open;
use crate::common::{PIXELS, Rig, VERTICES, Work, paths, qualities};

fn ask_for_threads(rig: &mut Rig) {
    if rig.real_counters {
        rig.request = rig.request.clone().metric(VERTICES).metric(PIXELS);
    }
}

fn check(rig: &Rig, capture: &Capture, views: u32) {
    assert_eq!(paths(capture), ["pass", "pass/draw"]);
    rig.expect(capture, "pass", 0);
    let inside = qualities(capture, "pass/draw");
    assert!(matches!(inside[0], Quality::Estimated(_)), "{capture}");
    if rig.real_counters {
        // The fake counts one view.
        let views = if rig.fake.is_some() { 1 } else { views };
        let threads = |metric| {
            capture.range("pass").unwrap().value(metric).unwrap().exact().map(|count| count as u64)
        };
        assert_eq!(threads(PIXELS), Some(u64::from(views) * Triangle::PIXELS), "{capture}");
        // The hardware may run a vertex once for all views.
        assert!([Some(3), Some(3 * u64::from(views))].contains(&threads(VERTICES)), "{capture}");
        assert!(inside[1..].iter().all(|quality| *quality == Quality::Exact), "{capture}");
    }
}

fn inline(open: Open, options: DeviceOptions, rendering: Rendering) {
    let mut rig = open(options);
    ask_for_threads(&mut rig);
    let triangle = rig.gpu.triangle(rendering).unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        let _pass = recorder.scope("pass");
        triangle.begin(commands);
        {
            let _draw = recorder.in_render_pass(triangle.views()).scope("draw");
            triangle.draw(commands);
        }
        triangle.end(commands);
    });
    check(&rig, &capture, triangle.views());
}

pub fn ranges_inside_a_render_pass(open: Open) {
    inline(open, DeviceOptions::default(), Rendering::RenderPass);
}

pub fn multiview(open: Open) {
    inline(open, DeviceOptions::default().multiview(true), Rendering::Multiview);
}

pub fn dynamic_rendering(open: Open) {
    inline(open, DeviceOptions::default().dynamic_rendering(true), Rendering::Dynamic);
}

pub fn a_forgotten_in_render_pass(open: Open) {
    let mut rig = open(Default::default());
    ask_for_threads(&mut rig);
    let triangle = rig.gpu.triangle(Rendering::RenderPass).unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        triangle.begin(commands);
        for rows in [3, 500] {
            let _draw = recorder.scope("draw");
            triangle.draw_rows(commands, rows, 2);
        }
        triangle.end(commands);
    });
    rig.expect(&capture, "draw[1]", 0);
    if rig.real_counters {
        let pixels: Vec<_> = capture.ranges().map(|it| it.value(PIXELS).unwrap().exact()).collect();
        assert_eq!(pixels, [Some(3.0 * 512.0), Some(500.0 * 512.0)], "{capture}");
    }
}

pub fn secondaries_inside_a_render_pass(open: Open) {
    let mut rig = open(Default::default());
    ask_for_threads(&mut rig);
    let (gpu, triangle) = (rig.gpu.clone(), rig.gpu.triangle(Rendering::RenderPass).unwrap());
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.command_pool().unwrap();
        let secondary = triangle.secondary(&pool).unwrap();
        let draw = ranges.on(frame, secondary).in_render_pass(1).scope("draw");
        triangle.draw(secondary);
        drop(draw);
        gpu.end(secondary).unwrap();
        let primary = |commands| {
            let _pass = ranges.on(frame, commands).scope("pass");
            triangle.begin_for_secondaries(commands);
            gpu.device.cmd_execute_commands(commands, &[secondary]);
            triangle.end(commands);
        };
        gpu.submit_and_wait(primary).unwrap();
    });
    check(&rig, &capture, 1);
}

pub fn pipeline_statistics(open: Open) {
    let mut rig = open(DeviceOptions::default().pipeline_statistics(true));
    rig.request = rig.request.clone().pipeline_statistics();
    let (work, triangle) =
        (Work::new(&rig.gpu, 7), rig.gpu.triangle(Rendering::RenderPass).unwrap());
    let record = |recorder: nvperf::vulkan::Recorder, commands| unsafe {
        let _frame = recorder.scope("frame");
        {
            let _compute = recorder.leaf("compute");
            let _nested = recorder.leaf("nested");
            work.record(commands);
        }
        let _draw = recorder.leaf("draw");
        triangle.record(commands);
    };
    let untold = rig.capture(record);
    assert!(
        untold.skipped.iter().any(|skipped| skipped.reason.contains("pipelineStatisticsQuery"))
    );

    rig.features.pipeline_statistics_query = true;
    rig.rebuild(|builder| builder);
    let capture = rig.capture(record);
    let value = |path, metric| capture.range(path).unwrap().value(metric).unwrap();
    assert_eq!(value("frame/compute", "compute_invocations").exact(), Some(7.0 * 256.0));
    assert_eq!(value("frame/draw", "input_vertices").exact(), Some(3.0));
    for path in ["frame", "frame/compute/nested"] {
        assert_eq!(
            value(path, "compute_invocations").quality(),
            Quality::Missing(Reason::NotCollected)
        );
    }
    rig.expect(&capture, "frame/compute", 7);

    rig.request = rig.request.clone().mesh_pipeline_statistics();
    let capture = rig.capture(record);
    let count = |metric| capture.range("frame/draw").unwrap().value(metric).unwrap().exact();
    assert!(count("input_vertices").is_none() && count("fragment_invocations").is_some());
}
