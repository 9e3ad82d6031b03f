//! Shows on stderr how long work is going: as a bar on a terminal, and as a line now and then in a log.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(5);

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line on stderr, clear of any bar.
pub fn print_above(line: &str) {
    // With no stderr there is nobody to tell, and the work can still be done.
    SCREEN.suspend(|| writeln!(io::stderr(), "{line}")).ok();
}

/// Shows that `work` is running. It may count its tiles on the bar that it gets.
pub fn show<T>(label: &'static str, tiles: Option<usize>, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let template = match tiles {
        Some(_) => "{msg} [{wide_bar}] {human_pos} of {human_len} tiles, {eta} left",
        None => "{msg}, {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
    let bar: ProgressBar =
        SCREEN.add(ProgressBar::new(tiles.unwrap_or(0) as u64).with_style(style).with_message(label));
    let outcome: T = thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        let bar: &ProgressBar = &bar;
        scope.spawn(move || {
            let interval: Duration = if bar.is_hidden() { LOG_INTERVAL } else { REDRAW_INTERVAL };
            while ended.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                match (bar.is_hidden(), tiles) {
                    (false, _) => bar.tick(),
                    (true, Some(total)) => print_above(&format!("{label}: {} of {total} tiles", bar.position())),
                    (true, None) => print_above(&format!("{label}: {} s", bar.elapsed().as_secs())),
                }
            }
        });
        work(bar)
    });
    bar.finish_and_clear();
    SCREEN.remove(&bar);
    outcome
}
