//! One case, while it runs.

use std::fmt::{self, Display};
use std::io::Write;
use std::ops::Deref;

use ash::vk;

use super::bootstrap::Bootstrap;
use super::timer::Timer;
use super::{Bench, Error, Parameters, SweepCase};
use crate::Request;
use crate::capture::{Capture, Readings, SweepCounter};
use crate::report::summary;

/// What a benchmark gets for each case. It dereferences to the case's [`Parameters`].
pub struct Case<'a, 'p> {
    parameters: Parameters<'a>,
    bench: &'a Bench,
    timer: &'a mut Timer<'p>,
    log: &'a mut dyn Write,
    flops: Option<f64>,
    bytes: Option<f64>,
    request: Option<Request>,
    measured: Option<Measured>,
}

struct Measured {
    samples_ms: Vec<f64>,
    readings: Option<Readings>,
    counted: Option<Capture>,
}

impl<'a, 'p> Case<'a, 'p> {
    pub(super) fn new(
        parameters: Parameters<'a>,
        bench: &'a Bench,
        timer: &'a mut Timer<'p>,
        log: &'a mut dyn Write,
    ) -> Self {
        Self {
            parameters,
            bench,
            timer,
            log,
            flops: None,
            bytes: None,
            request: None,
            measured: None,
        }
    }

    /// Sets the floating-point operations of one run, which gives the case a rate in GFlop/s.
    pub fn flops(&mut self, operations: f64) -> &mut Self {
        self.flops = Some(operations);
        self
    }

    /// Sets the bytes that one run reads and writes, which gives the case a rate in GB/s.
    pub fn bytes(&mut self, bytes: f64) -> &mut Self {
        self.bytes = Some(bytes);
        self
    }

    /// Makes [`measure`](Self::measure) also collect these counters, in runs of their own.
    pub fn counters(&mut self, request: impl Into<Request>) -> &mut Self {
        self.request = Some(request.into());
        self
    }

    /// Writes a line to the sweep's log, if `--bench-std` was given.
    pub fn log(&mut self, line: impl Display) {
        if self.bench.shows_output {
            let _ = writeln!(self.log, "{line}");
        }
    }

    /// Warms up and times the work. For each run, `record` gets a command buffer that is recording
    /// outside any render pass, which is then submitted and waited for. Call this once a case.
    pub fn measure(&mut self, mut record: impl FnMut(vk::CommandBuffer)) -> Result<(), Error> {
        if self.measured.is_some() {
            return Err(Error::Gpu("measure was called twice in one case".into()));
        }
        for _ in 0..self.bench.warmup {
            self.timer.time_ms(&mut record)?;
        }
        let (samples_ms, readings) = self.timer.watched(|timer| {
            (0..self.bench.runs).map(|_| timer.time_ms(&mut record)).collect::<Result<_, _>>()
        });
        let samples_ms = samples_ms?;
        let counted = self.request.as_ref().map(|it| self.timer.capture(it, &mut record));
        self.measured = Some(Measured { samples_ms, readings, counted: counted.transpose()? });
        Ok(())
    }

    /// The result, and notes on what it lacks.
    pub(super) fn finish(self, bootstrap: &Bootstrap) -> Result<(SweepCase, Vec<String>), Error> {
        let Some(Measured { samples_ms, readings, counted }) = self.measured else {
            return Err(Error::Gpu(
                "the case returned without a successful call of measure".into(),
            ));
        };
        let rate = |amount: Option<f64>| {
            let amount = amount.filter(|amount| *amount > 0.0)?;
            bootstrap.estimate(samples_ms.iter().map(|ms| amount / (ms * 1e6)))
        };
        let mut notes = Vec::from_iter(counted.iter().flat_map(summary::notes));
        if self.request.is_some() && counted.is_none() {
            notes.push("Counters were not collected: ask for them before measure.".into());
        }
        let values = counted.iter().filter_map(Timer::range).flat_map(|range| range.values());
        let counters = values.map(|(column, value)| SweepCounter {
            name: column.name.clone(),
            unit: column.unit.clone(),
            value,
        });
        let case = SweepCase {
            command_line: self.parameters.to_string(),
            x: self.parameters.x().to_owned(),
            series: self.parameters.series(),
            time_ms: bootstrap.estimate(samples_ms.iter().copied()),
            gflops: rate(self.flops),
            gigabytes_per_second: rate(self.bytes),
            samples_ms,
            counters: counters.collect(),
            readings,
            raw_data: self.bench.raw_data.then(|| self.parameters.raw_data()),
            index: self.parameters.index,
        };
        Ok((case, notes))
    }
}

impl<'a> Deref for Case<'a, '_> {
    type Target = Parameters<'a>;

    fn deref(&self) -> &Parameters<'a> {
        &self.parameters
    }
}

impl fmt::Debug for Case<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Case({})", self.parameters)
    }
}
