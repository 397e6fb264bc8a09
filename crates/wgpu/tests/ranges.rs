//! wgpu programs as users write them.

#[path = "../examples/passes/image.rs"]
mod image;
#[path = "../examples/passes/renderer.rs"]
mod renderer;

use std::process::Command;
use std::time::{Duration, Instant};

use ::wgpu::{self, InstanceFlags as Flags};
use nvperf_wgpu::nvperf::capture::{Quality, Reason};
use nvperf_wgpu::nvperf::sdk::cpu_clock_ns;
use nvperf_wgpu::{Capture, Detail, Error, Preset, Profiler, Request};
use renderer::{PARTICLE_GROUPS, Renderer, SHADOW_SIDE, SIDE};

const PATHS: [&str; 9] = [
    "simulate",
    "scene",
    "scene/shadows",
    "scene/forward",
    "scene/forward/sky",
    "scene/forward/ground",
    "post",
    "post/blur",
    "post/tonemap",
];

struct App {
    device: wgpu::Device,
    queue: wgpu::Queue,
    profiler: Profiler,
    renderer: Renderer,
    screen: wgpu::TextureView,
}

fn descriptor(flags: Flags) -> wgpu::InstanceDescriptor {
    wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }
}

fn adapter(instance: &wgpu::Instance) -> wgpu::Adapter {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    pollster::block_on(instance.request_adapter(&options)).unwrap()
}

#[cfg(feature = "lines")]
#[test]
fn one_option_gives_the_lines_of_wgsl() {
    let (instance, hook) =
        nvperf_wgpu::instance(descriptor(Flags::DEBUG | Flags::DISCARD_HAL_LABELS)).unwrap();
    let (device, queue, profiler) =
        hook.lines(&instance).request_device(&adapter(&instance), &Default::default()).unwrap();
    let (renderer, screen) =
        (Renderer::new(&device, renderer::FORMAT), image::image(&device, SIDE));
    let app = App { device, queue, profiler, renderer, screen };
    let capture = app.capture(Request::timing(), App::render);
    let shader = capture.lines().iter().find(|it| it.stage != "vertex").unwrap();
    let text = shader.text_of(capture.hot_lines(shader)[0].line).unwrap();
    assert!(
        include_str!("../examples/passes/shader.wgsl").contains(text) && text.len() > 8,
        "{text}"
    );
}

impl App {
    fn with(flags: Flags, detail: Detail, wanted: &wgpu::DeviceDescriptor) -> Self {
        let (instance, hook) = nvperf_wgpu::instance(descriptor(flags)).unwrap();
        let (device, queue, profiler) =
            hook.detail(detail).request_device(&adapter(&instance), wanted).unwrap();
        let (renderer, screen) =
            (Renderer::new(&device, renderer::FORMAT), image::image(&device, SIDE));
        Self { device, queue, profiler, renderer, screen }
    }

    /// As in a release build, where wgpu itself would make no labels.
    fn new() -> Self {
        Self::with(Flags::empty(), Detail::Labels, &Default::default())
    }

    fn encode(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> wgpu::CommandBuffer {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        encoder.finish()
    }

    fn render(&self) {
        self.queue.submit([self.encode(|it| self.renderer.encode(it, &self.screen))]);
    }

    fn until<T>(&self, frame: impl Fn(&Self), result: impl Fn(&Profiler) -> Option<T>) -> T {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            frame(self);
            self.profiler.end_frame();
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
            match result(&self.profiler) {
                Some(result) => return result,
                None => assert!(Instant::now() < deadline, "no result"),
            }
        }
    }

    fn capture(&self, request: Request, frame: impl Fn(&Self)) -> Capture {
        self.profiler.request_capture(request);
        self.until(frame, Profiler::poll).unwrap()
    }
}

fn paths(capture: &Capture) -> Vec<String> {
    assert!(capture.ranges().all(|it| it.duration_ns().number().is_some()), "{capture}");
    capture.ranges().map(|range| range.path()).collect()
}

#[test]
fn passes_and_debug_groups_nest_whatever_the_flags() {
    for flags in [Flags::empty(), Flags::DEBUG | Flags::DISCARD_HAL_LABELS] {
        let app = App::with(flags, Detail::Labels, &Default::default());
        let capture = app.capture(Request::timing().label("first"), App::render);
        assert_eq!(paths(&capture), PATHS, "{flags:?}");
        assert_eq!((capture.label.as_deref(), &capture.skipped[..]), (Some("first"), &[][..]));
    }
}

/// With no debug group around passes, which would crash Mesa 22's lavapipe, profiled or not.
#[test]
fn labels_that_go_on_to_the_driver_are_ranges_too() {
    let app = App::with(Flags::DEBUG, Detail::Labels, &Default::default());
    let capture = app.capture(Request::timing(), |app| {
        let record = |it: &mut _| app.renderer.blur.record(&mut renderer::compute_pass(it, "blur"));
        app.queue.submit([app.encode(record)]);
    });
    assert_eq!(paths(&capture), ["blur"]);
}

#[test]
fn threads_encode_and_markers_and_uploads_do_no_harm() {
    let app = App::new();
    let usage = wgpu::BufferUsages::COPY_DST;
    let buffer = app.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage,
        mapped_at_creation: false,
    });
    let capture = app.capture(Request::timing(), |app| {
        let job = |name| {
            app.encode(|encoder| {
                encoder.insert_debug_marker("here");
                app.renderer.simulate.record(&mut renderer::compute_pass(encoder, name));
            })
        };
        app.queue.write_buffer(&buffer, 0, &[1; 4]);
        std::thread::scope(|threads| {
            let jobs = ["a", "b", "c", "d"].map(|name| threads.spawn(move || job(name)));
            app.queue.submit(jobs.map(|job| job.join().unwrap()));
        });
    });
    assert_eq!(paths(&capture), ["a", "b", "c", "d"]);
}

