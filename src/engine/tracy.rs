//! Live frames as Tracy's GPU zones and plots.
#![forbid(unsafe_code)]

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use tracy_client::{Client, GpuContext, GpuContextType, PlotConfiguration, PlotFormat, PlotName};

use crate::capture::Overview;
use crate::command_log::truncated;
use crate::sdk::cpu_clock_ns;
use crate::timeline::Timeline;

/// Tracy aborts at 64 KiB.
const MAX_NAME_BYTES: usize = 1024;
/// Each timestamp follows its zone's edge at once, so one id serves them all.
const QUERY: u16 = 0;

#[derive(Default)]
pub(super) struct Tracy {
    /// By the queue's number. `None` once Tracy's 255 are used up.
    contexts: HashMap<u32, Option<GpuContext>>,
    /// Tracy needs their names for good, so each is leaked, once.
    plots: HashMap<String, PlotName>,
}

#[derive(Debug, PartialEq)]
enum Edge {
    Begin { node: usize, at: u64 },
    End { at: u64 },
}

impl Tracy {
    pub fn send(&mut self, timeline: &Timeline, overview: &Overview) {
        let client = Client::start();
        // The client would keep every frame in memory, for a viewer that may never come.
        if !Client::is_connected() {
            return;
        }
        // Tracy lines a GPU's clock up with its own by what both read now. With no calibration, the
        // best guess is that the frame has just ended.
        let gpu_now = || {
            let calibrated = overview.frame.calibration.zip(cpu_clock_ns());
            calibrated.map_or(timeline.span.end, |(at, now)| at.gpu_ns + (now - at.cpu_ns)) as i64
        };
        for (index, track) in timeline.tracks.iter().enumerate() {
            let context = self.contexts.entry(track.queue.number).or_insert_with(|| {
                let name =
                    truncated(track.queue.name.as_deref().unwrap_or("main queue"), MAX_NAME_BYTES);
                client
                    .clone()
                    .new_gpu_context(Some(name), GpuContextType::Vulkan, gpu_now(), 1.0)
                    .ok()
            });
            let Some(context) = context else { continue };
            context.sync_gpu_time(gpu_now());
            for edge in edges(timeline.spans(index).collect()) {
                match edge {
                    Edge::Begin { node, .. } => {
                        let name = truncated(&timeline.nodes[node].name, MAX_NAME_BYTES);
                        context.begin_span_alloc(name, name, "", 0, QUERY)
                    }
                    Edge::End { .. } => context.end_span(QUERY),
                }
                let (Edge::Begin { at, .. } | Edge::End { at }) = edge;
                context.upload_gpu_timestamp(QUERY, at as i64);
            }
        }
        self.plot(&client, "busy", "ms", overview.frame.busy_ns as f64 / 1e6);
        for (column, value) in overview.columns().iter().zip(&overview.values) {
            value
                .number()
                .into_iter()
                .for_each(|it| self.plot(&client, &column.name, &column.unit, it));
        }
    }

    fn plot(&mut self, client: &Client, name: &str, unit: &str, number: f64) {
        if !self.plots.contains_key(name) {
            let (title, format) = match unit {
                "percent" => (format!("GPU {name}"), PlotFormat::Percentage),
                "" => (format!("GPU {name}"), PlotFormat::Number),
                _ => (format!("GPU {name} ({unit})"), PlotFormat::Number),
            };
            let plot = PlotName::new_leak(truncated(&title, MAX_NAME_BYTES).into());
            client.plot_config(plot, PlotConfiguration::default().format(format));
            self.plots.insert(name.into(), plot);
        }
        client.plot(self.plots[name], number);
    }
}

/// One queue's spans as zones, which must nest. One that outlasts the zone it begins in is cut.
fn edges(mut spans: Vec<(usize, Range<u64>)>) -> Vec<Edge> {
    spans.sort_by_key(|(node, span)| (span.start, Reverse(span.end), *node));
    let (mut edges, mut open) = (Vec::with_capacity(2 * spans.len()), Vec::new());
    for (node, span) in spans {
        while let Some(at) = open.pop_if(|end| *end <= span.start) {
            edges.push(Edge::End { at });
        }
        edges.push(Edge::Begin { node, at: span.start });
        open.push(open.last().map_or(span.end, |&outer| span.end.min(outer)));
    }
    edges.extend(open.into_iter().rev().map(|at| Edge::End { at }));
    edges
}

#[test]
fn zones_nest_even_where_ranges_overlap() {
    let (begin, end) = (|node, at| Edge::Begin { node, at }, |at| Edge::End { at });
    let spans = [0..10, 0..10, 0..4, 4..12, 12..12].into_iter().enumerate().collect();
    let first = [begin(0, 0), begin(1, 0), begin(2, 0), end(4), begin(3, 4)];
    let rest = [end(10), end(10), end(10), begin(4, 12), end(12)];
    assert_eq!(edges(spans), Vec::from_iter(first.into_iter().chain(rest)));
}
