//! `nvperf setup`

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nvperf::Sdk;

use crate::exit::{Outcome, Stop};
use crate::{output, progress};

const PACKAGE: &str = "nvidia-cuda-cupti";
const VERSION: &str = "13.5.76";
const LICENCE: &str = "NVIDIA's proprietary licence (the CUDA Toolkit End User License Agreement)";

/// Fetch NVIDIA's library with pip, into the folder where nvperf looks for it
#[derive(clap::Args)]
#[command(
    after_help = "This downloads one pinned version of NVIDIA's wheel nvidia-cuda-cupti, checks \
its SHA-256 hash, and keeps the Nsight Perf library and its licence. It needs Python with pip, \
follows pip's own settings for an index or a proxy, and installs nothing into Python."
)]
pub struct Arguments {}

struct Wheel {
    sha256: &'static str,
    folder: &'static str,
    library: &'static str,
}

fn wheel() -> Option<Wheel> {
    let linux = |sha256| Wheel { sha256, folder: "nvidia/cu13/lib", library: "libnvperf_host.so" };
    Some(match (OS, ARCH) {
        ("linux", "x86_64") => {
            linux("443617781b1f25474f1d7f0c48898cddc13a357f7b64f4ee7e003f2d2d8c97ec")
        }
        ("linux", "aarch64") => {
            linux("34c25d0ea3f7a67419fe346d5e0a1b2e003f8038ce005273ec5b77fb2601d14d")
        }
        ("windows", "x86_64") => Wheel {
            sha256: "60046deb1175d73b3cb27c4d8101afd34755ad32693180188552d85b86000356",
            folder: "nvidia/cu13/bin/x86_64",
            library: "nvperf_host.dll",
        },
        _ => return None,
    })
}

pub fn run(Arguments {}: Arguments) -> Outcome {
    let wheel =
        wheel().ok_or_else(|| Stop::unable(format!("NVIDIA has no library for {OS} on {ARCH}")))?;
    let folder = Sdk::setup_dir().ok_or_else(|| {
        Stop::unable("there is no data folder; set HOME, XDG_DATA_HOME or LOCALAPPDATA")
    })?;
    let (library, licence) = (folder.join(wheel.library), folder.join("LICENSE"));
    let unwritable = |error| Stop::unable(format!("cannot write to {}: {error}", folder.display()));

    output::tell("note", format!("fetching {PACKAGE} {VERSION}, which is under {LICENCE}"));
    fs::create_dir_all(&folder).map_err(unwritable)?;
    // In the same folder, so that a rename replaces the old library only with a whole new one.
    let scratch = tempfile::tempdir_in(&folder).map_err(unwritable)?;
    let requirement = format!("{PACKAGE}=={VERSION} --hash=sha256:{}\n", wheel.sha256);
    fs::write(scratch.path().join("requirement.txt"), requirement).map_err(unwritable)?;
    let unpacked = progress::during("downloading", || unpack_with_pip(scratch.path()))?;
    let metadata = format!("{}-{VERSION}.dist-info", PACKAGE.replace('-', "_"));
    fs::rename(unpacked.join(metadata).join("licenses/LICENSE"), &licence).map_err(unwritable)?;
    fs::rename(unpacked.join(wheel.folder).join(wheel.library), &library).map_err(unwritable)?;

    // SAFETY: it is NVIDIA's library: pip has checked the wheel's hash.
    let version = unsafe { Sdk::load_from(&library) }?.version();
    if std::env::var_os("NVPERF_LIB").is_some_and(|value| !value.is_empty()) {
        output::tell("warning", "NVPERF_LIB is set, and is used instead of this copy");
    }
    output::write(|out| {
        writeln!(out, "Installed NVIDIA's Nsight Perf library {version}: {}", library.display())?;
        writeln!(out, "Its wheel has the pinned SHA-256 hash {}", wheel.sha256)?;
        writeln!(out, "Using it means accepting {LICENCE}: {}", licence.display())?;
        writeln!(out, "Next, run `nvperf doctor`.")
    })
}

/// Has pip download, verify and unpack the wheel that `requirement.txt` in `scratch` names.
fn unpack_with_pip(scratch: &Path) -> Result<PathBuf, Stop> {
    // `python -m` imports from the working directory, so that must be one that holds no code.
    let pip = |python: &str| {
        let mut command = Command::new(python);
        command.args(["-m", "pip"]).current_dir(scratch).stdin(Stdio::null());
        command
    };
    let has_pip =
        |python: &&str| pip(python).arg("--version").output().is_ok_and(|it| it.status.success());
    let python = ["python3", "python", "py"].into_iter().find(has_pip).ok_or_else(|| {
        Stop::unable(
            "found no Python with pip; install it (Debian and Ubuntu: python3-pip), or set \
             NVPERF_LIB to the library of a CUDA toolkit or an Nsight Perf SDK",
        )
    })?;
    let ran = pip(python)
        .args(["install", "--quiet", "--disable-pip-version-check", "--no-input", "--no-user"])
        .args(["--no-deps", "--no-compile", "--only-binary", ":all:", "--require-hashes"])
        .args(["--requirement", "requirement.txt", "--target", "wheel"])
        .env("PIP_REQUIRE_VIRTUALENV", "0")
        .output()
        .map_err(|error| Stop::unable(format!("cannot run {python}: {error}")))?;
    if !ran.status.success() {
        let said = String::from_utf8_lossy(&ran.stderr);
        return Err(Stop::unable(format!(
            "pip could not fetch {PACKAGE} {VERSION}:\n{}",
            said.trim_end()
        )));
    }
    Ok(scratch.join("wheel"))
}
