//! A valid program made from a seed, under validation. What it prints depends on every dispatch
//! having run once, and in order.
//!
//! Each of its threads repeats a frame of a few submits. On the fake they have a queue each, and
//! present; lavapipe has only one for all.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use nvperf::ash::khr;
use nvperf::ash::vk::{self, CommandBufferUsageFlags as Usage, PipelineStageFlags as Stage};
use nvperf::intercept::{self, Options, Profiler};
use nvperf::{Request, Sdk};
use nvperf_fake::Fake;
use nvperf_scene::{Adapter, Buffer, CommandPool, DeviceOptions, Gpu, Kernel};
use rand::prelude::*;

use super::plan::{Gate, Plan, Recording, Submit, Thread, Wait};

const GROUPS: &str = "sm__ctas_launched.sum";
const FOLD: &str = "
    @group(0) @binding(0) var<storage, read_write> sum: array<u32>;
    @compute @workgroup_size(1)
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
        if id.x == 0u { sum[0] = sum[0] * 31u + groups.x; }
    }";

#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Lavapipe,
    Fake,
    /// The fake, through the layer's hooks, with one capture after another.
    Intercepted,
}

pub fn play(seed: u64, machine: Machine) {
    let random = &mut StdRng::seed_from_u64(seed);
    let fake = (machine != Machine::Lavapipe).then(Fake::default);
    let (devices, destroys_the_last) = (random.random_range(1..=2), random.random());
    for device in 1..=devices {
        let plan = Plan::new(random, fake.is_some());
        eprintln!("{plan:?}");
        let mut options = super::lavapipe().validation(true).without_hazard_checks();
        if let Some(fake) = &fake {
            options = unsafe { options.loader(fake.path()) };
        }
        if machine == Machine::Intercepted {
            options = options.through(intercept::entry);
        }
        let features = DeviceOptions::default().timeline_semaphore(true).synchronization2(true);
        let gpu = Adapter::new(&options).unwrap().open(&features.async_queues(true)).unwrap();
        let profiler = fake.as_ref().filter(|_| machine == Machine::Intercepted).map(|fake| {
            let sdk = unsafe { Sdk::load_from(fake.path()) }.unwrap();
            let options = Options::default().sdk(sdk).hold(true);
            let options =
                if seed.is_multiple_of(2) { options.keep_improving(true) } else { options };
            Profiler::new(gpu.device.handle(), options).unwrap()
        });
        let (messages, has_ended) = (gpu.messages.clone(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            profiler.as_ref().map(|it| scope.spawn(|| measure(it, plan.is_live, &has_ended)));
            println!("{:?}", run(&gpu, &plan));
            has_ended.store(true, Ordering::Relaxed);
        });
        if device < devices || destroys_the_last {
            drop(gpu)
        } else {
            std::mem::forget(gpu)
        }
        messages.assert_none();
        fake.iter().for_each(|fake| assert_eq!(fake.state().violations, [""; 0]));
    }
}

/// Says how many counts were exact. Each must be its dispatch's size.
fn measure(profiler: &Profiler, is_live: bool, has_ended: &AtomicBool) {
    let request = Request::metrics([GROUPS]);
    if is_live {
        profiler.start_live(&request)
    } else {
        profiler.request_capture(&request)
    }
    while !has_ended.load(Ordering::Relaxed) {
        let Some(capture) = profiler.poll() else {
            // This is what moves on to the next request.
            profiler.progress();
            std::thread::sleep(std::time::Duration::from_millis(1));
            continue;
        };
        let capture = capture.unwrap();
        // It says so if it could not see the other queue's work from after its end.
        let is_blind = capture.unwatched.contains(&nvperf::Reason::GraphicsWork);
        for range in capture.ranges().filter(|_| !(is_blind && capture.rhythm.is_stretch)) {
            let count = range.value(GROUPS).and_then(|it| it.exact());
            if let Some((count, size)) = count.zip(range.command().and_then(|it| it.size())) {
                assert_eq!(count, f64::from(size[0]), "{capture}");
                eprintln!("an exact count");
            }
        }
        profiler.request_capture(&request);
    }
}

