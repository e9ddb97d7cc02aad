//! Asking for a path, and asking before unsaved work is dropped. No dialog blocks the window.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use egui::{Context, Id, Key, Modal};
use tickscope_run::{file_kind::file_title, recording};

use super::{
    command::{Command, CommandQueue, FileCommand, KeyMapCommand, Purpose, UnsavedAnswer},
    widgets::{text_field, weak_note},
};
use crate::session::{
    CheckCommand, ConfigCommand, PacingCommand,
    compare::CompareCommand,
    jobs::{JobSlot, Jobs},
};

/// Nobody cancels a dialog this fast.
const TOO_QUICK: Duration = Duration::from_millis(700);

#[rustfmt::skip]
const ANY_FILE: &[&str] = &[
    "ron", recording::EXTENSION, "jsonl", "json", "log", "gz", "csv", "tsv", "txt", "vbo", "gpx",
];
/// Recordings, logs and lap files.
const RUNS: &[&str] = ANY_FILE.split_at(1).1;
const CAPTURES: &[&str] = &["csv", "tsv", "txt", "log", "json", "hml"];

struct Ask {
    title: &'static str,
    is_saving: bool,
    extensions: &'static [&'static str],
}

impl Purpose {
    fn ask(self) -> Ask {
        let (title, is_saving, extensions): (_, _, &[&str]) = match self {
            Self::Open => ("Open", false, ANY_FILE),
            Self::FindGame => ("Find the game", false, &["py", "pyw", "lua", "love", "godot"]),
            Self::SaveRun => ("Save the run", true, &[recording::EXTENSION]),
            Self::SaveScenario => ("Save the test", true, &["ron"]),
            Self::SaveShrunk => ("Save as a scenario", true, &["ron"]),
            Self::ExportChannels => ("Export the channels", true, &["csv"]),
            Self::ExportScene => ("Export the scene as a picture", true, &["png"]),
            Self::ExportGif => ("Export the loop as a GIF", true, &["gif"]),
            Self::ExportSlice => ("Export the loop as a recording", true, &[recording::EXTENSION]),
            Self::WatchConfig => ("Watch a config", false, &["ron"]),
            Self::WriteConfig => ("Write the config", true, &["ron"]),
            Self::DiffWith => ("Diff with a recording", false, RUNS),
            Self::PaceCapture | Self::LiveCapture => ("Open a frame-time capture", false, CAPTURES),
            Self::CompareAs(_) | Self::CompareOverlay => ("Open to compare", false, RUNS),
            Self::ExportComparison => ("Export the comparison", true, &["csv"]),
            Self::ExportCorners => ("Export the corners", true, &["csv"]),
            Self::ExportPicture => ("Export a picture", true, &["png"]),
            Self::WatchKeys => ("Watch a key map", false, &["ron"]),
            Self::WriteKeys => ("Write the key map", true, &["ron"]),
        };
        Ask { title, is_saving, extensions }
    }

    fn command(self, mut paths: Vec<PathBuf>) -> Option<Command> {
        Some(match self {
            Self::Open => FileCommand::Open(paths).into(),
            Self::FindGame => FileCommand::FoundGame(paths.pop()?).into(),
            Self::DiffWith => CheckCommand::DiffWith(paths.pop()?).into(),
            Self::PaceCapture => PacingCommand::Add(paths.pop()?.display().to_string()).into(),
            Self::LiveCapture => PacingCommand::Simulate(paths.pop()?.display().to_string()).into(),
            Self::SaveRun => FileCommand::SaveAs(paths.pop()?).into(),
            Self::SaveScenario => FileCommand::SaveScenario(paths.pop()?).into(),
            Self::SaveShrunk => FileCommand::SaveShrunk(paths.pop()?).into(),
            Self::ExportChannels => FileCommand::ExportChannels(paths.pop()?).into(),
            Self::ExportScene => FileCommand::ExportScene(paths.pop()?).into(),
            Self::ExportGif => FileCommand::ExportGif(paths.pop()?).into(),
            Self::ExportSlice => FileCommand::ExportSlice(paths.pop()?).into(),
            Self::WatchConfig => ConfigCommand::Watch(paths.pop()?).into(),
            Self::WriteConfig => ConfigCommand::WriteTo(paths.pop()?).into(),
            Self::CompareAs(runner) => CompareCommand::Open(runner, paths.pop()?).into(),
            Self::ExportComparison => CompareCommand::ExportCsv(paths.pop()?).into(),
            Self::CompareOverlay => CompareCommand::OpenOverlay(paths.pop()?).into(),
            Self::ExportCorners => CompareCommand::ExportCorners(paths.pop()?).into(),
            Self::ExportPicture => CompareCommand::ExportPicture(paths.pop()?).into(),
            Self::WatchKeys => KeyMapCommand::Watch(paths.pop()?).into(),
            Self::WriteKeys => KeyMapCommand::WriteTo(paths.pop()?).into(),
        })
    }

