//! The dialog in which the person names an external game, its runtime and its arguments.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use egui::{Button, Context, Id, Key, Modal};
use tickscope_external::GameCommand;

use super::{
    command::{Command, CommandQueue, FileCommand, Purpose, ViewCommand},
    dialogs::typed_as_path,
    widgets::{split_row, text_field, weak_note},
};
use crate::session::ExternalCommand;

#[derive(Default)]
pub struct GameForm {
    /// The game is for the open run, and starts no new one.
    is_for_run: bool,
    path: String,
    runtime: String,
    arguments: String,
}

impl GameForm {
    pub fn new(is_for_run: bool, GameCommand { path, runtime, arguments }: &GameCommand) -> Self {
        Self {
            is_for_run,
            path: path.display().to_string(),
            runtime: runtime.as_ref().map(|it| it.display().to_string()).unwrap_or_default(),
            arguments: shell_words(arguments.iter().map(String::as_str)),
        }
    }

    /// With the file of `known`, and its runtime and arguments where none have been typed.
    pub fn with(&self, known: &GameCommand) -> Self {
        let known = Self::new(self.is_for_run, known);
        let or = |typed: &String, known| if typed.is_empty() { known } else { typed.clone() };
        let (runtime, arguments) =
            (or(&self.runtime, known.runtime), or(&self.arguments, known.arguments));
        Self { runtime, arguments, ..known }
    }

    pub fn show(&mut self, ctx: &Context, out: &mut CommandQueue) {
        let modal = Modal::new(Id::unique("open a game")).show(ctx, |ui| {
            ui.set_width(520.0);
            ui.heading(if self.is_for_run { "Choose this run's game" } else { "Open a game" });
            let is_on_top = ui.memory(|memory| memory.top_modal_layer()) == Some(ui.layer_id());
            let is_entered = is_on_top && ui.input(|input| input.key_pressed(Key::Enter));
            let was_typing = ui.ctx().text_edit_focused();
            weak_note(ui, "Its script, folder or program");
            let browse = |ui: &mut egui::Ui| {
                out.send_if(ui.button("Browse…").clicked(), FileCommand::Ask(Purpose::FindGame));
            };
            split_row(ui, browse, |ui| {
                let field = text_field(ui, &mut self.path, "The game's file", "game.py");
                if is_on_top && ui.memory(|memory| memory.focused().is_none()) {
                    field.request_focus();
                }
            });
            weak_note(ui, "Runtime");
            let usual = "Its virtual environment, or what is on the path";
            text_field(ui, &mut self.runtime, "Runtime", usual);
            weak_note(ui, "Arguments");
            text_field(ui, &mut self.arguments, "Arguments", "None");
            let command = self.command();
            if let Err(Some(problem)) = command {
                ui.colored_label(ui.visuals().warn_fg_color, problem);
            }
            ui.add_space(4.0);
            let (is_opened, is_cancelled) = ui
                .horizontal(|ui| {
                    let open = ui.add_enabled(command.is_ok(), Button::new("Open"));
                    (open.clicked(), ui.button("Cancel").clicked())
                })
                .inner;
            (command.ok().filter(|_| is_opened || (is_entered && was_typing)), is_cancelled)
        });
        let is_over = modal.should_close() || modal.inner.0.is_some() || modal.inner.1;
        out.send_if(is_over, ViewCommand::Overlay(None));
        out.0.extend(modal.inner.0.map(|game| match self.is_for_run {
            true => ExternalCommand::Use(game).into(),
            false => Command::File(FileCommand::OpenGame(game)),
        }));
    }

    /// An empty form needs no complaint.
    fn command(&self) -> Result<GameCommand, Option<&'static str>> {
        let given = |text: &str| Some(typed_as_path(text)).filter(|it| *it != PathBuf::new());
        let arguments = shlex::split(&self.arguments).ok_or("A quotation mark is not closed.")?;
        Ok(GameCommand {
            path: given(&self.path).ok_or(None)?,
            runtime: given(&self.runtime),
            arguments,
        })
    }
}

/// The command that plays `scenario` as a test. With no `game`, only this program has the game.
pub fn test_command(game: Option<&GameCommand>, scenario: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let near = |path: &Path| path.strip_prefix(&here).unwrap_or(path).to_owned();
    let program = std::env::args_os().next().filter(|_| game.is_none());
    let words = vec![program.unwrap_or("tickscope".into()), "test".into(), near(scenario).into()];
    shell_command(words, game.map(|it| GameCommand { path: near(&it.path), ..it.clone() }).as_ref())
}

/// `words` and then the flags that name `game`, as a shell takes them.
pub fn shell_command(mut words: Vec<OsString>, game: Option<&GameCommand>) -> String {
    words.extend(game.into_iter().flat_map(GameCommand::flags));
    let words = Vec::from_iter(words.iter().map(|it| it.to_string_lossy()));
    shell_words(words.iter().map(|it| &**it))
}

fn shell_words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    // Only a NUL is refused, and no argument can hold one.
    shlex::try_join(words).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_passes_through_the_form_and_into_a_shell_unchanged() {
        let game = GameCommand {
            path: "/my games/a.py".into(),
            runtime: Some("/v/python".into()),
            arguments: vec!["-level".into(), "the cave".into()],
        };
        assert_eq!(GameForm::new(false, &game).command(), Ok(game.clone()));
        assert_eq!(
            test_command(Some(&game), "t.ron".as_ref()),
            "tickscope test t.ron --game '/my games/a.py' --runtime /v/python -- -level 'the cave'"
        );
    }
}
