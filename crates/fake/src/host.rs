//! Calls that go on to NVIDIA's library. None of them is given anything that the fake made up.

use std::ffi::c_void;
use std::sync::LazyLock;

use libloading::Library;

use crate::outcome::{Failure, Outcome, check_aligned, rule};
use crate::state::{self};
use crate::sys::{self, Block};

static REAL: LazyLock<Option<Library>> = LazyLock::new(|| {
    let path = std::env::var_os("NVPERF_LIB")?;
    // SAFETY: the variable names NVIDIA's library.
    unsafe { Library::new(path) }.ok()
});

pub(crate) unsafe fn call(function: &str, block: *mut c_void) -> Outcome {
    let real = REAL.as_ref().ok_or(Failure::Status(sys::NVPA_STATUS_NOT_LOADED))?;
    let function = real
        .get::<unsafe extern "C" fn(*mut c_void) -> u32>(function.as_bytes())
        .map_err(|_| Failure::Status(sys::NVPA_STATUS_FUNCTION_NOT_FOUND))?;
    match function(block) {
        sys::NVPA_STATUS_SUCCESS => Ok(()),
        status => Err(Failure::Status(status)),
    }
}

pub(crate) unsafe fn pass_on<B: Block>(block: &mut B) -> Outcome {
    call(B::FUNCTION, std::ptr::from_mut(block).cast())
}

pub(crate) unsafe fn create<B: Block>(block: &mut B, object: fn(&B) -> usize) -> Outcome {
    pass_on(block)?;
    state::lock().objects.insert(object(block), B::FUNCTION);
    Ok(())
}

pub(crate) unsafe fn destroy<B: Block>(block: &mut B, object: fn(&B) -> usize) -> Outcome {
    rule(state::lock().objects.remove(&object(block)).is_some(), "the object must be alive")?;
    pass_on(block)
}

/// The passes of a config image, for one nesting level.
pub(crate) unsafe fn passes(config: *const u8) -> Outcome<usize> {
    check_aligned(config)?;
    // structSize, pPriv, pConfig and numPasses.
    let mut block = [4 * size_of::<usize>(), 0, config as usize, 0];
    call("NVPW_Config_GetNumPasses_V2", block.as_mut_ptr().cast())?;
    rule((1..=crate::image::MAX_PASSES).contains(&block[3]), "the fake plays 1 to 64 passes")?;
    Ok(block[3])
}
