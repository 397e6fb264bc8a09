//! Programs whose frames are hard to find. Each frame dispatches 7 and 11 workgroups.

use nvperf::ash::{ext, khr, vk};
use nvperf_scene::{Adapter, DeviceOptions, Gpu};

const FRAMES: usize = 40;

pub fn play(shape: &str) {
    let has_windows = shape.contains("window");
    let surfaces =
        [khr::surface::NAME, ext::headless_surface::NAME].into_iter().filter(|_| has_windows);
    let adapter =
        Adapter::new(&super::lavapipe().extensions(surfaces.chain([ext::debug_utils::NAME])))
            .unwrap();
    let extensions = [
        (shape == "boundary").then_some(ext::frame_boundary::NAME),
        has_windows.then_some(khr::swapchain::NAME),
    ];
    let gpu = adapter
        .open(&DeviceOptions::default().extensions(extensions.into_iter().flatten()))
        .unwrap();
    let (works, device) = ([7, 11].map(|groups| gpu.tiny(groups).unwrap()), &gpu.device);
    let run =
        |at: usize| gpu.submit_and_wait(|commands| unsafe { works[at].record(commands) }).unwrap();
    let repeat = |frame: &dyn Fn(usize)| (0..FRAMES).for_each(frame);
    match shape {
        "stray" => repeat(&|frame| {
            run(0);
            (frame * frame % 7 == 1).then(|| gpu.submit_and_wait(|_| ()).unwrap());
            run(1);
        }),
        "span" => {
            let labels = ext::debug_utils::Device::new(&gpu.instance, device);
            let label = vk::DebugUtilsLabelEXT::default().label_name(c"outer");
            repeat(&|_| unsafe {
                gpu.submit_and_wait(|it| {
                    (labels.cmd_begin_debug_utils_label(it, &label), works[0].record(it))
                })
                .unwrap();
                // The longest pause is no place to cut.
                std::thread::sleep(std::time::Duration::from_millis(5));
                run(1);
                gpu.submit_and_wait(|it| labels.cmd_end_debug_utils_label(it)).unwrap();
            })
        }
        "query" => unsafe {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
            let queries = device.create_query_pool(&info.query_count(FRAMES as u32), None).unwrap();
            let pool = gpu.command_pool().unwrap();
            repeat(&|frame| {
                let (commands, query) = (pool.primary().unwrap(), frame as u32);
                device.cmd_reset_query_pool(commands, queries, query, 1);
                works.iter().for_each(|work| work.record(commands));
                device.cmd_write_timestamp(
                    commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    queries,
                    query,
                );
                gpu.end(commands).unwrap();
                let buffers = [commands];
                let batch = vk::SubmitInfo::default().command_buffers(&buffers);
                device.queue_submit(gpu.queue, &[batch], vk::Fence::null()).unwrap();
                let wait = vk::QueryResultFlags::WAIT;
                device.get_query_pool_results(queries, query, &mut [0_u32], wait).unwrap();
            });
            device.device_wait_idle().unwrap();
        },
        // Too few submits for a cycle.
        "boundary" => {
            let mut feature = vk::PhysicalDeviceFrameBoundaryFeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut feature);
            unsafe { gpu.instance.get_physical_device_features2(gpu.physical, &mut features) };
            assert!(
                gpu.has_extension(ext::frame_boundary::NAME) && feature.frame_boundary == vk::TRUE
            );
            for _ in 0..7 {
                _ = (run(0), run(1));
                let mut end =
                    vk::FrameBoundaryEXT::default().flags(vk::FrameBoundaryFlagsEXT::FRAME_END);
                let batch = vk::SubmitInfo::default().push_next(&mut end);
                unsafe { device.queue_submit(gpu.queue, &[batch], vk::Fence::null()) }.unwrap();
            }
        }
        "loading" => {
            repeat(&|_| _ = (run(0), gpu.tiny(1)));
            repeat(&|_| _ = (run(0), run(1)));
        }
        "two-windows" => {
            let windows = [window(&gpu), window(&gpu)];
            repeat(&|_| (0..2).for_each(|at| _ = (run(at), windows[at]())));
        }
        "idle-window" => {
            window(&gpu)();
            repeat(&|_| _ = (run(0), run(1)));
        }
        _ => panic!("no such shape"),
    }
}

/// Gives the call that presents it.
fn window(gpu: &Gpu) -> impl Fn() {
    let surfaces = ext::headless_surface::Instance::new(&gpu.entry, &gpu.instance);
    let swapchains = khr::swapchain::Device::new(&gpu.instance, &gpu.device);
    let info = vk::SwapchainCreateInfoKHR::default()
        .surface(unsafe { surfaces.create_headless_surface(&<_>::default(), None) }.unwrap())
        .min_image_count(4)
        .image_format(vk::Format::B8G8R8A8_UNORM)
        .image_extent(vk::Extent2D { width: 8, height: 8 })
        .image_array_layers(1)
        .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
        .pre_transform(vk::SurfaceTransformFlagsKHR::IDENTITY)
        .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
        .present_mode(vk::PresentModeKHR::FIFO);
    let chain = [unsafe { swapchains.create_swapchain(&info, None) }.unwrap()];
    move || unsafe {
        let fence = gpu.device.create_fence(&<_>::default(), None).unwrap();
        let image = swapchains.acquire_next_image(chain[0], u64::MAX, <_>::default(), fence);
        let images = [image.unwrap().0];
        let info = vk::PresentInfoKHR::default().swapchains(&chain).image_indices(&images);
        swapchains.queue_present(gpu.queue, &info).unwrap();
    }
}
