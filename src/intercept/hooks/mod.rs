//! The Vulkan functions that are intercepted. Each passes its call on, with the program's arguments.
//!
//! All are `unsafe` under Vulkan's own contract for the function of that name.
#![expect(clippy::too_many_arguments, reason = "they are Vulkan's")]

mod command_buffers;
mod objects;
mod queues;
mod waits;

use ash::vk;

use super::command_buffer::CommandBuffer;
use super::dispatch::{Answer, Pointer, erased, next};
use super::table::with_hooks;
use super::tracker::Action::{Dispatch, Draw, Minor, Other, Program, Trace};
use super::{copies, registry};

macro_rules! hooks {
    (
        commands { $($command:ident [$($a:literal)+] ($($argument:ident: $type:ty),*) -> $x:ty
            = $quick:ident($($given:expr),*) else $note:ident($($noted:expr),*);)+ }
        queue_calls { $($call:ident [$($b:literal)+] ($($of_call:ident: $of_type:ty),*) -> $y:ty;)+ }
        by_hand { $($other:ident [$($c:literal)+] $pointer:ident in $file:ident;)+ }
    ) => {
        $(unsafe extern "system" fn $command(commands: vk::CommandBuffer, $($argument: $type),*) -> $x {
            #[inline(always)]
            unsafe fn run(buffer: &CommandBuffer, commands: vk::CommandBuffer, $($argument: $type),*) -> $x {
                let device = &*buffer.device;
                // SAFETY: the program keeps the command's contract.
                unsafe {
                    match buffer.tracker().$quick($($given),*) {
                        true => next!(device.$command(commands, $($argument),*)),
                        false => note(commands, $($argument),*),
                    }
                }
            }
            // These two have the hook's own signature, so that calling them is a jump.
            #[inline(never)]
            unsafe extern "system" fn find(commands: vk::CommandBuffer, $($argument: $type),*) -> $x {
                // SAFETY: the program keeps the command's contract.
                unsafe {
                    let Some(buffer) = registry::buffer(commands) else {
                        let Some(device) = registry::device(commands) else { return Answer::ABSENT };
                        return next!(device.$command(commands, $($argument),*));
                    };
                    run(buffer, commands, $($argument),*)
                }
            }
            #[inline(never)]
            unsafe extern "system" fn note(commands: vk::CommandBuffer, $($argument: $type),*) -> $x {
                // SAFETY: as above.
                unsafe {
                    let Some(buffer) = registry::buffer(commands) else { return Answer::ABSENT };
                    let (device, tracker) = (&*buffer.device, buffer.tracker());
                    device.contain(|| tracker.$note(device, $($noted),*));
                    for twin in tracker.recorder.writers.iter().filter(|_| tracker.has_twins) {
                        let _: $x = next!(device.$command(twin.commands, $($argument),*));
                    }
                    next!(device.$command(commands, $($argument),*))
                }
            }
            // SAFETY: as above.
            unsafe {
                let Some(buffer) = registry::buffer_quickly(commands) else { return find(commands, $($argument),*) };
                run(buffer, commands, $($argument),*)
            }
        })+

        $(unsafe extern "system" fn $call(handle: vk::Queue, $($of_call: $of_type),*) -> $y {
            let Some((device, queue)) = registry::queue(handle) else { return Answer::ABSENT };
            let _in_use = queue.enter();
            // SAFETY: the program keeps the function's contract.
            unsafe { next!(device.$call(handle, $($of_call),*)) }
        })+

        pub(super) fn find(name: &str) -> vk::PFN_vkVoidFunction {
            let hook = match name {
                $($($a)|+ => $command as *const (),)+
                $($($b)|+ => $call as *const (),)+
                $($($c)|+ => $file::$other as vk::$pointer as *const (),)+
                _ => return None,
            };
            // SAFETY: it has that name's type.
            unsafe { erased(hook) }
        }
    };
}
with_hooks!(hooks);
