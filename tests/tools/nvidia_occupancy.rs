//! NVIDIA's occupancy, against NVIDIA's own calculator.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;

use nvperf::occupancy::{ComputeCapability, Resource, Shader};
use nvperf_scene::{Adapter, DeviceOptions, InstanceOptions};

/// In the order of the header's bits for limiting factors.
const FACTORS: [Resource; 4] =
    [Resource::Warps, Resource::Registers, Resource::SharedMemory, Resource::Blocks];

#[test]
fn agrees_with_cuda_occupancy_h() {
    let header: PathBuf = std::env::var_os("NVPERF_TEST_CUDA_OCCUPANCY")
        .expect("NVPERF_TEST_CUDA_OCCUPANCY must name cuda_occupancy.h; scripts/test fetches it")
        .into();
    let include = format!("-I{}", header.parent().unwrap().display());
    let folder = tempfile::tempdir().unwrap();
    let flags = ["-include", "initializer_list", &include];
    let oracle = crate::compile("c++", "occupancy_oracle.cpp", &flags, folder.path());
    let output = Command::new(oracle).output().unwrap();
    assert!(output.status.success());

    let (mut cases, mut capabilities) = (HashSet::new(), HashSet::new());
    let answers = String::from_utf8(output.stdout).unwrap();
    for answers in answers.lines().collect::<Vec<_>>().chunk_by(|a, b| a[..4] == b[..4]) {
        let capability: ComputeCapability = answers[0][..4].parse().unwrap();
        capabilities.insert(capability);
        for line in answers {
            let numbers: Vec<u32> = line.split(' ').skip(1).map(|n| n.parse().unwrap()).collect();
            let [threads, registers, shared, blocks, factors] = numbers[..] else {
                panic!("{line}")
            };
            let shader = Shader::new(threads).registers(registers).shared_bytes(shared);
            let occupancy = shader.occupancy(capability).unwrap();
            assert_eq!(occupancy.workgroups(), blocks, "{line}");
            if occupancy.percent() < 100.0 {
                let limits = occupancy.limited_by();
                let bits = (0..4).filter(|bit| limits.contains(&FACTORS[*bit])).map(|bit| 1 << bit);
                assert_eq!(bits.sum::<u32>(), factors & 15, "{line}");
            }
            cases.insert(*line);
        }
    }
    println!("{} distinct cases agree", cases.len());
    assert!(cases.len() >= 100_000);
    assert_eq!(capabilities.len(), ComputeCapability::ALL.len());
}

#[test]
fn impossible_shaders_and_unknown_chips_are_errors() {
    let ada = ComputeCapability::of_chip("ad104").unwrap();
    assert_eq!(ada, "sm_89".parse().unwrap());
    assert_eq!(ComputeCapability::of_chip("GA10B").unwrap().to_string(), "8.7");
    assert!("6.1".parse::<ComputeCapability>().unwrap_err().to_string().contains("7.0, 7.2"));
    assert!(ComputeCapability::of_chip("GP104").is_err());
    for shader in [Shader::new(0), Shader::new(1025), Shader::new(32).registers(256)] {
        assert!(shader.occupancy(ada).unwrap_err().to_string().contains("outside"));
    }
    let greedy = Shader::new(32).shared_bytes(u32::MAX).study(ada).unwrap();
    assert_eq!(greedy.occupancy.to_string(), "0%, limited by shared memory");
}

#[test]
fn a_device_without_the_extension_is_an_error() {
    let adapter = Adapter::new(&InstanceOptions::default()).unwrap();
    let gpu = adapter.open(&DeviceOptions::default()).unwrap();
    let work = gpu.tiny(1).unwrap();
    // SAFETY: the pipeline is this device's, and the extension is off.
    let shader =
        unsafe { Shader::from_pipeline(&gpu.instance, &gpu.device, work.kernel().pipeline(), 256) };
    assert!(shader.unwrap_err().to_string().contains("VK_KHR_pipeline_executable_properties"));
}

#[test]
fn the_page_charts_each_resource() {
    let shader = Shader::new(256).registers(96).shared_bytes(4096);
    let mut study = shader.study("8.9".parse().unwrap()).unwrap();
    assert!(study.curves.iter().all(|curve| curve.points.contains(&(curve.used, 100.0 / 3.0))));
    study.title = "</title><script>\x1b".into();
    let mut page = Vec::new();
    nvperf::report::write_occupancy_html(&[study], &[], &mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    assert_eq!(page.matches("<svg").count(), 3);
    assert!(page.contains("33.33%, limited by registers"));
    assert!(!page.contains("<script") && !page.contains('\x1b'));
}

#[test]
fn a_capability_comes_from_a_whole_name_or_is_refused_with_the_cause() {
    let read = |name: &str| name.parse().or_else(|_| ComputeCapability::of_chip(name));
    for (names, capability) in [
        (
            &["sm_90a", "SM90", "compute_90", "9", "9.0a", "90-real", "-arch=sm_90", "H200"][..],
            "9.0",
        ),
        (&["GB200", "B200", "GB100", "sm_100f", "10", "100"], "10.0"),
        (&["GB300", "GB110", "sm_103a"], "10.3"),
        (&["8,9", "8.9+PTX", "AD102GL", "ad10x", "NVIDIA GeForce RTX 4070"], "8.9"),
        (&["GB202", "RTX 5090", "sm_120", "12"], "12.0"),
    ] {
        for name in names {
            assert_eq!(read(name).unwrap().to_string(), capability, "{name}");
        }
    }
    for (name, cause) in [
        ("GB112", "the compute capability and the limits of GB112 are not known"),
        ("GB20C", "limits of GB20C are not known"),
        ("GB209", "limits of GB209 are not known"),
        ("sm_10", "compute capability 1.0 are not known"),
        ("GP104", "chips as old as GP104"),
        ("GA102 or AD102", "which differ"),
        ("Radeon RX 7900 XTX", "not an NVIDIA GPU"),
        ("AD10", "not known as a compute capability, a chip or a card"),
        (&"AD102 ".repeat(1 << 20), "…"),
    ] {
        let message = read(name).unwrap_err().to_string();
        assert!(message.contains(cause) && message.len() < 500, "{message}");
    }
}
