//! Pictures of the window.

use std::{
    io::{self, Cursor},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use egui::{ColorImage, Ui, ViewportCommand};

use super::app::App;
use crate::files::{atomic, error::FileError};

/// Fonts, sizes and docks each take a frame or two to settle.
const FRAMES_TO_SETTLE: u32 = 5;

pub fn save_png(picture: &ColorImage, path: &Path) -> Result<(), FileError> {
    atomic::replace(path, |file| {
        let [width, height] = picture.size.map(|side| side as u32);
        let mut png = Cursor::new(Vec::new());
        let (colour, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
        image::write_buffer_with_format(&mut png, picture.as_raw(), width, height, colour, format)
            .map_err(io::Error::other)?;
        file.write_all(png.get_ref())
    })
}

/// Shows the window until it has settled, saves its picture, and closes it.
pub struct ScreenshotApp {
    app: App,
    path: PathBuf,
    calm_frames: u32,
    outcome: Arc<OnceLock<Result<(), String>>>,
}

impl ScreenshotApp {
    pub fn new(app: App, path: PathBuf, outcome: Arc<OnceLock<Result<(), String>>>) -> Self {
        Self { app, path, calm_frames: 0, outcome }
    }
}

impl eframe::App for ScreenshotApp {
    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        self.app.session.is_unsaved = false;
        self.app.ui(ui, frame);
        self.calm_frames = if self.app.is_busy() { 0 } else { self.calm_frames + 1 };
        if self.calm_frames == FRAMES_TO_SETTLE {
            let (path, outcome) = (self.path.clone(), self.outcome.clone());
            ui.ctx().request_screenshot(move |picture| {
                outcome
                    .get_or_init(|| save_png(&picture, &path).map_err(|error| error.to_string()));
            });
        }
        if self.outcome.get().is_some() {
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        ui.ctx().request_repaint();
    }
}
