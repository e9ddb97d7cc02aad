//! The comparison as a CSV file, and as a picture.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        mpsc::{self, Receiver, TryRecvError},
    },
};

use egui::ColorImage;

use super::bench::CompareState;
use crate::{
    files::{atomic, error::FileError, export::write_comparison},
    ui::{app::App, screenshot::save_png, session::Handled},
};

/// Long enough for the dialog that asked for the path to be gone.
const FRAMES_TO_CLEAR: u32 = 4;

/// A picture that is about to be taken.
pub struct PendingPicture {
    path: PathBuf,
    frames_left: u32,
    /// There once the picture has been asked for.
    exposure: Option<Receiver<Arc<ColorImage>>>,
}

impl CompareState {
    pub(super) fn sit_for(&mut self, path: PathBuf) {
        self.sitting = Some(PendingPicture { path, frames_left: FRAMES_TO_CLEAR, exposure: None });
    }
}

impl App {
    pub(super) fn export_comparison(&mut self, path: PathBuf) -> Handled {
        let study = self.compare.study()?.clone();
        self.export_with(path, move |path, progress| {
            let rows = study.comparison.delta_curve().len();
            atomic::replace_lines(path, rows, progress, |file| {
                write_comparison(&study.comparison, file)
            })
        })
    }

    pub(super) fn poll_sitting(&mut self, ctx: &egui::Context) -> Handled {
        let Some(mut sitting) = self.compare.sitting.take() else { return Ok(()) };
        ctx.request_repaint();
        match sitting.exposure.as_ref().map(Receiver::try_recv) {
            None if sitting.frames_left > 0 => sitting.frames_left -= 1,
            None => {
                let (sender, exposure) = mpsc::channel();
                ctx.request_screenshot(move |picture| _ = sender.send(picture));
                sitting.exposure = Some(exposure);
            }
            Some(Ok(picture)) => {
                return self.export_with(sitting.path, move |path, _| save_png(&picture, path));
            }
            Some(Err(TryRecvError::Empty)) => {}
            Some(Err(TryRecvError::Disconnected)) => {
                return Err(FileError::new(&sitting.path, "the window gave no picture").to_string());
            }
        }
        self.compare.sitting = Some(sitting);
        Ok(())
    }
}
