//! The monitor, on a sysfs tree and an NVML stand-in that the tests build.

use std::time::Duration;

use ash::vk;
use nvperf::capture::{Readings, Throttle};
use nvperf::monitor::{Error, GpuEvent, Monitor, PciAddress, Sensor};
use nvperf_scene::{Adapter, DeviceChoice, DeviceOptions, Gpu, InstanceOptions};

use crate::sysfs::Card;

const FAST: Duration = Duration::from_micros(200);
const NEVER: Duration = Duration::MAX;
const PATIENCE: Duration = Duration::from_secs(60);

fn medians(readings: &Readings) -> Vec<Option<f64>> {
    Sensor::ALL.iter().map(|sensor| readings.get(*sensor).map(|read| read.median)).collect()
}

pub fn lavapipe() -> Gpu {
    let options = InstanceOptions::default().device(DeviceChoice::Lavapipe).validation(true);
    let options_of_device = DeviceOptions::default().timeline_semaphore(true);
    Adapter::new(&options).unwrap().open(&options_of_device).unwrap()
}

/// Lets every open window of a fast monitor see the card as it is now.
fn let_it_read(monitor: &Monitor) {
    for _ in 0..3 {
        std::thread::sleep(FAST);
        monitor.start().stop().unwrap();
    }
}

#[test]
fn the_shortest_window_reads_every_amd_sensor_once() {
    let card = Card::new();
    let readings = card.monitor(NEVER).start().stop().unwrap();
    assert_eq!(readings.samples, 1);
    assert_eq!(
        medians(&readings),
        [54.0, 71.5, 2105.0, 1000.0, 960.0, 186.0, 1450.0, 40.0].map(Some)
    );
    assert_eq!(readings.throttling.as_ref().unwrap().count, 1);
    assert!(readings.warnings().is_empty());
}

#[test]
fn absent_and_failing_sensors_are_missing_and_leave_the_others() {
    let card = Card::new();
    for file in ["temp1_input", "temp1_label", "power1_average", "../../gpu_metrics"] {
        std::fs::remove_file(card.path(file)).unwrap();
    }
    card.set("power1_input", "90500000");
    card.set("freq2_input", "");
    card.set("../../pp_dpm_socclk", "S: 19Mhz *\n0: 480Mhz\n");
    card.set("fan1_input", "0");
    card.set("pwm1", "N/A");
    let readings = card.monitor(NEVER).start().stop().unwrap();
    let expected = [None, Some(71.5), Some(2105.0), None, Some(19.0), Some(90.5), Some(0.0), None];
    assert_eq!(medians(&readings), expected);
    assert_eq!(readings.missing().last(), Some((Sensor::FanDuty, "pwm1 holds no number")));
    assert_eq!(readings.throttling, None);
    assert_eq!(readings.to_string().matches("missing").count(), 3);
}

#[test]
fn a_thermal_bit_counts_only_near_its_own_limit() {
    let (edge, hotspot, memory, regulator) = (1 << 35, 1 << 36, 1 << 34, 1 << 38);
    for (status, [file, degrees], expected) in [
        (hotspot, ["temp2_input", "44"], &[][..]),
        (hotspot, ["temp2_input", "99"], &[]),
        (hotspot, ["temp2_input", "104"], &[Throttle::Thermal]),
        (hotspot, ["temp1_input", "99"], &[]),
        (hotspot | 1, ["temp2_input", "44"], &[Throttle::Power]),
        (edge | hotspot | memory, ["temp2_input", "44"], &[]),
        (edge | hotspot, ["temp1_input", "99"], &[Throttle::Thermal]),
        (memory, ["temp3_input", "106"], &[Throttle::Thermal]),
        // Nothing speaks against these.
        (regulator, ["temp2_input", "44"], &[Throttle::Thermal]),
        (hotspot, ["temp2_crit", "65535"], &[Throttle::Thermal]),
    ] {
        let card = Card::new();
        let limits = [["temp1_crit", "100"], ["temp2_crit", "110"], ["temp3_crit", "108"]];
        for [file, degrees] in limits.into_iter().chain([["temp3_input", "60"], [file, degrees]]) {
            card.set(file, format!("{degrees}000\n"));
        }
        card.throttle(status);
        let throttling = card.monitor(NEVER).start().stop().unwrap().throttling.unwrap();
        assert!(throttling.reasons.keys().eq(expected), "{status:x} {file} {degrees}");
    }
}

