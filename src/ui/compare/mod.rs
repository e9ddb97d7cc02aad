//! Two runs side by side, by distance.

use std::path::PathBuf;

use egui::Ui;

use super::{app::App, desk::Desk, layout::Pane, session::Handled};

#[derive(Clone, Debug, PartialEq)]
pub enum Comparing {
    OpenPair([PathBuf; 2]),
    /// Fills A if it is empty, and otherwise B.
    OpenNext(PathBuf),
    /// This branch of the open run as A, and the current one as B.
    WithBranch(usize),
}

#[derive(Default)]
pub struct CompareView {}

impl CompareView {
    pub fn work(&self) -> Option<(&'static str, f32)> {
        None
    }
    pub fn cancel_work(&mut self) {}
    pub fn toolbar(&mut self, _ui: &mut Ui, _desk: &mut Desk<'_>) {}
    pub fn body(&mut self, _ui: &mut Ui, _desk: &mut Desk<'_>, _pane: Pane) {}
}

impl App {
    pub(super) fn compare_runs(&mut self, _command: Comparing) -> Handled {
        Err("The comparison view is not built yet.".into())
    }
    pub(super) fn poll_comparison(&mut self) -> Handled {
        Ok(())
    }
    pub(super) fn wait_for_comparison(&mut self) -> Handled {
        Ok(())
    }
}
