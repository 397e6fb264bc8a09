//! A piece of work's numbers, as the rules see them.

use super::Limiter;
use super::inputs::{HOPPER_DRAWING_SMS, HOPPER_PIXELS_A_NS, Input, Load, Rules, UNITS};
use crate::capture::{Quality, Range, Reason, Shader, Value};

/// One kind of work must take this share of the time to stand for the whole.
const DOMINANT: f64 = 0.9;
/// Below this, a unit or an engine did not run.
const TRACE_PERCENT: f64 = 1.0;
/// Rates are scaled to times that are not known exactly.
const FULL_PERCENT: f64 = 110.0;
const NO_ACTIVITY_PERCENT: f64 = 0.1;
/// A slice of L2 is hot from this load, if that is so many times the mean.
const HOT_PERCENT: f64 = 20.0;
const HOT_TIMES: f64 = 5.0;
const BUFFER_COMMANDS: [&str; 4] =
    ["vkCmdCopyBuffer", "vkCmdCopyImageToBuffer", "vkCmdFillBuffer", "vkCmdUpdateBuffer"];

/// What is judged: a range, or like calls of one name.
#[derive(Clone, Copy)]
pub(in crate::capture) struct Subject<'a> {
    pub values: &'a [Value],
    /// The time that the rates are over, of all calls together.
    pub time: Value,
    /// That in the running frame.
    pub duration_ns: f64,
    pub calls: usize,
    /// Its calls come one right after another.
    pub is_run: bool,
    /// One of its calls.
    pub range: Option<Range<'a>>,
    /// At most how many pieces the boundaries inside a call cut it into.
    pub pieces: usize,
    pub in_render_pass: bool,
    pub on_other_queue: bool,
    /// The share of the time that its children take, if the SMs did nothing outside them.
    pub children_percent: Option<f64>,
}

impl Rules {
    pub(in crate::capture) fn subject<'a>(&self, range: Range<'a>) -> Subject<'a> {
        let in_pass = Quality::Estimated(Reason::InRenderPass);
        let needs_children = self.column(Input::GpuActive).is_none();
        Subject {
            values: &range.data().values,
            time: range.data().time_of_rates(),
            duration_ns: range.duration_ns().number().unwrap_or(0.0),
            calls: 1,
            is_run: true,
            range: Some(range),
            pieces: 1 + 2 * range.descendants().count(),
            in_render_pass: range.duration_ns().quality() == in_pass,
            on_other_queue: range.queue().is_some(),
            children_percent: needs_children.then(|| self.children_percent(range)).flatten(),
        }
    }

    /// Stands in for `gpu_active` in captures that lack it.
    fn children_percent(&self, range: Range<'_>) -> Option<f64> {
        let column = self.column(Input::SmActive)?;
        let time_and_work = |range: Range<'_>| {
            let time = range.data().time_of_rates().number()?;
            Some((time, time * range.data().values[column].number()?))
        };
        let (time, work) = time_and_work(range)?;
        let children = range.children().filter(|it| it.queue() == range.queue()).map(time_and_work);
        let (in_children, their_work) =
            children.reduce(|sum, next| sum.zip(next).map(|(a, b)| (a.0 + b.0, a.1 + b.1)))??;
        let unexplained = work - their_work * (2.0 - DOMINANT);
        (unexplained < NO_ACTIVITY_PERCENT * time).then_some(100.0 * in_children / time)
    }
}

/// The kind of work, as far as the counters show it. A driver may run a large copy as a dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Draw,
    Dispatch,
    Copy,
    Both,
    Unknown,
}

pub(super) struct Profile<'a> {
    pub rules: &'a Rules,
    pub subject: Subject<'a>,
    pub call_ns: f64,
    pub kind: Kind,
    /// What turns a mean over all SMs into one over those that can run this work; `None` if that
    /// is not known.
    pub sm_scale: Option<f64>,
    /// Its values may hold some of the neighbours' work.
    pub is_shared: bool,
    pub sm_active: f64,
    pub occupancy: f64,
    loads: [Option<Load>; UNITS.len()],
}

impl<'a> Profile<'a> {
    /// `None` if a required number is missing.
    pub fn new(rules: &'a Rules, subject: Subject<'a>) -> Option<Self> {
        let value = |input| Some(subject.values[rules.column(input)?]);
        let mut profile = Self {
            rules,
            subject,
            call_ns: subject.time.number()? / subject.calls as f64,
            kind: Kind::Unknown,
            sm_scale: None,
            is_shared: rules.is_shared(value(Input::SmActive)?.quality()),
            sm_active: value(Input::SmActive)?.number()?,
            occupancy: value(Input::Occupancy)?.number()?,
            loads: rules.loads(subject.values),
        };
        profile.kind = profile.find_kind();
        profile.sm_scale = profile.find_sm_scale();
        (profile.sm_active, profile.occupancy) =
            (profile.scaled(profile.sm_active), profile.scaled(profile.occupancy));
        profile.loads = profile.loads.map(|load| {
            let in_sm = load.filter(|load| load.limiter.is_in_sm());
            in_sm.map(|load| Load { percent: profile.scaled(load.percent), ..load }).or(load)
        });
        for load in profile.hot_slice().into_iter().chain(profile.pixel_writes()) {
            let unit = UNITS.iter().position(|unit| unit.0 == load.limiter)?;
            profile.loads[unit] = Some(load);
        }
        Some(profile)
    }

