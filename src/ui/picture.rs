//! Takes a picture of the window, and saves it.

use std::{
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, TryRecvError},
    },
};

use egui::{ColorImage, Context};
use tickscope_format::files::{atomic, error::FileError};

/// Long enough for the dialog that asked for the path to be gone.
const FRAMES_TO_WAIT: u32 = 4;

pub struct PendingPicture {
    pub path: PathBuf,
    frames_left: u32,
    /// Set once the picture has been requested.
    receiver: Option<Receiver<Arc<ColorImage>>>,
}

impl PendingPicture {
    pub fn new(path: PathBuf) -> Self {
        Self { path, frames_left: FRAMES_TO_WAIT, receiver: None }
    }

    /// Call this once a frame, until it returns the picture.
    pub fn poll(&mut self, ctx: &Context) -> Result<Option<Arc<ColorImage>>, FileError> {
        ctx.request_repaint();
        match self.receiver.as_ref().map(Receiver::try_recv) {
            None if self.frames_left > 0 => self.frames_left -= 1,
            None => {
                let (sender, receiver) = mpsc::channel();
                ctx.request_screenshot(move |picture| _ = sender.send(picture));
                self.receiver = Some(receiver);
            }
            Some(Ok(picture)) => return Ok(Some(picture)),
            Some(Err(TryRecvError::Empty)) => {}
            Some(Err(TryRecvError::Disconnected)) => {
                return Err(FileError::new(&self.path, "the window gave no picture"));
            }
        }
        Ok(None)
    }
}

pub fn save_png(picture: &ColorImage, path: &Path) -> Result<(), FileError> {
    atomic::replace(path, |file| file.write_all(&png_of(picture)?))
}

pub fn png_of(picture: &ColorImage) -> io::Result<Vec<u8>> {
    let ([width, height], mut png) = (picture.size.map(|side| side as u32), Cursor::default());
    let (colour, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
    image::write_buffer_with_format(&mut png, picture.as_raw(), width, height, colour, format)
        .map_err(io::Error::other)?;
    Ok(png.into_inner())
}
