//! Renders a picture offscreen with nested ranges, writes it, and prints what each range did.
//!
//! `cargo run --release --example render [PICTURE.png]`

mod renderer;

fn main() -> std::process::ExitCode {
    let picture = std::env::args().nth(1).unwrap_or("render.png".into());
    renderer::run(|gpu, profiler| {
        let (demo, ranges) = (gpu.demo()?, profiler.ranges());
        profiler.request_capture(nvperf::Preset::Triage);
        let capture = loop {
            // SAFETY: only this thread uses the queue, and the command buffer runs once, in the frame.
            unsafe {
                let frame = profiler.begin_frame();
                gpu.submit_and_wait(|commands| {
                    renderer::record(&demo, ranges.on(&frame, commands), commands)
                })?;
                profiler.end_frame(frame);
            }
            if let Some(result) = profiler.poll() {
                break result?;
            }
        };

        let pixels = demo.read()?;
        nvperf::write_file(picture.as_ref(), nvperf::Audience::Usual, |out| pixels.write_png(out))?;
        println!("{capture}\nWrote {picture}");
        Ok(())
    })
}
