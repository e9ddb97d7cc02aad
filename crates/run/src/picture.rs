//! The small pictures that a run stores of an external game, as JPEG.

use jpeg_encoder::{ColorType, Encoder};
use tickscope_format::game::{Fault, fault};
pub use tickscope_format::picture::{Picture, StoredPicture, Thing};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

// With these three, a minute of pictures takes about 4 MB.
pub const STORED_WIDTH: u32 = 320;
pub const STORED_PER_SECOND: u32 = 6;
const QUALITY: u8 = 72;

pub fn encode(Picture { size: [width, height], rgb, .. }: &Picture) -> Result<Vec<u8>, Fault> {
    let mut jpeg = Vec::new();
    let encoder = Encoder::new(&mut jpeg, QUALITY);
    encoder.encode(rgb, *width as u16, *height as u16, ColorType::Rgb).map_err(fault)?;
    Ok(jpeg)
}

pub fn decode(stored: &StoredPicture) -> Result<Picture, Fault> {
    let unreadable = |cause: String| Fault(format!("cannot read the stored picture: {cause}"));
    let jpeg = stored.jpeg.read().map_err(|error| unreadable(error.to_string()))?;
    let options = DecoderOptions::default()
        .jpeg_set_out_colorspace(ColorSpace::RGB)
        .set_max_width(STORED_WIDTH as usize)
        .set_max_height(tickscope_format::picture::MAX_SIDE as usize);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(&*jpeg), options);
    let rgb = decoder.decode().map_err(|error| unreadable(error.to_string()))?;
    match decoder.dimensions() {
        Some((width, height)) if rgb.len() == width * height * 3 => Ok(Picture {
            size: [width as u32, height as u32],
            screen: stored.screen,
            rgb,
            things: Vec::new(),
        }),
        _ => Err(unreadable("it is not in colour".into())),
    }
}