    fn load(&self, limiter: Limiter, input: Input, percent: f64) -> Option<Load> {
        let column = self.rules.column(input)?;
        Some(Load { limiter, column, percent, quality: self.subject.values[column].quality() })
    }

    /// A slice of L2 that is far busier than the others, and so stands for the whole.
    pub fn hot_slice(&self) -> Option<Load> {
        let mean = self.rules.loads(self.subject.values).into_iter().flatten();
        let mean = mean.filter(|it| it.limiter == Limiter::L2).map(|it| it.percent).sum::<f64>();
        let busiest =
            self.get(Input::BusiestL2).filter(|&it| it >= HOT_PERCENT.max(HOT_TIMES * mean));
        self.load(Limiter::L2, Input::BusiestL2, busiest?)
    }

    /// The least that Hopper's ROP was loaded by.
    fn pixel_writes(&self) -> Option<Load> {
        let pixels = self.count(Input::PixelThreads).filter(|_| self.rules.is_hopper)?;
        let rate = pixels * self.targets().unwrap_or(1.0) / self.subject.time.number()?;
        let percent = (100.0 * rate / HOPPER_PIXELS_A_NS).min(100.0);
        self.load(Limiter::Rop, Input::PixelThreads, percent).filter(|_| self.kind == Kind::Draw)
    }

