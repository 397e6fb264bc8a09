//! The live worker's CPU time, beside the same work on bare calls.

use std::ffi::CString;
use std::time::Duration;

use nvperf::metrics::{MetricsConfig, MetricsConfigBuilder, MetricsEvaluator, Plan};
use nvperf::sdk::NvidiaDevice;
use nvperf::{Engine, Preset, Sdk, sys};

use crate::common::Rig;
use crate::game::Game;
use crate::probes::cpu_seconds;
use crate::support::{BareEvaluator, median, report, seconds};

const FRAMES: u32 = 200;
const RANGES: usize = 100;
const ROUNDS: usize = 3;

pub fn run(rig: &mut Rig) {
    let mut game = Game::new(rig, RANGES as u32, 1, 10.0);
    let frame = Duration::from_secs_f64(game.frame_ms(rig, 20) / 1e3);
    let (gpu, sdk) = (rig.gpu.clone(), rig.sdk.clone().unwrap());
    let device = unsafe {
        nvperf::vulkan::nvidia_device(&sdk, &gpu.entry, &gpu.instance, gpu.physical, &gpu.device)
    }
    .unwrap();
    let plan = Plan::new(&sdk, device.chip(), Engine::Sampled, &Preset::Live.into()).unwrap();
    let evaluator = MetricsEvaluator::new(&sdk, device.chip()).unwrap();
    let names = plan.columns.iter().map(|column| &column.source);
    let config = MetricsConfigBuilder::new(&evaluator, Engine::Sampled)
        .unwrap()
        .add_metrics(names)
        .unwrap()
        .build()
        .unwrap();
    let worker_ms = |game: &mut Game, rig: &mut Rig| {
        let before = cpu_seconds("nvperf-worker");
        (0..FRAMES).for_each(|_| game.step(rig));
        let spent = cpu_seconds("nvperf-worker") - before;
        unsafe { rig.profiler.release() }.unwrap();
        1e3 * spent / f64::from(FRAMES)
    };
    let bare_ms = |game: &mut Game, rig: &mut Rig, summed| {
        let (sdk, device, config) = (&sdk, &device, &config);
        std::thread::scope(|threads| {
            let bare =
                threads.spawn(move || unsafe { bare_frames(sdk, device, config, frame, summed) });
            while !bare.is_finished() {
                game.step(rig);
            }
            bare.join().unwrap().map(|seconds| 1e3 * seconds / f64::from(FRAMES))
        })
    };
    let round = |_| {
        game.go_live(rig);
        let worker = worker_ms(&mut game, rig);
        let ([decode, sum, _], [lean_decode, _, evaluate]) =
            (bare_ms(&mut game, rig, true), bare_ms(&mut game, rig, false));
        rig.profiler.start_live(nvperf::Request::timing());
        [worker, decode + sum, lean_decode, evaluate, worker_ms(&mut game, rig)]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let [worker, decode_and_sum, decode, evaluate, timing] =
        std::array::from_fn(|at| median(rounds.iter().map(|round| round[at]).collect()));
    report(
        "worker CPU a frame, against bare decode and sum",
        (worker, decode_and_sum),
        "ms",
        "1.25x",
    );
    report("  against the library calls that it makes", (worker, decode + evaluate), "ms", "none");
    println!(
        "  those: decode {decode:.2} ms, evaluate {evaluate:.2} ms; the worker with durations alone: {timing:.2} ms"
    );
}

/// The layout that live mode decodes into: one total for each counter, which cannot be summed.
unsafe fn prefix_without_instances(sdk: &Sdk, config: &MetricsConfig) -> Vec<u8> {
    let chip = CString::new(config.chip()).unwrap();
    let counters =
        MetricsEvaluator::new(sdk, config.chip()).unwrap().raw_counters(config.metrics()).unwrap();
    let request = |counter: &nvperf::metrics::RawCounter| sys::NVPW_RawCounterRequest {
        pRawCounterName: counter.name().as_ptr(),
        ..Default::default()
    };
    let requests: Vec<_> = counters.iter().map(request).collect();
    unsafe {
        let layout = bare!(sdk, NVPW_CounterDataBuilder_Create_Params { pChipName: chip.as_ptr() })
            .pCounterDataBuilder;
        bare!(
            sdk,
            NVPW_CounterDataBuilder_AddRawCounters_Params {
                pCounterDataBuilder: layout,
                rawCounterRequestStructSize: sys::NVPW_RawCounterRequest_STRUCT_SIZE,
                numRawCounterRequests: requests.len(),
                pRawCounterRequests: requests.as_ptr(),
            }
        );
        let mut prefix = vec![
            0;
            bare!(
                sdk,
                NVPW_CounterDataBuilder_GetCounterDataPrefix_Params { pCounterDataBuilder: layout }
            )
            .bytesCopied
        ];
        assert!(prefix.as_ptr().cast::<u64>().is_aligned());
        bare!(
            sdk,
            NVPW_CounterDataBuilder_GetCounterDataPrefix_Params {
                pCounterDataBuilder: layout,
                pBuffer: prefix.as_mut_ptr(),
                bytesAllocated: prefix.len()
            }
        );
        bare!(sdk, NVPW_CounterDataBuilder_Destroy_Params { pCounterDataBuilder: layout });
        prefix
    }
}

/// Seconds spent decoding; and then either summing each sample into the two ranges that share it,
/// or evaluating it.
unsafe fn bare_frames(
    sdk: &Sdk,
    device: &NvidiaDevice,
    config: &MetricsConfig,
    frame: Duration,
    summed: bool,
) -> [f64; 3] {
    let lean = unsafe { prefix_without_instances(sdk, config) };
    let prefix = if summed { config.counter_data_prefix() } else { &lean };
    let (index, program) = (device.index(), config.config_image());
    let options = sys::NVPW_GPU_PeriodicSampler_CounterDataImageOptions {
        structSize: sys::NVPW_GPU_PeriodicSampler_CounterDataImageOptions_STRUCT_SIZE,
        pCounterDataPrefix: prefix.as_ptr(),
        counterDataPrefixSize: prefix.len(),
        maxSamples: 128,
        appendMode: 0,
    };
    let trigger = sys::NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_TIME_INTERVAL;
    let mut spent = [0.0; 3];
    unsafe {
        let size = bare!(
            sdk,
            NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params {
                deviceIndex: index,
                pOptions: &raw const options,
            }
        )
        .counterDataImageSize;
        let mut image = vec![0_u64; size.div_ceil(8)];
        let samples: *mut u8 = image.as_mut_ptr().cast();
        let clear = || {
            bare!(
                sdk,
                NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params {
                    deviceIndex: index,
                    pOptions: &raw const options,
                    pCounterDataImage: samples,
                    counterDataImageSize: size,
                }
            )
        };
        clear();
        let full = config.counter_data_prefix();
        let sums_size = bare!(
            sdk,
            NVPW_CounterData_CalculateCounterDataImageCopySize_Params {
                pCounterDataPrefix: full.as_ptr(),
                counterDataPrefixSize: full.len(),
                maxNumRanges: RANGES as u32,
                pCounterDataSrc: samples,
            }
        )
        .copyDataImageCounterSize;
        let mut sums = vec![0_u64; sums_size.div_ceil(8)];
        bare!(
            sdk,
            NVPW_CounterData_InitializeCounterDataImageCopy_Params {
                pCounterDataPrefix: full.as_ptr(),
                counterDataPrefixSize: full.len(),
                maxNumRanges: RANGES as u32,
                pCounterDataSrc: samples,
                pCounterDataDst: sums.as_mut_ptr().cast(),
            }
        );
        let combiner = bare!(
            sdk,
            NVPW_CounterDataCombiner_Create_Params { pCounterDataDst: sums.as_mut_ptr().cast() }
        )
        .pCounterDataCombiner;
        (0..RANGES).for_each(|_| {
            _ = bare!(
                sdk,
                NVPW_CounterDataCombiner_CreateRange_Params { pCounterDataCombiner: combiner }
            )
        });
        let evaluator = BareEvaluator::new(sdk, &CString::new(device.chip()).unwrap());
        let requests: Vec<_> =
            config.metrics().iter().map(|metric| evaluator.request(metric.name())).collect();
        let mut numbers = vec![0.0; requests.len()];
        evaluator.set_device(&image);

        bare!(
            sdk,
            NVPW_GPU_PeriodicSampler_BeginSession_V2_Params {
                deviceIndex: index,
                maxNumUndecodedSamplingRanges: 1,
                pTriggerSources: &raw const trigger,
                numTriggerSources: 1,
                samplingInterval: 100_000,
                recordBufferSize: 64 << 20,
            }
        );
        bare!(
            sdk,
            NVPW_GPU_PeriodicSampler_SetConfig_Params {
                deviceIndex: index,
                pConfig: program.as_ptr(),
                configSize: program.len(),
            }
        );
        bare!(sdk, NVPW_GPU_PeriodicSampler_StartSampling_Params { deviceIndex: index });
        let start = std::time::Instant::now();
        for number in 1..=FRAMES {
            std::thread::sleep((number * frame).saturating_sub(start.elapsed()));
            let mut count = 0;
            spent[0] += seconds(|| {
                clear();
                let decoded = bare!(
                    sdk,
                    NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params {
                        deviceIndex: index,
                        pCounterDataImage: samples,
                        counterDataImageSize: size,
                        readStartpointTimestamp: 1,
                        readEndpointTimestamp: u64::MAX / 2,
                    }
                );
                bare!(
                    sdk,
                    NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params {
                        deviceIndex: index,
                        numBytes: decoded.numBytesConsumed,
                    }
                );
                count = bare!(
                    sdk,
                    NVPW_PeriodicSampler_CounterData_GetInfo_Params {
                        pCounterDataImage: samples,
                        counterDataImageSize: size,
                    }
                )
                .numPopulatedRanges;
            });
            spent[1] += seconds(|| {
                for (sample, range) in (0..count)
                    .filter(|_| summed)
                    .flat_map(|sample| [(sample, sample), (sample, sample + 1)])
                {
                    bare!(
                        sdk,
                        NVPW_CounterDataCombiner_WeightedSumIntoRange_Params {
                            pCounterDataCombiner: combiner,
                            rangeIndexDst: range % RANGES,
                            dstMultiplier: (1 + sample - range) as f64,
                            pCounterDataSrc: samples,
                            rangeIndexSrc: sample,
                            srcMultiplier: 0.5,
                        }
                    );
                }
            });
            spent[2] += seconds(|| {
                (0..count)
                    .filter(|_| !summed)
                    .for_each(|sample| evaluator.evaluate(&requests, &image, sample, &mut numbers));
            });
        }
        bare!(sdk, NVPW_GPU_PeriodicSampler_StopSampling_Params { deviceIndex: index });
        bare!(sdk, NVPW_GPU_PeriodicSampler_EndSession_Params { deviceIndex: index });
        bare!(sdk, NVPW_CounterDataCombiner_Destroy_Params { pCounterDataCombiner: combiner });
    }
    spent
}
