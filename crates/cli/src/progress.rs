//! Progress on standard error, shown only where that is a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Shows a spinner and the time spent while `work` runs.
pub fn during<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let _spinner = shown(ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}", what);
    work()
}

/// A bar that clears itself when dropped.
pub fn bar(what: &'static str, steps: u64) -> ProgressBar {
    shown(ProgressBar::new(steps), "{msg} [{bar:30}] {pos}/{len} {elapsed}", what)
}

/// A spinner for a message that changes. It clears itself when dropped.
pub fn line() -> ProgressBar {
    shown(ProgressBar::new_spinner(), "{spinner} nvperf: {msg}", "")
}

fn shown(bar: ProgressBar, template: &str, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style());
    let bar = bar
        .with_style(style.progress_chars("=> "))
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    // That takes a thread, for which a tight limit on memory leaves no room.
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}
