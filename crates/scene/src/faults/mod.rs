//! Work with known faults, and work with none, to check a diagnosis against.

mod recipes;

use self::recipes::Recipe;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::planted::Planted;

const MAX_SHRINK: u32 = 256;

macro_rules! listed {
    ($(#[$about:meta])+ $name:ident { $($(#[$doc:meta])+ $variant:ident,)+ }) => {
        $(#[$about])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])+ $variant,)+
        }

        impl $name {
            /// Every one.
            pub const ALL: &[$name] = &[$($name::$variant),+];
        }
    };
}

listed! {
    /// A mistake that makes GPU work slow. Each says what its twin does instead. Where one line of
    /// its shader is to blame, that line ends in `// at fault`.
    Fault {
        /// Workgroups of one thread; 256.
        OneThreadWorkgroups,
        /// Each warp has two costly items among its cheap ones; items sorted by cost.
        Divergence,
        /// 16 workgroups that loop over all tiles; one for each tile.
        TooFewWorkgroups,
        /// One workgroup has a sixteenth of the tiles; one for each tile.
        LongTail,
        /// 200 values stay in registers across slow loads; they are loaded afterwards.
        RegisterPressure,
        /// Each thread reads from a place of its own; a warp reads neighbouring words.
        ScatteredLoads,
        /// Pixels of four floats, from DRAM; four bytes.
        WideFormat,
        /// 512 dispatches with barriers; one.
        TinyDispatches,
        /// The CPU takes 5 ms between two submits; one submit.
        CpuWait,
        /// A whole buffer is copied to the host for its first words; just those.
        Readback,
        /// Each pixel iterates toward a value; it is worked out directly.
        HeavyFragmentShader,
        /// Each vertex does; likewise.
        HeavyVertexShader,
        /// Workgroups hold 32 KiB of shared memory and use 256 bytes; they hold those.
        SharedMemoryPressure,
        /// A shader reads a table in the host's memory; in the GPU's.
        HostMemory,
        /// A warp reads a column of a shared tile whose pitch is 32 words; 33.
        BankConflicts,
        /// A histogram of 256 bins in a buffer; in shared memory first.
        GlobalAtomics,
        /// A workgroup adds every item to two words of shared memory; each thread sums its own first.
        SharedAtomics,
        /// Each thread fills an array, and looks values up in it; it works them out.
        PrivateArray,
        /// Workgroups of 1,024 threads have too few registers for 96 values; 256 threads.
        Spills,
        /// A matrix product with two loads for each FMA; each thread has 4 x 4 results.
        TwoLoadsAnFma,
        /// A recurrence in doubles; in floats.
        Doubles,
        /// One field of a 64-byte struct is read; the field has an array of its own.
        StructField,
        /// A transpose stores a column; it goes through a shared tile.
        StridedStores,
        /// Each thread sums a row of a matrix that fits L1; the matrix is transposed.
        RowForEachThread,
        /// Warps work in turn, with a barrier after each; all at once.
        Barriers,
        /// A million workgroups of one warp store a word a thread; eight warps store four.
        OneWarpWorkgroups,
        /// One triangle writes eight targets; the one that is read.
        ManyTargets,
        /// Each pixel reads from a place of its own; pixels share the places.
        ScatteredPixels,
        /// Each thread that keeps an item takes a slot from one counter; each workgroup does.
        AppendCounter,
        /// Each thread has a histogram of its own, and needs one bin; it counts just that.
        PrivateHistogram,
        /// Shared memory holds structs of eight words; an array for each field.
        SharedStructs,
        /// Neighbouring threads walk down an image's columns; along its rows.
        SwappedIndices,
        /// A polynomial is evaluated in doubles throughout; in floats.
        DoublePolynomial,
        /// Neighbouring items have eight materials; they are sorted by material.
        MixedMaterials,
        /// Workgroups of 2 x 2 threads; 16 x 16.
        TwoByTwoWorkgroups,
        /// Four workgroups sum an array; 1,024 do.
        SerialSum,
        /// A filter loads a sample and a weight for each tap; each thread has eight results.
        FilterTaps,
        /// A fragment shader builds a palette in an array; it works out the entries that it needs.
        PixelPalette,
    }
}

listed! {
    /// A kernel with no fault.
    Sound {
        /// Scales one array and adds another, from DRAM.
        Axpy,
        /// Iterates a polynomial.
        Polynomial,
        /// Hashes integers.
        Hash,
        /// Sums an array, with a tree in shared memory at the end.
        Reduction,
        /// A stencil of five points, on rows of vectors.
        Stencil,
    }
}

impl Gpu {
    /// Work with the fault, and its twin. With a `shrink` of 1 the first takes an H100 about a
    /// millisecond; a power of two up to 256 divides the work. Needs Vulkan 1.1.
    pub fn plant(&self, fault: Fault, shrink: u32) -> Result<[Planted; 2]> {
        let make = |fixed| self.recipe(fixed, shrink)?.faulty(fault)?.on(self);
        Ok([make(false)?, make(true)?])
    }

    /// Work with no fault, sized as by [`plant`](Self::plant).
    pub fn sound(&self, kernel: Sound, shrink: u32) -> Result<Planted> {
        self.recipe(true, shrink)?.sound(kernel)?.on(self)
    }

    fn recipe(&self, fixed: bool, shrink: u32) -> Result<Recipe<'_>> {
        if !shrink.is_power_of_two() || shrink > MAX_SHRINK {
            let what = format!("a shrink of {shrink} (it is a power of two up to {MAX_SHRINK})");
            return Err(Error::Unsupported(what));
        }
        Ok(Recipe { gpu: self, fixed, shrink })
    }
}
