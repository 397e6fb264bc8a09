use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::picture::Picture;
use crate::raster::{Blend, Raster};
use crate::shader::compile_wgsl;
use crate::target::{Rendering, Target};
use crate::workload::with_constants;

const MAX_SIDE: u32 = 4096;
const PIXELS_PER_STAR: u32 = 64;

/// A small renderer that draws a galaxy, the same in every frame.
///
/// A frame is these calls, in this order: [`simulate`](Self::simulate),
/// [`blur_rows`](Self::blur_rows), [`blur_columns`](Self::blur_columns),
/// [`tonemap`](Self::tonemap), [`begin_pass`](Self::begin_pass), [`draw_gas`](Self::draw_gas),
/// [`draw_stars`](Self::draw_stars), [`end_pass`](Self::end_pass). Each compute step ends with the
/// barrier that the next one needs.
pub struct Demo {
    gpu: Gpu,
    grid: [u32; 3],
    simulate: Kernel,
    blur_rows: Kernel,
    blur_columns: Kernel,
    tonemap: Kernel,
    gas: Raster,
    stars: Raster,
    star_count: u32,
    target: Target,
}

impl Gpu {
    /// The demo at a size that suits the device: 1920 x 1080 with four samples a pixel on a GPU
    /// (about 400 MB), 640 x 360 on a software device.
    pub fn demo(&self) -> Result<Demo> {
        let fits = self.properties.limits.max_storage_buffer_range >= 3840 * 2160 * 16;
        if fits && !self.is_software() {
            Demo::new(self, 1920, 1080, 2)
        } else {
            Demo::new(self, 640, 360, 1)
        }
    }

    /// The demo at a chosen size, up to 4,096 pixels a side.
    pub fn demo_sized(&self, width: u32, height: u32) -> Result<Demo> {
        if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
            let what = format!("a {width} x {height} picture (sides are 1 to {MAX_SIDE})");
            return Err(Error::Unsupported(what));
        }
        Demo::new(self, width, height, 1)
    }
}

impl Demo {
    /// The compute steps work on `scale` x `scale` samples for each pixel.
    fn new(gpu: &Gpu, width: u32, height: u32, scale: u32) -> Result<Self> {
        let (columns, rows) = (width * scale, height * scale);
        let source = |body: &str, more: &[(&str, u32)]| {
            let sizes = [("COLUMNS", columns), ("ROWS", rows), ("SCALE", scale)];
            let body = [include_str!("shaders/demo/common.wgsl"), body].concat();
            with_constants(&body, &[&sizes, more].concat())
        };
        let kernel = |body, more: &[(&str, u32)], buffers: &[&Buffer]| {
            // SAFETY: each shader is written for its buffers, and indexes them through `sample_at`.
            unsafe { gpu.kernel(&source(body, more), buffers, <_>::default()) }
        };
        let samples = || gpu.buffer(16 * u64::from(columns * rows), 0);
        let (light, scratch, glow) = (&samples()?, &samples()?, &samples()?);
        let target = Target::new(gpu, width, height, Rendering::RenderPass)?;
        let raster = |body, buffers: &[&Buffer], blend| {
            Raster::new(gpu, &compile_wgsl(&source(body, &[]))?, buffers, &target, blend)
        };
        let blur = include_str!("shaders/demo/blur.wgsl");
        Ok(Self {
            gpu: gpu.clone(),
            grid: [columns.div_ceil(32), rows.div_ceil(8), 1],
            simulate: kernel(include_str!("shaders/demo/simulate.wgsl"), &[], &[light])?,
            blur_rows: kernel(blur, &[("DOWN", 0)], &[light, scratch])?,
            blur_columns: kernel(blur, &[("DOWN", 1)], &[scratch, glow])?,
            tonemap: kernel(
                include_str!("shaders/demo/tonemap.wgsl"),
                &[],
                &[light, glow, scratch],
            )?,
            gas: raster(include_str!("shaders/demo/gas.wgsl"), &[scratch], Blend::Replace)?,
            stars: raster(include_str!("shaders/demo/stars.wgsl"), &[], Blend::Add)?,
            star_count: width * height / PIXELS_PER_STAR,
            target,
        })
    }

    unsafe fn step(&self, kernel: &Kernel, commands: vk::CommandBuffer) {
        // SAFETY: the caller keeps the recording contract.
        unsafe {
            kernel.dispatch(commands, self.grid);
            self.gpu.barrier(commands);
        }
    }

    /// Computes the light of the gas: heavy on arithmetic.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn simulate(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.step(&self.simulate, commands) }
    }

    /// The first half of the bloom: heavy on cached loads.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn blur_rows(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.step(&self.blur_rows, commands) }
    }

    /// The second half of the bloom, whose loads lie far apart.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn blur_columns(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.step(&self.blur_columns, commands) }
    }

    /// Adds the bloom and maps light to colour: heavy on memory traffic.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn tonemap(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.step(&self.tonemap, commands) }
    }

    /// Begins the render pass, which has one view.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn begin_pass(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.target.begin(commands, vk::SubpassContents::INLINE) }
    }

    /// Draws the gas with one triangle, inside the pass.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn draw_gas(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.gas.draw(commands, 1) }
    }

    /// Draws the stars as many small blended triangles, inside the pass.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn draw_stars(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.stars.draw(commands, self.star_count) }
    }

    /// Ends the render pass, and records the barrier that the next frame needs.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn end_pass(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            self.target.end(commands);
            self.gpu.barrier(commands);
        }
    }

    /// Records a whole frame.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            self.simulate(commands);
            self.blur_rows(commands);
            self.blur_columns(commands);
            self.tonemap(commands);
            self.begin_pass(commands);
            self.draw_gas(commands);
            self.draw_stars(commands);
            self.end_pass(commands);
        }
    }

    /// The image that frames draw to, in the `GENERAL` layout, and its size.
    pub fn image(&self) -> (vk::Image, vk::Extent2D) {
        (self.target.image, self.target.extent)
    }

    /// What the last submitted frame drew.
    pub fn read(&self) -> Result<Picture> {
        self.target.read()
    }
}
