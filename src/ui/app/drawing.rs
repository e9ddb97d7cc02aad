//! Lays the window out: bars, banners, docked panels, and dialogs on top.

use egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::{App, files::Question};
use crate::ui::{
    command::{CommandQueue, Overlay},
    context::PanelContext,
    dialogs, focus,
    layout::{self, Pane, Workspace},
    link_status, overlays,
    panels::Docked,
    status, toolbar,
};

impl App {
    pub(super) fn draw(&mut self, ui: &mut Ui, out: &mut CommandQueue) {
        focus::before_drawing(ui.ctx());
        let (work, workspace) = (self.oldest_job(), self.workspace);
        self.settings.layouts.is_external = self.session.game().is_external();
        // Docking changes the tree while the panels read the other settings.
        let mut tree = std::mem::replace(
            self.settings.layouts.tree(workspace),
            egui_tiles::Tree::empty(egui::Id::NULL),
        );
        let mut cx = PanelContext {
            session: &self.session,
            compare: &self.compare,
            settings: &self.settings,
            keyboard: &self.keyboard,
            out,
        };
        let bar =
            |y: i8| Frame::NONE.fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(6, y));
        let (top, bottom, middle) = (bar(6), bar(1), bar(0));

        Panel::top("toolbar").frame(top).show_separator_line(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                toolbar::menus(ui, &mut cx, &self.examples, workspace);
                ui.add_space(8.0);
                match workspace {
                    Workspace::Debug => toolbar::transport(ui, &mut cx, &self.factory.hosts),
                    Workspace::Compare => self.compare_panels.toolbar(ui, &mut cx),
                }
                toolbar::workspaces(ui, &mut cx, workspace);
            });
        });
        Panel::bottom("status").frame(bottom).show_separator_line(false).show(ui, |ui| {
            status::bar(ui, &mut cx, workspace, work, self.lobby.as_ref());
        });
        CentralPanel::default().frame(middle).show(ui, |ui| {
            self.lobby.iter().for_each(|lobby| link_status::offer(ui, &mut cx, lobby));
            status::banners(ui, &mut cx);
            let is_scene_large = self.panels.is_scene_large && workspace == Workspace::Debug;
            let mut docked =
                Docked { panels: &mut self.panels, compare: &mut self.compare_panels, cx: &mut cx };
            if is_scene_large {
                layout::show_alone(ui, Pane::Scene, &mut docked);
            } else {
                layout::show(ui, &mut tree, &mut docked);
            }
        });
        self.panels.after_drawing(&mut cx);

        match self.overlay {
            Some(Overlay::Palette) => self.palette.show(ui.ctx(), &mut cx, &self.examples),
            Some(Overlay::Help) => overlays::help(ui.ctx(), &mut cx),
            Some(Overlay::SaveTest | Overlay::SaveFoundTest) => {
                self.test_form.iter_mut().for_each(|form| form.show(ui.ctx(), &mut cx))
            }
            Some(Overlay::OpenGame | Overlay::ChooseGame) => self.game_form.show(ui.ctx(), out),
            None => {}
        }
        self.recovery.show_offer(ui.ctx(), out);
        match &self.file_jobs.question {
            Some(Question::SaveFirst) => dialogs::unsaved(ui.ctx(), &self.session.title, out),
            Some(Question::Overwrite(path)) => dialogs::changed_on_disk(ui.ctx(), path, out),
            None => {}
        }
        self.dialogs.show(ui.ctx(), out);
        *self.settings.layouts.tree(workspace) = tree;
        focus::after_drawing(ui);
    }
}
