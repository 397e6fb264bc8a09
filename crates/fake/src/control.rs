//! The test's side: a private copy of the shared library, and access to its state.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use tempfile::TempDir;

use crate::state::State;

/// One loaded copy of the library. Each has its own GPU, so tests can run side by side.
pub struct Fake {
    state: &'static Mutex<State>,
    path: PathBuf,
    _folder: TempDir,
}

impl Default for Fake {
    fn default() -> Self {
        Self::without(&[])
    }
}

impl Fake {
    /// A copy that does not export these functions.
    pub fn without(symbols: &[&str]) -> Self {
        let name = format!("{DLL_PREFIX}nvperf_fake{DLL_SUFFIX}");
        let built = env::current_exe().unwrap().with_file_name(&name);
        let mut bytes = fs::read(&built).unwrap_or_else(|e| panic!("{}: {e}", built.display()));
        for symbol in symbols {
            misspell(&mut bytes, symbol);
        }
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        // SAFETY: the cdylib and this rlib come from one compilation, so they agree on `State`.
        // The library is never unloaded.
        let state = unsafe {
            let library = ManuallyDrop::new(libloading::Library::new(&path).unwrap());
            library.get::<extern "C" fn() -> &'static Mutex<State>>(b"nvperf_fake_state").unwrap()()
        };
        Self { state, path, _folder: folder }
    }

    /// A copy that plays such a GPU.
    pub fn of(settings: crate::Settings) -> Self {
        let fake = Self::default();
        fake.state().settings = settings;
        fake
    }

    /// The file to load, both as NVIDIA's library and as the Vulkan loader.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The library's state. Its calls block while the guard is held.
    pub fn state(&self) -> MutexGuard<'static, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The state behind its lock, which lasts as long as the process.
    pub fn shared_state(&self) -> &'static Mutex<State> {
        self.state
    }

    /// # Panics
    /// If a rule was broken, or an object, a session or a thread is still alive.
    #[track_caller]
    pub fn assert_clean(&self) {
        let (violations, live) = {
            let state = self.state();
            (state.violations.clone(), state.live_objects())
        };
        assert!(violations.is_empty(), "broken rules: {violations:#?}");
        assert!(live.is_empty(), "still alive: {live:?}");
    }
}

/// Changes the name in the table of exports, which is the first place where it stands alone.
fn misspell(library: &mut [u8], symbol: &str) {
    let entry = format!("\0{symbol}\0");
    let at = library.windows(entry.len()).position(|bytes| bytes == entry.as_bytes());
    library[at.unwrap_or_else(|| panic!("{symbol} is not exported")) + 1] = b'_';
}
