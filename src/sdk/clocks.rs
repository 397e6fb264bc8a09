//! Reading and locking a GPU's clocks.

use super::{NvidiaDevice, call};
use crate::Result;
use crate::capture::ClockState;
use crate::error::log_failure;
use crate::sync::lock;
use crate::sys::{self, Part};

/// The speed to lock clocks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockLevel {
    /// The base clocks of the rated power, which the card can hold indefinitely.
    Base,
    /// The boost clocks. Needs a 2025 library or newer.
    Boost,
}

/// Keeps a GPU's clocks locked. Dropping it, also in a panic, restores the earlier state.
#[derive(Debug)]
#[must_use = "the clocks are restored when the guard is dropped"]
pub struct ClockGuard {
    device: NvidiaDevice,
    previous: Option<ClockState>,
}

impl NvidiaDevice {
    /// Whether the clocks are locked.
    #[doc(alias = "NVPW_Device_GetClockStatus")]
    pub fn clock_state(&self) -> Result<ClockState> {
        // SAFETY: the index is valid.
        let found = unsafe {
            call!(self.sdk, NVPW_Device_GetClockStatus_Params { deviceIndex: self.index() })
        }?;
        let state = match (found.clockStatus, found.clockLevel) {
            (sys::NVPW_DEVICE_CLOCK_STATUS_LOCKED, sys::NVPW_DEVICE_CLOCK_LEVEL_TURBO_BOOST) => {
                ClockState::LockedToBoost
            }
            (
                sys::NVPW_DEVICE_CLOCK_STATUS_LOCKED
                | sys::NVPW_DEVICE_CLOCK_STATUS_LOCKED_TO_RATED_TDP,
                _,
            ) => ClockState::LockedToBase,
            (
                sys::NVPW_DEVICE_CLOCK_STATUS_UNLOCKED
                | sys::NVPW_DEVICE_CLOCK_STATUS_BOOST_ENABLED
                | sys::NVPW_DEVICE_CLOCK_STATUS_BOOST_DISABLED,
                _,
            ) => ClockState::Unlocked,
            _ => ClockState::Unknown,
        };
        lock(&self.sdk.0.clock_states).insert(self.index(), state);
        Ok(state)
    }

    /// The state as it was last asked for or set in this process. NVIDIA's library leaks two file
    /// descriptors each time that it is asked.
    pub(crate) fn last_clock_state(&self) -> Result<ClockState> {
        let known = lock(&self.sdk.0.clock_states).get(&self.index()).copied();
        known.map_or_else(|| self.clock_state(), Ok)
    }

    /// Locks the clocks of the whole GPU, for every process, so that timings repeat.
    ///
    /// A process that is killed or aborts cannot restore them.
    #[doc(alias = "NVPW_Device_SetClockSetting")]
    pub fn lock_clocks(&self, level: ClockLevel) -> Result<ClockGuard> {
        self.sdk.require(Part::Clocks)?;
        let previous = Some(self.clock_state()?);
        self.set_clocks(match level {
            ClockLevel::Base => ClockState::LockedToBase,
            ClockLevel::Boost => ClockState::LockedToBoost,
        })?;
        Ok(ClockGuard { device: self.clone(), previous })
    }

    fn set_clocks(&self, state: ClockState) -> Result<()> {
        let setting = match state {
            ClockState::LockedToBase => sys::NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_RATED_TDP,
            ClockState::LockedToBoost => sys::NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_TURBO_BOOST,
            ClockState::Unlocked | ClockState::Unknown => sys::NVPW_DEVICE_CLOCK_SETTING_DEFAULT,
        };
        lock(&self.sdk.0.clock_states).remove(&self.index());
        // SAFETY: the index is valid.
        unsafe {
            call!(
                self.sdk,
                NVPW_Device_SetClockSetting_Params {
                    deviceIndex: self.index(),
                    clockSetting: setting
                }
            )
        }
        .map(drop)
    }
}

impl ClockGuard {
    /// Restores the earlier state now, and says whether that worked.
    pub fn restore(mut self) -> Result<()> {
        self.restore_once()
    }

    fn restore_once(&mut self) -> Result<()> {
        self.previous.take().map_or(Ok(()), |state| self.device.set_clocks(state))
    }
}

impl Drop for ClockGuard {
    fn drop(&mut self) {
        log_failure(self.restore_once());
    }
}
