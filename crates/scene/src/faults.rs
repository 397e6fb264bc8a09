use std::num::NonZeroU64;
use std::time::Duration;

use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::planted::{Planted, Work};
use crate::raster::{Blend, Raster};
use crate::target::{Rendering, Target};
use crate::workload::with_constants;

/// Far above any L1, and well within an H100's L2.
const TABLE_WORDS: u32 = 2 << 20;
/// As many as `registers.wgsl` has room for.
const WEIGHTS: u32 = 200;
const MAX_SHRINK: u32 = 256;

/// A mistake that makes GPU work slow. Each says what its twin does instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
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
}

impl Fault {
    /// Every fault.
    pub const ALL: &[Fault] = &[
        Fault::OneThreadWorkgroups,
        Fault::Divergence,
        Fault::TooFewWorkgroups,
        Fault::LongTail,
        Fault::RegisterPressure,
        Fault::ScatteredLoads,
        Fault::WideFormat,
        Fault::TinyDispatches,
        Fault::CpuWait,
        Fault::Readback,
        Fault::HeavyFragmentShader,
        Fault::HeavyVertexShader,
        Fault::SharedMemoryPressure,
        Fault::HostMemory,
        Fault::BankConflicts,
    ];
}

macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("shaders/faults/", $name, ".wgsl"))),+)
    };
}

impl Gpu {
    /// Work with the fault, and its twin. With a `shrink` of 1 the first takes an H100 about a
    /// millisecond; a power of two up to 256 divides the work. Needs Vulkan 1.1.
    pub fn plant(&self, fault: Fault, shrink: u32) -> Result<[Planted; 2]> {
        if !shrink.is_power_of_two() || shrink > MAX_SHRINK {
            let what = format!("a shrink of {shrink} (it is a power of two up to {MAX_SHRINK})");
            return Err(Error::Unsupported(what));
        }
        let make = |fixed| -> Result<Planted> {
            let work = Recipe { gpu: self, fixed, shrink }.work(fault)?;
            Ok(Planted { gpu: self.clone(), work })
        };
        Ok([make(false)?, make(true)?])
    }
}

struct Recipe<'a> {
    gpu: &'a Gpu,
    fixed: bool,
    shrink: u32,
}

