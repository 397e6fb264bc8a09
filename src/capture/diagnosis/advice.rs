//! What to try.

use super::causes::MOST;
use super::profile::{Kind, Profile};
use super::{Cause, Limiter, Verdict};

/// With the SMs active less than this, they lack work rather than room for it.
const IDLE_SMS_PERCENT: f64 = 50.0;

pub(super) fn advice(
    verdict: Verdict,
    cause: Option<Cause>,
    profile: Option<&Profile<'_>>,
) -> &'static str {
    let kind = profile.map_or(Kind::Unknown, |it| it.kind);
    let sms_were_idle =
        profile.is_some_and(|it| it.sm_active < IDLE_SMS_PERCENT) && kind != Kind::Draw;
    let is_of_vertices = profile.and_then(Profile::pixel_share).is_some_and(|it| it < MOST);
    let is_cramped = || profile.and_then(Profile::lacks_shared_memory).is_some();
    match (verdict, cause) {
        (_, Some(Cause::BankConflicts)) if is_cramped() => {
            "Make the shared array smaller, with a narrower type, and index it so that neighbouring \
             threads use neighbouring words. Do not pad it: that would keep still more warps out."
        }
        (Verdict::Limited { limiter, .. }, Some(cause)) => for_cause(cause, limiter, kind),
        (Verdict::Limited { limiter: Limiter::Occupancy, .. }, None) if sms_were_idle => {
            "Most SMs had nothing to run. Give each command more work, merge small ones, remove \
             barriers between them, or overlap this with other work."
        }
        (Verdict::Limited { limiter: Limiter::Occupancy, .. }, None) if is_of_vertices => {
            "Few warps reach the SMs. Draw fewer, larger triangles, pass fewer attributes between \
             the stages, and use fewer registers."
        }
        (Verdict::Limited { limiter, .. }, None) => for_limiter(limiter, kind),
        (Verdict::Mixed, _) => "Look at its longest parts, or split it into ranges.",
        (Verdict::TooLittleWork, _) => {
            "If its time matters, put one range around many such pieces."
        }
        (Verdict::TooFewSamples, _) => {
            "Measure it in a range with its neighbours. Outside live mode, a frame of fewer ranges parts them."
        }
        (Verdict::CannotTell, _) if kind == Kind::Copy => "Copy fewer bytes, in fewer regions.",
        (Verdict::CannotTell, _) if profile.is_some_and(Profile::is_live) => {
            "Take an exact capture, which has the counters that live mode has no room for."
        }
        (Verdict::CannotTell, _) => {
            "To tell pixels from geometry, halve the resolution and compare. A GeForce or RTX card \
             has counters for both."
        }
        (Verdict::NoCounters, _) => {
            "Capture with the triage preset, on an engine that reads counters."
        }
        (Verdict::NoValues, _) => "Remove the cause of the missing values, and capture again.",
    }
}

