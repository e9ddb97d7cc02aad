//! The Why panel: what happened to the selected press, and what experiments found about it or
//! about a condition.

mod lines;
mod press;

use egui::{Button, CollapsingHeader, Label, ProgressBar, ScrollArea, Ui};
use tickscope_analysis::{search::Query, story::StoryLine, why::Report};
use tickscope_engine::EdgeKind;
use tickscope_format::{exec::Exec, words::grouped};
use tickscope_run::expression::{Checked, Wanted, event_kind};

use self::lines::{Pointed, option_id};
use crate::{
    session::{HuntCommand, Question, WhyCommand},
    ui::{
        context::PanelContext,
        focus::{self, FollowFocus},
        panels::source,
        theme::Palette,
        widgets::{ExpressionField, card, field_id, shortened, split_row, strong, weak_note},
    },
};

const ADVICE: [&str; 3] = [
    "Click a press on the timeline to see what it caused, when it would have worked and what stood in its way.",
    "Hollow triangles are edges as read, and solid ones as a step took them. Down is a press.",
    "Drag a press or a release to move it, or shift-click a lane to add one.",
];
const ADVICE_WITH_NO_GAME: [&str; 2] = [
    "Click a press on the timeline to see which step took it. Trying what it caused needs the game.",
    ADVICE[1],
];
const HOW_TO_USE: &str = "Point at a line to play it as the ghost. Click to keep it.";
const WHY_HINT: &str = "Finds the earlier presses that it depends on";
const AVOID_HINT: &str =
    "Finds the changes to the input, the state or the config that keep it from happening";
const METHOD: &str = "How it was read, and what was tried";
const SHRINK_HINT: &str = "Finds the shortest scenario in which it still happens";
const WANT_FIELD: &str = "What it means that the press works";
const FOLDED_OPTIONS: usize = 5;
const MAX_EVENTS_OFFERED: usize = 3;

#[derive(Default)]
pub struct WhyPanel {
    pointed: Pointed,
    want: ExpressionField,
    ask: ExpressionField,
    is_editing_want: bool,
    shows_all: bool,
    /// The first option is to get the keyboard.
    is_focus_wanted: bool,
    /// The question when the panel was last drawn.
    seen: Option<Question>,
}

impl WhyPanel {
    /// A panel that was not drawn points at nothing.
    pub fn send_pointed(&mut self, cx: &mut PanelContext<'_>) {
        let pointed = self.pointed.0.take();
        cx.out.send_if(pointed.as_ref() != cx.session.why.pointed(), WhyCommand::PointAt(pointed));
    }

