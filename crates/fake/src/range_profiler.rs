//! The range profiler's session. A pass finishes only once a thread has serviced it.

use std::collections::VecDeque;
use std::ffi::{CStr, c_void};
use std::slice;
use std::sync::{Arc, Condvar, MutexGuard, PoisonError};
use std::time::Duration;

use ash::vk::{self, Handle};

use crate::outcome::{Failure, Outcome, rule};
use crate::pass::{Config, Pass, RANGE_TRACE_BYTES, Session};
use crate::state::{DEVICE_INDEX, State, lock};
use crate::sys::*;
use crate::timeline::Command;
use crate::{device, host};

/// Signals that a pass was submitted or serviced, or that the session ended.
static CHANGED: Condvar = Condvar::new();
const FOR_EVER: u32 = u32::MAX;

pub(crate) fn session(state: &mut State, queue: *mut c_void) -> Outcome<&mut Session> {
    let session = state.range_profiler.as_mut().filter(|session| session.queue == queue as usize);
    session.ok_or(Failure::Violation("needs a session on this queue"))
}

pub(crate) unsafe fn check_in_place(config: &Config) -> Outcome {
    let now = slice::from_raw_parts(config.address as *const u8, config.bytes.len());
    rule(now == config.bytes, "the config must stay in place until its passes are decoded")
}

/// Returns the state, and whether time ran out.
fn wait_while(
    state: MutexGuard<'static, State>,
    milliseconds: u32,
    waiting: impl FnMut(&mut State) -> bool,
) -> (MutexGuard<'static, State>, bool) {
    let limit = Duration::from_millis(milliseconds.into());
    let (state, waited) =
        CHANGED.wait_timeout_while(state, limit, waiting).unwrap_or_else(PoisonError::into_inner);
    (state, waited.timed_out())
}

pub(crate) fn trace_size(p: &mut NVPW_VK_Profiler_CalcTraceBufferSize_Params) -> Outcome {
    p.traceBufferSize = p.maxRangesPerPass * (RANGE_TRACE_BYTES + p.avgRangeNameLength);
    Ok(())
}

pub(crate) fn begin_session(p: &mut NVPW_VK_Profiler_Queue_BeginSession_Params) -> Outcome {
    let mut state = lock();
    state.check_device(DEVICE_INDEX)?;
    let handles = [p.instance, p.physicalDevice, p.device, p.queue];
    device::check_handles(&handles, [p.pfnGetInstanceProcAddr, p.pfnGetDeviceProcAddr])?;
    let sizes = [p.numTraceBuffers, p.traceBufferSize, p.maxRangesPerPass];
    rule(!sizes.contains(&0), "trace buffers and ranges must be more than 0")?;
    state.timeline.check_queue_thread()?;
    if state.range_profiler.is_some() {
        return Err(Failure::Status(NVPA_STATUS_INVALID_OBJECT_STATE));
    }
    state.check_counters_free(state.settings.range_profiler)?;
    state.service_saw_the_end = false;
    state.range_profiler = Some(Session {
        queue: p.queue as usize,
        trace_buffers: p.numTraceBuffers,
        trace_bytes: p.traceBufferSize,
        max_ranges: p.maxRangesPerPass,
        next: None,
        open: None,
        undecoded: VecDeque::new(),
    });
    Ok(())
}

pub(crate) fn end_session(p: &mut NVPW_VK_Profiler_Queue_EndSession_Params) -> Outcome {
    let mut state = lock();
    session(&mut state, p.queue)?;
    rule(p.timeout != FOR_EVER, "the wait must have a bound")?;
    state.timeline.check_queue_thread()?;
    // Without a service thread nothing will change, so the wait is cut short.
    let limit = if state.settings.stalled || state.service_threads == 0 { 20 } else { p.timeout };
    let (mut state, expired) = wait_while(state, limit.min(p.timeout), |state| {
        state.range_profiler.as_ref().is_some_and(Session::needs_service)
    });
    p.timeoutExpired = expired.into();
    state.range_profiler = None;
    CHANGED.notify_all();
    // Tearing a session down takes time, in which its service thread runs on.
    drop(state);
    std::thread::sleep(Duration::from_millis(3));
    Ok(())
}

