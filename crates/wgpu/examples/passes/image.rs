//! The one piece of the renderer that differs between versions of wgpu.

use super::renderer::FORMAT;
use super::wgpu;

pub fn image(device: &wgpu::Device, side: u32) -> wgpu::TextureView {
    use wgpu::TextureUsages as Use;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: Use::RENDER_ATTACHMENT | Use::TEXTURE_BINDING | Use::STORAGE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}
