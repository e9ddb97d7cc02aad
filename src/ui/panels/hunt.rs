//! Hunts for failing input or shrinks the open run, and shows the scenario that results.

use std::sync::Arc;

use egui::{
    Button, DragValue, Image, Label, ProgressBar, RichText, ScrollArea, TextureHandle,
    TextureOptions, Ui,
};
use tickscope_analysis::{
    experiment::{Finding, Target},
    hunt::default_budget_steps,
    search::Query,
    shrink::size,
};
use tickscope_format::{
    picture::Picture,
    words::{counted, grouped, single_line},
};
use tickscope_run::expression::Wanted;

use crate::{
    session::{Found, FoundKind, HuntCommand, HuntPlan, HuntProgress, Hunting},
    ui::{
        command::{FileCommand, Overlay, Purpose, ViewCommand},
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{
            ExpressionField, Icon, card, empty, mono, name_field, named, pixels, shortened,
            split_row, strong, tiny_button, weak_note,
        },
    },
};

const ADVICE: &str =
    "A hunt searches for input that makes it happen, and ends in a short scenario.";
const MAX_BUDGET_STEPS: u64 = 1_000_000_000;
const MAX_TITLE_CHARS: usize = 80;
const PICTURE_HEIGHT: f32 = 110.0;
const MAX_SHOWN_CHARS: usize = 4_000;

#[derive(Default)]
pub struct HuntPanel {
    until: ExpressionField,
    toward: ExpressionField,
    is_from_cursor: bool,
    goes_on: bool,
    picture: Option<(Arc<Picture>, TextureHandle)>,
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
            // The panel is often low, so the result comes first.
            if hunting.target.is_some() {
                card(ui, Palette::of(ui).raised, |ui| self.show_status(ui, cx));
            }
            if hunting.fraction().is_none() {
                self.show_form(ui, cx);
            }
            match hunting.found() {
                Some(found) => show_scenario(ui, found),
                None if hunting.target.is_none() => weak_note(ui, ADVICE),
                None => {}
            }
        });
    }

    fn show_form(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let hint = "A crash or a hang, or type a condition";
        let is_entered =
            self.until.show(ui, cx.session, "What to hunt for", hint, Wanted::Condition);
        self.until.show_problem(ui);
        let hint = "Toward: a number to raise on the way, if you know one";
        let is_entered =
            is_entered | self.toward.show(ui, cx.session, "Toward", hint, Wanted::Number);
        self.toward.show_problem(ui);
        let [until, toward] = [&self.until, &self.toward].map(|it| it.checked().cloned());
        let [is_usable, is_toward_usable] = [&self.until, &self.toward]
            .map(|it| it.checked().is_some() || it.text.trim().is_empty());
        let can_hunt = is_usable && is_toward_usable;
        let budget = self.budget_steps.get_or_insert(default_budget_steps(cx.session.game()));
        let (budget_steps, seed, is_from_cursor, goes_on) =
            (*budget, self.seed.into(), self.is_from_cursor, self.goes_on);
        let start = HuntCommand::Start(HuntPlan {
            until: until.clone(),
            toward,
            budget_steps,
            seed,
            is_from_cursor,
            goes_on,
        });
        cx.out.send_if(is_entered && can_hunt, start.clone());
        ui.horizontal_wrapped(|ui| {
            let hint = "Searches for any input that makes it happen";
            cx.button_for(ui, "Start a hunt", hint, can_hunt.then(|| start.into()));
            let budget = DragValue::new(budget).range(1..=MAX_BUDGET_STEPS);
            let budget = budget
                .speed(budget_steps as f64 / 100.0)
                .custom_formatter(|steps, _| grouped(steps as u64))
                .custom_parser(|text| text.replace([',', ' '], "").parse().ok());
            name_field(ui.add(budget.suffix(" steps")), "Budget");
            name_field(ui.add(DragValue::new(&mut self.seed).speed(0.1).prefix("seed ")), "Seed");
            ui.checkbox(&mut self.is_from_cursor, "From the cursor").on_hover_text(
                "Searches on from the cursor's state. The shrink may then drop earlier input",
            );
            ui.checkbox(&mut self.goes_on, "Find all").on_hover_text(
                "Goes on after a finding until its steps are used, and lists each distinct one",
            );
            let shrink = HuntCommand::Shrink(until.map(Query::Condition));
            let hint = "Finds the shortest part of this run's input that still makes it happen";
            cx.button_for(ui, "Shrink run", hint, is_usable.then(|| shrink.into()));
        });
    }

    fn show_status(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (hunting, palette) = (&cx.session.hunting, Palette::of(ui));
        let (HuntProgress { hunt, best, shrinking, results }, fraction) =
            (&hunting.progress, hunting.fraction());
        let title = title(hunting);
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
        split_row(ui, close, |ui| _ = ui.label(strong(&title)));
        if let Some(fraction) = fraction {
            ui.add(ProgressBar::new(fraction).desired_height(4.0));
        }
        if let Some(Err(error)) = &hunting.result {
            ui.add(Label::new(RichText::new(format!("{error}.")).color(palette.warning)).wrap());
        }
        if let Some((steps, presses)) = best.filter(|_| fraction.is_some()) {
            shrinking.iter().for_each(|it| _ = ui.add(Label::new(format!("Found: {it}")).wrap()));
            ui.label(format!("{} so far.", size(steps, presses)));
        }
        if results.len() > 1 || fraction.is_some() {
            for (index, found) in results.iter().enumerate() {
                let text = format!(
                    "{}. {}",
                    index + 1,
                    shortened(&single_line(&found.title), MAX_TITLE_CHARS)
                );
                let row = ui.add(Button::selectable(index == hunting.chosen, text).truncate());
                cx.out.send_if(row.clicked(), HuntCommand::Choose(index));
            }
        }
        let (found, furthest) =
            (hunting.found(), hunt.as_ref().and_then(|it| it.furthest.as_ref()));
        let furthest = furthest.filter(|_| match fraction {
            Some(_) => best.is_none(),
            None => found.is_none_or(|it| it.kind == FoundKind::Furthest),
        });
        found.inspect(|found| show_actions(ui, cx, found));
        if let Some(furthest) = furthest {
            ui.horizontal_top(|ui| {
                furthest.picture.as_ref().inspect(|it| self.show_picture(ui, it));
                let (step, ending) = (grouped(furthest.step), furthest.ending());
                let text = format!("It came furthest in step {step}, where {ending}.");
                ui.add(Label::new(text).wrap().selectable(true));
            });
        } else if let Some(found) = found.filter(|_| fraction.is_none()) {
            ui.add(Label::new(&found.summary).wrap().selectable(true));
            if let Some(trace) = &found.trace {
                let text = mono(shortened(trace, MAX_SHOWN_CHARS)).weak();
                ui.add(Label::new(text).wrap().selectable(true));
            }
        }
        if let Some(FoundKind::Shrunk { is_finished: false, .. }) = found.map(|it| it.kind) {
            weak_note(ui, "The shrink ended early. Keep it and shrink again to go on.");
        }
        if title == "Nothing found" {
            ui.label("That proves nothing: a larger budget or another seed may find it.");
        }
        if let Some(status) = hunt {
            let steps = counted(status.steps_simulated, "step");
            let verb = if status.was_stopped { "was stopped after" } else { "simulated" };
            let places = match status.places.len() {
                0 => String::new(),
                count => {
                    format!(" It reached {}: the rings in the scene.", counted(count, "place"))
                }
            };
            let states = counted(status.states_saved, "state");
            weak_note(ui, format!("The hunt {verb} {steps} and saved {states}.{places}"));
        }
    }

    fn show_picture(&mut self, ui: &mut Ui, picture: &Arc<Picture>) {
        self.picture.take_if(|(shown, _)| !Arc::ptr_eq(shown, picture));
        let (_, texture) = self.picture.get_or_insert_with(|| {
            (
                picture.clone(),
                ui.ctx().load_texture("hunt", pixels::image_of(picture), TextureOptions::LINEAR),
            )
        });
        let room = egui::vec2(ui.available_width() / 2.0, PICTURE_HEIGHT);
        ui.add(Image::new(&*texture).fit_to_exact_size(room).alt_text("The furthest state"));
    }
}

