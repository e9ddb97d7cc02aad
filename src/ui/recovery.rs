//! Keeps unsaved work on disk as it is made, and offers back what an earlier window left.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use egui::{Align, Context, Id, Label, Layout, Modal, ScrollArea, Ui};
use serde::{Deserialize, Serialize};
use tickscope_format::words::{counted, grouped};
use tickscope_run::{file_version::FileVersion, job::Wake};

use super::{
    command::{CommandQueue, RecoveryCommand},
    focus::FollowFocus,
    theme::Palette,
    widgets::{card, named, strong, weak_note},
};
use crate::{
    recovery::{Autosaver, RecoveryDir, UnsavedRun, unsaved_runs},
    session::{CommandResult, Notices, Place, Session, Topic, file::RunOrigin},
};

/// A place that keeps changing, as in playback, is written this often.
const PLACE_INTERVAL: Duration = Duration::from_millis(250);

/// What is kept beside an unsaved run.
#[derive(Serialize, Deserialize)]
struct LeftPlace {
    place: Place,
    /// The file that Save writes to, with its stamp if it was still as the window knew it.
    file: Option<(PathBuf, Option<Stamp>)>,
}

/// A file's length, and when it was written.
type Stamp = (u64, SystemTime);

fn stamp_of(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// The default writes nothing, which suits a screenshot or a test.
#[derive(Default)]
pub struct Recovery {
    autosaver: Option<Autosaver>,
    offered: Vec<UnsavedRun>,
    /// The last that the autosaver was given, and when.
    kept_place: Option<(Place, Instant)>,
}

impl Recovery {
    /// Keeps unsaved runs in `folder`, and offers those that are already there.
    pub fn in_folder(folder: &Path, wake: Wake) -> Self {
        let autosaver = Some(Autosaver::new(folder, wake));
        Self { autosaver, offered: unsaved_runs(folder), kept_place: None }
    }

    /// For a window that continues another one, which has asked already.
    pub fn offer_nothing(&mut self) {
        self.offered.clear();
    }

    /// Returns the run that the window should open, if any.
    pub fn apply(
        &mut self,
        command: RecoveryCommand,
        notices: &mut Notices,
    ) -> CommandResult<Option<UnsavedRun>> {
        match command {
            RecoveryCommand::Offer => {
                self.offered =
                    self.autosaver.iter().flat_map(|it| unsaved_runs(&it.root)).collect();
                if self.offered.is_empty() {
                    notices.say("No window has left an unsaved run.");
                }
            }
            RecoveryCommand::Restore(run) => {
                self.offered.clear();
                return Ok(Some(run));
            }
            RecoveryCommand::Discard(run) => {
                self.offered.retain(|other| *other != run);
                let removed = run.claim().and_then(RecoveryDir::remove);
                removed.map_err(|error| format!("Not discarded: {error}"))?;
            }
            RecoveryCommand::Later => self.offered.clear(),
        }
        Ok(None)
    }

    /// Passes every change to the autosaver at once, except live play, which goes at intervals.
    /// While `is_saving`, the recovery file stays in case that save fails.
    pub fn update(&mut self, ctx: &Context, session: &mut Session, is_saving: bool) {
        let Some(autosaver) = &self.autosaver else { return };
        let (wait, failure) = (autosaver.time_to_next(), autosaver.failure());
        if (session.transport.is_live() || session.context.link.is_connected()) && !wait.is_zero() {
            ctx.request_repaint_after(wait);
        } else {
            self.write(session, is_saving);
        }
        if let Some(failure) = failure {
            let text = format!(
                "No recovery file can be written in {failure}.\n\
                 Play goes on, but this run would not survive a crash until you save it."
            );
            session.context.notices.raise(Topic::RecoveryFile, text);
            ctx.request_repaint();
        }
    }

    /// Call this while the run is unsaved.
    pub fn update_place(&mut self, ctx: &Context, session: &Session, place: Place) {
        match &self.kept_place {
            Some((kept, _)) if *kept == place => {}
            Some((_, at)) if at.elapsed() < PLACE_INTERVAL => {
                ctx.request_repaint_after(PLACE_INTERVAL)
            }
            _ => self.write_place(session, place),
        }
    }

    fn write_place(&mut self, session: &Session, place: Place) {
        let Some(autosaver) = &self.autosaver else { return };
        let path = session.file.recording_path().and_then(|path| std::path::absolute(path).ok());
        let file = path.filter(|path| path.to_str().is_some()).map(|path| {
            let stamp = stamp_of(&path).filter(|_| !session.file.has_changed_on_disk(&path));
            (path, stamp)
        });
        let left = LeftPlace { place, file };
        ron::to_string(&left).into_iter().for_each(|text| autosaver.keep_place(text));
        self.kept_place = Some((left.place, Instant::now()));
    }

    /// Deletes the last session's file, since that run was saved or given up. A restored run gets
    /// its own file back, and its place is returned.
    pub fn start_session(&mut self, session: &mut Session) -> Option<Place> {
        let autosaver = self.autosaver.as_mut()?;
        autosaver.forget();
        self.kept_place = None;
        let folder = match std::mem::take(&mut session.file.origin) {
            RunOrigin::Recovery(folder) => folder,
            other => {
                session.file.origin = other;
                return None;
            }
        };
        let text = folder.place();
        autosaver.adopt(folder, &session.run);
        session.context.notices.say("Restored. Save the run to keep it for good.");
        let LeftPlace { place, file } = ron::from_str(&text?).ok()?;
        if let Some((path, stamp)) = file {
            // With no version, Save asks before it replaces what is there now.
            let version = FileVersion::of(&path).ok().filter(|_| stamp_of(&path) == stamp);
            session.file.origin = RunOrigin::Recording { path, version };
        }
        // The window may have ended between writing the run and writing the place.
        place.is_on_current_branch(&session.run).then_some(place)
    }

    /// Waits until the disk is up to date.
    pub fn stop(&mut self, session: &Session, place: Place, is_saving: bool) {
        self.write(session, is_saving);
        if session.is_unsaved {
            self.write_place(session, place);
        }
        self.autosaver = None;
    }

    fn write(&mut self, session: &Session, is_saving: bool) {
        match &mut self.autosaver {
            Some(autosaver) if session.is_unsaved => {
                let has_changed =
                    autosaver.keep(&session.run, &session.title, session.file.saved.as_ref());
                // The place on disk is one in the run as it was, so the next may not wait.
                self.kept_place.take_if(|_| has_changed);
            }
            Some(autosaver) if !is_saving => {
                autosaver.forget();
                self.kept_place = None;
            }
            _ => {}
        }
    }

    pub fn is_offering(&self) -> bool {
        !self.offered.is_empty()
    }

    pub fn show_offer(&self, ctx: &Context, out: &mut CommandQueue) {
        if !self.is_offering() {
            return;
        }
        let modal = Modal::new(Id::unique("recovery")).show(ctx, |ui| {
            ui.set_width(560.0);
            ui.heading("Restore an unsaved run?");
            weak_note(ui, "A window ended without saving. Its work was kept as it went.");
            ui.add_space(4.0);
            let list = ScrollArea::vertical().max_height(320.0).min_scrolled_height(320.0);
            list.show_following_focus(ui, |ui| {
                self.offered.iter().for_each(|run| show_unsaved_run(ui, run, out))
            });
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                out.send_if(ui.button("Decide later").clicked(), RecoveryCommand::Later);
                ui.weak("It is offered again at the next start, and in the File menu.");
            });
        });
        out.send_if(modal.should_close(), RecoveryCommand::Later);
    }
}

