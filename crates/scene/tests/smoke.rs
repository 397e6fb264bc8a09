//! Every workload on lavapipe, under the validation layer.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each test waits before its objects drop")]

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use nvperf_scene::{
    Adapter, DeviceChoice, DeviceOptions, Error, Fault, Gpu, InstanceOptions, Rendering, Sound,
    Triangle,
};

fn lavapipe() -> InstanceOptions {
    InstanceOptions::default().device(DeviceChoice::Lavapipe)
}

fn validated(options: DeviceOptions, test: impl FnOnce(&Gpu)) {
    let gpu = Adapter::new(&lavapipe().validation(true)).unwrap().open(&options).unwrap();
    let messages = gpu.messages.clone();
    test(&gpu);
    drop(gpu);
    messages.assert_none();
}

fn statistic(gpu: &Gpu, which: Statistic, record: impl FnOnce(vk::CommandBuffer)) -> u64 {
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::PIPELINE_STATISTICS)
        .pipeline_statistics(which)
        .query_count(1);
    let (device, mut count) = (&gpu.device, [0_u64]);
    unsafe {
        let pool = device.create_query_pool(&info, None).unwrap();
        gpu.submit_and_wait(|commands| {
            device.cmd_reset_query_pool(commands, pool, 0, 1);
            device.cmd_begin_query(commands, pool, 0, <_>::default());
            record(commands);
            device.cmd_end_query(commands, pool, 0);
        })
        .unwrap();
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        device.get_query_pool_results(pool, 0, &mut count, flags).unwrap();
        device.destroy_query_pool(pool, None);
    }
    count[0]
}

#[test]
fn workloads_launch_the_threads_that_they_state() {
    validated(DeviceOptions::default().pipeline_statistics(true), |gpu| {
        let workloads = [
            (gpu.tiny(7), 7),
            (gpu.tiny(65536), 65536),
            (gpu.copy(1 << 20), 256),
            (gpu.fma(3, 100), 3),
            (gpu.l2(5, 9), 5),
            (gpu.low_occupancy(10), 128),
        ];
        for (work, groups) in workloads {
            let work = work.unwrap();
            assert_eq!((work.groups(), work.threads()), (groups, groups * 256));
            let threads = statistic(gpu, Statistic::COMPUTE_SHADER_INVOCATIONS, |cb| unsafe {
                work.record(cb)
            });
            assert_eq!(threads, groups * 256);
        }
        assert_eq!(gpu.fma(4096, 4000).unwrap().fma_count(), 4_194_304_000);
    });
}

#[test]
fn vulkan_1_0_without_validation_runs_frames_in_flight() {
    let adapter = Adapter::new(&lavapipe().api_version(vk::API_VERSION_1_0)).unwrap();
    let gpu = adapter.open(&DeviceOptions::default()).unwrap();
    let (tiny, copy) = (gpu.tiny(3).unwrap(), gpu.copy(3 * 4096).unwrap());
    let [source, destination] = copy.kernel().buffers() else { panic!("a copy has two buffers") };
    assert_ne!(source.read().unwrap(), destination.read().unwrap());
    let mut frames = gpu.frames(3).unwrap();
    for _ in 0..7 {
        unsafe { frames.submit(|cb| [&tiny, &copy].map(|work| work.record(cb))) }.unwrap();
    }
    frames.wait().unwrap();
    assert_eq!(source.read().unwrap(), destination.read().unwrap());
}

#[test]
fn the_triangle_covers_every_pixel_in_every_kind_of_pass() {
    let options = DeviceOptions::default().multiview(true).dynamic_rendering(true);
    validated(options.timeline_semaphore(true).pipeline_statistics(true), |gpu| {
        for rendering in [Rendering::RenderPass, Rendering::Multiview, Rendering::Dynamic] {
            let triangle = gpu.triangle(rendering).unwrap();
            let vertices = statistic(gpu, Statistic::VERTEX_SHADER_INVOCATIONS, |cb| unsafe {
                triangle.record(cb)
            });
            assert_eq!(vertices, Triangle::VERTICES * u64::from(triangle.views()));
            // The first view only: lavapipe 22.3 leaves the second layer empty.
            let covered = || {
                let picture = triangle.read().unwrap();
                picture.rgba.chunks(4).take(512 * 512).filter(|pixel| pixel[2] == 255).count()
                    as u64
            };
            let all = Triangle::PIXELS;
            gpu.submit_and_wait(|cb| (0..2).for_each(|_| unsafe { triangle.record(cb) })).unwrap();
            assert_eq!(covered(), all, "{rendering:?}");

            let pool = gpu.command_pool().unwrap();
            gpu.submit_and_wait(|cb| unsafe {
                let secondary = triangle.secondary(&pool).unwrap();
                triangle.draw(secondary);
                gpu.end(secondary).unwrap();
                triangle.begin_for_secondaries(cb);
                gpu.device.cmd_execute_commands(cb, &[secondary]);
                triangle.end(cb);
            })
            .unwrap();
            assert_eq!(covered(), all, "{rendering:?}, secondary");
        }
    });
}

