use std::path::Path;
use std::{fs, io};

use crate::error::{Error, Result};

/// Pixels read back from the GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green, blue and alpha of each pixel, top row first.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// Saves the picture as PNG. An existing file is replaced only by a complete one.
    pub fn write_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let partial = path.with_extension(format!("{}.partial", std::process::id()));
        let written = self.encode().and_then(|png| fs::write(&partial, png));
        written.and_then(|()| fs::rename(&partial, path)).map_err(|cause| {
            let _ = fs::remove_file(&partial);
            Error::Write { path: path.into(), cause }
        })
    }

    fn encode(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgba)?;
        writer.finish()?;
        Ok(bytes)
    }
}