#[test]
fn the_device_has_its_own_features_and_limits_and_dispatches_have_their_size() {
    let required_features = wgpu::Features::TIMESTAMP_QUERY;
    let required_limits = wgpu::Limits { max_bind_groups: 6, ..Default::default() };
    let wanted =
        wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
    let app = App::with(Flags::empty(), Detail::Passes, &wanted);
    assert!(app.device.features().contains(required_features));
    assert_eq!(app.device.limits().max_bind_groups, 6);
    let capture = app.capture(Request::timing(), App::render);
    let size = capture.range("simulate").unwrap().command().unwrap().size();
    assert_eq!(size, Some([PARTICLE_GROUPS, 1, 1]));
}

#[test]
fn live_frames_lie_on_the_cpus_clock() {
    let app = App::new();
    let before = cpu_clock_ns().unwrap();
    app.profiler.start_live(Preset::Live);
    let frame = app.until(App::render, Profiler::poll_live);
    let start = frame.frame.cpu_start_ns().unwrap();
    assert!(before < start && start + frame.frame.elapsed_ns < cpu_clock_ns().unwrap());
    let rows = app.profiler.latest().unwrap().rows.clone();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &*row.path)), PATHS);
}

#[test]
fn the_device_and_its_profiler_end_in_either_order() {
    let App { device, queue, profiler, renderer, screen } = App::new();
    profiler.start_live(Request::timing());
    drop((device, queue, renderer, screen));
    profiler.end_frame();
    assert_eq!((profiler.status(), profiler.poll()), (Ok(()), None));

    let app = App::new();
    app.profiler.start_live(Request::timing());
    app.until(App::render, Profiler::latest);
    app.render();
    let App { device, queue, profiler, renderer, screen } = app;
    drop(profiler);
    let mut encoder = device.create_command_encoder(&Default::default());
    renderer.encode(&mut encoder, &screen);
    queue.submit([encoder.finish()]);
    assert!(device.poll(wgpu::PollType::wait_indefinitely()).unwrap().is_queue_empty());
}

#[test]
fn without_vulkan_it_is_inert_and_says_why() {
    let elsewhere =
        wgpu::InstanceDescriptor { backends: wgpu::Backends::GL, ..descriptor(Flags::empty()) };
    let (_, hook) = nvperf_wgpu::instance(elsewhere).unwrap();
    let other = adapter(&wgpu::Instance::new(descriptor(Flags::empty())));
    let (.., profiler) = hook.request_device(&other, &Default::default()).unwrap();
    assert!(matches!(profiler.status(), Err(Error::NotVulkan { .. })));

    profiler.request_capture(Request::timing().label("mine"));
    (0..3).for_each(|_| profiler.start_live(Preset::Live));
    profiler.end_frame();
    let failures = Vec::from_iter(std::iter::from_fn(|| profiler.poll()?.err()));
    assert_eq!(Vec::from_iter(failures.iter().map(|it| it.label.as_deref())), [Some("mine"), None]);
    assert!(failures[0].to_string().contains("only Vulkan"));

    let (_, hook) = nvperf_wgpu::instance(descriptor(Flags::empty())).unwrap();
    let (.., profiler) = hook.request_device(&other, &Default::default()).unwrap();
    assert_eq!(profiler.status(), Err(Error::NotIntercepted));
}

fn example(variables: &[(&str, &str)]) -> (bool, String) {
    let folder = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples");
    let output = Command::new(folder.join("passes")).envs(variables.iter().copied()).output();
    let output = output.expect("run `cargo build --examples` first");
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

#[test]
fn the_example_prints_its_passes_and_validation_is_silent() {
    let (succeeded, text) = example(&[
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_LOADER_DEBUG", "layer"),
    ]);
    assert!(
        succeeded && text.contains("Insert instance layer \"VK_LAYER_KHRONOS_validation"),
        "{text}"
    );
    assert!(!text.contains("Validation Error") && !text.contains("Validation Warning"), "{text}");
    assert!(PATHS.iter().all(|path| text.contains(path.rsplit('/').next().unwrap())), "{text}");
}

#[test]
fn the_example_says_when_vulkan_does_not_start() {
    let (succeeded, text) = example(&[
        ("WGPU_BACKEND", "vulkan"),
        ("VK_ICD_FILENAMES", "/absent.json"),
        ("VK_DRIVER_FILES", "/absent.json"),
    ]);
    assert!(!succeeded && text.contains("it does not start"), "{text}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_counters_read_the_true_counts() {
    let (groups, pixels) = ("sm__ctas_launched.sum", "pixel_threads");
    let capture = App::new().capture(Request::metrics([groups, pixels]), App::render);
    println!("{capture}");
    let (screen, shadows, tiles) = (SIDE * SIDE, SHADOW_SIDE * SHADOW_SIDE, (SIDE / 16).pow(2));
    let expected = [
        (PARTICLE_GROUPS, 0),
        (0, shadows + screen * 3 / 2),
        (0, shadows),
        (0, screen * 3 / 2),
        (0, screen),
        (0, screen / 2),
        (tiles, screen),
        (tiles, 0),
        (0, screen),
    ];
    assert_eq!(paths(&capture), PATHS);
    for (range, (true_groups, true_pixels)) in capture.ranges().zip(expected) {
        let read = [groups, pixels].map(|metric| range.value(metric).unwrap().exact());
        assert_eq!(read, [true_groups, true_pixels].map(|it| Some(it.into())), "{}", range.path());
        let has_changed = range.duration_ns().quality() == Quality::Estimated(Reason::WorkChanged);
        assert!(!has_changed, "{}", range.path());
    }
}
