//! An intercepted queue, which the program and the profiler share.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use crate::gpu;
use crate::sync::{Held, rank, read};

pub(super) struct Queue {
    pub own: gpu::Queue,
    pub index: u32,
    /// From 1, in the order that the program asked for them.
    pub number: u32,
    pub can_be_profiled: bool,
    /// The program's calls read it: they keep apart by themselves. The profiler's submits from any
    /// other call write it, and never wait for it.
    in_use: RwLock<()>,
}

impl Queue {
    pub fn new(own: gpu::Queue, index: u32, number: u32) -> Self {
        let can_be_profiled = own.gpu.facts.can_profile(own.family);
        Self { own, index, number, can_be_profiled, in_use: RwLock::default() }
    }

    /// For the length of one of the program's calls on it.
    pub fn enter(&self) -> (RwLockReadGuard<'_, ()>, Held) {
        (read(&self.in_use), Held::new(rank::QUEUE_CALL))
    }

    /// The queue, unless the program is in a call on it.
    pub fn borrow(&self) -> Option<RwLockWriteGuard<'_, ()>> {
        match self.in_use.try_write() {
            Err(TryLockError::Poisoned(guard)) => Some(guard.into_inner()),
            result => result.ok(),
        }
    }
}
