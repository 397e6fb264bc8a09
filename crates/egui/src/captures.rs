//! The exact captures that the button asks for, and their files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use egui::{RichText, Ui};
use nvperf::report::Format;
use nvperf::{Capture, Failure, Request};

use crate::advice::paragraph;
use crate::sheet::Sheet;
use crate::task::Task;

/// What to tell the user, of a success or a failure.
type Status = Result<String, String>;

pub(crate) struct Captures {
    folder: PathBuf,
    /// Tells its results from those of the program and of other overlays.
    label: String,
    status: Option<Status>,
    saving: Task<(Sheet, Status)>,
    /// The last one.
    pub sheet: Option<Sheet>,
}

impl Captures {
    pub fn new(folder: PathBuf) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let label = format!("overlay {}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self { folder, label, status: None, saving: Task::default(), sheet: None }
    }

    pub fn ask(&mut self, request: &Request) -> Request {
        self.status = Some(Ok("Capturing. Hold the scene still.".into()));
        request.clone().label(&self.label)
    }

    pub fn deliver(&mut self, result: &Result<Capture, Failure>) {
        match result {
            Ok(capture) if capture.label.as_ref() == Some(&self.label) => {
                let (capture, folder) = (capture.clone(), self.folder.clone());
                // Two at once could choose the same number.
                self.saving.finish();
                self.saving.start(move || {
                    let (overview, status) = ((&capture).into(), save(&capture, &folder));
                    (Sheet::new(capture, &overview), status)
                });
            }
            Ok(_) => {}
            Err(failure) => self.status = Some(Err(failure.to_string())),
        }
    }

    pub fn is_saving(&self) -> bool {
        self.saving.is_running()
    }

    /// Says whether there is a new sheet.
    pub fn update(&mut self) -> bool {
        let Some((sheet, status)) = self.saving.take() else { return false };
        (self.sheet, self.status) = (Some(sheet), Some(status));
        true
    }

    pub fn show_status(&self, ui: &mut Ui) {
        match &self.status {
            Some(Ok(text)) => paragraph(ui, text.into()),
            Some(Err(text)) => {
                paragraph(ui, RichText::new(text).color(ui.visuals().error_fg_color))
            }
            None => {}
        }
    }
}

impl Drop for Captures {
    /// A program may exit right after a capture.
    fn drop(&mut self) {
        self.saving.finish();
    }
}

/// Under the first number that is free, so that no earlier capture is lost.
fn save(capture: &Capture, folder: &Path) -> Status {
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    let paths = |number| {
        [format!("capture-{number}.json"), format!("report-{number}.html")]
            .map(|it| folder.join(it))
    };
    let free = (1..=u32::MAX).map(paths).find(|paths| !paths.iter().any(|path| path.exists()));
    let [file, report] = free.ok_or("the folder is full")?;
    capture.save(file).map_err(|error| error.to_string())?;
    Format::Html.save(capture, &report).map_err(|error| error.to_string())?;
    Ok(format!("Saved {}", report.display()))
}
