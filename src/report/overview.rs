//! The live overview as a terminal table.

use std::fmt;

use crate::capture::{Overview, Quality, Verdict};
use crate::text::Printable;

impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |ns: Option<f64>| ns.map_or("-".into(), |ns| format!("{:.3}", ns / 1e6));
        let (busy, elapsed) =
            (ms(Some(self.frame.busy_ns as f64)), ms(Some(self.frame.elapsed_ns as f64)));
        writeln!(
            f,
            "frame {}, {} engine: busy {busy} ms of {elapsed} ms",
            self.frame.number, self.engine
        )?;
        let names: Vec<_> = self
            .rows
            .iter()
            .map(|row| format!("{}{}", "  ".repeat(row.depth), Printable(&row.name)))
            .collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(5, 48);
        writeln!(f, "{:width$} {:>9} {:>9} {:>9} {:>9}", "range", "ms", "mean", "median", "p95")?;
        for (name, row) in names.iter().zip(&self.rows) {
            let (now, recent) = (ms(row.duration_ns.number()), row.recent);
            let [mean, median, p95] = [
                recent.map(|it| it.mean_ns),
                recent.map(|it| it.median_ns),
                recent.map(|it| it.p95_ns),
            ]
            .map(ms);
            write!(f, "{name:width$.width$} {now:>9} {mean:>9} {median:>9} {p95:>9}")?;
            if row.verdict != Verdict::NoCounters {
                let mark = if matches!(row.quality, Quality::Estimated(_)) { "~ " } else { "" };
                write!(f, "  {mark}{}", row.verdict)?;
            }
            row.close_second
                .iter()
                .try_for_each(|second| write!(f, "; a close call with {second}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}
