//! "Save as a test": the dialog in which the person chooses what the test asserts.

use egui::{Button, Context, Id, Modal, ScrollArea, Ui};
use tickscope_analysis::{
    experiment::Finding,
    scenario::{Expectation, TestConfig},
};
use tickscope_format::words::grouped;
use tickscope_run::{
    branch::Branch, config::changed_fields, cursor::Cursor, expression::Wanted,
    tree_diff::differences,
};

use super::{
    command::{FileCommand, Purpose, ViewCommand},
    context::PanelContext,
    focus::FollowFocus,
    theme::Palette,
    widgets::{ExpressionField, weak_note},
};
use crate::session::Session;

const MAX_FIELDS_PROPOSED: usize = 4;

pub struct TestForm {
    /// As they were when the dialog opened. The run may go on while a path is being chosen.
    pub branch: Branch,
    pub cursor: Cursor,
    hunted: Option<Hunted>,
    /// Each with whether it is chosen.
    proposals: Vec<(Expectation, bool)>,
    pub config: TestConfig,
    /// How the run's config differs from the game's, if it does.
    tuning: Option<String>,
    field: ExpressionField,
}

/// The condition that a hunt or a shrink ended on. It may have been a goal or a bug.
struct Hunted {
    condition: String,
    /// What the test wants of it, if anything.
    must_hold: Option<bool>,
    /// Otherwise it says that a number is finite, which can only be wanted.
    holds_now: bool,
}

impl Hunted {
    fn of(finding: &Finding) -> Option<Self> {
        let condition = match finding {
            Finding::Holds(condition) => condition.to_string(),
            Finding::NotFinite(path) => format!("abs({path}) < inf"),
            Finding::Panic(_) => return None,
        };
        Some(Self {
            condition,
            must_hold: Some(true),
            holds_now: matches!(finding, Finding::Holds(_)),
        })
    }

    fn expectation(&self) -> Option<Expectation> {
        let text = &self.condition;
        Some(Expectation::Condition(if self.must_hold? {
            text.clone()
        } else {
            format!("!({text})")
        }))
    }

    fn show(&mut self, ui: &mut Ui) {
        let mut is_chosen = self.must_hold.is_some();
        if ui.checkbox(&mut is_chosen, &self.condition).changed() {
            self.must_hold = is_chosen.then_some(true);
        }
        if let Some(must_hold) = self.must_hold.as_mut().filter(|_| self.holds_now) {
            ui.indent("hunted", |ui| {
                ui.radio_value(must_hold, true, "It is a goal: the test passes while it happens");
                ui.radio_value(must_hold, false, "It is a bug: the test fails while it happens");
            });
        }
    }
}

impl TestForm {
    /// For the open run, at the cursor.
    pub fn new(session: &Session) -> Self {
        let watches = session.watches.list.iter().filter_map(|watch| {
            Expectation::of_value(&watch.text, watch.value.as_ref().ok()?.as_ref()?)
        });
        let values = watches.chain(proposed_expectations(session).into_iter().flatten()).collect();
        let ghost = session.chosen_ghost.as_ref().map(|ghost| &ghost.branch);
        Self::at(session, session.branch().clone(), session.cursor, ghost, values)
    }

    /// For the result of a hunt or a shrink, which need not have been kept as a branch.
    pub fn of_found(session: &Session) -> Option<Self> {
        let branch = session.hunting.found()?.branch.clone()?;
        let cursor = Cursor::at_end(&branch);
        Some(Self::at(session, branch, cursor, None, Vec::new()))
    }

    /// What was hunted for is all that is chosen at first, since the rest may change with a fix. The
    /// hash is chosen only if there is nothing else, since any tuning changes it.
    fn at(
        session: &Session,
        branch: Branch,
        cursor: Cursor,
        ghost: Option<&Branch>,
        values: Vec<Expectation>,
    ) -> Self {
        let hunted = session.hunting.finding_at(branch.state_id(cursor.exec)).and_then(Hunted::of);
        // An external game's events are mostly sounds, and its music says nothing about the play.
        let are_events_chosen =
            hunted.is_none() && (values.is_empty() || !branch.info.is_external());
        let events = Expectation::near(&branch, ghost, cursor).into_iter();
        let mut proposals = Vec::from_iter(values.into_iter().map(|it| (it, hunted.is_none())));
        proposals.extend(events.map(|it| (it, are_events_chosen)));
        proposals.push((Expectation::Hash, proposals.is_empty() && hunted.is_none()));
        let (own, game) = (&branch.lanes.configs[0], session.context.sources.game());
        let built_in = game.as_ref().ok().map(|game| game.host.built_in_config);
        let tuning = (built_in.filter(|it| !changed_fields(it, own).is_empty()))
            .map(|built_in| session.context.describe_change(built_in, own));
        let is_built_in = built_in.is_some() && tuning.is_none();
        let config = if is_built_in { TestConfig::BuiltIn } else { TestConfig::Copied };
        Self {
            branch,
            cursor,
            hunted,
            proposals,
            config,
            tuning,
            field: ExpressionField::default(),
        }
    }

