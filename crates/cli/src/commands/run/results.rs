//! Showing and storing what the layers send, once nothing better is to come.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use nvperf::intercept::{Awaited, FrameEnd};
use nvperf::{Capture, Sdk};
use nvperf_layer::folder::{Folder, Kind, Status, source_of};

use super::Arguments;
use super::launch::is_set;
use super::out::Out;
use crate::exit::Outcome;
use crate::{output, progress};

/// How long a stretch waits for a frame to replace it. One that comes later still does.
const PATIENCE: Duration = Duration::from_secs(10);

/// A process, and its number for one device's answer to one request.
type Source = (u32, usize);

struct Pending {
    capture: Capture,
    since: Instant,
    is_final: bool,
}

pub struct Results<'a> {
    arguments: &'a Arguments,
    folder: &'a Folder,
    out: Out,
    /// The progress line, or the live table. It is gone while there is nothing to wait for.
    line: Option<ProgressBar>,
    said: HashSet<String>,
    pub statuses: Vec<Status>,
    pending: BTreeMap<Source, Pending>,
    /// The newest live frame of each device.
    live: BTreeMap<Source, Capture>,
    /// In the order of their files, and whether each is a stretch.
    stored: Vec<(Source, bool)>,
    /// The first failure to store one.
    outcome: Outcome,
}

