//! A log's entries as lines of text, which tests replay.

use std::fmt;
use std::time::Duration;

use super::entry::{Entry, Submit};

/// The time in microseconds, and the entry. Runs have no line.
pub(crate) struct Line<'a, T>(pub Duration, pub &'a Entry<T>);

impl<T> fmt::Display for Line<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = self.0.as_micros();
        match self.1 {
            Entry::Run(_) | Entry::Unordered(_) => Ok(()),
            Entry::Submit(Submit { queue, summary }) => {
                let (work, signature) = (u8::from(summary.has_work), summary.signature.0 >> 40);
                let (launches, labels) = (summary.launches, summary.labels);
                write!(f, "{time} submit {queue} {work} {launches} {labels} {signature}")?;
                let mut bits =
                    (0..512).filter(|bit| summary.pipelines.0[bit / 64] >> (bit % 64) & 1 > 0);
                bits.try_for_each(|bit| write!(f, " {bit}"))?;
                writeln!(f)
            }
            Entry::Label(change) => writeln!(f, "{time} label {change}"),
            Entry::Compile { is_done } => writeln!(f, "{time} compile {}", u8::from(*is_done)),
            Entry::Present(swapchain) => writeln!(f, "{time} present {}", *swapchain as u32),
            Entry::FrameBoundary => writeln!(f, "{time} boundary"),
            Entry::Wait => writeln!(f, "{time} wait"),
            Entry::EndFrame => writeln!(f, "{time} end"),
        }
    }
}

#[cfg(test)]
pub(super) fn parse(line: &str) -> (Duration, Entry<()>) {
    let mut words = line.split(' ');
    let (time, word) = (words.next().unwrap().parse().unwrap(), words.next().unwrap());
    let numbers = Vec::from_iter(words.map(|it| it.parse::<i64>().unwrap()));
    let entry = match (word, &numbers[..]) {
        ("submit", &[queue, work, launches, labels, signature, ref bits @ ..]) => {
            let mut summary = super::Summary {
                signature: super::Digest(signature as u64),
                launches: launches as u64,
                has_work: work > 0,
                labels: labels as i32,
                ..Default::default()
            };
            bits.iter().for_each(|&bit| summary.pipelines.set(bit as usize));
            Entry::Submit(Submit { queue: queue as u32, summary })
        }
        ("label", &[change]) => Entry::Label(change as i32),
        ("compile", &[is_done]) => Entry::Compile { is_done: is_done > 0 },
        ("present", &[swapchain]) => Entry::Present(swapchain as u64),
        ("boundary", []) => Entry::FrameBoundary,
        ("wait", []) => Entry::Wait,
        ("end", []) => Entry::EndFrame,
        _ => panic!("no entry: {line}"),
    };
    (Duration::from_micros(time), entry)
}