    pub fn focus_first_option(&mut self) {
        self.is_focus_wanted = true;
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, palette) = (cx.session, Palette::of(ui));
        let question = session.why.question.as_ref();
        self.follow(question);
        let story = session.selected.and_then(|edge| edge.story(session.branch()));
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
            if let Some(Question::Condition { condition, near, is_avoided }) = question {
                condition_buttons(ui, cx, condition, *near, *is_avoided);
                self.show_answers(ui, cx, format!("Why {condition}"), Vec::new());
            } else {
                // These go first, because a click on them changes the height of all the rest.
                press::buttons(ui, cx, story.is_some() || question.is_some());
                if let Some(about) = &session.about {
                    card(ui, palette.tint(palette.accent), |ui| ui.add(Label::new(about).wrap()));
                }
                match (question, story.map(|story| (story.title, story.lines))) {
                    (Some(_), story) => {
                        let (title, lines) = story.unwrap_or_default();
                        self.show_answers(ui, cx, title, lines);
                    }
                    (None, Some((title, lines))) => show_edge(ui, cx, title, lines),
                    (None, None) => {
                        let advice =
                            if session.has_game() { &ADVICE[..] } else { &ADVICE_WITH_NO_GAME };
                        advice.iter().for_each(|&advice| weak_note(ui, advice));
                    }
                }
            }
            if session.has_game() {
                self.show_ask(ui, cx);
            }
        });
        self.is_focus_wanted &= session.why.fraction().is_some();
    }

    fn follow(&mut self, question: Option<&Question>) {
        if self.seen.as_ref() != question {
            let want = match question {
                Some(Question::Press { want, .. }) => want.as_ref(),
                _ => None,
            };
            self.want.text = want.map(Checked::to_string).unwrap_or_default();
            (self.is_editing_want, self.shows_all) = (want.is_some(), false);
            self.seen = question.cloned();
        }
    }

    /// The cause and the fixes come first. `title` stands in for the headline until there is one.
    fn show_answers(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        title: String,
        story: Vec<StoryLine>,
    ) {
        let (why, nothing) = (&cx.session.why, Report { headline: title, ..Report::default() });
        let report = why.answers.as_ref().map_or(&nothing, |answers| &answers.report);
        card(ui, Palette::of(ui).raised, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.add(Label::new(strong(&report.headline)).wrap());
            report.findings.iter().for_each(|finding| self.pointed.finding(ui, cx, finding));
            if let Some(decision) = &report.decision {
                source::decided_at(ui, cx, decision);
            }
        });
        self.show_options(ui, cx, report);
        if let Some(decision) = &report.decision {
            source::decision(ui, decision);
        }
        report.effects.iter().for_each(|effect| self.pointed.finding(ui, cx, effect));
        if !report.goals.is_empty() {
            ui.horizontal_wrapped(|ui| {
                ui.weak("Other goals");
                for goal in &report.goals {
                    let (text, want) = (goal.to_string(), WhyCommand::Want(Some(goal.clone())));
                    let hint = format!("Asks what would let the press make {text} true");
                    cx.button_for(ui, &shortened(&text, 40), &hint, Some(want.into()));
                }
            });
        }
        if !story.is_empty() || !report.notes.is_empty() {
            let title = if story.is_empty() { "What was tried" } else { METHOD };
            CollapsingHeader::new(title).id_salt("method").show_unindented(ui, |ui| {
                press::story(ui, cx, story);
                weak_note(ui, report.notes.join(" "));
            });
        }
    }

    fn show_options(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, report: &Report) {
        let (why, Report { options_title, options, .. }) = (&cx.session.why, report);
        let title = |ui: &mut Ui| _ = ui.label(strong(format!("{options_title}…")));
        match &why.question {
            // The field must stay while its own change is being tried.
            Some(Question::Press { .. }) if options_title.is_empty() && !self.is_editing_want => {}
            Some(Question::Press { .. }) => {
                split_row(ui, |ui| self.want_button(ui), title);
                self.show_want(ui, cx);
            }
            _ if options_title.is_empty() => {}
            _ => split_row(ui, |_| {}, title),
        }
        let shown = if self.shows_all { options.len() } else { options.len().min(FOLDED_OPTIONS) };
        for (index, option) in options[..shown].iter().enumerate() {
            self.pointed.option(ui, cx, option, index);
        }
        if shown > 0 && std::mem::take(&mut self.is_focus_wanted) {
            focus::give(ui.ctx(), option_id(0));
        }
        if shown < options.len() {
            self.shows_all = ui.button(format!("Show {} more", options.len() - shown)).clicked();
        }
        if let Some(fraction) = why.fraction() {
            ui.horizontal(|ui| {
                ui.weak("Trying…");
                ui.add(ProgressBar::new(fraction).desired_height(4.0));
            });
        } else if let Some(problem) = &why.problem {
            ui.colored_label(Palette::of(ui).warning, problem);
            cx.out.send_if(ui.button("Try again").clicked(), WhyCommand::Retry);
        } else if options.is_empty() && !options_title.is_empty() {
            ui.label("Nothing that was tried does that.");
        }
        if why.kept().is_some() {
            ui.horizontal_wrapped(|ui| {
                ui.weak("These lines are about the run before the change.");
                let hint = "Asks about the selected press in the branch that was kept";
                cx.button_for(ui, "Ask again", hint, Some(WhyCommand::Retry.into()));
            });
        } else if !options.is_empty() {
            weak_note(ui, HOW_TO_USE);
        }
    }

    fn want_button(&mut self, ui: &mut Ui) {
        let button = ui.add(Button::new("Goal…").selected(self.is_editing_want));
        if button.on_hover_text("Sets what it means that the press works").clicked() {
            self.is_editing_want ^= true;
            if self.is_editing_want {
                focus::open_field(ui.ctx(), field_id(WANT_FIELD));
            }
        }
    }

    fn show_want(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        if !self.is_editing_want {
            return;
        }
        let timing = cx.session.why.answers.as_ref().and_then(|it| it.timing.as_ref());
        let default = timing.and_then(|timing| timing.goal.outcome.expression());
        let hint = default.as_deref().unwrap_or("A condition that the press should make true");
        let is_entered = self.want.show(ui, cx.session, WANT_FIELD, hint, Wanted::Condition);
        self.want.show_problem(ui);
        let is_usable = self.want.checked().is_some() || self.want.text.trim().is_empty();
        cx.out.send_if(is_entered && is_usable, WhyCommand::Want(self.want.checked().cloned()));
    }

    fn show_ask(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, branch) = (cx.session, cx.session.branch());
        ui.add_space(8.0);
        ui.label(strong("Ask about an event or a condition"));
        let hint = "A condition that is true near the cursor";
        let is_entered =
            self.ask.show(ui, session, "Condition to explain", hint, Wanted::Condition);
        self.ask.show_problem(ui);
        if let Some(condition) = self.ask.checked().filter(|_| is_entered) {
            cx.out.send(WhyCommand::Ask(Query::Condition(condition.clone()), session.step()));
        }
        let ahead = branch.results.events_in(session.cursor.exec.index()..usize::MAX);
        let next = branch.results.events.range(ahead).take(MAX_EVENTS_OFFERED);
        ui.horizontal_wrapped(|ui| {
            for event in next.filter(|event| branch.lanes.is_on_line(event.exec)) {
                let (kind, step) = (event_kind(&event.name), branch.lanes.exec(event.exec).step);
                let text = format!("Why {} in {}?", shortened(kind, 20), grouped(step));
                let ask = Query::event(kind).map(|it| WhyCommand::Ask(it, step.into()).into());
                cx.button_for(ui, &text, WHY_HINT, ask.ok());
            }
        });
    }
}

