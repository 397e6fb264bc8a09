//! The places where the library may be.

use std::fmt;
use std::path::{Path, PathBuf};

const NAMES: [&str; 2] = if cfg!(windows) {
    ["nvperf_grfx_host.dll", "nvperf_host.dll"]
} else {
    ["libnvperf_grfx_host.so", "libnvperf_host.so"]
};

/// Where a CUDA toolkit or the Nsight Perf SDK keeps the library.
const SUBFOLDERS: &[&str] = if cfg!(windows) {
    &["NvPerf/bin/x64", "extras/CUPTI/lib64"]
} else if cfg!(target_arch = "aarch64") {
    &["NvPerf/lib/a64", "targets/sbsa-linux/lib", "extras/CUPTI/lib64"]
} else {
    &["NvPerf/lib/x64", "targets/x86_64-linux/lib", "extras/CUPTI/lib64"]
};

/// A place where the library was looked for in vain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The file or folder; a bare name for the system loader.
    pub path: PathBuf,
    /// Why it failed.
    pub reason: String,
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.reason)
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// A relative folder would make the working directory a place to load code from.
fn folder_variable(name: &str) -> Option<PathBuf> {
    variable(name).filter(|path| path.is_absolute())
}

pub(super) fn setup_dir() -> Option<PathBuf> {
    let data = if cfg!(windows) {
        folder_variable("LOCALAPPDATA")
    } else {
        folder_variable("XDG_DATA_HOME")
            .or_else(|| Some(folder_variable("HOME")?.join(".local/share")))
    };
    Some(data?.join("nvperf"))
}

/// Files to load in turn, and the places that hold none.
pub(super) fn candidates() -> Vec<Result<PathBuf, Attempt>> {
    if let Some(path) = variable("NVPERF_LIB") {
        return candidates_at(&path);
    }
    let roots =
        ["NVPERF_SDK_PATH", "CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(folder_variable);
    let roots = roots
        .chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from))
        .filter(|root| root.is_absolute());
    let installed = roots.flat_map(|root| {
        let folders = SUBFOLDERS.iter().map(|folder| root.join(folder));
        let present: Vec<PathBuf> = folders.filter(|folder| folder.is_dir()).collect();
        if present.is_empty() { vec![root] } else { present }
    });
    let folders = setup_dir().into_iter().chain(installed);
    folders
        .flat_map(|folder| candidates_at(&folder))
        .chain(NAMES.map(|name| Ok(name.into())))
        .collect()
}

pub(super) fn candidates_at(path: &Path) -> Vec<Result<PathBuf, Attempt>> {
    let failure = |reason| vec![Err(Attempt { path: path.to_owned(), reason })];
    let path = match path.canonicalize() {
        Ok(path) if path.is_dir() => path,
        Ok(file) => return vec![Ok(file)],
        Err(error) => return failure(error.to_string()),
    };
    let files = NAMES.iter().map(|name| path.join(name)).filter(|file| file.is_file());
    let files: Vec<_> = files.map(Ok).collect();
    if files.is_empty() {
        failure(format!("holds neither {} nor {}", NAMES[0], NAMES[1]))
    } else {
        files
    }
}

/// # Safety
/// Runs the library's initialisers.
pub(super) unsafe fn open(path: &Path) -> Result<libloading::Library, libloading::Error> {
    #[cfg(windows)]
    {
        use libloading::os::windows as os;
        // The default search order would include the working directory.
        let beside = if path.is_absolute() { os::LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR } else { 0 };
        let flags = os::LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | beside;
        // SAFETY: passed on to the caller.
        unsafe { os::Library::load_with_flags(path, flags) }.map(Into::into)
    }
    #[cfg(not(windows))]
    // SAFETY: passed on to the caller.
    unsafe {
        libloading::Library::new(path)
    }
}
