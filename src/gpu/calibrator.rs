//! The GPU's clock beside the CPU's.

use std::cell::Cell;
use std::mem::transmute;

use ash::vk;

use super::queue::Queue;
use crate::capture::Calibration;
use crate::sdk::cpu_clock_ns;

/// Two clocks drift apart by some 10 us in this time.
const LIFETIME_NS: u64 = 250_000_000;
/// A thread can be held up in any one reading.
const READINGS: usize = 3;

#[derive(Default)]
pub(crate) struct Calibrator(Cell<Option<Calibration>>);

impl Calibrator {
    /// A recent calibration; `None` unless the device has the extension enabled.
    pub fn latest(&self, queue: &Queue) -> Option<Calibration> {
        let now = cpu_clock_ns()?;
        if self.0.get().is_none_or(|last| now.saturating_sub(last.cpu_ns) > LIFETIME_NS) {
            self.0.set((0..READINGS).filter_map(|_| read(queue)).min_by_key(|it| it.deviation_ns));
        }
        self.0.get()
    }
}

fn read(queue: &Queue) -> Option<Calibration> {
    let handles = queue.gpu.guard().ok()?;
    let (device, mut ticks) = (handles.device.handle(), 0);
    let info = vk::CalibratedTimestampInfoKHR::default().time_domain(vk::TimeDomainKHR::DEVICE);
    // SAFETY: the guard keeps the device alive, and both functions have this type.
    let (before, result, after) = unsafe {
        let names = [c"vkGetCalibratedTimestampsEXT", c"vkGetCalibratedTimestampsKHR"];
        let found = names
            .iter()
            .find_map(|it| handles.instance.get_device_proc_addr(device, it.as_ptr()))?;
        let get =
            transmute::<unsafe extern "system" fn(), vk::PFN_vkGetCalibratedTimestampsKHR>(found);
        (cpu_clock_ns()?, get(device, 1, &info, &mut ticks, &mut 0), cpu_clock_ns()?)
    };
    (result == vk::Result::SUCCESS).then(|| Calibration {
        gpu_ns: queue.clock().to_ns(ticks),
        cpu_ns: before.midpoint(after),
        deviation_ns: (after - before).div_ceil(2),
    })
}
