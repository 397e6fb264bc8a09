//! Which raw counters each config has, so that a metric has a value only where all of its are.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{CStr, CString};
use std::slice;

use crate::evaluation::RequestKey;
use crate::host;
use crate::state::{Outcome, lock, rule};
use crate::sys::*;

type Counters = BTreeSet<CString>;

#[derive(Default)]
pub(crate) struct Configs {
    /// By the address of a config that is being built.
    building: HashMap<usize, Counters>,
    of_image: HashMap<Vec<u8>, Counters>,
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

pub(crate) unsafe fn add(p: &mut NVPW_RawCounterConfig_AddRawCounters_Params) -> Outcome {
    host::pass_on(p)?;
    let requests = slice::from_raw_parts(p.pRawCounterRequests, p.numRawCounterRequests);
    let names = requests.iter().map(|request| CStr::from_ptr(request.pRawCounterName).to_owned());
    lock().configs.building.entry(p.pRawCounterConfig as usize).or_default().extend(names);
    Ok(())
}

pub(crate) unsafe fn image(p: &mut NVPW_RawCounterConfig_GetConfigImage_Params) -> Outcome {
    host::pass_on(p)?;
    if !p.pBuffer.is_null() {
        let configs = &mut lock().configs;
        let counters = configs.building[&(p.pRawCounterConfig as usize)].clone();
        let image = slice::from_raw_parts(p.pBuffer, p.bytesCopied).to_vec();
        configs.of_image.entry(image).or_default().extend(counters);
    }
    Ok(())
}

pub(crate) unsafe fn destroy(p: &mut NVPW_RawCounterConfig_Destroy_Params) -> Outcome {
    lock().configs.building.remove(&(p.pRawCounterConfig as usize));
    host::destroy(p, |p| p.pRawCounterConfig as usize)
}

/// The raw counters that a metric is computed from.
pub(crate) unsafe fn dependencies(
    evaluator: *mut NVPW_MetricsEvaluator,
    request: *const NVPW_MetricEvalRequest,
) -> Counters {
    const MOST: usize = 1024;
    let mut names = [std::ptr::null(); MOST];
    let mut block = NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
        structSize: NVPW_MetricsEvaluator_GetMetricRawDependencies_Params_STRUCT_SIZE,
        pMetricsEvaluator: evaluator,
        pMetricEvalRequests: request,
        numMetricEvalRequests: 1,
        metricEvalRequestStructSize: NVPW_MetricEvalRequest_STRUCT_SIZE,
        metricEvalRequestStrideSize: size_of::<NVPW_MetricEvalRequest>(),
        ppRawDependencies: names.as_mut_ptr(),
        numRawDependencies: MOST,
        ..Default::default()
    };
    let found = host::pass_on(&mut block).map_or(0, |()| block.numRawDependencies);
    names[..found].iter().map(|&name| CStr::from_ptr(name).to_owned()).collect()
}
