//! Headless Vulkan and known-count workloads.
