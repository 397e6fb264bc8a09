//! nvperf beside wgpu-profiler, on wgpu 30, which that is built on: the CPU time of a frame of 200
//! passes, and the times that both read for the example's passes.
//!
//! `cargo bench -p nvperf-wgpu --features wgpu-30 --bench beside`. It reads Linux's CPU clocks.

#[path = "../examples/passes/image_30.rs"]
mod image;
#[allow(dead_code)]
#[path = "../examples/passes/renderer.rs"]
mod renderer;

use std::collections::BTreeMap;
use std::ffi::{c_int, c_long};
use std::time::Instant;

use nvperf_wgpu::{Profiler, Request, v30};
use renderer::Renderer;
use wgpu_30 as wgpu;
use wgpu_profiler::GpuProfiler;

const PASSES: usize = 200;
const ROUNDS: usize = 30;
const FRAMES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Plain,
    Idle,
    Timing,
    WgpuProfiler,
}

/// A device of its own for each mode.
struct Rig {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    screen: wgpu::TextureView,
    ours: Option<Profiler>,
    theirs: Option<GpuProfiler>,
}

/// Each pass's name and GPU time in us.
type Times = Vec<(String, f64)>;

impl Rig {
    fn new(mode: Mode) -> Self {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let (instance, hook) = match mode {
            Mode::Plain | Mode::WgpuProfiler => (wgpu::Instance::new(descriptor), None),
            _ => v30::instance(descriptor).map(|(instance, hook)| (instance, Some(hook))).unwrap(),
        };
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        }));
        let mut wanted = wgpu::DeviceDescriptor::default();
        wanted.required_features.set(wgpu::Features::TIMESTAMP_QUERY, mode == Mode::WgpuProfiler);
        let (device, queue) = pollster::block_on(adapter.unwrap().request_device(&wanted)).unwrap();
        let ours = hook.map(|hook| hook.profiler(&device, &queue));
        ours.iter()
            .filter(|_| mode == Mode::Timing)
            .for_each(|it| it.start_live(Request::timing()));
        let theirs = (mode == Mode::WgpuProfiler)
            .then(|| GpuProfiler::new(&device, Default::default()).unwrap());
        let (renderer, screen) =
            (Renderer::new(&device, renderer::FORMAT), image::image(&device, renderer::SIDE));
        Self { device, queue, renderer, screen, ours, theirs }
    }

    /// Gives `record` the descriptor's timestamps, if wgpu-profiler wants any.
    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        label: &str,
        record: impl FnOnce(&mut wgpu::CommandEncoder, Option<&wgpu_profiler::GpuProfilerQuery>),
    ) {
        let query = self.theirs.as_ref().map(|it| (it, it.begin_pass_query(label, encoder)));
        record(encoder, query.as_ref().map(|(_, query)| query));
        query.into_iter().for_each(|(profiler, query)| profiler.end_query(encoder, query));
    }

    fn compute(&self, encoder: &mut wgpu::CommandEncoder, label: &str, kernel: &renderer::Kernel) {
        self.pass(encoder, label, |encoder, query| {
            kernel.record(&mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                label: Some(label),
                timestamp_writes: query.and_then(|it| it.compute_pass_timestamp_writes()),
            }))
        });
    }

    fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        label: &str,
        draws: &[&renderer::Draw],
        view: &wgpu::TextureView,
    ) {
        self.pass(encoder, label, |encoder, query| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                label: Some(label),
                color_attachments: &[Some(renderer::attachment(view))],
                timestamp_writes: query.and_then(|it| it.render_pass_timestamp_writes()),
                ..Default::default()
            });
            draws.iter().for_each(|draw| draw.record(&mut pass));
        });
    }

    /// The example's five passes, then light ones until there are `passes`. Gives the us of this
    /// thread without its wait for the GPU, and the times of an earlier frame.
    fn frame(&mut self, passes: usize, wants_times: bool) -> (f64, Times) {
        let (start, it) = (Instant::now(), &self.renderer);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.compute(&mut encoder, "simulate", &it.simulate);
        self.draw(&mut encoder, "shadows", &[&it.shadows], &it.shadow_map);
        self.draw(&mut encoder, "forward", &[&it.sky, &it.ground], &it.colour);
        self.compute(&mut encoder, "blur", &it.blur);
        self.draw(&mut encoder, "tonemap", &[&it.tonemap], &self.screen);
        (5..passes).for_each(|_| self.draw(&mut encoder, "ground", &[&it.ground], &it.colour));
        self.theirs.iter_mut().for_each(|it| it.resolve_queries(&mut encoder));
        self.queue.submit([encoder.finish()]);
        let mut times = Times::new();
        if let Some(ours) = &self.ours {
            ours.end_frame();
            for frame in ours.poll_live().filter(|_| wants_times).iter() {
                let time = |it: nvperf_wgpu::nvperf::Range| {
                    Some((it.name().into(), it.duration_ns().number()? / 1e3))
                };
                times.extend(frame.ranges().filter_map(time));
            }
        }
        if let Some(theirs) = &mut self.theirs {
            theirs.end_frame().unwrap();
            let frame = theirs.process_finished_frame(self.queue.get_timestamp_period());
            let time = |it: wgpu_profiler::GpuTimerQueryResult| {
                it.time.map(|time| (it.label, (time.end - time.start) * 1e6))
            };
            times.extend(frame.filter(|_| wants_times).into_iter().flatten().filter_map(time));
        }
        let busy = start.elapsed().as_secs_f64() * 1e6;
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        (busy, times)
    }
}

