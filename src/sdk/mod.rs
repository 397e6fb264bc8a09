//! Finding, loading and calling NVIDIA's library.

mod buffer;
pub(crate) mod chips;
mod clocks;
mod cpu_clock;
mod device;
mod discovery;
pub(crate) mod driver;
pub(crate) mod physical;
pub(crate) mod requirements;
mod status;

use std::ffi::{CStr, c_char};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub(crate) use buffer::AlignedBytes;
pub use clocks::{ClockGuard, ClockLevel};
pub use cpu_clock::cpu_clock_ns;
pub(crate) use device::Trigger;
pub use device::{NvidiaDevice, Refusal};
pub use discovery::Attempt;
pub(crate) use driver::raw;
pub use status::Status;

use crate::sync::lock;
use crate::sys::{self, Api, Block, Part};
use crate::{Error, Result};

/// In bytes. Planning every metric of a chip takes the library about a quarter of this.
const WORKING_MEMORY: usize = 64 << 20;

/// Calls a C function with the given fields of its block, and returns the block. Unsafe.
macro_rules! call {
    ($sdk:expr, $block:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $sdk.call($crate::sys::$block { $($field $(: $value)?,)* ..Default::default() })
    };
}
pub(crate) use call;

/// A version of NVIDIA's library, such as 2026.4.1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The year.
    pub major: u32,
    /// The release of that year.
    pub minor: u32,
    /// The patch level.
    pub patch: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// A feature that is off because the library lacks a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingFeature {
    /// What is off.
    pub feature: &'static str,
    /// The first function that is absent.
    pub symbol: &'static str,
}

struct Library {
    api: Api,
    path: PathBuf,
    version: Version,
    chips: Vec<String>,
    /// By the index of the device.
    clock_states: Mutex<std::collections::HashMap<usize, crate::capture::ClockState>>,
}

