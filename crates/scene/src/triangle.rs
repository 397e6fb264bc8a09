use ash::vk;

use crate::commands::CommandPool;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::picture::Picture;
use crate::raster::{Blend, Raster};
use crate::shader::compile_wgsl;
use crate::target::{Rendering, Target};

/// A graphics pass whose one triangle covers a 512 x 512 target exactly. Needs no barrier.
pub struct Triangle {
    raster: Raster,
    target: Target,
}

impl Gpu {
    /// The triangle, in the given kind of pass.
    pub fn triangle(&self, rendering: Rendering) -> Result<Triangle> {
        let target = Target::new(self, Triangle::SIDE, Triangle::SIDE, rendering)?;
        let source = include_str!("shaders/triangle.wgsl");
        Ok(Triangle {
            raster: Raster::new(self, &compile_wgsl(source)?, &[], &target, Blend::Replace)?,
            target,
        })
    }
}

impl Triangle {
    /// The target's width and height.
    pub const SIDE: u32 = 512;
    /// Vertices of one draw, in each view.
    pub const VERTICES: u64 = 3;
    /// Pixels of one draw, in each view.
    pub const PIXELS: u64 = 512 * 512;

    /// Views of the pass: 2 with multiview, else 1.
    pub fn views(&self) -> u32 {
        self.target.views
    }

    /// The Vulkan pipeline.
    pub fn pipeline(&self) -> vk::Pipeline {
        self.raster.0.pipeline
    }

    /// Records the whole pass: begin, one draw, end.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            self.begin(commands);
            self.draw(commands);
            self.end(commands);
        }
    }

    /// Begins the pass, for draws in the same command buffer.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn begin(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.target.begin(commands, vk::SubpassContents::INLINE) }
    }

    /// Begins the pass, for draws in [secondary](Self::secondary) command buffers.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn begin_for_secondaries(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.target.begin(commands, vk::SubpassContents::SECONDARY_COMMAND_BUFFERS) }
    }

    /// A new secondary command buffer that continues the pass, already recording.
    ///
    /// # Safety
    /// The pool belongs to the same [`Gpu`].
    pub unsafe fn secondary(&self, pool: &CommandPool) -> Result<vk::CommandBuffer> {
        self.target.secondary(pool)
    }

    /// Draws the triangle, inside the pass.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn draw(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.raster.draw(commands, 1) }
    }

    /// Draws `rows` whole rows of the target, from 1 to [`SIDE`](Self::SIDE), inside the pass. Of
    /// the `triangles`, at least two, all but the first two have no area.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn draw_rows(&self, commands: vk::CommandBuffer, rows: u32, triangles: u32) {
        // SAFETY: the caller's promise.
        unsafe { self.raster.draw_instance(commands, triangles, rows) }
    }

    /// Ends the pass.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn end(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.target.end(commands) }
    }

    /// What the last submitted pass drew, the views one below the other.
    pub fn read(&self) -> Result<Picture> {
        self.target.read()
    }
}