impl Recipe<'_> {
    fn work(&self, fault: Fault) -> Result<Work> {
        let (gpu, items) = (self.gpu, (1 << 20) / self.shrink);
        let tiles = items / 256;
        let whole = |kernel, groups| Work::Dispatches { kernel, groups, parts: 1 };
        let table = |word| gpu.buffer(4 * u64::from(TABLE_WORDS), word);
        Ok(match fault {
            Fault::OneThreadWorkgroups => {
                // 65,535 workgroups are all that Vulkan promises.
                let (items, threads) = (items.min(1 << 15), self.either(1, 256));
                whole(self.tiles(items, threads, [1, 1], 1024 / self.shrink)?, items / threads)
            }
            Fault::Divergence => {
                whole(self.kernel(shader!("divergence"), items, &[("ITEMS", items)], None)?, tiles)
            }
            Fault::TooFewWorkgroups => {
                let each = self.either(tiles / 16, 1);
                whole(self.tiles(items, 256, [each, each], 128)?, tiles / each)
            }
            Fault::LongTail => {
                let first = self.either((tiles / 16).max(2), 1);
                whole(self.tiles(items, 256, [first, 1], 128)?, tiles - first + 1)
            }
            Fault::RegisterPressure => {
                let source = self.registers_source();
                whole(self.kernel(&source, items, &[], Some(table(0)?))?, items / 128)
            }
            Fault::SharedMemoryPressure => {
                let (source, words) = (shader!("chase", "shared_memory"), self.either(8192, 64));
                whole(self.kernel(source, items, &[("WORDS", words)], Some(table(0)?))?, items / 64)
            }
            Fault::ScatteredLoads => self.gather(items, self.either(1, 32), 128, table(3)?)?,
            Fault::HostMemory => {
                let table = if self.fixed { table(3)? } else { self.on_host(4 * TABLE_WORDS, 3)? };
                self.gather(items, 32, 8, table)?
            }
            Fault::WideFormat => {
                // White either way, in floats or in bytes.
                let (items, (bytes, word)) = (4 * items, self.either((256, 0x3f80_0000), (64, !0)));
                let image = gpu.buffer(u64::from(items) * bytes, word)?;
                whole(self.kernel(shader!("format"), items, &[], Some(image))?, items / 256)
            }
            Fault::BankConflicts => {
                let pitch = [("PITCH", self.either(32, 33))];
                whole(self.kernel(shader!("banks"), 4 * items, &pitch, None)?, 4 * tiles)
            }
            Fault::TinyDispatches => {
                let kernel = self.tiles(items, 256, [1, 1], 4)?;
                Work::Dispatches { kernel, groups: tiles, parts: self.either(tiles / 8, 1) }
            }
            Fault::CpuWait => {
                let wait = self.either(Duration::from_millis(5), Duration::ZERO);
                Work::Halves { kernel: self.tiles(items, 256, [1, 1], 1024)?, groups: tiles, wait }
            }
            Fault::Readback => {
                let (from, to) =
                    (gpu.buffer(64 * u64::from(items), 7)?, self.on_host(64 * items, 0)?);
                Work::Copy { from, to, bytes: self.either(64 * u64::from(items), 256) }
            }
            Fault::HeavyFragmentShader => self.draw(512, [0, self.either(256, 0)], 1)?,
            Fault::HeavyVertexShader => self.draw(64, [self.either(256, 0), 0], items / 16)?,
        })
    }

    fn either<T>(&self, faulty: T, fixed: T) -> T {
        if self.fixed { fixed } else { faulty }
    }

    /// A kernel that writes a result for each item, and may read one more buffer.
    fn kernel(
        &self,
        source: &str,
        items: u32,
        constants: &[(&str, u32)],
        input: Option<Buffer>,
    ) -> Result<Kernel> {
        let results = self.gpu.buffer(4 * u64::from(items), 0)?;
        let constants = [constants, &[("FIXED", self.fixed.into())]].concat();
        let source = with_constants(&[shader!("common"), source].concat(), &constants);
        let buffers: Vec<_> = [&results].into_iter().chain(&input).collect();
        // SAFETY: each shader is written for the buffers and the workgroups that `work` gives it.
        unsafe { self.gpu.kernel(&source, &buffers, vk::PipelineCreateFlags::DISPATCH_BASE) }
    }

    fn tiles(
        &self,
        items: u32,
        threads: u32,
        [first, each]: [u32; 2],
        rounds: u32,
    ) -> Result<Kernel> {
        let constants =
            [("THREADS", threads), ("FIRST", first), ("EACH", each), ("ROUNDS", rounds)];
        self.kernel(shader!("tiles"), items, &constants, None)
    }

    fn gather(&self, items: u32, run: u32, loads: u32, table: Buffer) -> Result<Work> {
        let constants = [("RUN", run), ("LOADS", loads), ("WORDS", TABLE_WORDS)];
        let kernel = self.kernel(shader!("gather"), items, &constants, Some(table))?;
        Ok(Work::Dispatches { kernel, groups: items / 256, parts: 1 })
    }

    /// Written out, since a compiler would put an array that a loop indexes in memory.
    fn registers_source(&self) -> String {
        let weight = |at| format!("table[id.x % 32u + {at}u * 32u]");
        let load: String =
            (0..WEIGHTS).map(|at| format!("weights[{at}] = {};\n", weight(at))).collect();
        let used = |at| self.either(format!("weights[{at}]"), weight(at));
        let sum: String =
            (0..WEIGHTS).map(|at| format!("sum = sum * 3u + {};\n", used(at))).collect();
        shader!("chase", "registers").replace("LOAD_WEIGHTS", &load).replace("USE_WEIGHTS", &sum)
    }

    fn on_host(&self, bytes: u32, word: u32) -> Result<Buffer> {
        let gpu = self.gpu;
        let buffer = gpu.host_buffer(NonZeroU64::new(bytes.into()).expect("sizes are positive"))?;
        // SAFETY: the buffer outlives the wait.
        gpu.submit_and_wait(|commands| unsafe {
            gpu.device.cmd_fill_buffer(commands, buffer.handle(), 0, vk::WHOLE_SIZE, word);
            gpu.barrier(commands);
        })?;
        Ok(buffer)
    }

    /// `rounds` are those of each vertex and of each pixel.
    fn draw(&self, side: u32, rounds: [u32; 2], triangles: u32) -> Result<Work> {
        let target =
            Target::new(self.gpu, side, (side / self.shrink).max(16), Rendering::RenderPass)?;
        let constants = [("VERTEX_ROUNDS", rounds[0]), ("FRAGMENT_ROUNDS", rounds[1])];
        let source = with_constants(shader!("draw"), &constants);
        let raster = Raster::new(self.gpu, &source, &[], &target, Blend::Replace)?;
        Ok(Work::Draw { raster, target, triangles })
    }
}
