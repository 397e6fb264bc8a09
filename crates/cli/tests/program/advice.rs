//! What the plain command says of work with known faults, and of work with none.

use nvperf::Capture;
use nvperf::capture::{Cause, Finding, Limiter, Outlook};
use nvperf_scene::{Fault, Sound};

use crate::trial::Trial;

/// The last of the faults were written after the rules.
const UNSEEN: usize = 10;
/// A folder that gets each capture, as for the stored ones.
const KEEP: &str = "NVPERF_TEST_KEEP";

fn expected(fault: Fault) -> (&'static [Limiter], Option<Cause>) {
    use Limiter::*;
    const MEMORY: &[Limiter] = &[L1Texture, L2, Dram, Latency];
    match fault {
        Fault::OneThreadWorkgroups | Fault::TwoByTwoWorkgroups => {
            (&[IdleLanes], Some(Cause::SmallWorkgroups))
        }
        Fault::Divergence | Fault::MixedMaterials => (&[IdleLanes], Some(Cause::Divergence)),
        Fault::TooFewWorkgroups | Fault::SerialSum => (&[FewWorkgroups], None),
        Fault::LongTail => (&[LongTail], None),
        Fault::RegisterPressure => (&[Occupancy], Some(Cause::Registers)),
        Fault::ScatteredLoads
        | Fault::StructField
        | Fault::StridedStores
        | Fault::RowForEachThread
        | Fault::SwappedIndices
        | Fault::ScatteredPixels => (MEMORY, Some(Cause::ScatteredAccess)),
        Fault::WideFormat => (&[Dram], None),
        Fault::TinyDispatches => (&[Launches], None),
        Fault::CpuWait => (&[Idle], None),
        Fault::Readback => (&[Pcie], Some(Cause::Readback)),
        Fault::HostMemory => (&[Pcie], Some(Cause::HostReads)),
        Fault::HeavyFragmentShader => (&[Arithmetic], Some(Cause::FragmentShader)),
        Fault::HeavyVertexShader => (&[Arithmetic], Some(Cause::VertexShader)),
        Fault::SharedMemoryPressure => (&[Occupancy], Some(Cause::SharedMemory)),
        Fault::BankConflicts | Fault::SharedStructs => (&[L1Texture], Some(Cause::BankConflicts)),
        Fault::GlobalAtomics | Fault::AppendCounter => (&[L2], Some(Cause::Atomics)),
        Fault::SharedAtomics => (&[L1Texture], Some(Cause::SharedAtomics)),
        Fault::PrivateArray | Fault::PrivateHistogram | Fault::PixelPalette => {
            (MEMORY, Some(Cause::LocalMemory))
        }
        Fault::Spills => (MEMORY, Some(Cause::Spills)),
        Fault::TwoLoadsAnFma | Fault::FilterTaps => {
            (&[Arithmetic, L1Texture, L2], Some(Cause::LoadInstructions))
        }
        Fault::Doubles | Fault::DoublePolynomial => (&[Arithmetic], Some(Cause::Doubles)),
        Fault::Barriers => (&[Latency], Some(Cause::BarrierWaits)),
        Fault::OneWarpWorkgroups => (&[LaunchRate], Some(Cause::SmallWorkgroups)),
        Fault::ManyTargets => (&[Rop], Some(Cause::ManyTargets)),
        _ => panic!("{fault:?} has no expected verdict"),
    }
}

fn is_draw(fault: Fault) -> bool {
    use Fault::*;
    matches!(
        fault,
        HeavyFragmentShader | HeavyVertexShader | ManyTargets | ScatteredPixels | PixelPalette
    )
}

fn names<T: std::fmt::Debug>(works: &[T]) -> String {
    Vec::from_iter(works.iter().map(|it| format!("{it:?}"))).join(" ")
}

