//! Keeps unsaved work on disk as it is made, and offers back what an earlier window left.

use std::{path::Path, time::Duration};

use egui::{Align, Context, Id, Label, Layout, Modal, ScrollArea, Ui};
use tickscope_format::words::{counted, grouped};
use tickscope_run::job::Wake;

use super::{
    command::{CommandQueue, RecoveryCommand},
    focus::FollowFocus,
    theme::Palette,
    widgets::{card, named, strong, weak_note},
};
use crate::{
    recovery::{Autosaver, RecoveryDir, UnsavedRun, unsaved_runs},
    session::{CommandResult, Notices, Session, Topic, file::RunOrigin},
};

/// The default writes nothing, which suits a screenshot or a test.
#[derive(Default)]
pub struct Recovery {
    autosaver: Option<Autosaver>,
    offered: Vec<UnsavedRun>,
}

impl Recovery {
    /// Keeps unsaved runs in `folder`, and offers those that are already there.
    pub fn in_folder(folder: &Path, wake: Wake) -> Self {
        Self { autosaver: Some(Autosaver::new(folder, wake)), offered: unsaved_runs(folder) }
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

    /// Deletes the last session's file, since that run was saved or given up.
    pub fn start_session(&mut self, session: &mut Session) {
        let Some(autosaver) = &mut self.autosaver else { return };
        autosaver.forget();
        match std::mem::take(&mut session.file.origin) {
            RunOrigin::Recovery(folder) => {
                autosaver.adopt(folder, &session.run);
                session.context.notices.say("Restored. Save the run to keep it for good.");
            }
            other => session.file.origin = other,
        }
    }

    /// Waits until the disk is up to date.
    pub fn stop(&mut self, session: &Session, is_saving: bool) {
        self.write(session, is_saving);
        self.autosaver = None;
    }

    fn write(&mut self, session: &Session, is_saving: bool) {
        match &mut self.autosaver {
            Some(autosaver) if session.is_unsaved => {
                autosaver.keep(&session.run, &session.title, session.file.saved.as_ref())
            }
            Some(autosaver) if !is_saving => autosaver.forget(),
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