fn for_limiter(limiter: Limiter, kind: Kind) -> &'static str {
    use Kind::{Copy, Dispatch, Draw};
    match (limiter, kind) {
        (Limiter::L2 | Limiter::Dram, Copy) => {
            "Copy fewer bytes, write the data where it is needed in the first place, or move the \
             copy to a transfer queue beside other work."
        }
        (Limiter::Arithmetic, Draw) => {
            "Run fewer instructions: precompute, use 16-bit types, or shade fewer pixels and vertices."
        }
        (Limiter::Arithmetic, _) => {
            "Run fewer instructions: hoist work out of loops, precompute, or use 16-bit types."
        }
        (Limiter::Tensor, _) => {
            "The matrix units are full. Use narrower types, or do fewer multiplications."
        }
        (Limiter::L1Texture, Dispatch) => {
            "Make fewer, wider accesses: load vectors, and keep a value in a register while it is \
             used again."
        }
        (Limiter::L1Texture, _) => {
            "Take fewer samples and loads, with cheaper filtering, mipmaps and narrower formats."
        }
        (Limiter::L2, Dispatch) => {
            "Keep reused data closer: stage it in shared memory, give each workgroup a compact tile \
             so that L1 hits, and read whole 32-byte sectors."
        }
        (Limiter::L2, _) => {
            "Read less, and closer together: use mipmaps and compressed formats, and have \
             neighbouring threads read neighbouring data."
        }
        (Limiter::Dram, _) => {
            "Move fewer bytes: use narrower or compressed formats, merge passes that read what the \
             last one wrote, or work in tiles that fit L2. More arithmetic here is free."
        }
        (Limiter::Pcie, _) => {
            "Move less between host and GPU: keep what shaders use in device-local memory, read \
             back only results, and check that the GPU's memory is not oversubscribed."
        }
        (Limiter::RtCores, _) => {
            "Trace fewer or shorter rays, mark geometry opaque, end shadow rays on the first hit, \
             and build acceleration structures for fast tracing."
        }
        (Limiter::Geometry, _) => {
            "Send fewer vertices: cull earlier, use levels of detail, order indices for reuse, and \
             pack the attributes."
        }
        (Limiter::Raster, _) => {
            "Draw fewer tiny or long, thin triangles: use levels of detail, and cull before the \
             rasteriser."
        }
        (Limiter::Prop, _) => {
            "Send fewer pixels through the depth test: cut overdraw, draw front to back, and avoid \
             discards and depth writes in the shader, which make the test late."
        }
        (Limiter::Rop, _) => {
            "Write fewer pixels: cut overdraw and blending, and use fewer or narrower render \
             targets and samples."
        }
        (Limiter::Occupancy, Draw) => {
            "The SMs wait for the units around them. Write fewer or narrower render targets, blend \
             less, and use fewer registers."
        }
        (Limiter::Occupancy, Dispatch) => {
            "Put more warps on each SM: use fewer registers and less shared memory, and workgroups \
             of 64 threads or more. If neither limits it, launch more workgroups."
        }
        (Limiter::Occupancy, _) => {
            "Put more warps on each SM: split the work over more threads, or use fewer registers \
             and less shared memory."
        }
        (Limiter::Latency, Dispatch) => {
            "The warps mostly wait. Issue several loads before using any, and shorten chains in \
             which one gives the next one's address. The shader preset shows what they wait for."
        }
        (Limiter::Latency, _) => {
            "The warps mostly wait. Start loads and samples earlier, and avoid those whose address \
             depends on another. The shader preset shows what they wait for."
        }
        (Limiter::Idle, _) => {
            "The GPU waited for the CPU, a semaphore or the swapchain. Submit earlier, keep more \
             frames in flight, and do not wait for the GPU in the middle of this range."
        }
        (Limiter::Launches, Draw) => {
            "Merge render passes and draws, sort by pipeline, and batch the barriers between them."
        }
        (Limiter::Launches, Copy) => "Merge the copies: one command can have many regions.",
        (Limiter::Launches, _) => {
            "Fuse small kernels or passes, give each more work, and drop or batch the barriers \
             between those that do not depend on each other."
        }
        (Limiter::IdleLanes, Draw) => {
            "Fill the warps: draw larger triangles, and avoid branches and loops that differ \
             between neighbouring pixels or vertices."
        }
        (Limiter::IdleLanes, _) => {
            "Fill the warps: make workgroups a multiple of 32 threads, and avoid branches and loops \
             that differ between neighbouring threads."
        }
        (Limiter::FewWorkgroups, _) => MORE_WORKGROUPS,
        (Limiter::LaunchRate, _) => FEWER_WORKGROUPS,
        (Limiter::LongTail, Dispatch) => {
            "A few workgroups take far longer than the rest. Split the large ones, start them \
             first, or overlap the next dispatch by dropping the barrier."
        }
        (Limiter::LongTail, _) => {
            "A few SMs do most of the work. Look for small draws with costly shaders, or a few \
             pixels with long loops, and let other work overlap them."
        }
    }
}

const MORE_WORKGROUPS: &str = "Launch more workgroups, several for each SM: give each less of the \
    work, or run independent dispatches with no barrier between them.";
const FEWER_WORKGROUPS: &str = "Launch fewer, larger workgroups: 64 to 256 threads each, and \
    several items for each thread if it has little to do.";
// A line with the same fault gets these too.
pub(in crate::capture) const FEWER_ATOMICS: &str =
    "Add up within the subgroup or in shared memory first, and make one atomic for all.";
pub(in crate::capture) const PAD_ROWS: &str = "Pad the shared array's rows by one element, or index \
    it so that neighbouring threads use neighbouring words.";
pub(in crate::capture) const USE_FLOATS: &str =
    "Use floats, and look for a literal or a function that makes a double by accident.";