#[test]
fn validation_sees_hazards_and_leaks() {
    let gpu = Adapter::new(&lavapipe().validation(true)).unwrap();
    let gpu = gpu.open(&DeviceOptions::default()).unwrap();
    let messages = gpu.messages.clone();
    let (tiny, copy) = (gpu.tiny(1).unwrap(), gpu.copy(4096).unwrap());
    gpu.submit_and_wait(|cb| unsafe { [&tiny, &tiny, &copy, &copy].map(|work| work.record(cb)) })
        .unwrap();
    messages.assert_none();
    gpu.submit_and_wait(|cb| unsafe {
        copy.record(cb);
        gpu.device.cmd_fill_buffer(cb, copy.kernel().buffers()[0].handle(), 0, 4, 0);
    })
    .unwrap();
    assert!(messages.take().concat().contains("SYNC-HAZARD"));
    unsafe { gpu.device.create_fence(&Default::default(), None) }.unwrap();
    drop((tiny, copy, gpu));
    assert!(messages.take().concat().contains("VUID-vkDestroyDevice"));
}

#[test]
fn impossible_requests_are_errors() {
    validated(DeviceOptions::default(), |gpu| {
        for work in [gpu.copy(0), gpu.copy(4097), gpu.copy(1 << 40), gpu.tiny(65537)] {
            assert!(matches!(work, Err(Error::Unsupported(_))));
        }
        assert!(matches!(gpu.triangle(Rendering::Multiview), Err(Error::Unsupported(_))));
    });
    assert!(matches!(nvperf_scene::compile_wgsl("fn main( {"), Err(Error::Shader(_))));
    let absent = DeviceOptions::default().extensions([c"VK_EXT_absent"]);
    let error = Adapter::new(&lavapipe()).unwrap().open(&absent).err().unwrap();
    assert!(error.to_string().contains("VK_EXT_absent"));
}

#[test]
fn the_demo_draws_the_same_galaxy_in_every_frame() {
    validated(DeviceOptions::default(), |gpu| {
        let demo = gpu.demo().unwrap();
        let draw = |frames| {
            gpu.submit_and_wait(|cb| (0..frames).for_each(|_| unsafe { demo.record(cb) })).unwrap();
            demo.read().unwrap()
        };
        let picture = draw(1);
        assert!(picture == draw(2));
        let red = |x: u32, y: u32| picture.rgba[4 * (y * picture.width + x) as usize];
        assert!(red(picture.width / 2, picture.height / 2) > 240 && red(0, 0) < 60);

        let mut png = Vec::new();
        picture.write_png(&mut png).unwrap();
        assert!(png.starts_with(b"\x89PNG"));
    });
}

#[test]
fn each_planted_fault_computes_what_its_twin_does() {
    validated(DeviceOptions::default(), |gpu| {
        for &fault in Fault::ALL {
            let [faulty, fixed] = gpu.plant(fault, 128).unwrap().map(|work| {
                work.run(|_| (), |_, ()| ()).unwrap();
                work.results().unwrap()
            });
            assert!(faulty == fixed && faulty.last() != Some(&0), "{fault:?}");
        }
        for &kernel in Sound::ALL {
            let work = gpu.sound(kernel, 128).unwrap();
            work.run(|_| (), |_, ()| ()).unwrap();
            assert!(!work.results().unwrap().contains(&0), "{kernel:?}");
        }
        assert!(matches!(gpu.plant(Fault::LongTail, 3), Err(Error::Unsupported(_))));
    });
}
