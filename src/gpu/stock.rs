//! Queries and fences for command buffers that belong to no frame.
//!
//! These objects are recycled, and destroyed only with the device. So they outlive every command
//! buffer that refers to them, and exist before the profiler has a queue.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ash::vk;

use super::device::has_lazy_timestamps;
use super::objects::Object;
use crate::sync::lock;
use crate::{Error, Result};

/// About 256 MB of results, and far more than a frame of 65,536 ranges needs.
const MOST_QUERIES: u64 = 1 << 24;

/// What a block can serve.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub family: u32,
    pub queries: u32,
    pub has_gaps: bool,
}

/// Timestamp queries, and a command buffer that gets them ready for a run.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub shape: Shape,
    pub pool: vk::QueryPool,
    /// What its gaps wait for.
    pub event: Option<vk::Event>,
    pub preamble: vk::CommandBuffer,
    /// Its first run needs no preamble.
    pub is_ready: bool,
    /// How many of its queries may have been written, from the first.
    pub used: u32,
}

#[derive(Default)]
struct Shelves {
    objects: Vec<Object>,
    queries: u64,
    command_pools: HashMap<u32, vk::CommandPool>,
    free: HashMap<Shape, Vec<Block>>,
    fences: Vec<Arc<vk::Fence>>,
}

pub(crate) struct Stock {
    pub(super) device: ash::Device,
    pub(super) has_lazy_timestamps: bool,
    host_reset: Option<vk::PFN_vkResetQueryPool>,
    shelves: Mutex<Shelves>,
}

impl Stock {
    /// # Safety
    /// No other method may be called once the device is destroyed. With `host_reset`, that must have
    /// the feature `hostQueryReset`.
    pub unsafe fn new(
        device: ash::Device,
        properties: &vk::PhysicalDeviceProperties,
        host_reset: Option<vk::PFN_vkResetQueryPool>,
    ) -> Self {
        Self {
            device,
            host_reset,
            has_lazy_timestamps: has_lazy_timestamps(properties),
            shelves: Mutex::default(),
        }
    }

    pub(super) fn take(&self, shape: Shape) -> Result<Block> {
        let block @ Block { used, .. } = self.find(shape)?;
        let block = Block { used: 0, ..block };
        // That spares the queue a command buffer. But the event of a gap must be set on it.
        let Some(reset) = self.host_reset.filter(|_| !shape.has_gaps) else { return Ok(block) };
        // SAFETY: the device has the feature, and nothing that can still run refers to the block.
        unsafe { reset(self.device.handle(), block.pool, 0, used) };
        Ok(Block { is_ready: true, ..block })
    }

    fn find(&self, shape: Shape) -> Result<Block> {
        let shelves = &mut *lock(&self.shelves);
        if let Some(block) = shelves.free.get_mut(&shape).and_then(Vec::pop) {
            return Ok(block);
        } else if shelves.queries + u64::from(shape.queries) > MOST_QUERIES {
            return Err(Error::vulkan("vkCreateQueryPool")(vk::Result::ERROR_TOO_MANY_OBJECTS));
        }
        shelves.queries += u64::from(shape.queries);
        // SAFETY: the device is alive, and the lock guards the command pools.
        unsafe { self.create(shape, shelves) }.map_err(Error::vulkan("vkCreateQueryPool"))
    }

    unsafe fn create(&self, shape: Shape, shelves: &mut Shelves) -> ash::prelude::VkResult<Block> {
        let device = &self.device;
        // SAFETY: passed on to the caller; each object is noted as soon as it exists.
        unsafe {
            let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP);
            let pool = device.create_query_pool(&info.query_count(shape.queries), None)?;
            shelves.objects.push(Object::Queries(pool));
            let event =
                shape.has_gaps.then(|| device.create_event(&<_>::default(), None)).transpose()?;
            shelves.objects.extend(event.map(Object::Event));
            let commands = match shelves.command_pools.get(&shape.family) {
                Some(&commands) => commands,
                None => {
                    let info =
                        vk::CommandPoolCreateInfo::default().queue_family_index(shape.family);
                    let commands = device.create_command_pool(&info, None)?;
                    shelves.objects.push(Object::Commands(commands));
                    *shelves.command_pools.entry(shape.family).or_insert(commands)
                }
            };
            let info = vk::CommandBufferAllocateInfo::default().command_pool(commands);
            let preamble = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            let flags = vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
            device.begin_command_buffer(
                preamble,
                &vk::CommandBufferBeginInfo::default().flags(flags),
            )?;
            device.cmd_reset_query_pool(preamble, pool, 0, shape.queries);
            if let Some(event) = event {
                device.cmd_set_event(preamble, event, vk::PipelineStageFlags::ALL_COMMANDS);
            }
            device.end_command_buffer(preamble)?;
            Ok(Block { shape, pool, event, preamble, is_ready: false, used: shape.queries })
        }
    }

    /// No command buffer that can still run may refer to them.
    pub(super) fn give_back(&self, blocks: impl Iterator<Item = Block>) {
        let free = &mut lock(&self.shelves).free;
        blocks.for_each(|block| free.entry(block.shape).or_default().push(block));
    }

    /// Submits a fence behind all that is on a queue.
    ///
    /// # Safety
    /// The queue must be the device's, and the caller's alone.
    pub unsafe fn fence_behind(&self, queue: vk::Queue) -> Result<Arc<vk::Fence>> {
        let (device, mut shelves) = (&self.device, lock(&self.shelves));
        // SAFETY: passed on to the caller; nobody else holds the fence, and it is not pending.
        unsafe {
            let is_free = |it: &Arc<vk::Fence>| {
                Arc::strong_count(it) == 1 && device.get_fence_status(**it) == Ok(true)
            };
            let fence = match shelves.fences.iter().position(is_free) {
                Some(at) => {
                    let fence = shelves.fences.swap_remove(at);
                    device.reset_fences(&[*fence]).map_err(Error::vulkan("vkResetFences"))?;
                    fence
                }
                None => {
                    let fence = device
                        .create_fence(&<_>::default(), None)
                        .map_err(Error::vulkan("vkCreateFence"))?;
                    shelves.objects.push(Object::Fence(fence));
                    Arc::new(fence)
                }
            };
            device.queue_submit(queue, &[], *fence).map_err(Error::vulkan("vkQueueSubmit"))?;
            shelves.fences.push(fence.clone());
            Ok(fence)
        }
    }

    /// # Safety
    /// All the device's queues must be the caller's alone, and their work done but for our fences.
    pub unsafe fn destroy(&self) {
        const FENCE_LIMIT_NS: u64 = 1_000_000_000;
        let Shelves { objects, fences, .. } = std::mem::take(&mut *lock(&self.shelves));
        let fences: Vec<_> = fences.iter().map(|fence| **fence).collect();
        // SAFETY: passed on to the caller.
        unsafe {
            if fences.is_empty()
                || self.device.wait_for_fences(&fences, true, FENCE_LIMIT_NS)
                    != Err(vk::Result::TIMEOUT)
            {
                objects.into_iter().for_each(|object| object.destroy(&self.device));
            }
        }
    }
}
