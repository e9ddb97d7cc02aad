//! Hunts for failing input or shrinks the open run, and shows the scenario that results.

use egui::{Button, DragValue, Label, ProgressBar, RichText, ScrollArea, Ui};
use tickscope_analysis::{
    experiment::Target, hunt::default_budget_steps, search::Query, shrink::size,
};
use tickscope_format::words::{counted, grouped};
use tickscope_run::expression::Wanted;

use crate::{
    session::{Found, HuntCommand, HuntProgress},
    ui::{
        command::{FileCommand, Purpose},
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{
            ExpressionField, Icon, card, empty, mono, name_field, named, shortened, split_row,
            strong, tiny_button, weak_note,
        },
    },
};

const ADVICE: [&str; 3] = [
    "Hunt plays the game from step 0, and goes on from states that show something new. The scene shows the places that it reaches.",
    "Shrink removes input from this run for as long as the same thing still happens.",
    "Both end in a short scenario. With no condition, they look for a panic or a number that is not finite.",
];
const MAX_BUDGET_STEPS: u64 = 1_000_000_000;
const MAX_SHOWN_CHARS: usize = 4_000;

#[derive(Default)]
pub struct HuntPanel {
    until: ExpressionField,
    /// Unset until it is first shown, since the default depends on the game.
    budget_steps: Option<u64>,
    seed: u32,
    /// The session's target when this was last shown. A Shrink button elsewhere changes it.
    seen: Option<Target>,
}

impl HuntPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let hunting = &cx.session.hunting;
        if !cx.session.has_game() {
            return empty(ui, "Hunting and shrinking need the game.");
        }
        if let Some(target) = hunting.target.as_ref().filter(|_| hunting.target != self.seen) {
            self.until.text = target.condition().map(ToString::to_string).unwrap_or_default();
        }
        self.seen.clone_from(&hunting.target);
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
            self.show_form(ui, cx);
            if hunting.target.is_none() {
                return ADVICE.into_iter().for_each(|advice| weak_note(ui, advice));
            }
            card(ui, Palette::of(ui).raised, |ui| show_status(ui, cx));
            if let Some(found) = hunting.found() {
                show_scenario(ui, cx, found);
            }
        });
    }

    fn show_form(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let hint = "A panic, or type a condition";
        let is_entered =
            self.until.show(ui, cx.session, "What to hunt for", hint, Wanted::Condition);
        self.until.show_problem(ui);
        let until = self.until.checked().cloned();
        let is_usable = until.is_some() || self.until.text.trim().is_empty();
        let budget = self.budget_steps.get_or_insert(default_budget_steps(cx.session.game()));
        let (budget_steps, seed) = (*budget, self.seed.into());
        let start = HuntCommand::Start { until: until.clone(), budget_steps, seed };
        cx.out.send_if(is_entered && is_usable, start.clone());
        ui.horizontal_wrapped(|ui| {
            let hint = "Searches for any input that makes it happen";
            cx.button_for(ui, "Start a hunt", hint, is_usable.then(|| start.into()));
            let budget = DragValue::new(budget).range(1..=MAX_BUDGET_STEPS);
            let budget = budget
                .speed(budget_steps as f64 / 100.0)
                .custom_formatter(|steps, _| grouped(steps as u64))
                .custom_parser(|text| text.replace([',', ' '], "").parse().ok());
            name_field(ui.add(budget.suffix(" steps")), "Budget");
            name_field(ui.add(DragValue::new(&mut self.seed).speed(0.1).prefix("seed ")), "Seed");
            let shrink = HuntCommand::Shrink(until.map(Query::Condition));
            let hint = "Finds the shortest part of this run's input that still makes it happen";
            cx.button_for(ui, "Shrink run", hint, is_usable.then(|| shrink.into()));
        });
    }
}

fn show_status(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (hunting, palette) = (&cx.session.hunting, Palette::of(ui));
    let (HuntProgress { hunt, best }, fraction) = (&hunting.progress, hunting.fraction());
    let title = match (&hunting.result, fraction) {
        (_, Some(_)) if hunt.is_some() && best.is_none() => "Hunting…",
        (_, Some(_)) => "Shrinking…",
        (Some(Ok(Some(_))), _) if hunt.is_some() => "Found",
        (Some(Ok(Some(_))), _) => "Shrunk",
        (Some(Ok(None)), _) => "Nothing found",
        (Some(Err(_)), _) => "No result",
        (None, None) => "Stopped",
    };
    let close = |ui: &mut Ui| match fraction {
        Some(_) => {
            let button = ui.add(Button::new("Stop").fill(palette.hovered));
            cx.out.send_if(button.clicked(), HuntCommand::Stop);
        }
        None => {
            let button = tiny_button(ui, Icon::Cross, "Clear the result");
            cx.out.send_if(button.clicked(), HuntCommand::Clear);
        }
    };
    split_row(ui, close, |ui| _ = ui.label(strong(title)));
    if let Some(fraction) = fraction {
        ui.add(ProgressBar::new(fraction).desired_height(4.0));
    }
    match (&hunting.result, best) {
        (Some(Ok(Some(Found { shrunk, .. }))), _) => {
            ui.add(Label::new(shrunk.summary()).wrap().selectable(true));
            if !shrunk.is_finished {
                weak_note(ui, "The shrink used up its budget. Keep it and shrink again to go on.");
            }
        }
        (Some(Ok(None)), _) => {
            ui.label("That proves nothing: a larger budget or another seed may find it.");
        }
        (Some(Err(error)), _) => {
            ui.add(Label::new(RichText::new(format!("{error}.")).color(palette.warning)).wrap());
        }
        (None, &Some((steps, presses))) => {
            _ = ui.label(format!("{} so far.", size(steps, presses)))
        }
        (None, None) => {}
    }
    if let Some(status) = hunt {
        let steps = counted(status.steps_simulated, "step");
        let places = match status.places.len() {
            0 => String::new(),
            count => format!(" It reached {}: the rings in the scene.", counted(count, "place")),
        };
        let states = counted(status.states_saved, "state");
        weak_note(ui, format!("The hunt simulated {steps} and saved {states}.{places}"));
    }
}

fn show_scenario(ui: &mut Ui, cx: &mut PanelContext<'_>, found: &Found) {
    ui.horizontal_wrapped(|ui| {
        let hint = "Makes it the current branch, and keeps this one";
        cx.button_for(ui, "Keep as a branch", hint, Some(HuntCommand::Keep.into()));
        let save = FileCommand::Ask(Purpose::SaveShrunk);
        cx.button_for(ui, "Save…", "Writes the scenario, ready to be a test", Some(save.into()));
        if named(ui.button("Copy"), "Copy the scenario").clicked() {
            ui.ctx().copy_text(found.scenario.clone());
        }
    });
    card(ui, Palette::of(ui).window, |ui| {
        // The items come last, after the game, the seed and the config.
        let script = found.scenario.rsplit_once("script: [\n").map_or("", |(_, rest)| rest);
        let items = script.lines().filter_map(|line| line.strip_prefix("        "));
        let text = shortened(&items.collect::<Vec<_>>().join("\n"), MAX_SHOWN_CHARS);
        ui.add(Label::new(mono(text)).wrap().selectable(true));
    });
}
