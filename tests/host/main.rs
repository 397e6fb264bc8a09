//! NVIDIA's real library, without a GPU.

mod presets;