fn show_unsaved_run(ui: &mut Ui, run: &UnsavedRun, out: &mut CommandQueue) {
    const BUTTONS_WIDTH: f32 = 134.0;
    let label = &run.label;
    let title = if label.title.is_empty() { "A run" } else { &label.title };
    let facts = [
        (label.sim != title && !label.sim.is_empty()).then(|| label.sim.clone()),
        (label.branches > 0).then(|| counted(label.steps, "step")),
        (label.branches > 1).then(|| format!("{} branches", grouped(label.branches))),
        Some(ago(run.written.elapsed().unwrap_or_default())),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    card(ui, Palette::of(ui).tint(Palette::of(ui).accent), |ui| {
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                ui.set_width(ui.available_width() - BUTTONS_WIDTH);
                ui.add(Label::new(strong(title)).truncate());
                ui.add(Label::new(&facts).wrap());
            });
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let restore = named(ui.button("Restore"), &format!("Restore {title}"));
                out.send_if(restore.clicked(), RecoveryCommand::Restore(run.clone()));
                let discard = ui.button("Discard").on_hover_text("Deletes this run for good");
                let discard = named(discard, &format!("Discard {title}"));
                out.send_if(discard.clicked(), RecoveryCommand::Discard(run.clone()));
            });
        });
    });
}

fn ago(age: Duration) -> String {
    let units = [(24 * 3600, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|(seconds, _)| age.as_secs() >= *seconds) {
        Some((seconds, unit)) => format!("{} ago", counted(age.as_secs() / seconds, unit)),
        None => "just now".into(),
    }
}