    /// Empty for a file that must exist.
    fn suggested_name(self, game: &str) -> String {
        let Ask { is_saving, extensions, .. } = self.ask();
        let game = tickscope_run::file_kind::file_stem_for(game);
        match self {
            Self::WriteConfig => format!("{game}-config.ron"),
            Self::ExportSlice => format!("{game}-slice.{}", extensions[0]),
            Self::WriteKeys => format!("{game}-keys.ron"),
            Self::SaveScenario => format!("tests/{game}.ron"),
            Self::SaveShrunk => format!("{game}-shrunk.ron"),
            Self::ExportCorners => "corners.csv".into(),
            Self::ExportComparison | Self::ExportPicture => format!("comparison.{}", extensions[0]),
            _ if is_saving => format!("{game}.{}", extensions[0]),
            _ => String::new(),
        }
    }
}

#[derive(Default)]
pub struct Dialogs {
    /// Off where there is none to show, as in tests.
    pub uses_system: bool,
    system: JobSlot<SystemAnswer>,
    /// Since the system was asked for its dialog.
    has_lost_focus: bool,
    typed: Option<(Purpose, String)>,
}

enum SystemAnswer {
    Paths(Purpose, Vec<PathBuf>),
    Nothing { purpose: Purpose, name: String, after: Duration },
}

impl Dialogs {
    pub fn is_typing(&self) -> bool {
        self.typed.is_some()
    }

    pub fn ask_typed(&mut self, purpose: Purpose, game: &str) {
        self.typed = Some((purpose, purpose.suggested_name(game)));
    }

    pub fn ask(&mut self, purpose: Purpose, game: &str, jobs: &Jobs) {
        // A second system dialog would leave the first on the screen, with nobody to hear it.
        if !self.uses_system || self.system.is_running() {
            return self.ask_typed(purpose, game);
        }
        let (Ask { title, is_saving, extensions }, name) =
            (purpose.ask(), purpose.suggested_name(game));
        let (inner, file_name) = name.rsplit_once('/').unwrap_or(("", &name));
        let here = std::env::current_dir().unwrap_or_default();
        let dialog = rfd::AsyncFileDialog::new()
            .set_title(title)
            .set_directory(Some(here.join(inner)).filter(|it| it.is_dir()).unwrap_or(here))
            .add_filter(extensions.join(", "), extensions)
            .add_filter("All files", &["*"]);
        // macOS wants the dialog made on this thread; only the waiting moves to another.
        let answer: std::pin::Pin<Box<dyn Future<Output = Option<Vec<rfd::FileHandle>>> + Send>> =
            if is_saving {
                let file = dialog.set_file_name(file_name).save_file();
                Box::pin(async { Some(vec![file.await?]) })
            } else {
                Box::pin(dialog.pick_files())
            };
        let asked = Instant::now();
        self.has_lost_focus = false;
        self.system.start(
            &jobs.unlisted(),
            "Asking for a file",
            move |_| match pollster::block_on(answer) {
                Some(files) => {
                    SystemAnswer::Paths(purpose, files.into_iter().map(PathBuf::from).collect())
                }
                None => SystemAnswer::Nothing { purpose, name, after: asked.elapsed() },
            },
        );
    }

    /// On Linux a dialog needs a desktop portal or zenity, and rfd reports their absence as a cancel,
    /// sometimes after a long wait. A real one takes the focus, and stays for a moment.
    fn never_opened(&self, answered_after: Duration) -> bool {
        cfg!(all(unix, not(target_vendor = "apple")))
            && (answered_after < TOO_QUICK || !self.has_lost_focus)
    }

