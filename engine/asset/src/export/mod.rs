//! Writers of other people's formats. Their errors are causes, to which the caller adds the file.

#[cfg(feature = "tiff")]
mod geotiff;
#[cfg(feature = "gltf")]
mod glb;
mod raster;
#[cfg(feature = "gltf")]
mod rig;

use rainshadow_core::with_feature;

use crate::model::Model;
use crate::texture::Texture;

pub use raster::{OutputRaster, RowSource, SampleKind};

/// A binary glTF file that reads back as the same model.
pub fn glb(model: &Model) -> Result<Vec<u8>, String> {
    with_feature!("gltf", glb::write(model))
}

/// The texels as they are stored.
pub fn png(texture: &Texture) -> Result<Vec<u8>, String> {
    with_feature!("png", {
        let ([width, height], mut bytes) = (texture.size(), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgba);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(texture.texels().as_flattened())?;
            writer.finish()
        });
        written.map(|()| bytes).map_err(|error| error.to_string())
    })
}

fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
