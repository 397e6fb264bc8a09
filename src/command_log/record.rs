//! What one command buffer holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::digest::Digest;
use super::pipeline_set::PipelineSet;
use super::unmeasured::Unmeasured;
use crate::Error;
use crate::capture::{Command, Pipeline};

pub(crate) const MAX_NAME_BYTES: usize = 1 << 16;

/// Names a pushed range, which any command buffer of its frame may pop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PushId {
    pub recorder: u32,
    pub number: u32,
}

/// Each kind nests on its own: a label may begin inside a render pass and end outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    QueueLabel,
    Label,
    CommandBuffer,
    RenderPass,
    Command,
    Pushed(PushId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    /// Timestamps were written here. `views` is 0 outside a render pass.
    Boundary {
        views: u8,
        /// Spares the `Work` that would follow each push and pop, whose commands are not seen.
        precedes_work: bool,
    },
    Work,
    /// It takes the next bytes of the names, and perhaps the next command.
    Begin {
        kind: Kind,
        name_len: u32,
        has_command: bool,
    },
    /// Of the innermost range of that kind.
    End(Kind),
    /// The work that follows has the next of the uses.
    Use,
    /// What NVIDIA's range profiler calls the range that began last.
    Marker(u64),
    /// The pipeline-statistics queries of the range that began last, one for each view.
    Statistics {
        first: u32,
        count: u32,
    },
}

/// A program's pipeline. Its names may change, so it is described only once a frame has run.
pub(crate) trait Described: Send + Sync {
    fn describe(&self) -> Arc<Pipeline>;
}

/// Some draws or dispatches in a row.
#[derive(Clone)]
pub(crate) struct Use {
    pub pipeline: Arc<dyn Described>,
    pub launches: u32,
    /// No other pipeline's work lies between the boundaries around it.
    pub is_split: bool,
}

/// What is known of a command buffer even if it is not measured.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    /// Of its commands and pipelines, without their sizes.
    pub signature: Digest,
    /// Its draws, dispatches and ray traces.
    pub launches: u64,
    pub has_work: bool,
    pub pipelines: PipelineSet,
    /// How many more labels it begins than it ends.
    pub labels: i32,
}

impl Summary {
    pub fn add(&mut self, other: &Summary) {
        other.has_work.then(|| self.signature.add(other.signature.0));
        self.pipelines.add(&other.pipelines);
        self.labels = self.labels.wrapping_add(other.labels);
        self.launches += other.launches;
        self.has_work |= other.has_work;
    }
}

/// The steps of a command buffer, with those of the secondary ones that it executes.
#[derive(Default)]
pub(crate) struct Record {
    pub steps: Vec<Step>,
    /// The names of its ranges, one after another.
    pub names: String,
    pub commands: Vec<Command>,
    pub uses: Vec<Use>,
    /// The range that its outermost ones belong to.
    pub parent: Option<PushId>,
    /// It was recorded for any frame, and so never has the markers of NVIDIA's range profiler.
    pub is_reused: bool,
    /// How many ranges found no room.
    pub dropped: u64,
    pub unmeasured: BTreeSet<Unmeasured>,
    /// A mistake in recording it.
    pub error: Option<Error>,
}

impl Record {
    #[inline]
    pub fn begin(&mut self, kind: Kind, name: &str, command: Option<Command>) {
        let name = truncated(name, MAX_NAME_BYTES);
        let (name_len, has_command) = (name.len() as u32, command.is_some());
        self.steps.push(Step::Begin { kind, name_len, has_command });
        self.names.push_str(name);
        self.commands.extend(command);
    }

    #[inline]
    pub fn ends_in_work(&self) -> bool {
        matches!(self.steps.last(), Some(Step::Work))
    }

    #[inline]
    pub fn add_work(&mut self) {
        if !self.ends_in_work() {
            self.steps.push(Step::Work);
        }
    }

    pub fn append(&mut self, secondary: &Record) {
        self.steps.extend_from_slice(&secondary.steps);
        self.names.push_str(&secondary.names);
        self.commands.extend_from_slice(&secondary.commands);
        self.uses.extend_from_slice(&secondary.uses);
        self.unmeasured.extend(secondary.unmeasured.iter().cloned());
    }

    pub fn boundaries(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Boundary { .. })).count()
    }
}

#[inline]
pub(crate) fn truncated(name: &str, max_bytes: usize) -> &str {
    if name.len() <= max_bytes {
        return name;
    }
    (0..=max_bytes).rev().find_map(|end| name.get(..end)).unwrap_or_default()
}