fn captured(options: &str, names: &str) -> Capture {
    let trial = Trial::new();
    let ran = trial.run(options, &format!("planted 1 {names}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    let capture = trial.capture("capture.json");
    if let Ok(folder) = std::env::var(KEEP) {
        capture.save(format!("{folder}/{}{options}.json", names.replace(' ', "-"))).unwrap();
    }
    capture
}

/// As the plain command took it on an H200.
fn stored(names: &str) -> Capture {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/planted");
    let packed = std::fs::read(format!("{folder}/{}.json.xz", names.replace(' ', "-"))).unwrap();
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut &packed[..], &mut text).unwrap();
    Capture::from_json(str::from_utf8(&text).unwrap()).unwrap()
}

/// That of its label, or of the dispatches in that.
fn finding(capture: &Capture, label: &str) -> Option<Finding> {
    let (totals, range) = (capture.by_name(), capture.range(label)?);
    let own = range.children().next().filter(|_| range.children().count() > 2).unwrap_or(range);
    totals
        .findings()
        .iter()
        .find(|it| it.names.iter().any(|it| it.split(" (").next() == Some(own.name())))
        .cloned()
}

/// So many tenths have the right cause, and four in five predictions are within 1.5x of the twin.
/// Returns how many are.
fn assert_score(
    faults: &[Fault],
    tenths: usize,
    capture_of: impl Fn(&[Fault]) -> Capture,
) -> usize {
    let (mut named, mut predicted, mut near) = (0, 0, 0);
    // In pairs, so that each takes enough of its frame to be looked into.
    for pair in faults.chunks(2) {
        let capture = capture_of(pair);
        for &fault in pair {
            let time = |suffix| {
                capture
                    .range(&format!("{fault:?}{suffix}"))
                    .unwrap()
                    .duration_ns()
                    .number()
                    .unwrap()
            };
            assert!(time("") > 1.2 * time(" fixed"), "{fault:?} has no faster twin");
            let Some(Finding { diagnosis: it, .. }) = finding(&capture, &format!("{fault:?}"))
            else {
                println!("{fault:?}: no finding");
                continue;
            };
            let (limiters, cause) = expected(fault);
            let is_right =
                it.verdict.limiter().is_some_and(|it| limiters.contains(&it)) && it.cause == cause;
            assert!(!(is_draw(fault) && it.advice.contains("workgroup")), "{}", it.advice);
            let ratio = it.outlook.middle_ns().map(|ns| ns / time(" fixed"));
            println!(
                "{fault:?}: {is_right}, {ratio:.2?} of a twin {:.1}x as fast; {it}",
                time("") / time(" fixed")
            );
            named += usize::from(is_right);
            predicted += usize::from(ratio.is_some());
            near += usize::from(ratio.is_some_and(|it| it.max(1.0 / it) <= 1.5));
        }
    }
    println!("of {}: {named} named, {predicted} predicted, {near} of those near", faults.len());
    assert!(
        10 * named >= tenths * faults.len()
            && 5 * near >= 4 * predicted
            && 4 * predicted >= 3 * faults.len()
    );
    near
}

fn assert_sound(capture: &Capture) {
    for kernel in Sound::ALL {
        let Finding { gain_ns, diagnosis: it, .. } =
            finding(capture, &format!("{kernel:?}")).unwrap();
        println!("{kernel:?}: {it}; {}", it.outlook);
        assert_eq!((it.cause, gain_ns), (None, 0.0), "{kernel:?}");
        assert!(matches!(it.verdict.limiter(), Some(Limiter::Dram | Limiter::Arithmetic)), "{it}");
    }
    assert_eq!(finding(capture, "Axpy").unwrap().diagnosis.outlook, Outlook::AtLimit);
}

#[test]
fn stored_captures_of_planted_work_get_their_causes_and_predictions() {
    let near = assert_score(Fault::ALL, 9, |pair| stored(&names(pair)));
    assert!(5 * near >= 4 * Fault::ALL.len());
    assert_sound(&stored(&names(Sound::ALL)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn planted_faults_are_named_and_their_fixes_predicted() {
    let seen = &Fault::ALL[..Fault::ALL.len() - UNSEEN];
    assert_score(seen, 9, |pair| captured("", &names(pair)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn so_are_faults_that_the_rules_were_not_made_for() {
    let unseen = &Fault::ALL[Fault::ALL.len() - UNSEEN..];
    assert_score(unseen, 8, |pair| captured("", &names(pair)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn sound_kernels_are_given_no_fault() {
    assert_sound(&captured("", &names(Sound::ALL)));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_line_at_fault_ranks_first() {
    use Fault::*;
    let faults = [
        ScatteredLoads,
        BankConflicts,
        GlobalAtomics,
        SharedAtomics,
        PrivateArray,
        TwoLoadsAnFma,
        Doubles,
        StructField,
        StridedStores,
        RowForEachThread,
        Barriers,
        ScatteredPixels,
    ];
    let mut first = 0;
    for some in faults.chunks(3) {
        let capture = captured("--lines", &names(some));
        for fault in some {
            let pipeline =
                capture.range(&format!("{fault:?}")).unwrap().pipelines().next().unwrap();
            let text =
                capture.lines().iter().find(|it| it.pipeline == pipeline.hash).and_then(|shader| {
                    let line = capture.hot_lines(shader).first()?.line;
                    shader.files[line.file?].text.get(&line.line?)
                });
            println!("{fault:?}: {text:?}");
            first += usize::from(text.is_some_and(|it| it.ends_with("// at fault")));
        }
    }
    assert!(10 * first >= 9 * faults.len(), "{first} of {}", faults.len());
}