fn run(gpu: &Gpu, plan: &Plan) -> Vec<u32> {
    let second = if plan.is_second_queue_compute { gpu.compute_queue } else { gpu.second_queue };
    let (first, other) = (Mutex::new(gpu.queue), second.map(|it| Mutex::new(it.queue)));
    let families = [gpu.family, second.map_or(gpu.family, |it| it.family)];
    let queues = [&first, other.as_ref().unwrap_or(&first)].into_iter().zip(families);
    let sums = Vec::from_iter(plan.threads.iter().map(|_| gpu.buffer(4, 1).unwrap()));
    let semaphores = [(); 5].map(|()| super::timeline(gpu));
    std::thread::scope(|scope| {
        for (number, (thread, (queue, family))) in plan.threads.iter().zip(queues).enumerate() {
            let [gate, done, handoff] = [2 * number, 2 * number + 1, 4].map(|at| semaphores[at]);
            let (sum, is_first) = (&sums[number], number == 0);
            let worker = Worker { gpu, thread, queue, family, sum, gate, done, handoff, is_first };
            scope.spawn(move || unsafe { worker.run(plan) });
        }
    });
    unsafe {
        gpu.device.device_wait_idle().unwrap();
        semaphores.into_iter().for_each(|it| gpu.device.destroy_semaphore(it, None));
    }
    sums.iter().map(|sum| sum.read().unwrap()[0]).collect()
}

struct Worker<'a> {
    gpu: &'a Gpu,
    thread: &'a Thread,
    queue: &'a Mutex<vk::Queue>,
    family: u32,
    sum: &'a Buffer,
    /// Signalled by the host, by each submit, and by the end of each of the first thread's frames.
    gate: vk::Semaphore,
    done: vk::Semaphore,
    handoff: vk::Semaphore,
    is_first: bool,
}

/// Each submit has a primary and a secondary command buffer.
struct Objects {
    buffers: Vec<[vk::CommandBuffer; 2]>,
    are_new: bool,
    _pool: CommandPool,
    kernel: Kernel,
}

