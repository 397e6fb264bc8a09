//! The verdict and the advice under the table.

use egui::{Label, RichText, Ui};
use nvperf::capture::{Diagnosis, Verdict};

use crate::sheet::{Line, Sheet};

/// For the selected line, or else for what there is most to gain from.
pub(crate) fn show(ui: &mut Ui, sheet: &Sheet, selected: Option<&Line>) {
    let selected = selected.map(|line| sheet.text(line));
    match selected.filter(|text| text.diagnosis.verdict != Verdict::NoCounters) {
        Some(text) => explain(ui, &text.name, &text.diagnosis),
        None => {
            sheet.findings.iter().for_each(|(subject, diagnosis)| explain(ui, subject, diagnosis))
        }
    }
    if let Some(note) = &sheet.note {
        paragraph(ui, RichText::new(note).weak());
    }
}

fn explain(ui: &mut Ui, subject: &str, diagnosis: &Diagnosis) {
    paragraph(ui, RichText::new(format!("{subject}: {diagnosis}.")).strong());
    let time = diagnosis.outlook.to_string();
    for (lead, text) in [("Why", &*diagnosis.reason), ("Try", diagnosis.advice), ("Time", &time)] {
        if !text.is_empty() {
            paragraph(ui, format!("{lead}: {text}").into());
        }
    }
}

pub(crate) fn paragraph(ui: &mut Ui, text: RichText) {
    ui.add(Label::new(text).wrap());
}
