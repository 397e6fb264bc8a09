//! Sweeps and monitored captures, on lavapipe with the validation layer.

use std::error::Error as StdError;
use std::path::Path;
use std::time::Duration;

use nvperf::bench::{Case, Error, Options, Sweep};
use nvperf::capture::{Sensor, SweepComparison};
use nvperf::{Request, VulkanProfiler};
use nvperf_scene::Gpu;
use serde_json::{Value as Json, json};

use crate::monitor::lavapipe;
use crate::sysfs::Card;

type Outcome = Result<(), Box<dyn StdError + Send + Sync>>;

fn profiler(gpu: &Gpu) -> VulkanProfiler {
    crate::common::builder(gpu).build().unwrap()
}

/// The result and the log.
fn run(
    profiler: &mut VulkanProfiler,
    line: &str,
    file: &Path,
    benchmark: impl FnMut(&mut Case<'_, '_>) -> Outcome,
) -> (Result<Sweep, Error>, String) {
    let words = ["prog", "--bench-o", file.to_str().unwrap()].into_iter().chain(line.split(' '));
    let (bench, mut log) = (Options::new().parse(words).unwrap(), Vec::new());
    // SAFETY: only this thread uses the queue, and each benchmark's work outlives `measure`.
    let sweep = unsafe { bench.run(profiler, &mut log, benchmark) };
    (sweep, String::from_utf8(log).unwrap())
}

fn read(file: &Path) -> Json {
    serde_json::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()
}

#[test]
fn a_sweep_warms_up_times_each_run_and_keeps_the_original_keys() {
    let (gpu, card) = (lavapipe(), Card::new());
    let (mut profiler, file, mut runs) = (profiler(&gpu), card.path("out.json"), 0);
    profiler.set_monitor(card.monitor(Duration::MAX));
    card.throttle(1);
    let line = "--loops 10 20 --bench-x --groups 1 8 --bench-n 5 --bench-warmup 2";
    let (sweep, log) = run(&mut profiler, line, &file, |case| {
        let work = gpu.fma(case.value("--groups")?, case.value("--loops")?)?;
        case.flops(2.0 * work.fma_count() as f64).log("unwanted");
        Ok(case.measure(|commands| {
            runs += 1;
            // SAFETY: the command buffer is recording, and the work outlives the run.
            unsafe { work.record(commands) }
        })?)
    });
    let sweep = sweep.unwrap();
    assert_eq!(runs, 4 * (2 + 5));
    assert!(log.contains("100% of 4 cases") && !log.contains("unwanted"), "{log}");
    assert_eq!(Sweep::load(&file).unwrap(), sweep);
    assert!(sweep.to_string().contains("groups=8,loops=20: the card throttled"), "{sweep}");

    let last = &sweep.cases()[3];
    let time = last.time_ms.unwrap();
    assert_eq!(nvperf::bench::estimate(&last.samples_ms, 0), Some(time));
    assert!(time.low > 0.0 && last.gigabytes_per_second.is_none());
    assert!(
        (last.gflops.unwrap().median * time.median * 1e6 - 2.0 * 8.0 * 256.0 * 20.0).abs() < 1e-6
    );
    assert_eq!(last.readings.as_ref().unwrap().get(Sensor::Power).unwrap().median, 186.0);

    let json = read(&file);
    assert_eq!(
        [&json["xargs"], &json["yargs"]],
        [&json!(["1", "8"]), &json!(["loops=10", "loops=20"])]
    );
    assert_eq!(json["config gpu"]["clockrate"], "2105");
    let result = &json["results"][3];
    assert_eq!(result["cmdline"], "prog --loops 20 --groups 8 ");
    assert_eq!(result["timing"]["time"][0], time.median.to_string());
    assert_eq!(result["timing"]["bandwidth"], json!(["0", "0", "0"]));
    assert_eq!(
        [&result["timing"]["raw_legend"], &result["timing"]["raw_data"]],
        ["loops groups", "20 8"]
    );
    assert_eq!(result["samples"].as_array().unwrap().len(), 5);

    assert!(profiler.set_monitor(None).is_some());
    drop(profiler);
    gpu.messages.assert_none();
}

#[test]
fn three_swept_options_get_their_titles_and_the_switches_work() {
    let (gpu, file) = (lavapipe(), tempfile::NamedTempFile::new().unwrap());
    let line = "-a 1 2 -b 3 4 --bench-x -x -1 -c 5 6 -d 7 --bench-std --bench-no-rawdata";
    let (sweep, log) = run(&mut profiler(&gpu), line, file.path(), |case| {
        case.counters(Request::metrics(["dram_read_bytes"])).log("wanted");
        Ok(case.measure(|_| ())?)
    });
    assert!(log.contains("wanted") && !log.contains('%'), "{log}");
    assert!(sweep.unwrap().notes[0].contains("engine did not run"));
    let json = read(file.path());
    assert_eq!([&json["yargs"][2], &json["yargs"][5]], ["a=1,b=4,c=5", "a=2,b=3,c=6"]);
    assert_eq!(json["results"][0]["timing"].get("raw_data"), None);
}