/// The CPU time of all threads but this one.
fn other_threads_us() -> f64 {
    unsafe extern "C" {
        safe fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
    }
    let [process, thread] = [2, 3].map(|clock| {
        let mut time = [0; 2];
        assert_eq!(clock_gettime(clock, &mut time), 0);
        time[0] as f64 * 1e6 + time[1] as f64 / 1e3
    });
    process - thread
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn main() {
    let modes = [Mode::Plain, Mode::Idle, Mode::Timing, Mode::WgpuProfiler];
    let mut rigs = modes.map(Rig::new);
    println!("{}", rigs[0].device.adapter_info().name);
    let scale =
        if rigs[0].device.adapter_info().device_type == wgpu::DeviceType::Cpu { 10 } else { 1 };

    let mut round = |_| {
        rigs.each_mut().map(|rig| {
            let (start, others, frames) = (Instant::now(), other_threads_us(), FRAMES / scale);
            let own = median((0..frames).map(|_| rig.frame(PASSES, false).0));
            let whole = start.elapsed().as_secs_f64() * 1e6;
            [own, (other_threads_us() - others) / frames as f64, whole / frames as f64]
        })
    };
    round(0);
    let rounds = Vec::from_iter((0..ROUNDS / scale).map(round));
    println!("{PASSES} passes: us of the render thread, of other threads, and of the whole frame");
    for (at, mode) in modes.iter().enumerate() {
        let [own, others, whole] =
            [0, 1, 2].map(|it| median(rounds.iter().map(|round| round[at][it])));
        let [own_ratio, whole_ratio] =
            [0, 2].map(|it| median(rounds.iter().map(|round| round[at][it] / round[0][it])));
        println!(
            "{mode:?}: {own:.0} ({own_ratio:.3}x), {others:.0}, {whole:.0} ({whole_ratio:.3}x)"
        );
    }

    let mut passes = BTreeMap::<String, [Vec<f64>; 2]>::new();
    for _ in 0..ROUNDS / scale {
        for (side, rig) in rigs[2..].iter_mut().enumerate() {
            // The first results are of earlier frames.
            let frames = (0..FRAMES).map(|_| rig.frame(5, true).1).skip(FRAMES / 2);
            for (name, us) in frames.filter(|times| times.len() == 5).flatten() {
                passes.entry(name).or_default()[side].push(us);
            }
        }
    }
    for (name, times) in passes {
        let [ours, theirs] = times.map(|times| median(times.into_iter()));
        println!(
            "{name}: {ours:.1} us, and {theirs:.1} us by wgpu-profiler ({:.3}x)",
            ours / theirs
        );
    }
}
