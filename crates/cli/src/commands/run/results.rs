//! Showing and storing what the layers send, as it arrives.

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use nvperf::report::Format;
use nvperf::{Audience, Capture, Engine, Sdk};
use nvperf_layer::folder::{Folder, Kind, Status};
use tempfile::NamedTempFile;

use super::Arguments;
use crate::exit::{Outcome, Stop};
use crate::{output, progress};

pub struct Results<'a> {
    arguments: &'a Arguments,
    folder: &'a Folder,
    /// The progress line, or the live table. It is gone while there is nothing to wait for.
    line: Option<ProgressBar>,
    said: HashSet<String>,
    /// The newest live frame of each device, by its file.
    live: Vec<(PathBuf, Capture)>,
    count: usize,
    /// The first failure to store one.
    outcome: Outcome,
}

impl<'a> Results<'a> {
    pub fn new(arguments: &'a Arguments, folder: &'a Folder) -> Result<Self, Stop> {
        let out = &arguments.out;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        // Better now than after the program has run.
        let probe = builder.recursive(true).create(out).and_then(|()| NamedTempFile::new_in(out));
        probe.map_err(|error| {
            Stop::BadInput(format!("cannot write to {}: {error}", out.display()))
        })?;
        let (line, said, live, count) = Default::default();
        Ok(Self { arguments, folder, line, said, live, count, outcome: Ok(()) })
    }

    pub fn collect(&mut self) {
        let statuses = self.folder.statuses();
        for message in statuses.iter().flat_map(|status| &status.messages) {
            self.warn(message.clone());
        }
        for file in self.folder.files(Kind::Capture) {
            self.take(&file).iter().for_each(|capture| self.store(capture));
        }
        for file in self.folder.files(Kind::Live) {
            let Some(frame) = self.take(&file) else { continue };
            self.show(live_table(&frame));
            self.live.retain(|(known, _)| *known != file);
            self.live.push((file, frame));
        }
        let mut devices = statuses.iter().flat_map(|status| &status.devices);
        let is_asked = self.folder.requests() > self.count as u64;
        if self.live.is_empty() && is_asked && devices.any(|device| !device.has_ended) {
            self.show(progress_line(&statuses));
        } else if self.live.is_empty() {
            self.line = None;
        }
    }

    /// `None` if nothing came.
    pub fn finish(mut self) -> Option<Outcome> {
        self.collect();
        self.line = None;
        std::mem::take(&mut self.live).iter().for_each(|(_, frame)| self.store(frame));
        (self.count > 0).then_some(self.outcome)
    }

    fn show(&mut self, text: String) {
        self.line.get_or_insert_with(progress::line).set_message(text);
    }

    fn warn(&mut self, message: String) {
        if self.said.insert(message.clone()) {
            self.line = None;
            output::tell("warning", message);
        }
    }

    fn take(&mut self, file: &Path) -> Option<Capture> {
        let capture = Capture::load(file).map_err(|error| self.warn(error.to_string()));
        _ = fs::remove_file(file);
        capture.ok()
    }

    fn store(&mut self, capture: &Capture) {
        (self.line, self.count) = (None, self.count + 1);
        if capture.engine == Engine::Timing && capture.device.name.contains("NVIDIA") {
            Sdk::load().err().into_iter().for_each(|error| self.warn(error.to_string()));
        }
        let number = if self.count == 1 { String::new() } else { format!("-{}", self.count) };
        let file = self.arguments.out.join(format!("capture{number}.json"));
        let page = self.arguments.out.join(format!("report{number}.html"));
        let stored = save_privately(&file, |out| capture.write_json(out))
            .and_then(|()| save_privately(&page, |out| Format::Html.write(capture, out)));
        output::aside(&capture.summary());
        match stored {
            Ok(()) => output::tell("wrote", format!("{} and {}", file.display(), page.display())),
            Err(stop) => self.outcome = std::mem::replace(&mut self.outcome, Ok(())).and(Err(stop)),
        }
    }
}

/// Labels can name what the user works on, so only the user may read the file.
fn save_privately(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    nvperf::write_file(path, Audience::Owner, write).map_err(Stop::bad_input)
}

fn progress_line(statuses: &[Status]) -> String {
    let devices = statuses.iter().flat_map(|status| &status.devices);
    let busiest = devices.max_by_key(|device| device.submits).copied().unwrap_or_default();
    match busiest.has_settled {
        true => format!("capturing: frame {}", busiest.frames),
        false => format!("waiting for frames to repeat: submit {}", busiest.submits),
    }
}

/// As much of the totals by name as the terminal holds.
fn live_table(frame: &Capture) -> String {
    let Some((width, height)) = terminal_size::terminal_size_of(io::stderr()) else {
        return String::new();
    };
    let table = format!("live\n{:1$}", frame.by_name(), width.0.into());
    Vec::from_iter(table.lines().take(usize::from(height.0).saturating_sub(2))).join("\n")
}