/// NVIDIA's Nsight Perf library, loaded and initialised. Clones are free; it is never unloaded.
#[derive(Clone)]
pub struct Sdk(&'static Library);

impl Sdk {
    /// Finds and loads the library.
    ///
    /// If `NVPERF_LIB` names a file or a folder, only that is tried. Otherwise: the folder that
    /// `nvperf setup` fills, an installed Nsight Perf SDK or CUDA toolkit, and the system loader.
    ///
    /// # Errors
    /// [`Error::LibraryNotFound`] lists each place tried and why it failed.
    pub fn load() -> Result<Self> {
        // SAFETY: these are the places where the user or the system installs NVIDIA's library.
        unsafe { Self::load_first(discovery::candidates()) }
    }

    /// Loads the library from a file, or from a folder that holds it.
    ///
    /// # Safety
    /// Loading runs the file's code: it must be NVIDIA's library, or behave as it does.
    pub unsafe fn load_from(path: impl AsRef<Path>) -> Result<Self> {
        // SAFETY: the caller vouches for the file.
        unsafe { Self::load_first(discovery::candidates_at(path.as_ref())) }
    }

    unsafe fn load_first(candidates: Vec<Result<PathBuf, Attempt>>) -> Result<Self> {
        if !crate::ENABLED {
            return Err(Error::CompiledOut);
        }
        static LOADED: Mutex<Vec<Sdk>> = Mutex::new(Vec::new());
        let mut loaded = lock(&LOADED);
        let mut tried = Vec::new();
        for candidate in candidates {
            let opened = candidate.and_then(|path| {
                if let Some(sdk) = loaded.iter().find(|sdk| sdk.path() == path) {
                    return Ok(sdk.clone());
                }
                // SAFETY: the caller vouches for the candidates.
                let sdk =
                    unsafe { Self::open(&path) }.map_err(|reason| Attempt { path, reason })?;
                loaded.push(sdk.clone());
                Ok(sdk)
            });
            match opened {
                Ok(sdk) => return Ok(sdk),
                Err(attempt) => tried.push(attempt),
            }
        }
        Err(Error::LibraryNotFound { tried })
    }

    unsafe fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: the caller vouches for the file, and it is never unloaded.
        let api = unsafe {
            let library = discovery::open(path).map_err(|error| error.to_string())?;
            Api::resolve(&std::mem::ManuallyDrop::new(library))
        };
        // Short of memory the library throws, which aborts the process.
        let room = std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(WORKING_MEMORY);
        room.map_err(|_| "too little memory is left to run it")?;
        let library = Self::initialize(api, path).map_err(|error| error.to_string())?;
        Ok(Self(Box::leak(Box::new(library))))
    }

    fn initialize(api: Api, path: &Path) -> Result<Library> {
        let no_scheduler =
            api.missing(Part::RawMetricsConfig).and(api.missing(Part::RawCounterConfig));
        if let Some(symbol) = api.missing(Part::Core).or(no_scheduler) {
            return Err(Error::MissingSymbol { symbol });
        }
        // SAFETY: these blocks hold no pointers on the way in, and the names that come back are
        // static.
        unsafe {
            checked(&api, sys::NVPW_InitializeHost_Params::default())?;
            checked(&api, sys::NVPW_InitializeTarget_Params::default())?;

            let found = checked(
                &api,
                sys::NVPW_QueryVersionNumber_Params {
                    apiSet: sys::NVPW_SDK_VERSION,
                    ..Default::default()
                },
            )?;
            let version = Version { major: found.major, minor: found.minor, patch: found.patch };
            let names = checked(&api, sys::NVPW_GetSupportedChipNames_Params::default())?;
            let chips = c_slice(names.ppChipNames, names.numChipNames);
            // Older libraries also list chips that they have no metrics for.
            let has_metrics = |&name: &*const c_char| {
                let block = sys::NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params {
                    pChipName: name,
                    ..Default::default()
                };
                checked(&api, block).is_ok()
            };
            let chips =
                chips.iter().copied().filter(has_metrics).map(|name| c_string(name)).collect();
            Ok(Library {
                api,
                path: path.to_owned(),
                version,
                chips,
                clock_states: Mutex::default(),
            })
        }
    }

    /// The folder that `nvperf setup` fills: `nvperf` in the user's data folder.
    pub fn setup_dir() -> Option<PathBuf> {
        discovery::setup_dir()
    }

    /// The library's version.
    #[doc(alias = "NVPW_QueryVersionNumber")]
    pub fn version(&self) -> Version {
        self.0.version
    }

    /// The file that was loaded; a bare name if the system loader found it.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The chips that the library has metrics for.
    #[doc(alias = "NVPW_GetSupportedChipNames")]
    pub fn chips(&self) -> &[String] {
        &self.0.chips
    }

    /// The features that are off because this version lacks one of their functions.
    pub fn missing_optional(&self) -> Vec<MissingFeature> {
        let parts = [
            (Part::Sampled, "the sampled engine"),
            (Part::Native, "the native engine"),
            (Part::Clocks, "reading and locking clocks"),
            (Part::RawCounterConfig, "the newer counter scheduler (the older one stands in)"),
        ];
        let missing =
            |(part, feature)| Some(MissingFeature { feature, symbol: self.0.api.missing(part)? });
        parts.into_iter().filter_map(missing).collect()
    }

    /// The raw functions, for tests and benchmarks.
    #[doc(hidden)]
    pub fn api(&self) -> &'static Api {
        &self.0.api
    }

    pub(crate) fn require(&self, part: Part) -> Result<()> {
        self.0.api.missing(part).map_or(Ok(()), |symbol| Err(Error::MissingSymbol { symbol }))
    }

    /// # Safety
    /// The block must meet the requirements of its function.
    #[inline]
    pub(crate) unsafe fn call<B: Block>(&self, block: B) -> Result<B> {
        // SAFETY: passed on to the caller.
        unsafe { checked(&self.0.api, block) }
    }
}

impl PartialEq for Sdk {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Sdk {}

impl fmt::Debug for Sdk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sdk({} at {})", self.version(), self.path().display())
    }
}

#[inline]
unsafe fn checked<B: Block>(api: &Api, mut block: B) -> Result<B> {
    // SAFETY: passed on to the caller.
    match unsafe { api.call(&mut block) } {
        Some(sys::NVPA_STATUS_SUCCESS) => Ok(block),
        Some(status) => Err(Status(status).into_error(B::FUNCTION)),
        None => Err(Error::MissingSymbol { symbol: B::FUNCTION }),
    }
}

/// # Safety
/// `text` must be null or a C string.
pub(crate) unsafe fn c_string(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: passed on to the caller.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// # Safety
/// `items` must be null or point at `len` items that live for `'a`.
pub(crate) unsafe fn c_slice<'a, T>(items: *const T, len: usize) -> &'a [T] {
    if items.is_null() {
        return &[];
    }
    // SAFETY: passed on to the caller.
    unsafe { std::slice::from_raw_parts(items, len) }
}
