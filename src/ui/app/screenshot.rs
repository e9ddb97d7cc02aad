//! The window as `--screenshot` runs it.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use egui::{Ui, ViewportCommand};

use super::App;
use crate::ui::picture::save_png;

/// Fonts, sizes and docks each take a frame or two to settle.
const FRAMES_TO_SETTLE: u32 = 5;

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
        self.app.session.context.document.is_unsaved = false;
        self.app.ui(ui, frame);
        let is_busy =
            self.app.is_busy() || self.app.panels.timeline.filmstrip.is_decoding(ui.ctx());
        self.calm_frames = if is_busy { 0 } else { self.calm_frames + 1 };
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
