//! The loop over the cases.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::{Duration, Instant};

use super::bootstrap::Bootstrap;
use super::timer::Timer;
use super::{Bench, Case, Error, Sweep};
use crate::VulkanProfiler;
use crate::capture::{Sensor, SweepCase, SweepFailure};
use crate::files::shown;
use crate::text::Printable;
use crate::text::numbers::counted;

type Cause = Box<dyn std::error::Error + Send + Sync>;

const DEFAULT_OUTPUT: &str = "a.json";

impl Bench {
    /// Calls `benchmark` once for each case, and saves the results as the command line says.
    /// Progress and warnings go to `log`.
    ///
    /// The first case that fails or panics ends the sweep; the finished ones are saved.
    ///
    /// # Safety
    /// The profiler's queue is used by nothing else during [`Case::measure`]. What that call's
    /// closure records is valid for that queue, and all that it uses outlives the call.
    pub unsafe fn run(
        &self,
        profiler: &mut VulkanProfiler,
        log: &mut dyn Write,
        mut benchmark: impl FnMut(&mut Case<'_, '_>) -> Result<(), Cause>,
    ) -> Result<Sweep, Error> {
        // SAFETY: the caller's promise.
        let mut timer = unsafe { Timer::new(profiler) }?;
        let bootstrap = Bootstrap::new(self.runs, self.seed);
        let mut sweep = self.empty_sweep(&timer);
        let mut output = Output::new(self, log);
        for parameters in self.cases() {
            output.progress(self, &sweep);
            let mut case = Case::new(parameters, self, &mut timer, output.log);
            case.log(Printable(&parameters.to_string()));
            let ran = catch_unwind(AssertUnwindSafe(|| benchmark(&mut case)));
            let ran = ran.unwrap_or_else(|panic| Err(panic_message(&*panic).into()));
            match ran.and_then(|()| Ok(case.finish(&bootstrap)?)) {
                Ok((case, notes)) => {
                    if let Some(time) = case.time_ms.filter(|_| self.shows_output) {
                        let _ = writeln!(output.log, "  {:.6} ms", time.median);
                    }
                    sweep.add_case(case, notes);
                    output.checkpoint(&sweep)?;
                }
                Err(cause) => {
                    let command_line = parameters.to_string();
                    sweep.fail_case(command_line.clone(), cause.to_string());
                    output.finish(self, &sweep)?;
                    return Err(Error::CaseFailed { command_line, cause, finished: sweep.into() });
                }
            }
        }
        output.finish(self, &sweep)?;
        Ok(sweep)
    }

    fn empty_sweep(&self, timer: &Timer<'_>) -> Sweep {
        let x_values =
            self.x.map_or_else(|| vec![String::new()], |x| self.options[x].values.clone());
        Sweep {
            date: chrono::Local::now().format("%a %b %e %T %Y").to_string(),
            tool: Some(("nvperf".into(), env!("CARGO_PKG_VERSION").into())),
            gpu: timer.gpu_facts(),
            command_line: self.command_line.clone(),
            cases_left: self.case_count(),
            x_values,
            ..Sweep::default()
        }
    }
}

impl Sweep {
    /// Adds the next case, and those of its notes that are new.
    fn add_case(&mut self, case: SweepCase, notes: Vec<String>) {
        if let Some(clock) = case.readings.as_ref().and_then(|it| it.get(Sensor::GraphicsClock)) {
            self.gpu.insert("clockrate".into(), clock.max.to_string());
        }
        self.cases.push(case);
        self.cases_left -= 1;
        for note in notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// Ends the sweep at a case that failed.
    fn fail_case(&mut self, command_line: String, cause: String) {
        self.failure = Some(SweepFailure { command_line, cause });
        self.x_values.truncate(self.cases.len());
    }
}

fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
    format!("it panicked: {}", text.unwrap_or("no message"))
}

/// The file and the log. A log that cannot be written stops nothing.
struct Output<'a> {
    path: Option<&'a Path>,
    log: &'a mut dyn Write,
    next_save: Instant,
    percent_shown: Option<usize>,
}

impl<'a> Output<'a> {
    fn new(bench: &'a Bench, log: &'a mut dyn Write) -> Self {
        let mut path = bench.output.as_deref();
        if path.is_none() && bench.x.is_some() {
            let _ = writeln!(log, "warning: no --bench-o, so the results go to {DEFAULT_OUTPUT}");
            path = Some(Path::new(DEFAULT_OUTPUT));
        }
        Self { path, log, next_save: Instant::now(), percent_shown: None }
    }

    fn progress(&mut self, bench: &Bench, sweep: &Sweep) {
        let (done, all) = (sweep.cases().len(), sweep.cases().len() + sweep.cases_left);
        let percent = 100 * done / all;
        if !bench.shows_output && all > 1 && self.percent_shown.replace(percent) != Some(percent) {
            let _ =
                write!(self.log, "\r{percent:3}% of {all} cases").and_then(|()| self.log.flush());
        }
    }

    /// Saves after the first case, so that a bad path fails early, and then for at most a
    /// twentieth of the time. A pipe gets only the final results.
    fn checkpoint(&mut self, sweep: &Sweep) -> Result<(), Error> {
        let began = Instant::now();
        let is_stream = |path: &&Path| path.exists() && !path.is_file() && !path.is_dir();
        if let Some(path) = self.path.filter(|path| !is_stream(path) && began >= self.next_save) {
            sweep.save(path).inspect_err(|_| _ = writeln!(self.log))?;
            self.next_save = began + (20 * began.elapsed()).min(Duration::from_secs(60));
        }
        Ok(())
    }

    /// With no finished case, an earlier file is worth more than an empty one.
    fn finish(&mut self, bench: &Bench, sweep: &Sweep) -> Result<(), Error> {
        self.progress(bench, sweep);
        if self.percent_shown.is_some() {
            let _ = writeln!(self.log);
        }
        if let Some(path) = self.path.filter(|_| !sweep.cases().is_empty()) {
            sweep.save(path)?;
            let cases = counted(sweep.cases().len() as u64, "case", "cases");
            let _ = writeln!(self.log, "saved {cases} to {}", shown(path));
        }
        Ok(())
    }
}
