//! Further laps or runs, each compared with A and drawn over the plots.

use std::{path::PathBuf, time::Duration};

use tickscope_format::files::error::FileError;
use tickscope_run::logs::LogOptions;

use super::{
    runs::{LoadedRun, OverlayChoice},
    state::CompareState,
};
use crate::session::{CommandResult, jobs::JobSlot};

/// With B, eight runs can be compared with A.
pub const MAX_OVERLAYS: usize = 7;

/// Overlays are named C, D and so on.
pub fn overlay_letter(index: usize) -> char {
    char::from(b'C' + index as u8)
}

impl CompareState {
    pub(super) fn toggle_overlay(&mut self, choice: OverlayChoice) -> CommandResult {
        match self.setup.overlays.iter().position(|shown| *shown == choice) {
            Some(index) => _ = self.setup.overlays.remove(index),
            None => {
                self.require_room_for_overlay()?;
                self.setup.overlays.push(choice);
            }
        }
        Ok(())
    }

    pub(super) fn open_overlay(&mut self, path: PathBuf, log: LogOptions) -> CommandResult {
        self.require_room_for_overlay()?;
        let mut loading = JobSlot::default();
        // There is no column dialog for an overlay, so a guess about its columns is only a warning.
        loading.start(&self.jobs, "Loading a run", move |progress| {
            LoadedRun::of(&path, Some(Default::default()), &log, progress)
        });
        self.loading_overlays.push(loading);
        Ok(())
    }

    /// Takes them in the order they were opened in, so that their letters are predictable.
    pub(super) fn collect_loaded_overlays(&mut self) -> CommandResult {
        while let Some(first) = self.loading_overlays.first_mut() {
            let loaded = first.poll(Duration::ZERO);
            if first.is_running() {
                break;
            }
            self.loading_overlays.remove(0);
            match loaded?.transpose()? {
                Some(LoadedRun::Ready(run)) => {
                    self.setup.overlays.push(OverlayChoice { run: run.into(), lap: None });
                }
                Some(LoadedRun::NeedsColumns(question)) => {
                    let advice = "its columns are unclear; open it as B to choose them";
                    return Err(FileError::new(&question.path, advice).into());
                }
                None => {}
            }
        }
        Ok(())
    }

    fn require_room_for_overlay(&self) -> CommandResult {
        if self.setup.overlays.len() + self.loading_overlays.len() < MAX_OVERLAYS {
            Ok(())
        } else {
            Err("At most eight runs can be compared with A. Remove one first.".into())
        }
    }
}