    pub fn show(&mut self, ctx: &Context, out: &mut CommandQueue) {
        let cancel = FileCommand::Unsaved(UnsavedAnswer::Cancel);
        self.has_lost_focus |= !ctx.input(|input| input.focused);
        let answer = self.system.poll(Duration::ZERO);
        // After a panic in the system dialog, paths are typed instead.
        self.uses_system &= answer.is_ok();
        match answer.ok().flatten() {
            Some(SystemAnswer::Paths(purpose, paths)) => out.0.extend(purpose.command(paths)),
            Some(SystemAnswer::Nothing { purpose, name, after }) if self.never_opened(after) => {
                self.typed = Some((purpose, name))
            }
            Some(SystemAnswer::Nothing { .. }) => out.send(cancel.clone()),
            None => {}
        }
        let Some((purpose, text)) = &mut self.typed else { return };
        match typed_path(ctx, &purpose.ask(), text) {
            Some(Some(path)) => out.0.extend(purpose.command(vec![path])),
            Some(None) => out.send(cancel),
            None => return,
        }
        self.typed = None;
    }
}

/// `None` while it stays open, and then the path unless it was cancelled.
fn typed_path(ctx: &Context, ask: &Ask, text: &mut String) -> Option<Option<PathBuf>> {
    let modal = Modal::new(Id::unique("typed path")).show(ctx, |ui| {
        ui.set_width(480.0);
        ui.heading(ask.title);
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let field = text_field(ui, text, "Path", "The path of a file");
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let path = typed_as_path(text);
        let folder = std::env::current_dir().unwrap_or_default();
        weak_note(ui, format!("A relative path starts in {}", folder.display()));
        let would_replace = ask.is_saving && path.exists();
        if would_replace {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "That file exists. Enter alone will not replace it.",
            );
        }
        let verb = match ask.is_saving {
            true if would_replace => "Replace that file",
            true => "Save",
            false => "Open",
        };
        let (is_confirmed, is_cancelled) =
            ui.horizontal(|ui| (ui.button(verb).clicked(), ui.button("Cancel").clicked())).inner;
        match (is_confirmed || (is_entered && !would_replace)) && !text.trim().is_empty() {
            _ if is_cancelled => Some(None),
            true => Some(Some(path)),
            false => None,
        }
    });
    if modal.should_close() { Some(None) } else { modal.inner }
}

/// Without the quotation marks of a pasted path, and with `~` for the home folder.
pub fn typed_as_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    match (Path::new(text).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}

pub fn unsaved(ctx: &Context, title: &str, out: &mut CommandQueue) {
    let modal = Modal::new(Id::unique("unsaved")).show(ctx, |ui| {
        ui.set_width(340.0);
        ui.heading("Save this run first?");
        weak_note(ui, format!("“{title}” has play or edits that are in no file."));
        ui.horizontal(|ui| {
            for answer in [UnsavedAnswer::Save, UnsavedAnswer::Discard, UnsavedAnswer::Cancel] {
                out.send_if(
                    ui.button(format!("{answer:?}")).clicked(),
                    FileCommand::Unsaved(answer),
                );
            }
        });
    });
    out.send_if(modal.should_close(), FileCommand::Unsaved(UnsavedAnswer::Cancel));
}

pub fn changed_on_disk(ctx: &Context, path: &Path, out: &mut CommandQueue) {
    let cancel = FileCommand::Unsaved(UnsavedAnswer::Cancel);
    let modal = Modal::new(Id::unique("changed on disk")).show(ctx, |ui| {
        ui.set_width(400.0);
        ui.heading("The file has changed");
        let name = file_title(path);
        weak_note(ui, format!("Another window or program has written {name} since it was read here. Replacing it discards those changes."));
        ui.horizontal(|ui| {
            out.send_if(ui.button("Save as…").clicked(), FileCommand::Ask(Purpose::SaveRun));
            out.send_if(ui.button("Replace it").clicked(), FileCommand::Overwrite(path.to_owned()));
            out.send_if(ui.button("Cancel").clicked(), cancel.clone());
        });
    });
    out.send_if(modal.should_close(), cancel);
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_slow_refusal_is_told_from_a_cancel_by_the_focus() {
        let (slow, seen) = (10 * TOO_QUICK, Dialogs { has_lost_focus: true, ..Dialogs::default() });
        assert!(Dialogs::default().never_opened(slow) && seen.never_opened(TOO_QUICK / 2));
        assert!(!seen.never_opened(slow));
    }
}
