//! The configs that the run has used, with the result of each.

use std::sync::Arc;

use egui::{CollapsingHeader, RichText, Ui, collapsing_header::CollapsingState};
use tickscope_analysis::score::Score;
use tickscope_run::run::{NamedBranch, Run};

use crate::{
    session::{ConfigCommand, Session},
    ui::{
        context::PanelContext,
        focus,
        panels::score::ScoreField,
        theme,
        widgets::{field_id, named, short_number, split_row},
    },
};

const SCORE_FIELD: &str = "Score of a config";

/// Lists each config once, newest first, with the latest branch that used no other config.
fn configs_of(run: &Run) -> Vec<(&Arc<str>, Option<&NamedBranch>)> {
    let mut found: Vec<(&Arc<str>, Option<&NamedBranch>)> = Vec::new();
    for named in run.branches.iter().rev() {
        let configs = &named.branch.lanes.configs;
        let alone = (configs.len() == 1).then_some(named);
        for text in configs.iter().rev() {
            match found.iter_mut().find(|(known, _)| *known == text) {
                Some((_, branch)) => *branch = branch.or(alone),
                None => found.push((text, alone)),
            }
        }
    }
    found
}

fn result_of(session: &Session, named: &NamedBranch) -> Option<String> {
    if named.is_dropped() {
        return Some("its results were dropped to save memory".into());
    }
    let branch = &named.branch;
    if let Some(Score { name, .. }) = &session.sweeps.score {
        return Some(match session.sweeps.score_of(branch) {
            Some(Ok(Some(result))) => format!("{name}: {}", short_number(*result)),
            Some(Ok(None)) => format!("{name}: none"),
            Some(Err(problem)) => format!("no score: {problem}"),
            None => format!("{name}: …"),
        });
    }
    let (Score { name, unit, .. }, result) = Score::headline(branch)?;
    Some(format!("{name} {} {unit}", short_number(result)).trim_end().into())
}

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, score: &mut ScoreField) {
    let configs = configs_of(&cx.session.run);
    let title = format!("Configs of this run ({})", configs.len());
    let section = CollapsingHeader::new(title).id_salt("configs").show_unindented(ui, |ui| {
        score.show(ui, cx, SCORE_FIELD);
        list(ui, cx, configs);
    });
    let header = section.header_response;
    let is_open = || CollapsingState::load(ui.ctx(), header.id).is_some_and(|it| it.is_open());
    if header.clicked() && is_open() && cx.session.sweeps.score.is_none() {
        focus::open_field(ui.ctx(), field_id(SCORE_FIELD));
    }
}

fn list(ui: &mut Ui, cx: &mut PanelContext<'_>, configs: Vec<(&Arc<str>, Option<&NamedBranch>)>) {
    let session = cx.session;
    let first = &session.run.branches[0].branch.lanes.configs[0];

    for (text, branch) in configs {
        let size = [ui.available_width(), 2.0 * theme::ROW].into();
        // Describing a change parses both texts.
        if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size)) {
            ui.allocate_space(size);
            continue;
        }
        let name = if text == first {
            "The first config".into()
        } else {
            session.context.describe_change(first, text)
        };
        let restore = |ui: &mut Ui| {
            if text == session.config.text() {
                ui.weak("in use");
            } else {
                cx.out.send_if(
                    named(ui.button("Restore"), &format!("Restore {name}")).clicked(),
                    ConfigCommand::Restore(text.clone()),
                );
            }
        };
        split_row(ui, restore, |ui| _ = ui.label(&name));
        let result =
            branch.map_or(Some("for a part of the run".into()), |it| result_of(session, it));
        ui.label(RichText::new(result.unwrap_or_default()).font(theme::small()).weak());
    }
}
