//! Finding the library, and saying why not.

use std::path::Path;
use std::process::Command;

use nvperf::{Error, Sdk};

fn failure(path: &Path) -> String {
    let error = unsafe { Sdk::load_from(path) }.unwrap_err();
    assert!(
        matches!(error, Error::LibraryNotFound { .. })
            && error.to_string().contains("nvperf setup")
    );
    error.to_string()
}

#[test]
fn each_wheel_loads_and_knows_its_version() {
    for (wheel, version) in
        [("13.5.76", "2026.4.1"), ("13.0.85", "2025.4.2"), ("12.4.127", "2023.5.0")]
    {
        let sdk = unsafe { Sdk::load_from(crate::wheel(wheel)) }.unwrap();
        assert_eq!(sdk.version().to_string(), version);
        assert!(sdk.chips().iter().any(|chip| chip == "AD102"));
        assert_eq!(sdk.missing_optional().len(), usize::from(wheel == "12.4.127"));
        assert_eq!(unsafe { Sdk::load_from(sdk.path()) }.unwrap(), sdk);
    }
}

#[test]
fn a_failure_names_the_place_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    assert!(failure(&folder.path().join("absent")).contains("absent: No such file"));
    assert!(failure(folder.path()).contains("holds neither"));
    let library = folder.path().join("libnvperf_host.so");
    std::fs::write(&library, "not a library").unwrap();
    assert!(failure(folder.path()).contains("libnvperf_host.so: "));

    std::fs::write(folder.path().join("other.c"), "int other;").unwrap();
    assert!(
        Command::new("cc")
            .args(["-shared", "other.c", "-o"])
            .arg(&library)
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    assert!(failure(&library).contains("has no NVPW_InitializeHost"));
}

/// Reports on `Sdk::load` for the next test, which runs it in other environments.
#[test]
fn loads_from_the_environment() {
    match std::env::var("EXPECTED_LIBRARY").as_deref() {
        Ok("") => assert!(
            matches!(Sdk::load(), Err(Error::LibraryNotFound { tried, .. }) if tried.len() == 1)
        ),
        Ok(version) => assert_eq!(Sdk::load().unwrap().version().to_string(), version),
        Err(_) => assert!(Sdk::load().unwrap().path().is_absolute()),
    }
}

#[test]
fn places_are_tried_in_order_and_never_the_working_directory() {
    let home = tempfile::tempdir().unwrap();
    let install = |wheel, folder: &str| {
        std::fs::create_dir_all(home.path().join(folder)).unwrap();
        std::fs::copy(
            crate::wheel(wheel).join("libnvperf_host.so"),
            home.path().join(folder).join("libnvperf_host.so"),
        )
        .unwrap();
    };
    let expect = |version: &str, variables: &[(&str, &Path)]| {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["--exact", "loading::loads_from_the_environment"])
            .current_dir(crate::wheel("13.5.76"))
            .env_clear();
        let output = test
            .env("HOME", home.path())
            .env("EXPECTED_LIBRARY", version)
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
    };
    let cuda = home.path().join("cuda");
    install("12.4.127", "cuda/extras/CUPTI/lib64");
    expect("2023.5.0", &[("CUDA_HOME", &cuda), ("CUDA_PATH", Path::new("."))]);
    install("13.0.85", ".local/share/nvperf");
    expect("2025.4.2", &[("CUDA_HOME", &cuda)]);
    expect("2026.4.1", &[("NVPERF_LIB", &crate::wheel("13.5.76"))]);
    expect("", &[("NVPERF_LIB", Path::new("absent")), ("CUDA_HOME", &cuda)]);
}
