//! Which raw counters each config has, so that a metric has a value only where all of its are.

use std::collections::{BTreeSet, HashMap};
use std::ffi::CString;

use crate::outcome::{Outcome, rule};

pub(crate) type RequestKey = (usize, u8, u8, u16);
pub(crate) type Counters = BTreeSet<CString>;

#[derive(Default)]
pub(crate) struct Configs {
    /// By the address of a config that is being built.
    pub building: HashMap<usize, Counters>,
    pub of_image: HashMap<Vec<u8>, Counters>,
    /// Those that the sampler was given, by their bit.
    programmed: Vec<Counters>,
    pub of_metric: HashMap<RequestKey, Counters>,
}

impl Configs {
    /// The bit of a config image; none for one of the older interface.
    pub fn program(&mut self, image: &[u8]) -> Outcome<u64> {
        let Some(counters) = self.of_image.get(image) else { return Ok(0) };
        if !self.programmed.contains(counters) {
            self.programmed.push(counters.clone());
        }
        let bit = self.programmed.iter().take_while(|other| *other != counters).count();
        rule(bit < 64, "the fake plays up to 64 of the sampler's configs").map(|()| 1 << bit)
    }

    /// Whether the configs with these bits hold a metric's counters. With none, nothing is known.
    pub fn hold(&self, bits: u64, metric: RequestKey) -> bool {
        let configs = || self.programmed.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
        let is_held = |counter| configs().any(|(_, config)| config.contains(counter));
        bits == 0 || self.of_metric[&metric].iter().all(is_held)
    }
}
