//! Ranges around wgpu's own compute and render passes.
//!
//! With `--check`, it fails unless the counters read the true workgroup, vertex and pixel counts.

mod profiling;
mod renderer;

use std::error::Error;
use std::process::ExitCode;

use nvperf::{Capture, Preset, Request};

use profiling::Marks;
use renderer::Renderer;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TRUE_COUNTS: [(&str, &str, u32); 4] = [
    ("frame/compute", "sm__ctas_launched.sum", renderer::WORKGROUPS),
    ("frame", "sm__ctas_launched.sum", renderer::WORKGROUPS),
    ("frame/render", "sm__threads_launched_shader_vs.sum", 3),
    ("frame/render", "pixel_threads", renderer::SIDE * renderer::SIDE),
];

fn main() -> ExitCode {
    let result = match std::env::args().nth(1).as_deref() {
        None => capture(Preset::Triage.into()).map(drop),
        Some("--check") => {
            capture(Request::metrics(TRUE_COUNTS.map(|(_, metric, _)| metric))).and_then(check)
        }
        Some(_) => Err("the only option is --check".into()),
    };
    result
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn capture(request: Request) -> Result<Capture> {
    let (device, queue, mut profiler) = profiling::open()?;
    let renderer = Renderer::new(&device);
    let ranges = profiler.ranges();
    // wgpu clears resources on first use, which is not the frame's own work.
    queue.submit([renderer.compute(), renderer.render()]);

    profiler.request_capture(request);
    let result = loop {
        // SAFETY: only this thread uses the queue, and the frame's submit comes before its end.
        let frame = unsafe { profiler.begin_frame() };
        let marks = Marks { device: &device, ranges: &ranges, frame: &frame };
        let mut commands = Vec::new();
        let whole = marks.push(&mut commands, None, "frame");
        for (name, pass) in [("compute", renderer.compute()), ("render", renderer.render())] {
            let range = marks.push(&mut commands, Some(whole), name);
            commands.push(pass);
            marks.pop(&mut commands, range);
        }
        marks.pop(&mut commands, whole);
        queue.submit(commands);
        // SAFETY: as above.
        unsafe { profiler.end_frame(frame) };

        // Stands in for a swapchain, which would pace the frames.
        device.poll(wgpu::PollType::wait_indefinitely())?;
        if let Some(result) = profiler.poll() {
            break result;
        }
    };
    profiler.shutdown()?;
    let capture = result?;
    println!("{capture}");
    Ok(capture)
}

fn check(capture: Capture) -> Result<()> {
    let mut right = true;
    for (path, metric, count) in TRUE_COUNTS {
        let read = capture.range(path).and_then(|range| range.value(metric)?.exact());
        println!("{path}: {metric} is {count}, and reads {read:?}");
        right &= read == Some(count.into());
    }
    if right {
        Ok(())
    } else {
        Err(format!("the {} engine missed a true count", capture.engine).into())
    }
}