    pub fn chosen(&self) -> Vec<Expectation> {
        let chosen = self.proposals.iter().filter(|(_, is_chosen)| *is_chosen);
        let hunted = self.hunted.iter().filter_map(Hunted::expectation);
        hunted.chain(chosen.map(|(expectation, _)| expectation.clone())).collect()
    }

    pub fn show(&mut self, ctx: &Context, cx: &mut PanelContext<'_>) {
        let modal = Modal::new(Id::unique("save as a test")).show(ctx, |ui| {
            ui.set_width(440.0);
            ui.heading("Save as a test");
            let step = grouped(self.cursor.step(&self.branch.lanes));
            weak_note(ui, format!("The test plays this run's input, and fails unless all that you choose is true. Conditions are tested at step {step}."));
            ScrollArea::vertical().max_height(ctx.content_rect().height() / 2.0).show_following_focus(ui, |ui| {
                self.hunted.iter_mut().for_each(|hunted| hunted.show(ui));
                for (expectation, is_chosen) in &mut self.proposals {
                    ui.checkbox(is_chosen, expectation.to_string());
                }
            });
            let is_entered = self.field.show(ui, cx.session, "Another condition", "Another condition, such as player.grounded", Wanted::Condition);
            self.field.show_problem(ui);
            self.show_config(ui);
            let is_typed = self.field.checked().is_some();
            let can_save = is_typed || self.field.text.trim().is_empty() && !self.chosen().is_empty();
            let buttons = ui.horizontal(|ui| [ui.add_enabled(can_save, Button::new("Save…")), ui.button("Cancel")]);
            let [is_saved, is_cancelled] = buttons.inner.map(|button| button.clicked());
            if is_typed && (is_entered || is_saved) {
                let text = std::mem::take(&mut self.field.text);
                self.proposals.push((Expectation::Condition(text.trim().into()), true));
            }
            (is_saved, is_cancelled)
        });
        let (is_saved, is_cancelled) = modal.inner;
        cx.out
            .send_if(is_saved || is_cancelled || modal.should_close(), ViewCommand::Overlay(None));
        cx.out.send_if(is_saved, FileCommand::Ask(Purpose::SaveScenario));
    }

    /// A test with a copy of a tuned config passes, whether or not the game ever gets that config.
    fn show_config(&mut self, ui: &mut Ui) {
        ui.separator();
        ui.horizontal(|ui| {
            ui.label("It plays under");
            ui.radio_value(&mut self.config, TestConfig::BuiltIn, "the game's config");
            ui.radio_value(&mut self.config, TestConfig::Copied, "a copy of this run's");
        });
        let warning = match (self.config, &self.tuning) {
            _ if self.branch.lanes.configs.len() > 1 => {
                "This run changes its config on the way, and the test does too.".into()
            }
            (TestConfig::BuiltIn, None) => return,
            (TestConfig::Copied, None) => "No change to the game's config can make it fail.".into(),
            (TestConfig::Copied, Some(tuning)) => {
                format!("It passes even if the game never gets this change: {tuning}.")
            }
            (TestConfig::BuiltIn, Some(tuning)) => {
                format!("It may fail until the game has this change: {tuning}.")
            }
        };
        ui.colored_label(Palette::of(ui).warning, warning);
    }
}

/// An external game has few events, so its test is about the values that the ghost does not reach,
/// or else about its scores.
fn proposed_expectations(session: &Session) -> Option<Vec<Expectation>> {
    let own = session.state().pair().filter(|_| session.context.is_external())?.tree().ok()?;
    if session.chosen_ghost.is_none() {
        return Some(Expectation::of_scores(own).into_iter().take(MAX_FIELDS_PROPOSED).collect());
    }
    let ghost = session.ghost.state.pair()?.tree().ok()?;
    let mut found = differences(own, ghost, usize::MAX);
    // A member of a list may be another one after the next change to the game.
    found.retain(|it| it.b.is_some() && it.a.as_ref().is_some_and(|own| own.link().is_none()));
    found.sort_by_key(|it| (it.path.to_string().contains('['), it.path.0.len()));
    let proposed =
        found.iter().filter_map(|it| Expectation::of_value(&it.path.to_string(), it.a.as_ref()?));
    Some(proposed.take(MAX_FIELDS_PROPOSED).collect())
}