    /// The one that says most about its pipeline, if it ran only that, or nearly.
    pub fn shader(&self) -> Option<&'a Shader> {
        let data = self.subject.range?.data();
        let is_dominant = |at: &usize| data.pipeline_shares[*at] >= DOMINANT;
        let dominant = (0..data.pipeline_shares.len()).find(is_dominant);
        data.pipelines.get(dominant.or((data.pipelines.len() == 1).then_some(0))?)?.shaders.first()
    }

    /// One of the driver's numbers for that shader.
    pub fn statistic(&self, name: &str) -> Option<f64> {
        self.shader()?.statistic(name)
    }

    /// The threads of a workgroup, as that shader declares them.
    pub fn declared_threads(&self) -> Option<f64> {
        Some(self.shader()?.workgroup_size?.map(f64::from).iter().product())
    }

    pub fn traces_without_rt_cores(&self) -> bool {
        self.rules.lacks_rt_cores && self.is_command("vkCmdTraceRays")
    }

    /// How many colours a pixel is written to, by the pipeline that draws most.
    pub fn targets(&self) -> Option<f64> {
        let shader = self.subject.range?.pipelines().next()?.shaders.first()?;
        let named = Some(shader.outputs.len() as f64).filter(|&count| count > 0.0);
        shader.statistic("Output Colors").or(named)
    }

    /// Or a frame that is as rough, with no gap between its ranges.
    pub fn is_live(&self) -> bool {
        self.is_shared && !self.rules.has_gaps
    }

    pub fn is_command(&self, start: &str) -> bool {
        self.subject
            .range
            .and_then(|it| it.command())
            .is_some_and(|it| it.name().starts_with(start))
    }

    pub fn load_of(&self, unit: Limiter) -> Option<f64> {
        self.loads().find(|it| it.limiter == unit).map(|it| it.percent)
    }

    /// The load of something in each SM.
    pub fn in_sm(&self, input: Input) -> Option<f64> {
        self.get(input).map(|percent| self.scaled(percent))
    }

    pub fn get(&self, input: Input) -> Option<f64> {
        self.subject.values[self.rules.column(input)?].number()
    }

    /// A count of launches. They come in bursts, which shared samples give to the wrong range.
    pub fn count(&self, input: Input) -> Option<f64> {
        self.get(input).filter(|_| !self.is_shared)
    }

    pub fn ratio(&self, input: Input, per: Input) -> Option<f64> {
        Some(self.count(input)? / self.count(per).filter(|&count| count > 0.0)?)
    }

    /// A mean over all SMs, as one over those that can run this work.
    pub fn scaled(&self, percent: f64) -> f64 {
        match self.sm_scale {
            Some(scale) if scale > 1.0 => (percent * scale).min(100.0),
            _ => percent,
        }
    }

    /// A mean over all SMs and the whole time, as one over the time that they were active.
    pub fn while_active(&self, input: Input) -> Option<f64> {
        let active = self.get(Input::SmActive).filter(|&active| active > 0.0)?;
        Some((100.0 * self.get(input)? / active).min(100.0))
    }

    pub fn loads(&self) -> impl DoubleEndedIterator<Item = Load> + Clone + use<> {
        self.loads.into_iter().flatten()
    }

    /// The loads that are surely its own.
    pub fn suspects(&self) -> impl DoubleEndedIterator<Item = Load> + Clone + use<> {
        let least = self.rules.least_pcie_percent;
        self.loads().filter(move |load| load.limiter != Limiter::Pcie || load.percent >= least)
    }

    pub fn gpu_active(&self) -> Option<f64> {
        self.get(Input::GpuActive).or(self.subject.children_percent)
    }

    /// The share of the time that a shader ran somewhere, or at least that.
    pub fn running(&self) -> Option<f64> {
        let compute = self.get(Input::ComputeActive).filter(|_| self.kind == Kind::Dispatch);
        self.get(Input::BusiestSm).into_iter().chain(compute).reduce(f64::max)
    }

    pub fn workgroups_a_dispatch(&self) -> Option<f64> {
        self.for_each_dispatch(Input::Workgroups)
    }

    pub fn for_each_dispatch(&self, input: Input) -> Option<f64> {
        match self.own_launches() {
            Some(calls) => Some(self.count(input)? / calls),
            None => self.ratio(input, Input::Dispatches),
        }
    }

    /// Where each call is one dispatch. The GPU's count can have those of the driver too.
    fn own_launches(&self) -> Option<f64> {
        self.is_command("vkCmdDispatch").then_some(self.subject.calls as f64)
    }

    /// Its draws and dispatches. A neighbour's few do not matter where there are enough to count.
    pub fn launches(&self) -> Option<f64> {
        let commands = [Input::Dispatches, Input::Draws].into_iter().filter_map(|it| self.get(it));
        self.own_launches().or(Some(commands.sum())).filter(|&launches| launches >= 1.0)
    }

    fn find_kind(&self) -> Kind {
        if BUFFER_COMMANDS.iter().any(|it| self.is_command(it)) {
            return Kind::Copy;
        }
        let any = |inputs: &[Input]| {
            let counts = inputs.iter().filter_map(|&input| self.count(input));
            counts.map(|count| count > 0.0).reduce(|one, other| one || other)
        };
        let busy = self.gpu_active().unwrap_or(100.0);
        let compute = self.get(Input::ComputeActive);
        let by_time = compute.map(|compute| compute > (1.0 - DOMINANT) * busy);
        let dispatches = any(&[Input::Dispatches, Input::Workgroups]).or(by_time);
        let copies = self.get(Input::CopyActive).is_some_and(|copy| copy > busy / 2.0);
        let draws =
            any(&[Input::Draws, Input::VertexThreads, Input::PixelThreads, Input::PixelOccupancy])
                == Some(true)
                || self
                    .loads()
                    .any(|it| it.limiter.is_fixed_function() && it.percent >= TRACE_PERCENT)
                || dispatches == Some(false) && self.sm_active > 0.0 && !copies
                || self
                    .get(Input::BusiestSm)
                    .zip(compute)
                    .is_some_and(|(busiest, compute)| compute < DOMINANT * busiest - TRACE_PERCENT);
        match (draws, dispatches) {
            (true, Some(true)) => match compute.map(|compute| compute / busy) {
                Some(share) if share >= DOMINANT => Kind::Dispatch,
                Some(share) if share <= 1.0 - DOMINANT => Kind::Draw,
                _ => Kind::Both,
            },
            (true, _) => Kind::Draw,
            (false, Some(true)) => Kind::Dispatch,
            _ if copies || self.subject.on_other_queue && self.sm_active == 0.0 => Kind::Copy,
            _ if self.subject.in_render_pass => Kind::Draw,
            _ => Kind::Unknown,
        }
    }

    fn find_sm_scale(&self) -> Option<f64> {
        /// The share of its SMs that the smallest GH100 draws on, with a margin.
        const MOST_DRAWING_PERCENT: f64 = 3.7;
        let Rules { few_draw, is_hopper, sm_count, .. } = *self.rules;
        match self.kind {
            _ if !few_draw || self.sm_active == 0.0 => Some(1.0),
            Kind::Dispatch | Kind::Copy => Some(1.0),
            Kind::Unknown => (self.sm_active > MOST_DRAWING_PERCENT).then_some(1.0),
            Kind::Both => None,
            Kind::Draw => {
                let counted = sm_count.filter(|_| is_hopper).map(|sms| sms / HOPPER_DRAWING_SMS);
                let scale = counted.or_else(|| Some(self.get(Input::BusiestSm)? / self.sm_active));
                // More than all of them: some of this is a dispatch's, perhaps a neighbour's.
                scale.filter(|scale| scale * self.sm_active <= FULL_PERCENT)
            }
        }
    }
}