pub(crate) fn service(p: &mut NVPW_VK_Queue_ServicePendingGpuOperations_Params) -> Outcome {
    let mut state = lock();
    rule(!state.service_saw_the_end, "a session that has ended must not be serviced again")?;
    rule(p.timeout == FOR_EVER && p.numOperations == 0, "one call must serve the whole session")?;
    // The session may end before its thread gets here.
    session(&mut state, p.queue).map_err(|_| Failure::Status(NVPA_STATUS_INVALID_OBJECT_STATE))?;
    state.service_threads += 1;
    let mut left = if p.numOperations == 0 { u32::MAX } else { p.numOperations };
    let (mut state, expired) = wait_while(state, p.timeout, |state| {
        let Some(session) = &mut state.range_profiler else { return false };
        for pass in session.undecoded.iter_mut().filter(|pass| !pass.serviced) {
            if left > 0 && !state.settings.stalled {
                (pass.serviced, left) = (true, left - 1);
                CHANGED.notify_all();
            }
        }
        left > 0
    });
    state.service_threads -= 1;
    state.service_saw_the_end = state.range_profiler.is_none();
    p.timeoutExpired = expired.into();
    Ok(())
}

pub(crate) unsafe fn set_config(p: &mut NVPW_VK_Profiler_Queue_SetConfig_Params) -> Outcome {
    let passes = host::passes(p.pConfig)?;
    rule(p.minNestingLevel >= 1 && p.numNestingLevels >= 1, "nesting levels start at 1")?;
    let first = usize::from(p.minNestingLevel);
    let levels = first..=first + usize::from(p.numNestingLevels) - 1;
    let level = usize::from(p.targetNestingLevel);
    rule(p.passIndex == 0 && level == first, "replays in the application start at the first")?;
    let mut state = lock();
    state.timeline.check_queue_thread()?;
    let session = session(&mut state, p.queue)?;
    rule(session.open.is_none(), "the config cannot change inside a pass")?;
    let bytes = slice::from_raw_parts(p.pConfig, p.configSize).to_vec();
    let config = Config { address: p.pConfig as usize, bytes, passes, levels };
    session.next = Some((Arc::new(config), p.passIndex, level));
    Ok(())
}

pub(crate) unsafe fn begin_pass(p: &mut NVPW_VK_Profiler_Queue_BeginPass_Params) -> Outcome {
    let mut state = lock();
    state.timeline.check_queue_thread()?;
    let session = session(&mut state, p.queue)?;
    rule(session.open.is_none(), "passes cannot nest")?;
    rule(session.undecoded.len() < session.trace_buffers, "a trace buffer must be free")?;
    let (config, index, level) =
        session.next.clone().ok_or(Failure::Violation("a config must be set first"))?;
    check_in_place(&config)?;
    session.open = Some(Pass::new(config, index, level));
    Ok(())
}

pub(crate) fn end_pass(p: &mut NVPW_VK_Profiler_Queue_EndPass_Params) -> Outcome {
    let mut state = lock();
    state.timeline.check_queue_thread()?;
    let session = session(&mut state, p.queue)?;
    let pass = session.open.take().ok_or(Failure::Violation("a pass must be open"))?;
    let config = &pass.config;
    let (index, level) = if pass.level < *config.levels.end() {
        (pass.index, pass.level + 1)
    } else {
        ((pass.index + 1) % config.passes, *config.levels.start())
    };
    (p.passIndex, p.targetNestingLevel) = (index, level as u16);
    p.allPassesSubmitted = pass.is_last().into();
    session.next = Some((config.clone(), index, level));
    session.undecoded.push_back(pass);
    CHANGED.notify_all();
    Ok(())
}

fn record(buffer: *mut c_void, command: Command) -> Outcome {
    let buffer = vk::CommandBuffer::from_raw(buffer as u64);
    let mut state = lock();
    state.check_device(DEVICE_INDEX)?;
    rule(state.timeline.recorded.contains_key(&buffer), "the command buffer must have begun")?;
    state.timeline.record(buffer, command);
    Ok(())
}

pub(crate) unsafe fn push(p: &mut NVPW_VK_Profiler_CommandBuffer_PushRange_Params) -> Outcome {
    rule(!p.pRangeName.is_null(), "the name must not be null")?;
    let name = CStr::from_ptr(p.pRangeName).to_bytes();
    rule([0, name.len()].contains(&p.rangeNameLength), "the length must be 0 or strlen")?;
    record(p.commandBuffer, Command::Push(name.to_vec()))
}

pub(crate) fn pop(p: &mut NVPW_VK_Profiler_CommandBuffer_PopRange_Params) -> Outcome {
    record(p.commandBuffer, Command::Pop)
}
