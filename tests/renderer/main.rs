//! What real renderers do. Each case runs under validation on lavapipe and on both of the fake
//! library's engines, and on an NVIDIA GPU.
#![allow(clippy::undocumented_unsafe_blocks)]

mod background;
#[macro_use]
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod examples;
mod labels;
mod lifetime;
mod live;
mod shutdown;
mod spy;

mod lavapipe {
    renderer_cases!(crate::common::Rig::lavapipe);
}

mod fake_sampled {
    fn open(options: nvperf_scene::DeviceOptions) -> crate::common::Rig {
        crate::common::Rig::on_fake(<_>::default(), nvperf::Engine::Sampled, options)
    }

    renderer_cases!(open);
    sampled_cases!(open);
}

mod fake_turing {
    renderer_cases!(|options| crate::common::Rig::on_fake(
        nvperf_fake::Fake::of(nvperf_fake::Settings::turing()),
        nvperf::Engine::Sampled,
        options
    ));
}

mod fake_ada {
    renderer_cases!(|options| crate::common::Rig::on_fake(
        nvperf_fake::Fake::of(nvperf_fake::Settings::ada()),
        nvperf::Engine::Sampled,
        options
    ));
}

mod fake_native {
    renderer_cases!(|options| crate::common::Rig::on_fake(
        <_>::default(),
        nvperf::Engine::Native,
        options
    ));
}

mod gpu {
    renderer_cases!(crate::common::Rig::nvidia, ignore = "needs an NVIDIA GPU");
    sampled_cases!(crate::common::Rig::nvidia, ignore = "needs an NVIDIA GPU");
}
