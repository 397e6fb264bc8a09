//! `setup`, with pip kept to a local folder.

use std::fs;

use crate::{nvperf, run};

#[test]
fn a_wheel_with_another_hash_is_refused_and_the_old_library_stays() {
    let home = tempfile::tempdir().unwrap();
    let (folder, wheels) = (home.path().join("nvperf"), home.path().join("wheels"));
    fs::create_dir(&folder).and(fs::create_dir(&wheels)).unwrap();
    fs::write(folder.join("libnvperf_host.so"), "old").unwrap();
    fs::write(wheels.join("nvidia_cuda_cupti-13.5.76-py3-none-any.whl"), "not NVIDIA's").unwrap();

    let mut setup = nvperf("setup");
    setup.env("XDG_DATA_HOME", home.path()).env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", &wheels);
    run(&mut setup).assert_refused(3, "DO NOT MATCH THE HASHES");
    run(setup.env("PATH", &wheels)).assert_refused(3, "no Python with pip");
    assert_eq!(fs::read_to_string(folder.join("libnvperf_host.so")).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
