//! The field for the expression that rates a run, which Try values and the list of configs share.

use egui::Ui;
use tickscope_analysis::score::{Reduction, Score};
use tickscope_run::expression::Wanted;

use crate::{
    session::SweepCommand,
    ui::{
        context::PanelContext,
        widgets::{ExpressionField, dropdown},
    },
};

#[derive(Default)]
pub struct ScoreField {
    reduction: Reduction,
    field: ExpressionField,
    /// The session's score when this was last shown. The other panel may have changed it since.
    seen: Option<Score>,
}

impl ScoreField {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, name: &str) {
        let score = &cx.session.sweeps.score;
        if self.seen != *score {
            self.seen.clone_from(score);
            self.field.text =
                score.as_ref().map(|it| it.expression.text().into()).unwrap_or_default();
            self.reduction = score.as_ref().map_or(self.reduction, |it| it.reduction);
        }
        let mut is_set = false;
        ui.horizontal(|ui| {
            dropdown(ui, &format!("{name}, over the run"), self.reduction.label(), |ui| {
                for reduction in Reduction::ALL {
                    is_set |= ui
                        .selectable_value(&mut self.reduction, reduction, reduction.label())
                        .changed();
                }
            });
            is_set |=
                self.field.show(ui, cx.session, name, "An expression to score by", Wanted::Number);
        });
        self.field.show_problem(ui);
        let score = self.field.checked().map(|it| Score::new(self.reduction, it.clone()));
        let is_usable = score.is_some() || self.field.text.trim().is_empty();
        cx.out.send_if(is_set && is_usable && score != self.seen, SweepCommand::Score(score));
    }
}
