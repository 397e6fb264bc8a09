//! How a metric responds when its samples are scaled, or span more time than its range.

/// The way that a metric depends on the amount of sampled time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scaling {
    /// Counts work, and gains nothing from idle time.
    Count,
    /// Counts time itself.
    Elapsed,
    /// Work over elapsed time, which idle time dilutes.
    Rate,
    /// A quotient of two counts, or a constant.
    Fixed,
}

impl Scaling {
    pub fn of(full_name: &str) -> Self {
        let rollups = [".sum", ".avg", ".min", ".max"];
        let split = |rollup| {
            let (base, rest) = full_name.rsplit_once(rollup)?;
            (rest.is_empty() || rest.starts_with('.')).then_some((base, rest))
        };
        let Some((base, submetric)) = rollups.into_iter().find_map(split) else {
            return Scaling::Fixed;
        };
        let is_clock = base.ends_with("cycles_elapsed") || base.ends_with("time_duration");
        match (submetric, is_clock) {
            (".peak_sustained_elapsed", _) | ("", true) => Scaling::Elapsed,
            ("" | ".peak_sustained_active", _) => Scaling::Count,
            (
                ".per_second"
                | ".per_cycle_elapsed"
                | ".pct_of_peak_sustained_elapsed"
                | ".peak_sustained_active.per_second",
                false,
            ) => Scaling::Rate,
            _ => Scaling::Fixed,
        }
    }
}

#[test]
fn names_are_classified_by_their_suffix() {
    assert_eq!(Scaling::of("dram__bytes_read.sum"), Scaling::Count);
    assert_eq!(Scaling::of("dram__bytes_read.sum.per_second"), Scaling::Rate);
    assert_eq!(
        Scaling::of("SM_A.TriageCompute.l1tex__throughput.avg.pct_of_peak_sustained_elapsed"),
        Scaling::Rate
    );
    assert_eq!(Scaling::of("gpu__time_duration.sum"), Scaling::Elapsed);
    assert_eq!(Scaling::of("sm__cycles_elapsed.avg.per_second"), Scaling::Fixed);
    assert_eq!(Scaling::of("sm__warps_active.avg.pct_of_peak_sustained_active"), Scaling::Fixed);
    assert_eq!(Scaling::of("lts__t_sector_hit_rate.max_rate"), Scaling::Fixed);
}
