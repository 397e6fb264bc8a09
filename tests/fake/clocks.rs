//! Locking the clocks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nvperf::capture::ClockState;
use nvperf::sdk::ClockLevel;
use nvperf::{Engine, sys};

use crate::stage::{Stage, several_passes};

const SET: &str = "NVPW_Device_SetClockSetting";

#[test]
fn each_guard_restores_the_state_before_it() {
    let mut stage = Stage::new(Engine::Sampled);
    let device = stage.device();
    let base = device.lock_clocks(ClockLevel::Base).unwrap();
    assert_eq!(stage.expect_a_right_capture().device.clocks, ClockState::LockedToBase);

    let panicked = catch_unwind(AssertUnwindSafe(|| {
        let _boost = device.lock_clocks(ClockLevel::Boost).unwrap();
        std::panic::resume_unwind(Box::new(device.clock_state().unwrap()));
    }));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&ClockState::LockedToBoost));
    assert_eq!(device.clock_state(), Ok(ClockState::LockedToBase));

    drop(base);
    assert_eq!(device.clock_state(), Ok(ClockState::Unlocked));
}

#[test]
fn failures_to_lock_and_to_restore_are_errors() {
    let stage = Stage::new(Engine::Sampled);
    let device = stage.device();
    for function in ["NVPW_Device_GetClockStatus", SET] {
        stage.fail(function, 0, sys::NVPA_STATUS_INSUFFICIENT_PRIVILEGE);
        assert!(device.lock_clocks(ClockLevel::Base).unwrap_err().to_string().contains(function));
        assert_eq!(device.clock_state(), Ok(ClockState::Unlocked));
    }
    stage.fail(SET, 1, sys::NVPA_STATUS_ERROR);
    assert!(device.lock_clocks(ClockLevel::Base).unwrap().restore().is_err());

    // A drop has nobody to tell, and must not panic.
    stage.fail(SET, 1, sys::NVPA_STATUS_ERROR);
    drop(device.lock_clocks(ClockLevel::Boost).unwrap());
    assert_eq!(stage.state().failed.len(), 4);
}

#[test]
fn one_profiler_goes_from_sampled_to_native_and_back_and_leaves_the_clocks_alone() {
    let mut stage = Stage::new(Engine::Sampled);
    for engine in [Engine::Sampled, Engine::Native, Engine::Sampled, Engine::Native, Engine::Native]
    {
        stage.rig.request = several_passes(engine);
        assert_eq!(stage.expect_a_right_capture().engine, engine);
    }
    assert_eq!(stage.state().count(SET), 0);
}