#[test]
fn a_number_that_no_sensor_can_have_is_left_out_with_the_reason() {
    let read = |files: &[(&str, &str)]| {
        let card = Card::new();
        files.iter().for_each(|(file, text)| card.set(file, text));
        card.monitor(NEVER).start().stop().unwrap()
    };
    let rated = ("fan1_max", "3300");
    for (files, sensor, reason) in [
        (&[("fan1_input", "65535"), rated][..], Sensor::FanSpeed, "the fan's most is 3300"),
        (&[("fan1_input", "9000"), rated], Sensor::FanSpeed, "9000 RPM"),
        (&[("fan1_input", "65535"), ("fan1_max", "0")], Sensor::FanSpeed, "65535 RPM"),
        (&[("fan1_input", "-1")], Sensor::FanSpeed, "-1 RPM"),
        (&[("pwm1", "256")], Sensor::FanDuty, "0 to 255"),
        (&[("temp1_input", "511000")], Sensor::EdgeTemperature, "511 °C"),
        (&[("temp2_input", "-273150")], Sensor::HotspotTemperature, "-273 °C"),
        (&[("freq1_input", "65535000000")], Sensor::GraphicsClock, "65535 MHz"),
        (&[("../../pp_dpm_socclk", "0: 65535Mhz *")], Sensor::SocClock, "65535 MHz"),
        (&[("power1_average", "4294967295")], Sensor::Power, "4295 W"),
    ] {
        let readings = read(files);
        let [(missing, why)] = readings.missing().collect::<Vec<_>>()[..] else {
            panic!("{reason}")
        };
        assert!(missing == sensor && why.contains(reason), "{why}");
        assert!(readings.to_string().contains(reason));
    }
    let sound = read(&[("fan1_input", "3450"), rated, ("power1_input", "65535000000")]);
    assert_eq!(medians(&sound)[5..7], [Some(186.0), Some(3450.0)]);
}

#[test]
fn a_window_sees_throttling_moved_clocks_and_only_its_own_time() {
    let card = Card::new();
    let monitor = card.monitor(FAST);
    let whole = monitor.start();
    let_it_read(&monitor);
    card.set("freq1_input", "1500000000");
    card.set("temp1_input", "broken");
    card.throttle(1 << 36);
    let_it_read(&monitor);
    let late = monitor.start().stop().unwrap();
    let whole = whole.stop().unwrap();

    let clock = whole.get(Sensor::GraphicsClock).unwrap();
    assert_eq!((clock.min, clock.max, clock.count), (1500.0, 2105.0, whole.samples));
    let edge = whole.get(Sensor::EdgeTemperature).unwrap();
    assert!(edge.count < whole.samples && edge.min == 54.0 && edge.mean == 54.0);
    let warnings = whole.warnings();
    assert!(warnings[0].starts_with("the card throttled (temperature limit)"), "{warnings:?}");
    assert_eq!(warnings[1..], ["the graphics clock moved between 1500 and 2105 MHz"]);
    assert_eq!(late.get(Sensor::GraphicsClock).unwrap().max, 1500.0);
}

#[test]
fn dropping_the_monitor_ends_its_thread_at_once_and_keeps_what_was_read() {
    let card = Card::new();
    let monitor = card.monitor(NEVER);
    let window = monitor.start();
    monitor.start().stop().unwrap();
    assert!(!window.is_finished());
    drop(monitor);
    assert!(window.is_finished());
    assert_eq!(window.wait(NEVER).unwrap().samples, 1);
}