impl Worker<'_> {
    unsafe fn objects(&self) -> Objects {
        let pool = self.gpu.command_pool_for(self.family).unwrap();
        let pair = |_| [pool.primary().unwrap(), pool.secondary().unwrap()];
        let buffers = Vec::from_iter(self.thread.submits.iter().map(pair));
        unsafe {
            buffers.iter().flatten().for_each(|&it| self.gpu.end(it).unwrap());
            let kernel = self.gpu.kernel(FOLD, &[self.sum], <_>::default()).unwrap();
            Objects { buffers, are_new: true, _pool: pool, kernel }
        }
    }

    unsafe fn run(&self, plan: &Plan) {
        let (device, submits) = (&self.gpu.device, &self.thread.submits);
        let swapchains = khr::swapchain::Device::new(&self.gpu.instance, device);
        unsafe {
            let event = |_| device.create_event(&<_>::default(), None).unwrap();
            let (events, mut objects) = (Vec::from_iter(submits.iter().map(event)), self.objects());
            let mut value = 0;
            for frame in 0..=plan.frames {
                if frame == self.thread.renewal {
                    objects = self.objects();
                }
                let count = if frame < plan.frames { submits.len() } else { plan.last_submits };
                let submits = &submits[..count.min(submits.len())];
                self.submit_frame(submits, &objects, &events, frame, value);
                (value, objects.are_new) = (value + submits.len() as u64, false);
                if self.is_first {
                    self.submit(&[], None, (self.handoff, frame + 1), false);
                }
                self.wait(value);
                if self.thread.presents {
                    let chain = [vk::Handle::from_raw(1)];
                    let info = vk::PresentInfoKHR::default().swapchains(&chain).image_indices(&[0]);
                    swapchains.queue_present(*self.queue.lock().unwrap(), &info).unwrap();
                }
                events.iter().for_each(|&it| device.reset_event(it).unwrap());
            }
            events.into_iter().for_each(|it| device.destroy_event(it, None));
        }
    }

    /// `before` is how many submits earlier frames have had.
    unsafe fn submit_frame(
        &self,
        submits: &[Submit],
        objects: &Objects,
        events: &[vk::Event],
        frame: u64,
        before: u64,
    ) {
        let (device, mut opened) = (&self.gpu.device, 0);
        let mut open_gates = |end: usize| unsafe {
            for (at, &event) in events.iter().enumerate().take(end).skip(opened) {
                let info = vk::SemaphoreSignalInfo::default().semaphore(self.gate);
                device.signal_semaphore(&info.value(before + at as u64 + 1)).unwrap();
                device.set_event(event).unwrap();
                opened = at + 1;
            }
        };
        for (at, submit) in submits.iter().enumerate() {
            let (value, commands) = (before + at as u64 + 1, objects.buffers[at][0]);
            let wait = match submit.gate {
                Gate::Semaphore(_) => Some((self.gate, value)),
                Gate::OtherQueue => Some((self.handoff, frame + 1)),
                _ => None,
            };
            let times =
                1 + usize::from(submit.recording == Recording::Once(Usage::SIMULTANEOUS_USE));
            unsafe {
                self.record(submit, objects, at, events[at]);
                self.submit(&[commands; 2][..times], wait, (self.done, value), submit.is_submit2);
            }
            let is_due = |(earlier, it): (usize, &Submit)| matches!(it.gate, Gate::Semaphore(delay) | Gate::Event(delay) if earlier + delay == at);
            open_gates(submits[..=at].iter().enumerate().rposition(is_due).map_or(0, |it| it + 1));
        }
        open_gates(submits.len());
    }

    unsafe fn record(&self, submit: &Submit, objects: &Objects, at: usize, event: vk::Event) {
        let (device, [primary, secondary]) = (&self.gpu.device, objects.buffers[at]);
        let record = |commands, recording, contents: &dyn Fn()| unsafe {
            let (Recording::EachFrame(usage) | Recording::Once(usage)) = recording;
            if objects.are_new || recording == Recording::EachFrame(usage) {
                let inherited = vk::CommandBufferInheritanceInfo::default();
                let info = vk::CommandBufferBeginInfo::default().inheritance_info(&inherited);
                device.begin_command_buffer(commands, &info.flags(usage)).unwrap();
                self.gpu.barrier(commands);
                objects.kernel.dispatch(commands, [submit.groups, 1, 1]);
                self.gpu.barrier(commands);
                contents();
                self.gpu.end(commands).unwrap();
            }
        };
        submit.secondary.into_iter().for_each(|recording| record(secondary, recording, &|| ()));
        record(primary, submit.recording, &|| unsafe {
            if let Gate::Event(_) = submit.gate {
                let all = Stage::ALL_COMMANDS;
                device.cmd_wait_events(primary, &[event], Stage::HOST, all, &[], &[], &[]);
            }
            submit
                .secondary
                .iter()
                .for_each(|_| device.cmd_execute_commands(primary, &[secondary]));
        });
    }

    unsafe fn submit(
        &self,
        buffers: &[vk::CommandBuffer],
        wait: Option<(vk::Semaphore, u64)>,
        signal: (vk::Semaphore, u64),
        is_submit2: bool,
    ) {
        let (device, queue) = (&self.gpu.device, self.queue.lock().unwrap());
        if is_submit2 {
            let info = |(semaphore, value)| {
                let info = vk::SemaphoreSubmitInfo::default().semaphore(semaphore).value(value);
                info.stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            };
            let entry = |&it| vk::CommandBufferSubmitInfo::default().command_buffer(it);
            let (wait, signals) = (wait.map(info), [info(signal)]);
            let entries = Vec::from_iter(buffers.iter().map(entry));
            let batch = vk::SubmitInfo2::default()
                .wait_semaphore_infos(wait.as_slice())
                .command_buffer_infos(&entries)
                .signal_semaphore_infos(&signals);
            return unsafe { device.queue_submit2(*queue, &[batch], vk::Fence::null()) }.unwrap();
        }
        let ((wait, awaited), stage) = (wait.unzip(), wait.map(|_| Stage::ALL_COMMANDS));
        let (signals, signalled) = ([signal.0], [signal.1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(awaited.as_slice())
            .signal_semaphore_values(&signalled);
        let batch = vk::SubmitInfo::default()
            .wait_semaphores(wait.as_slice())
            .wait_dst_stage_mask(stage.as_slice())
            .command_buffers(buffers)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        unsafe { device.queue_submit(*queue, &[batch], vk::Fence::null()) }.unwrap()
    }

    unsafe fn wait(&self, value: u64) {
        let (device, semaphores, values) = (&self.gpu.device, [self.done], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        unsafe {
            match self.thread.wait {
                Wait::Semaphore => device.wait_semaphores(&info, u64::MAX).unwrap(),
                Wait::QueueIdle => device.queue_wait_idle(*self.queue.lock().unwrap()).unwrap(),
                Wait::Poll => {
                    while device.get_semaphore_counter_value(self.done).unwrap() < value {
                        std::thread::yield_now();
                    }
                }
            }
        }
    }
}
