//! The tree of ranges and the totals by name. Only the rows in view cost anything.

use std::collections::HashSet;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, Painter, Rect, ScrollArea, Sense, Shape, Stroke, TextStyle, Ui, pos2, vec2,
};

use crate::sheet::{Line, Sheet, Text};

const ROWS_IN_VIEW: f32 = 14.0;
/// In rows' heights: of the time, the extra column, the share, and the verdict.
const WIDTHS: [f32; 4] = [4.0, 4.0, 3.5, 9.0];

#[derive(Default)]
pub(crate) struct Table {
    pub is_by_name: bool,
    folded: HashSet<Arc<str>>,
    /// Of the tree, and by name.
    selected: [Option<Arc<str>>; 2],
}

impl Table {
    fn lines<'a>(&self, sheet: &'a Sheet) -> &'a [Line] {
        if self.is_by_name { &sheet.names } else { &sheet.tree }
    }

    pub fn selected<'a>(&self, sheet: &'a Sheet) -> Option<&'a Line> {
        let key = self.selected[usize::from(self.is_by_name)].as_ref()?;
        self.lines(sheet).iter().find(|line| line.key == *key)
    }

    pub fn selected_path(&self) -> Option<&Arc<str>> {
        self.selected[0].as_ref().filter(|_| !self.is_by_name)
    }

    fn is_folded(&self, line: &Line) -> bool {
        line.has_children && self.folded.contains(&line.key)
    }

    pub fn show(&mut self, ui: &mut Ui, sheet: &Sheet) {
        let mut deepest = usize::MAX;
        let lines = Vec::from_iter(self.lines(sheet).iter().filter(|line| {
            let is_shown = line.depth <= deepest;
            if is_shown {
                deepest = if self.is_folded(line) { line.depth } else { usize::MAX };
            }
            is_shown
        }));
        let height = ui.text_style_height(&TextStyle::Body) + 2.0;
        let titles = match self.is_by_name {
            true => ["name", "self time", "calls", "share", "limited by"],
            false => ["range", "time", "p95", "share", "limited by"],
        };
        let (_, head) = ui.allocate_space(vec2(ui.available_width(), height));
        write_cells(ui, head, height, titles, ui.visuals().weak_text_color());

        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area =
                ScrollArea::vertical().id_salt(self.is_by_name).max_height(ROWS_IN_VIEW * height);
            area.show_rows(ui, height, lines.len(), |ui, in_view| {
                lines[in_view].iter().for_each(|line| self.row(ui, line, sheet.text(line), height));
            });
        });
    }

    fn row(&mut self, ui: &mut Ui, line: &Line, text: &Text, height: f32) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
        let indent = height * (1.0 + 0.7 * line.depth as f32);
        let selected = &mut self.selected[usize::from(self.is_by_name)];
        if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            if !line.has_children || at.x > rect.left() + indent {
                *selected = Some(line.key.clone()).filter(|key| Some(key) != selected.as_ref());
            } else if !self.folded.remove(&line.key) {
                self.folded.insert(line.key.clone());
            }
        }

        let (painter, visuals) = (ui.painter(), ui.visuals());
        if selected.as_ref() == Some(&line.key) {
            painter.rect_filled(rect, 0.0, visuals.selection.bg_fill.gamma_multiply(0.6));
        } else if response.hovered() {
            painter.rect_filled(rect, 0.0, visuals.widgets.inactive.weak_bg_fill);
        }
        let mut bar = cells(rect)[3].shrink2(vec2(4.0, 2.0)).translate(vec2(4.0, 0.0));
        bar.set_left(bar.right() - bar.width() * line.share.clamp(0.0, 1.0));
        painter.rect_filled(bar, 0.0, visuals.selection.bg_fill);
        if line.has_children {
            let square = Rect::from_center_size(
                pos2(rect.left() + indent - height / 2.0, rect.center().y),
                vec2(height, height) * 0.4,
            );
            triangle(painter, square, self.is_folded(line), visuals.text_color());
        }
        let share = format!("{:.0}%", 100.0 * line.share);
        let texts =
            [&text.name, &text.time, &text.extra, &share, &text.verdict].map(String::as_str);
        write_cells(ui, rect, indent, texts, visuals.strong_text_color());
    }
}

/// The name gets the room that the others leave.
fn cells(row: Rect) -> [Rect; 5] {
    let widths = WIDTHS.map(|width| width * row.height());
    let (mut left, name) =
        (row.left(), (row.width() - widths.iter().sum::<f32>()).max(6.0 * row.height()));
    [name, widths[0], widths[1], widths[2], widths[3]].map(|width| {
        left += width;
        Rect::from_x_y_ranges(left - width..=left, row.y_range())
    })
}

/// Long texts are shortened, since each clip rectangle would be a mesh and a draw of its own.
fn write_cells(ui: &Ui, row: Rect, indent: f32, texts: [&str; 5], colour: Color32) {
    let font = TextStyle::Body.resolve(ui.style());
    for (at, (mut cell, text)) in cells(row).into_iter().zip(texts).enumerate() {
        let (margin, anchor) = match at {
            0 => (indent, Align2::LEFT_CENTER),
            4 => (row.height() / 2.0, Align2::LEFT_CENTER),
            _ => (0.0, Align2::RIGHT_CENTER),
        };
        cell.min.x += margin;
        let mut job = LayoutJob::simple_singleline(text.into(), font.clone(), colour);
        job.wrap = TextWrapping::truncate_at_width(cell.width());
        let galley = ui.painter().layout_job(job);
        ui.painter().galley(anchor.align_size_within_rect(galley.size(), cell).min, galley, colour);
    }
}

fn triangle(painter: &Painter, square: Rect, is_folded: bool, colour: Color32) {
    let points = match is_folded {
        true => vec![square.left_top(), square.right_center(), square.left_bottom()],
        false => vec![square.left_top(), square.right_top(), square.center_bottom()],
    };
    painter.add(Shape::convex_polygon(points, colour, Stroke::NONE));
}