#[test]
fn a_failing_case_keeps_the_finished_ones_in_a_whole_grid() {
    let (gpu, file) = (lavapipe(), tempfile::NamedTempFile::new().unwrap());
    let mut profiler = profiler(&gpu);
    // Which case fails, and the xargs and yargs that remain.
    for (failing, grid) in [(2, [2, 1]), (3, [3, 1]), (4, [3, 2])] {
        let mut index = 0..;
        let (error, _) = run(&mut profiler, "--bench-x -x 1 2 3 -y a b c", file.path(), |case| {
            match index.next() == Some(failing) {
                true if failing == 2 => Err("broken".into()),
                fails => Ok(case.measure(|_| assert!(!fails, "broken"))?),
            }
        });
        let Err(Error::CaseFailed { finished, .. }) = error else { panic!("{error:?}") };
        assert_eq!(Sweep::load(&file).unwrap(), *finished);
        assert_eq!((finished.cases().len(), finished.cases_left), (failing, 9 - failing));
        assert!(finished.warnings()[0].contains("broken"));
        assert!(!SweepComparison::new(&finished, &finished).passed());
        let lengths = ["xargs", "yargs", "results"]
            .map(|key| read(file.path())[key].as_array().unwrap().len());
        assert_eq!(lengths, [grid[0], grid[1], grid[0] * grid[1]]);
    }

    let before = read(file.path());
    let (error, _) = run(&mut profiler, "--bench-x -x 1", file.path(), |_| Ok(()));
    assert!(error.unwrap_err().to_string().contains("without a successful call of measure"));
    assert_eq!(read(file.path()), before);
    drop(profiler);
    gpu.messages.assert_none();
}

#[test]
fn the_file_is_saved_early_so_that_a_bad_path_wastes_no_time() {
    let (gpu, folder, mut cases) = (lavapipe(), tempfile::tempdir().unwrap(), 0);
    let (error, _) =
        run(&mut profiler(&gpu), "--bench-x -x 1 2 3", &folder.path().join("no/a.json"), |case| {
            cases += 1;
            Ok(case.measure(|_| ())?)
        });
    assert!(matches!(error, Err(Error::File(_))) && cases == 1);
}

#[test]
fn each_capture_carries_the_readings_of_its_own_window() {
    let (gpu, card) = (lavapipe(), Card::new());
    let mut profiler = profiler(&gpu);
    let ranges = profiler.ranges();
    let clock = |profiler: &mut VulkanProfiler| {
        // SAFETY: only this thread uses the queue, and the command buffer is recording.
        let capture = unsafe {
            profiler.capture(Request::timing().repeat(2), |frame| {
                gpu.submit_and_wait(|commands| drop(ranges.on(frame, commands).scope("a")))
                    .unwrap();
            })
        };
        capture.unwrap().readings?.get(Sensor::GraphicsClock).map(|clock| (clock.min, clock.max))
    };
    assert_eq!(clock(&mut profiler), None);
    profiler.set_monitor(card.monitor(Duration::from_millis(1)));
    assert_eq!(clock(&mut profiler), Some((2105.0, 2105.0)));
    card.set("freq1_input", "500000000");
    assert_eq!(clock(&mut profiler), Some((500.0, 500.0)));
}

#[test]
fn a_sweep_with_no_x_option_has_a_label_to_plot_and_matches_older_files() {
    let (gpu, file) = (lavapipe(), tempfile::NamedTempFile::new().unwrap());
    let sweep = run(&mut profiler(&gpu), "-m 5", file.path(), |case| Ok(case.measure(|_| ())?));
    let (sweep, mut json) = (sweep.0.unwrap(), read(file.path()));
    assert_eq!(json["xargs"], json!(["default"]));
    assert_eq!(Sweep::load(&file).unwrap(), sweep);

    json["xargs"] = json!([""]);
    let older = Sweep::from_json(&json.to_string()).unwrap();
    assert_eq!(SweepComparison::new(&older, &sweep).cases[0].case, "the only case");
}

#[test]
#[cfg(target_os = "linux")]
fn the_program_and_the_output_may_have_paths_that_are_not_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    let (gpu, folder) = (lavapipe(), tempfile::tempdir().unwrap());
    let file = folder.path().join(OsStr::from_bytes(b"gr\xf6\xdfe"));
    let words = [file.as_os_str(), "--bench-o".as_ref(), file.as_os_str()];
    let bench = Options::new().parse(words).unwrap();
    // SAFETY: only this thread uses the queue, and nothing is recorded.
    let sweep = unsafe {
        bench.run(&mut profiler(&gpu), &mut Vec::new(), |case| Ok(case.measure(|_| ())?))
    };
    assert_eq!(Sweep::load(&file).unwrap(), sweep.unwrap());
    let value = Options::new().parse(["prog".as_ref(), "-m".as_ref(), file.as_os_str()]);
    assert!(value.unwrap_err().to_string().contains("is not UTF-8"));
}