#[test]
fn a_timeline_semaphore_opens_and_closes_a_window() {
    let (card, gpu) = (Card::new(), lavapipe());
    let monitor = card.monitor(FAST);
    let mut kind =
        vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
    // SAFETY: the semaphore is destroyed after the last window.
    unsafe {
        let semaphore = gpu.device.create_semaphore(&info, None).unwrap();
        let at = |value| GpuEvent::timeline(&gpu.instance, &gpu.device, semaphore, value).unwrap();
        let reach = |value, hertz: &str| {
            let (values, semaphores) = ([value], [semaphore]);
            let mut to =
                vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
            let submit =
                vk::SubmitInfo::default().signal_semaphores(&semaphores).push_next(&mut to);
            gpu.device.queue_submit(gpu.queue, &[submit], vk::Fence::null()).unwrap();
            gpu.device.queue_wait_idle(gpu.queue).unwrap();
            let_it_read(&monitor);
            card.set("freq1_input", hertz);
            let_it_read(&monitor);
        };
        let window = monitor.between(at(2), at(3));
        reach(1, "1000000000");
        reach(2, "1100000000");
        assert!(!window.is_finished());
        reach(3, "1200000000");
        let clock = window.wait(PATIENCE).unwrap().get(Sensor::GraphicsClock).unwrap();
        assert_eq!((clock.min, clock.max), (1000.0, 1100.0));

        assert_eq!(monitor.between(at(1), at(2)).wait(PATIENCE).unwrap().samples, 1);
        assert!(matches!(monitor.until(at(9)).wait(FAST), Err(Error::TimedOut)));
        assert!(matches!(monitor.between(at(8), at(9)).stop(), Err(Error::NotStarted)));
        gpu.device.destroy_semaphore(semaphore, None);
    }
    gpu.messages.assert_none();
}

#[test]
fn a_fence_closes_a_window() {
    let (card, gpu) = (Card::new(), lavapipe());
    let monitor = card.monitor(FAST);
    let (work, pool) = (gpu.fma(64, 1000).unwrap(), gpu.command_pool().unwrap());
    let commands = pool.primary().unwrap();
    // SAFETY: the fence is submitted and outlives the window; the work outlives the fence.
    unsafe {
        work.record(commands);
        gpu.end(commands).unwrap();
        let fence = gpu.submit(&[commands]).unwrap();
        let window = monitor.until(GpuEvent::fence(&gpu.device, fence.handle()));
        assert!(window.wait(PATIENCE).unwrap().samples >= 1);
        assert_eq!(gpu.device.get_fence_status(fence.handle()), Ok(true));
    }
    gpu.messages.assert_none();
}

#[test]
fn nvml_is_read_for_the_card_at_the_address() {
    let card = Card::new();
    let library = crate::compile("cc", "fake_nvml.c", &["-shared", "-fPIC"], card.root.path());
    // SAFETY: the library has NVML's signatures.
    let builder = unsafe { Monitor::builder().sysfs(card.root.path()).nvml_library(library) };
    let monitor = builder.clone().open("00000000:65:00.0".parse().unwrap()).unwrap();
    let readings = monitor.start().stop().unwrap();
    let expected = [Some(61.0), None, Some(1980.0), None, None, Some(312.5), None, None];
    assert_eq!(medians(&readings), expected);
    assert!(readings.missing().last().unwrap().1.contains("4294967295 %, which no card can have"));
    assert!(readings.throttling.unwrap().reasons.keys().eq(&[Throttle::Power]));

    let message = builder.open("66:00.0".parse().unwrap()).unwrap_err().to_string();
    assert!(message.contains("answers at 0000:66:00.0. NVML: "), "{message}");
}

#[test]
fn a_software_device_and_a_bad_address_are_errors() {
    let gpu = lavapipe();
    // SAFETY: the handles are live, and the instance is of Vulkan 1.3.
    let opened = unsafe { Monitor::builder().open_device(&gpu.instance, gpu.physical) };
    assert!(matches!(opened, Err(Error::NoAddress(_))));
    for text in ["", "01:00", "0:100:00.0", "../01:00.0"] {
        assert!(text.parse::<PciAddress>().is_err(), "{text}");
    }
}