fn title(hunting: &Hunting) -> String {
    let HuntProgress { hunt, best, results, .. } = &hunting.progress;
    let failures = results.iter().filter(|it| it.kind != FoundKind::Furthest).count();
    // A crash also ends a hunt for a condition.
    let is_missed = matches!(hunting.target, Some(Target::Condition(_)))
        && !results.iter().any(|it| matches!(it.finding, Some(Finding::Holds(_))));
    let title = match (&hunting.result, hunting.fraction(), hunt) {
        (_, Some(_), _) if hunting.is_stopping() => "Stopping…",
        (_, Some(_), Some(_)) if best.is_none() => "Hunting…",
        (_, Some(_), _) => "Shrinking…",
        (_, _, Some(_)) if failures > 0 && is_missed => {
            return format!("Found {}, but not the condition", counted(failures, "failure"));
        }
        (_, _, Some(_)) if failures > 1 => return format!("Found {failures}"),
        (_, _, Some(_)) if failures > 0 => "Found",
        (Some(Ok(())), _, None) => "Shrunk",
        (Some(Ok(())), _, Some(status)) if !status.was_stopped => "Nothing found",
        (Some(Err(_)), ..) => "No result",
        _ => "Stopped",
    };
    title.into()
}

fn show_actions(ui: &mut Ui, cx: &mut PanelContext<'_>, found: &Found) {
    ui.horizontal_wrapped(|ui| {
        // A button's usual fill is that of the card.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = Palette::of(ui).hovered;
        let hint = match found.branch {
            Some(_) => "Makes it the current branch, and keeps this one",
            None => "Playing this would hang the window",
        };
        cx.button_for(
            ui,
            "Keep as a branch",
            hint,
            found.branch.is_some().then(|| HuntCommand::Keep.into()),
        );
        let (hint, save) = match found.kind {
            // No branch has the step that fails, and there is nothing to choose.
            FoundKind::Hang | FoundKind::Shrunk { is_panic: true, .. } => (
                "Writes the scenario, which fails until the game is fixed",
                FileCommand::Ask(Purpose::SaveShrunk).into(),
            ),
            _ => (
                "Writes a scenario that asserts what was found, or what else you choose",
                ViewCommand::Overlay(Some(Overlay::SaveFoundTest)).into(),
            ),
        };
        cx.button_for(ui, "Save as a test…", hint, Some(save));
        if named(ui.button("Copy"), "Copy the scenario").clicked() {
            ui.ctx().copy_text(found.scenario.clone());
        }
    });
}

fn show_scenario(ui: &mut Ui, found: &Found) {
    card(ui, Palette::of(ui).window, |ui| {
        // The items come last, after the game, the seed and the config.
        let script = found.scenario.rsplit_once("script: [\n").map_or("", |(_, rest)| rest);
        let items = script.lines().filter_map(|line| line.strip_prefix("        "));
        let text = shortened(&items.collect::<Vec<_>>().join("\n"), MAX_SHOWN_CHARS);
        ui.add(Label::new(mono(text)).wrap().selectable(true));
    });
}
