//! Listing and describing a chip's metrics.

use std::fmt;

use super::evaluator::REQUEST_SIZE;
use super::{MetricRequest, MetricsEvaluator};
use crate::sdk::{c_slice, c_string, call};
use crate::{Result, sys};

/// The three kinds of metric, which differ in the suffixes that their names take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MetricKind {
    /// A count. Takes `.sum`, `.avg`, `.min` or `.max`, then perhaps a rate such as `.per_second`.
    Counter,
    /// A quotient. Takes `.ratio`, `.pct` or `.max_rate`.
    Ratio,
    /// How near a unit's busiest part is to its peak. Takes `.avg.pct_of_peak_sustained_elapsed`.
    Throughput,
}

impl MetricKind {
    const ALL: [(MetricKind, u32); 3] = [
        (MetricKind::Counter, sys::NVPW_METRIC_TYPE_COUNTER),
        (MetricKind::Ratio, sys::NVPW_METRIC_TYPE_RATIO),
        (MetricKind::Throughput, sys::NVPW_METRIC_TYPE_THROUGHPUT),
    ];

    /// The suffix that most often completes a base name of this kind.
    pub(crate) fn usual_suffix(self) -> &'static str {
        match self {
            MetricKind::Counter => ".sum",
            MetricKind::Ratio => ".ratio",
            MetricKind::Throughput => ".avg.pct_of_peak_sustained_elapsed",
        }
    }
}

impl fmt::Display for MetricKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            MetricKind::Counter => "counter",
            MetricKind::Ratio => "ratio",
            MetricKind::Throughput => "throughput",
        })
    }
}

/// An entry of a chip's catalogue.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MetricInfo {
    /// The base name, without a suffix.
    pub name: String,
    /// Which suffixes it takes.
    pub kind: MetricKind,
    /// The unit of [`full_name`](Self::full_name).
    pub unit: String,
    /// NVIDIA's description.
    pub description: String,
}

impl MetricInfo {
    /// The name with its usual suffix, ready to be requested.
    pub fn full_name(&self) -> String {
        format!("{}{}", self.name, self.kind.usual_suffix())
    }
}

impl MetricsEvaluator {
    /// Every metric of the chip.
    pub fn catalogue(&self) -> Result<Vec<MetricInfo>> {
        let describe = |(name, kind): (String, MetricKind)| {
            let request = self.request(&format!("{name}{}", kind.usual_suffix()))?;
            Ok(MetricInfo {
                name,
                kind,
                unit: self.unit(&request)?,
                description: self.description(&request)?,
            })
        };
        self.base_names()?.into_iter().map(describe).collect()
    }

    pub(super) fn base_names(&self) -> Result<Vec<(String, MetricKind)>> {
        let mut all = Vec::new();
        for (kind, code) in MetricKind::ALL {
            // SAFETY: the library returns offsets of C strings in a block that it owns.
            unsafe {
                let names = call!(
                    self.origin.sdk,
                    NVPW_MetricsEvaluator_GetMetricNames_Params {
                        pMetricsEvaluator: self.handle,
                        metricType: code as u8,
                    }
                )?;
                let offsets = c_slice(names.pMetricNameBeginIndices, names.numMetrics);
                all.extend(offsets.iter().map(|&at| (c_string(names.pMetricNames.add(at)), kind)));
            }
        }
        Ok(all)
    }

    /// NVIDIA's description of a metric.
    pub fn description(&self, request: &MetricRequest) -> Result<String> {
        self.origin.check("the metric", &request.origin)?;
        let (sdk, index) = (&self.origin.sdk, request.raw.metricIndex);
        // SAFETY: the index is one of this chip's, for its kind; the description is a C string.
        unsafe {
            Ok(c_string(match u32::from(request.raw.metricType) {
                sys::NVPW_METRIC_TYPE_COUNTER => {
                    call!(
                        sdk,
                        NVPW_MetricsEvaluator_GetCounterProperties_Params {
                            pMetricsEvaluator: self.handle,
                            counterIndex: index,
                        }
                    )?
                    .pDescription
                }
                sys::NVPW_METRIC_TYPE_RATIO => {
                    call!(
                        sdk,
                        NVPW_MetricsEvaluator_GetRatioMetricProperties_Params {
                            pMetricsEvaluator: self.handle,
                            ratioMetricIndex: index,
                        }
                    )?
                    .pDescription
                }
                _ => {
                    call!(
                        sdk,
                        NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params {
                            pMetricsEvaluator: self.handle,
                            throughputMetricIndex: index,
                        }
                    )?
                    .pDescription
                }
            }))
        }
    }

    /// A metric's unit, such as `bytes/second` or `percent`. Empty if it has none.
    pub fn unit(&self, request: &MetricRequest) -> Result<String> {
        self.origin.check("the metric", &request.origin)?;
        let sdk = &self.origin.sdk;
        let mut factors = [sys::NVPW_DimUnitFactor::default(); 16];
        // SAFETY: the request is this chip's, and the array has the length given.
        let found = unsafe {
            call!(
                sdk,
                NVPW_MetricsEvaluator_GetMetricDimUnits_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricEvalRequest: &raw const request.raw,
                    metricEvalRequestStructSize: REQUEST_SIZE,
                    pDimUnits: factors.as_mut_ptr(),
                    numDimUnits: factors.len(),
                    dimUnitFactorStructSize: sys::NVPW_DimUnitFactor_STRUCT_SIZE,
                }
            )
        }?;
        let (mut above, mut below) = (Vec::new(), String::new());
        for factor in factors.iter().take(found.numDimUnits) {
            // SAFETY: the unit came from the library, and its names are C strings.
            let (singular, plural) = unsafe {
                let names = call!(
                    sdk,
                    NVPW_MetricsEvaluator_DimUnitToString_Params {
                        pMetricsEvaluator: self.handle,
                        dimUnit: factor.dimUnit,
                    }
                )?;
                (c_string(names.pSingularName), c_string(names.pPluralName))
            };
            let power = match factor.exponent.unsigned_abs() {
                1 => String::new(),
                power => format!("^{power}"),
            };
            match factor.exponent {
                _ if singular == "unitless" => {}
                1.. => above.push(plural + &power),
                _ => below += &format!("/{singular}{power}"),
            }
        }
        if above.is_empty() && !below.is_empty() {
            above.push("1".into());
        }
        Ok(above.join("*") + &below)
    }
}
