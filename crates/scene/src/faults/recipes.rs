//! The shaders, buffers and sizes of each planted work.

use std::num::NonZeroU64;
use std::time::Duration;

use ash::vk;

use super::{Fault, Sound};
use crate::buffer::Buffer;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::planted::Work;
use crate::raster::{Blend, Raster};
use crate::shader::compile_wgsl_with_lines;
use crate::target::Target;
use crate::workload::with_constants;

/// Far above any L1, and well within an H100's L2.
const TABLE_WORDS: u32 = 2 << 20;
/// As many as `registers.wgsl` has room for.
const WEIGHTS: u32 = 200;
const SPILLED_VECTORS: u32 = 24;

type Constants<'a> = &'a [(&'a str, u32)];

macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../shaders/faults/", $name, ".wgsl"))),+)
    };
}

pub(super) struct Recipe<'a> {
    pub gpu: &'a Gpu,
    pub fixed: bool,
    pub shrink: u32,
}

fn whole(kernel: Kernel, groups: u32) -> Work {
    Work::Dispatches { kernel, groups, parts: 1 }
}

impl Recipe<'_> {
    pub fn faulty(&self, fault: Fault) -> Result<Work> {
        let (gpu, items) = (self.gpu, (1 << 20) / self.shrink);
        let tiles = items / 256;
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
            Fault::HeavyFragmentShader => self.settle(512, [0, self.either(256, 0)], 1)?,
            Fault::HeavyVertexShader => self.settle(64, [self.either(256, 0), 0], items / 16)?,
            Fault::GlobalAtomics => {
                whole(self.kernel(shader!("histogram"), 256, &[], None)?, tiles / 4)
            }
            Fault::SharedAtomics => {
                whole(self.kernel(shader!("shared_atomics"), 2 * tiles, &[], None)?, tiles)
            }
            Fault::PrivateArray => self.each(shader!("private_array"), items, None)?,
            Fault::Spills => {
                let (source, threads) = (spills_source(), self.either(1024, 256));
                whole(self.kernel(&source, items, &[("THREADS", threads)], None)?, items / threads)
            }
            Fault::TwoLoadsAnFma => {
                let depth = 1024 / self.shrink;
                let factors = Some(self.noise(2 * 1024 * depth)?);
                let constants = [("DEPTH", depth)];
                let source = self.either(shader!("product"), shader!("blocked_product"));
                whole(self.kernel(source, items, &constants, factors)?, tiles / self.either(1, 16))
            }
            Fault::Doubles => self.each(shader!("doubles"), items, None)?,
            Fault::StructField => {
                let words = self.either(16, 1);
                let particles = Some(gpu.buffer(4 * u64::from(8 * items * words), 5)?);
                let constants = [("STRUCT_WORDS", words)];
                whole(self.kernel(shader!("field"), items, &constants, particles)?, tiles)
            }
            Fault::StridedStores => {
                let (matrix, rows) = (Some(self.noise(32 * items)?), [("ROWS", items / 128)]);
                whole(self.kernel(shader!("transpose"), 32 * items, &rows, matrix)?, items / 32)
            }
            Fault::RowForEachThread => {
                self.each(shader!("rows"), items, Some(gpu.buffer(4 * 64 * 128, 3)?))?
            }
            Fault::Barriers => {
                whole(self.kernel(shader!("turns"), items / 4, &[], None)?, items / 4096)
            }
            Fault::OneWarpWorkgroups => {
                let (threads, each) = self.either((32, 1), (256, 4));
                let constants = [("THREADS", threads), ("EACH", each)];
                let kernel = self.kernel(shader!("fill"), 32 * items, &constants, None)?;
                whole(kernel, 32 * items / (threads * each))
            }
            Fault::ManyTargets => {
                let source = self.either(shader!("targets"), shader!("one_target"));
                self.draw(&[shader!("cover"), source].concat(), 2048, self.either(8, 1), None, 1)?
            }
            Fault::ScatteredPixels => {
                self.draw(shader!("hash", "cover", "pixel_gather"), 512, 1, Some(table(3)?), 1)?
            }
            Fault::AppendCounter => {
                let list = Some(gpu.buffer(4 * 8 * u64::from(items), 0)?);
                whole(self.kernel(shader!("append"), 1, &[], list)?, tiles)
            }
            Fault::PrivateHistogram => self.each(shader!("private_histogram"), items, None)?,
            Fault::SharedStructs => self.each(shader!("shared_structs"), items, None)?,
            Fault::SwappedIndices => {
                let (image, rows) = (Some(self.noise(16 * items)?), [("ROWS", items / 256)]);
                whole(self.kernel(shader!("gradient"), 16 * items, &rows, image)?, 16 * tiles)
            }
            Fault::DoublePolynomial => {
                let source =
                    [self.either("alias Real = f64;\n", "alias Real = f32;\n"), shader!("horner")];
                self.each(&source.concat(), items, Some(gpu.buffer(4, (-1_f32).to_bits())?))?
            }
            Fault::MixedMaterials => {
                whole(self.kernel(shader!("materials"), items, &[("ITEMS", items)], None)?, tiles)
            }
            Fault::TwoByTwoWorkgroups => {
                let (items, side) = (items / 4, self.either(2, 16));
                let kernel = self.kernel(shader!("squares"), items, &[("SIDE", side)], None)?;
                whole(kernel, items / (side * side))
            }
            Fault::SerialSum => {
                let terms = Some(gpu.buffer(64 * u64::from(items), 3)?);
                whole(self.kernel(shader!("sum"), 1, &[], terms)?, self.either(4, 1024))
            }
            Fault::FilterTaps => {
                let signal = Some(self.noise(4 * items + 256)?);
                let source = self.either(shader!("taps"), shader!("blocked_taps"));
                whole(self.kernel(source, 4 * items, &[], signal)?, 4 * tiles / self.either(1, 8))
            }
            Fault::PixelPalette => {
                self.draw(shader!("hash", "cover", "palette"), 256, 1, None, 1)?
            }
        })
    }

    pub fn sound(&self, kernel: Sound) -> Result<Work> {
        let items = (1 << 20) / self.shrink;
        let input = |words| self.noise(words * items).map(Some);
        let of_vectors = |source, input| {
            Ok(whole(self.kernel(source, 32 * items, &[], input)?, 8 * items / 256))
        };
        match kernel {
            Sound::Axpy => of_vectors(shader!("sound/axpy"), input(64)?),
            Sound::Polynomial => Ok(whole(self.tiles(items, 256, [1, 1], 512)?, items / 256)),
            Sound::Hash => self.each(shader!("sound/hash"), items, None),
            Sound::Reduction => {
                let groups = items / 256;
                Ok(whole(
                    self.kernel(shader!("sound/reduction"), groups, &[], input(128)?)?,
                    groups,
                ))
            }
            Sound::Stencil => of_vectors(shader!("sound/stencil"), input(32)?),
        }
    }

    /// A thread for each item, in workgroups of 256.
    fn each(&self, source: &str, items: u32, input: Option<Buffer>) -> Result<Work> {
        Ok(whole(self.kernel(source, items, &[], input)?, items / 256))
    }

    /// Small whole numbers as floats, whose sums are exact in any order.
    fn noise(&self, words: u32) -> Result<Buffer> {
        let kernel = self.kernel(shader!("noise"), words, &[], None)?;
        // SAFETY: the kernel outlives the wait.
        self.gpu.submit_and_wait(|commands| unsafe {
            kernel.dispatch(commands, [256, 1, 1]);
            self.gpu.barrier(commands);
        })?;
        Ok(kernel.buffers()[0].clone())
    }

    fn compile(&self, source: &str, constants: Constants<'_>) -> Result<Vec<u32>> {
        let constants = [constants, &[("FIXED", self.fixed.into())]].concat();
        let source = format!("enable wgpu_f64;\n{}", with_constants(source, &constants));
        compile_wgsl_with_lines(&source, "planted.wgsl")
    }

    fn either<T>(&self, faulty: T, fixed: T) -> T {
        if self.fixed { fixed } else { faulty }
    }

    /// A kernel that writes a result for each item, and may read one more buffer.
    fn kernel(
        &self,
        source: &str,
        items: u32,
        constants: Constants<'_>,
        input: Option<Buffer>,
    ) -> Result<Kernel> {
        let results = self.gpu.buffer(4 * u64::from(items), 0)?;
        let code = self.compile(&[shader!("hash", "common"), source].concat(), constants)?;
        let buffers: Vec<_> = [&results].into_iter().chain(&input).collect();
        // SAFETY: each shader is written for the buffers and the workgroups that it is given.
        unsafe { self.gpu.spirv_kernel(&code, &buffers, vk::PipelineCreateFlags::DISPATCH_BASE) }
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
        Ok(whole(kernel, items / 256))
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
    fn settle(&self, side: u32, rounds: [u32; 2], triangles: u32) -> Result<Work> {
        let constants = [("VERTEX_ROUNDS", rounds[0]), ("FRAGMENT_ROUNDS", rounds[1])];
        self.draw(&with_constants(shader!("draw"), &constants), side, 1, None, triangles)
    }

    fn draw(
        &self,
        source: &str,
        side: u32,
        attachments: u32,
        input: Option<Buffer>,
        triangles: u32,
    ) -> Result<Work> {
        let target =
            Target::with_attachments(self.gpu, side, (side / self.shrink).max(16), attachments)?;
        let (code, buffers) = (self.compile(source, &[])?, Vec::from_iter(&input));
        let raster = Raster::new(self.gpu, &code, &buffers, &target, Blend::Replace)?;
        Ok(Work::Draw { raster, target, triangles })
    }
}

/// Written out, so that only a lack of registers can put the values in memory.
fn spills_source() -> String {
    let all = |line: fn(u32) -> String| String::from_iter((0..SPILLED_VECTORS).map(line));
    shader!("spills")
        .replace("DECLARE", &all(|at| format!("var v{at} = seed * {}u;\n", 2 * at + 1)))
        .replace("STEP", &all(|at| format!("v{at} += v{0} * v{0};", (at + 1) % SPILLED_VECTORS)))
        .replace("SUM", &all(|at| format!("sum ^= v{at};\n")))
}
