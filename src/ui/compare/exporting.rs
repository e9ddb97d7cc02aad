//! The comparison as a CSV file, and as a picture.

use std::{path::PathBuf, sync::mpsc, time::Duration};

use super::bench::Bench;
use crate::{
    files::{atomic, error::FileError, export::write_comparison},
    ui::{app::App, screenshot::save_png, session::Handled},
};

/// Long enough for the dialog that asked for the path to be gone.
const FRAMES_TO_CLEAR: u32 = 4;
const LONGEST_EXPOSURE: Duration = Duration::from_secs(10);

/// A picture that is about to be taken.
pub struct Sitting {
    path: PathBuf,
    frames_left: u32,
}

impl Bench {
    pub(super) fn sit_for(&mut self, path: PathBuf) {
        self.sitting = Some(Sitting { path, frames_left: FRAMES_TO_CLEAR });
    }
}

impl App {
    pub(super) fn export_comparison(&mut self, path: PathBuf) -> Handled {
        let study = self.compare.study()?.clone();
        self.export_with(path, move |path| {
            atomic::replace(path, |file| write_comparison(&study.comparison, file))
        })
    }

    pub(super) fn poll_sitting(&mut self, ctx: &egui::Context) -> Handled {
        let Some(Sitting { path, frames_left }) = self.compare.sitting.take() else {
            return Ok(());
        };
        ctx.request_repaint();
        if let Some(frames_left) = frames_left.checked_sub(1) {
            self.compare.sitting = Some(Sitting { path, frames_left });
            return Ok(());
        }
        let (sender, pictures) = mpsc::channel();
        ctx.request_screenshot(move |picture| _ = sender.send(picture));
        self.export_with(path, move |path| match pictures.recv_timeout(LONGEST_EXPOSURE) {
            Ok(picture) => save_png(&picture, path),
            Err(_) => Err(FileError::new(path, "the window gave no picture")),
        })
    }
}