impl<'a> Results<'a> {
    pub fn new(arguments: &'a Arguments, folder: &'a Folder, out: Out) -> Self {
        let (line, said, statuses, pending, live, stored) = Default::default();
        Self {
            arguments,
            folder,
            out,
            line,
            said,
            statuses,
            pending,
            live,
            stored,
            outcome: Ok(()),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty() && self.pending.is_empty() && self.live.is_empty()
    }

    pub fn collect(&mut self) {
        self.read();
        // Another device of the process may yet have frames.
        let is_wanted = self.arguments.wait || self.arguments.frame == FrameEnd::All;
        self.store_pending(|it| match it.capture.rhythm.is_stretch {
            true => it.is_final && is_wanted || it.since.elapsed() > PATIENCE,
            false => it.is_final,
        });
        if self.live.is_empty() {
            match progress_line(&self.statuses, self.arguments.live && self.folder.requests() > 0) {
                Some(text) => self.show(text),
                None => self.line = None,
            }
        }
    }

    fn read(&mut self) {
        self.statuses = self.folder.statuses();
        let messages = self.statuses.iter().flat_map(|status| status.messages.clone());
        Vec::from_iter(messages).into_iter().for_each(|message| self.warn(message));
        // First, since each comes after its capture.
        let finals = self.folder.files(Kind::Final);
        for file in self.folder.files(Kind::Capture) {
            let Some((source, capture)) = self.take(&file) else { continue };
            let since = self.pending.get(&source).map_or_else(Instant::now, |it| it.since);
            self.pending.insert(source, Pending { capture, since, is_final: false });
        }
        for file in finals {
            source_of(&file)
                .and_then(|it| self.pending.get_mut(&it))
                .into_iter()
                .for_each(|it| it.is_final = true);
            _ = fs::remove_file(file);
        }
        for file in self.folder.files(Kind::Live) {
            let Some((source, frame)) = self.take(&file) else { continue };
            self.show(live_table(&frame));
            self.live.insert(source, frame);
        }
    }

    /// `None` if nothing came.
    pub fn finish(mut self) -> Option<Outcome> {
        self.read();
        self.line = None;
        // Frames get the first numbers.
        self.store_pending(|it| !it.capture.rhythm.is_stretch);
        self.store_pending(|_| true);
        for ((process, _), frame) in std::mem::take(&mut self.live) {
            self.store((process, usize::MAX - self.stored.len()), &frame);
        }
        (!self.stored.is_empty()).then_some(self.outcome)
    }

    fn store_pending(&mut self, is_ripe: impl Fn(&Pending) -> bool) {
        let ripe = self.pending.iter().filter(|(_, it)| is_ripe(it)).map(|(source, _)| *source);
        for source in Vec::from_iter(ripe) {
            self.pending.remove(&source).iter().for_each(|it| self.store(source, &it.capture));
        }
    }

    pub fn tell(&mut self, label: &str, message: impl std::fmt::Display) {
        self.line = None;
        output::tell(label, message);
    }

    fn show(&mut self, text: String) {
        self.line.get_or_insert_with(progress::line).set_message(text);
    }

    fn warn(&mut self, message: String) {
        if self.said.insert(message.clone()) {
            self.tell("warning", message);
        }
    }

    fn take(&mut self, file: &Path) -> Option<(Source, Capture)> {
        // The layer may replace the file at any moment.
        let taken = file.with_extension("taken");
        fs::rename(file, &taken).ok()?;
        let capture = Capture::load(&taken).map_err(|error| self.warn(error.to_string()));
        _ = fs::remove_file(taken);
        source_of(file).zip(capture.ok())
    }

    /// The number of its files: those of what it improves on, or new ones. A process's frame
    /// stands for its stretches, which are of devices that only load or probe.
    fn place(&mut self, source: Source, is_stretch: bool) -> Option<usize> {
        let is_sibling = |other: &Source| other.0 == source.0 && !self.arguments.wait;
        let replaces = |&(old, was_stretch): &(Source, bool)| {
            old == source || is_sibling(&old) && was_stretch && !is_stretch
        };
        let pending =
            self.pending.iter().map(|(source, it)| (*source, it.capture.rhythm.is_stretch));
        let mut all = self.stored.iter().copied().chain(pending);
        if is_stretch && all.any(|(other, is_stretch)| is_sibling(&other) && !is_stretch) {
            return None;
        }
        let at = self.stored.iter().position(replaces).unwrap_or(self.stored.len());
        self.stored.resize(self.stored.len().max(at + 1), Default::default());
        self.stored[at] = (source, is_stretch);
        Some(at + 1)
    }

    fn store(&mut self, source: Source, capture: &Capture) {
        let Some(number) = self.place(source, capture.rhythm.is_stretch) else { return };
        self.line = None;
        let stored = self.out.save(capture, number);
        let stored = stored.and_then(|paths| {
            self.out.save_shaders(capture, &self.folder.shaders()).map(|()| paths)
        });
        output::aside(&capture.summary());
        if capture.device.library.is_none()
            && (capture.device.name.contains("NVIDIA") || is_set("NVPERF_LIB"))
        {
            Sdk::load().err().into_iter().for_each(|error| self.warn(error.to_string()));
        }
        let engine = self
            .statuses
            .iter()
            .find(|it| it.process == source.0)
            .and_then(|it| it.engine.as_ref());
        if let Some(switch) = engine.and_then(|engine| super::labels::advice(engine, capture)) {
            self.tell("note", switch);
        }
        match self.arguments.repeat {
            _ if capture.rhythm.is_stretch && self.arguments.frame != FrameEnd::All => {
                self.tell("note", super::causes::of_no_frame(&self.statuses, source.0))
            }
            Some(asked) if capture.repeats < asked => self.tell(
                "warning",
                format!("only {} of the {asked} repeats were finished", capture.repeats),
            ),
            _ => {}
        }
        match stored {
            Ok([file, page]) => {
                self.tell("wrote", format!("{} and {}", file.display(), page.display()))
            }
            Err(stop) => self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(Err(stop)),
        }
    }
}

fn progress_line(statuses: &[Status], is_live: bool) -> Option<String> {
    let devices = statuses.iter().flat_map(|status| &status.devices);
    let active = devices.filter(|it| it.is_capturing || is_live && !it.has_ended);
    let busiest = active.max_by_key(|device| device.submits)?;
    let (submits, frames) = (busiest.submits, busiest.frames);
    Some(match busiest.awaited.or(is_live.then_some(Awaited::Frames)) {
        Some(_) if submits == 0 => "waiting for a first draw or dispatch".into(),
        Some(Awaited::Frames) => format!("waiting for frames to repeat: submit {submits}"),
        Some(Awaited::Pipelines) => {
            format!("waiting for the last pipelines to be made: frame {frames}")
        }
        Some(_) => format!("waiting for the frames to stop changing: frame {frames}"),
        None => format!("capturing: frame {frames}"),
    })
}

/// As much of the totals by name as the terminal holds.
fn live_table(frame: &Capture) -> String {
    let Some((width, height)) = terminal_size::terminal_size_of(io::stderr()) else {
        return String::new();
    };
    let table = format!("live\n{:1$}", frame.by_name(), width.0.into());
    Vec::from_iter(table.lines().take(usize::from(height.0).saturating_sub(2))).join("\n")
}