fn for_cause(cause: Cause, limiter: Limiter, kind: Kind) -> &'static str {
    match (cause, limiter) {
        (Cause::SmallWorkgroups, Limiter::LaunchRate) => FEWER_WORKGROUPS,
        (Cause::SmallWorkgroups, _) => {
            "Use larger workgroups: a warp has 32 lanes, and a workgroup does best with 64 to 256 \
             threads."
        }
        (Cause::Divergence, _) => {
            "Have neighbouring threads take the same path: sort or compact the items by cost, or \
             give each kind a dispatch of its own."
        }
        (Cause::Registers, _) => {
            "Keep fewer values alive: load or compute them just before their use, unroll less, or \
             split the shader."
        }
        (Cause::SharedMemory, _) => {
            "Use less shared memory for each workgroup, or have more threads share it."
        }
        (Cause::FewWorkgroups, _) => MORE_WORKGROUPS,
        (Cause::ScatteredAccess, _) => {
            "Have neighbouring threads use neighbouring addresses: swap the indices, give each field \
             of a struct its own array, transpose through shared memory, or sort the work by address."
        }
        (Cause::SpecialFunctions, _) => {
            "Use fewer divisions, roots, powers, trigonometry and conversions: hoist them, or use a \
             polynomial or a table."
        }
        (Cause::FragmentShader, Limiter::Arithmetic) => {
            "Do less for each pixel: precompute, move work to the vertex shader, use 16-bit types, \
             or shade fewer pixels with a depth prepass or a lower rate."
        }
        (Cause::VertexShader, _) => {
            "Do less for each vertex, or send fewer: precompute, skin once for all passes, cull \
             earlier, and use levels of detail."
        }
        (Cause::FragmentShader, _) => for_limiter(limiter, kind),
        (Cause::Readback, _) => {
            "Read back less: reduce the data on the GPU, and copy only the results to the host."
        }
        (Cause::HostReads, _) => {
            "Upload less each frame, and keep what shaders read in device-local memory."
        }
        (Cause::MemoryWaits, _) => {
            "Start loads earlier, issue several before using any, and shorten chains in which one \
             load gives the next one's address."
        }
        (Cause::SharedWaits, _) => {
            "Keep values in registers rather than shared memory, pad arrays against bank conflicts, \
             and use subgroup operations."
        }
        (Cause::BarrierWaits, _) => {
            "Use fewer workgroup barriers, even out the work between them, or use smaller workgroups."
        }
        (Cause::FetchWaits, _) => "Make the shader smaller: unroll and inline less.",
        (Cause::Atomics, _) => FEWER_ATOMICS,
        (Cause::SharedAtomics, _) => {
            "Have each thread add up its own share in a register, or the subgroup add up first, and \
             make one atomic at the end."
        }
        (Cause::HotSlice, _) => {
            "Look for atomics or stores that all threads make to the same few addresses. Combine \
             them within the workgroup first, or spread them over copies."
        }
        (Cause::LocalMemory, _) => {
            "An array stays in registers only if every index is a constant. Unroll the loops over \
             it, compute its values where they are used, or move it to shared memory."
        }
        (Cause::Spills, _) => {
            "Keep fewer values alive, or split the shader. A workgroup of 256 threads or fewer may \
             have 255 registers a thread, and one of 1,024 only 64."
        }
        (Cause::BankConflicts, _) => PAD_ROWS,
        (Cause::LoadInstructions, _) => {
            "Use each loaded value more often: have a thread compute a block of results, such as \
             4 x 4, and load vectors."
        }
        (Cause::Doubles, _) => USE_FLOATS,
        (Cause::TextureReads, _) => {
            "Read fewer texels: load what neighbouring threads share into shared memory once, let \
             the filter or a gather combine them, or use a narrower format."
        }
        (Cause::ManyTargets, _) => {
            "Write fewer or narrower targets: drop those that nothing reads, pack the others, and \
             rebuild positions from depth."
        }
        (Cause::NoRtCores, _) => {
            "Trace fewer or shorter rays, end paths that add nothing, and mark geometry opaque. For \
             an RTX card, measure there: its limits will be others."
        }
        (Cause::IdleTensorCores, _) => {
            "If it multiplies matrices, and 16-bit floats or 8-bit integers will do as factors, use \
             VK_KHR_cooperative_matrix."
        }
    }
}
