//! Keeps unsaved work on disk as it is made, and offers back what an earlier window left.

use std::{path::Path, time::Duration};

use egui::{Align, Context, Id, Label, Layout, Modal, ScrollArea, Ui};

use super::{
    app::App,
    command::CommandQueue,
    session::{Handled, RunOrigin},
    theme::Palette,
    widgets::{card, named, strong, weak_note},
};
use crate::{
    files::recovery::{Autosaver, RecoveryDir, UnsavedRun, unsaved_runs},
    words::{counted, grouped},
};

#[derive(Clone, Debug, PartialEq)]
pub enum RecoveryCommand {
    Offer,
    Restore(UnsavedRun),
    Discard(UnsavedRun),
    Later,
}

/// The default keeps nothing, which is right for a picture or a test.
#[derive(Default)]
pub struct Recovery {
    keeper: Option<Autosaver>,
    offered: Vec<UnsavedRun>,
}

impl App {
    /// Keeps runs in the folder `shelf`, and offers those that were left there.
    pub(super) fn start_keeping(&mut self, shelf: &Path) {
        let keeper = Some(Autosaver::new(shelf, self.factory.wake.clone()));
        self.recovery = Recovery { keeper, offered: unsaved_runs(shelf) };
    }

    pub(super) fn recover(&mut self, command: RecoveryCommand) -> Handled {
        let Recovery { keeper, offered } = &mut self.recovery;
        match command {
            RecoveryCommand::Offer => {
                *offered = keeper.as_ref().map(|it| unsaved_runs(&it.shelf)).unwrap_or_default();
                if offered.is_empty() {
                    self.message = "No window has left an unsaved run.".into();
                }
            }
            RecoveryCommand::Restore(left) => {
                offered.clear();
                let factory = self.factory.clone();
                self.open_with(move |progress| {
                    let session = factory.recovered(&left, progress);
                    session.map_err(|error| format!("Not restored: {error}"))
                });
            }
            RecoveryCommand::Discard(left) => {
                offered.retain(|other| *other != left);
                let removed = left.claim().and_then(RecoveryDir::remove);
                removed.map_err(|error| format!("Not discarded: {error}"))?;
            }
            RecoveryCommand::Later => offered.clear(),
        }
        Ok(())
    }

    /// Hands over whatever has changed. Only live play waits, and then a frame is asked for.
    pub(super) fn keep_run(&mut self, ctx: &Context) {
        let Some(keeper) = &self.recovery.keeper else { return };
        let (wait, failure) = (keeper.time_to_next(), keeper.failure());
        if self.session.is_live() && !wait.is_zero() {
            ctx.request_repaint_after(wait);
        } else {
            self.keep_now();
        }
        if let Some(failure) = failure {
            self.report(Err(format!(
                "No recovery file can be written in {failure}.\n\
                 Play goes on, but this run would not survive a crash until you save it."
            )));
            ctx.request_repaint();
        }
    }

    /// The last session was saved or given up, or it would not have been replaced.
    pub(super) fn keep_new_session(&mut self) {
        let Some(keeper) = &mut self.recovery.keeper else { return };
        keeper.forget();
        match std::mem::replace(&mut self.session.source, RunOrigin::Nowhere) {
            RunOrigin::Recovery(locker) => {
                keeper.adopt(locker, &self.session.run);
                self.message = "Restored. Save the run to keep it for good.".into();
            }
            other => self.session.source = other,
        }
    }

    /// Waits until the disk is up to date.
    pub(super) fn stop_keeping(&mut self) {
        self.keep_now();
        self.recovery.keeper = None;
    }

    fn keep_now(&mut self) {
        match &mut self.recovery.keeper {
            Some(keeper) if self.session.is_unsaved => {
                keeper.keep(&self.session.run, &self.session.title, None);
            }
            Some(keeper) if !self.file_jobs.is_saving_unsaved_work() => keeper.forget(),
            _ => {}
        }
    }
}

impl Recovery {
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
            list.show(ui, |ui| self.offered.iter().for_each(|left| show_left_run(ui, left, out)));
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                out.send_if(ui.button("Decide later").clicked(), RecoveryCommand::Later);
                ui.weak("It is offered again at the next start, and in the File menu.");
            });
        });
        out.send_if(modal.should_close(), RecoveryCommand::Later);
    }
}

fn show_left_run(ui: &mut Ui, left: &UnsavedRun, out: &mut CommandQueue) {
    const BUTTONS_WIDTH: f32 = 134.0;
    let label = &left.label;
    let title = if label.title.is_empty() { "A run" } else { &label.title };
    let facts = [
        (label.sim != title && !label.sim.is_empty()).then(|| label.sim.clone()),
        (label.branches > 0).then(|| counted(label.steps, "step")),
        (label.branches > 1).then(|| format!("{} branches", grouped(label.branches))),
        Some(ago(left.written.elapsed().unwrap_or_default())),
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
                out.send_if(restore.clicked(), RecoveryCommand::Restore(left.clone()));
                let discard = ui.button("Discard").on_hover_text("Deletes this run for good");
                let discard = named(discard, &format!("Discard {title}"));
                out.send_if(discard.clicked(), RecoveryCommand::Discard(left.clone()));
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
