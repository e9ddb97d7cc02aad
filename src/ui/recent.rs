//! The games and files that were opened lately.

use std::path::{Path, PathBuf};

use egui::{Button, RichText, Ui};
use tickscope_external::GameCommand;
use tickscope_run::file_kind::file_title;

use super::{
    command::{CommandQueue, FileCommand},
    settings::Settings,
    widgets::named,
};

pub struct Recent {
    path: PathBuf,
    title: String,
    kind: &'static str,
}

impl Recent {
    /// Those that still exist, newest first. It asks the disk.
    pub fn all(settings: &Settings) -> Vec<Self> {
        let files = settings.recent_files.iter().filter(|path| path.exists());
        // A game stays although its recordings push it off that list.
        let games = settings.games.values().map(|game| &game.path);
        let games =
            games.filter(|it| !settings.recent_files.contains(it) && GameCommand::is_game(it));
        let paths = files.chain(games);
        paths.map(|path| Self::of(path, settings)).collect()
    }

    fn of(path: &Path, settings: &Settings) -> Self {
        // Many games are called `main.py` or `project.godot`, so a game goes by its own name.
        let game = settings.games.iter().find(|(_, command)| command.path == path);
        let title = game.map_or_else(|| file_title(path), |(name, _)| name.clone());
        let kind = match path.extension() {
            _ if game.is_some() || GameCommand::is_game(path) => "game",
            Some(extension) if extension == "tick" => "run",
            _ => "file",
        };
        Self { path: path.into(), title, kind }
    }

    /// A row that opens it.
    pub fn show(&self, ui: &mut Ui, out: &mut CommandQueue) {
        let button = Button::new(&self.title)
            .right_text(RichText::new(self.kind).small().weak())
            .frame_when_inactive(false)
            .truncate()
            .min_size([ui.available_width(), 0.0].into());
        let button = named(ui.add(button), &format!("Open the {} {}", self.kind, self.title));
        let is_clicked = button.on_hover_text(self.path.display().to_string()).clicked();
        out.send_if(is_clicked, FileCommand::Open(vec![self.path.clone()]));
    }
}
