//! The window, with no event loop of its own.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use tickscope_engine::sim::Game;
use tickscope_run::{host::Host, keyframes::DEFAULT_BUDGET_BYTES};

use crate::ui::{Launch, tour::Tour};

/// The window as `tickscope TARGET --config CONFIG` opens it, with its recovery files in
/// `recovery_root`. `wake` is called when it wants a frame.
pub fn window<G: Game>(
    ctx: &egui::Context,
    target: &Path,
    config: Option<&Path>,
    recovery_root: &Path,
    wake: Arc<dyn Fn() + Send + Sync>,
) -> Result<impl eframe::App + use<G>, String> {
    let launch =
        Launch { targets: vec![target.into()], config: config.map(Into::into), ..launch::<G>() };
    launch.embedded(ctx, recovery_root, None, wake)
}

/// The window as `tickscope TARGET --step STEP` opens it.
pub fn window_at<G: Game>(
    ctx: &egui::Context,
    target: &Path,
    step: u64,
    recovery_root: &Path,
) -> Result<impl eframe::App + use<G>, String> {
    let launch = Launch { targets: vec![target.into()], step: Some(step), ..launch::<G>() };
    launch.embedded(ctx, recovery_root, None, Arc::new(|| {}))
}

/// The window as `tickscope` opens it, with its recovery files and its link's socket in `folder`.
pub fn listening_window<G: Game>(
    ctx: &egui::Context,
    folder: &Path,
) -> Result<impl eframe::App + use<G>, String> {
    launch::<G>().embedded(ctx, folder, Some(folder), Arc::new(|| {}))
}

/// The window as `tickscope TARGETS` opens it.
pub fn tour<G: Game>(ctx: &egui::Context, targets: Vec<PathBuf>) -> Result<Tour, String> {
    Tour::start(&Launch { targets, ..launch::<G>() }, ctx)
}

fn launch<G: Game>() -> Launch {
    Launch {
        game: None,
        log_options: Default::default(),
        hosts: vec![Host::of::<G>()],
        targets: Vec::new(),
        config: None,
        keys: None,
        step: None,
        screenshot: None,
        window_size: None,
        keyframe_bytes: DEFAULT_BUDGET_BYTES,
        watch_code: None,
        listen: None,
    }
}