/// An edge that no experiment is about: how it was read is all that there is to tell.
fn show_edge(ui: &mut Ui, cx: &mut PanelContext<'_>, title: String, story: Vec<StoryLine>) {
    let session = cx.session;
    card(ui, Palette::of(ui).raised, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add(Label::new(strong(title)).wrap());
        press::story(ui, cx, story);
    });
    let edge = session.selected.and_then(|edge| edge.get(session.branch()));
    if !session.has_game() && edge.is_some_and(|edge| edge.kind == EdgeKind::Press) {
        weak_note(ui, "To try what it caused and when it would work, the game is needed.");
    }
}

fn condition_buttons(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    condition: &Checked,
    near: u64,
    is_avoided: bool,
) {
    let query = || Query::Condition(condition.clone());
    let (text, hint, other) = match is_avoided {
        true => ("What led to it?", WHY_HINT, WhyCommand::Ask(query(), near)),
        false => ("What would avoid it?", AVOID_HINT, WhyCommand::Avoid(query(), near)),
    };
    ui.horizontal_wrapped(|ui| {
        cx.button_for(
            ui,
            "Back",
            "Goes back to the selected press",
            Some(WhyCommand::Close.into()),
        );
        cx.button_for(ui, text, hint, Some(other.into()));
        cx.button_for(ui, "Shrink", SHRINK_HINT, Some(HuntCommand::Shrink(Some(query())).into()));
    });
}

/// The two questions about the match of `query` at or before `step`.
pub fn buttons(ui: &mut Ui, cx: &mut PanelContext<'_>, query: Option<&Query>, step: u64) {
    let ask = query.map(|query| WhyCommand::Ask(query.clone(), step).into());
    cx.button_for(ui, "Why?", WHY_HINT, ask);
    let shrink = query.map(|query| HuntCommand::Shrink(Some(query.clone())).into());
    cx.button_for(ui, "Shrink", SHRINK_HINT, shrink);
}

/// The same as menu items, for the events of one step.
pub fn event_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, exec: Exec) {
    let branch = cx.session.branch();
    let Some(row) = branch.lanes.execs.get(exec.index()) else { return };
    let events = branch.results.events.range(branch.results.events_of(exec));
    let mut kinds: Vec<&str> = events.map(|event| event_kind(&event.name)).collect();
    kinds.dedup();
    for kind in kinds.into_iter().take(MAX_EVENTS_OFFERED) {
        let (Ok(query), name) = (Query::event(kind), shortened(kind, 20)) else { continue };
        let step = row.step.into();
        for (text, hint, ask) in [
            (format!("Why {name}?"), WHY_HINT, WhyCommand::Ask(query.clone(), step)),
            (
                format!("What would avoid {name}?"),
                AVOID_HINT,
                WhyCommand::Avoid(query.clone(), step),
            ),
        ] {
            cx.button_for(ui, &text, hint, branch.lanes.is_on_line(exec).then(|| ask.into()));
        }
        let shrink = HuntCommand::Shrink(Some(query)).into();
        cx.button_for(ui, &format!("Shrink to {name}"), SHRINK_HINT, Some(shrink));
    }
}
