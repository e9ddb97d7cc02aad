//! Searching, breakpoints and bookmarks.

mod event_name;
mod hits;

use egui::{Button, Context, Id, ScrollArea, Ui};
use tickscope_analysis::search::{Direction, Query};
use tickscope_engine::EdgeKind;
use tickscope_format::{game::ActionIndex, tree::Path, words::grouped};
use tickscope_run::expression::{Checked, Trend, Wanted};

use self::event_name::EventName;
use crate::{
    session::{EditCommand, FindCommand, Session, TransportCommand},
    ui::{
        command_table::CommandInfo,
        context::PanelContext,
        focus::{self, FollowFocus},
        list::List,
        theme::Palette,
        widgets::{
            ExpressionField, Icon, dropdown, edit_in_place, field_id, mono, named, split_row,
            strong, text_field, tiny_button, was_entered, weak_note,
        },
    },
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    Condition,
    Edge(EdgeKind),
    MissedEdge,
    Timer,
    DroppedStep,
    Change,
    Trend(Trend),
}

impl Kind {
    /// The hint of its text field, if it has one.
    fn text_hint(self) -> Option<&'static str> {
        match self {
            Self::Timer | Self::Change | Self::Trend(_) => Some("Its path in the state"),
            Self::Condition => Some("An event's name, or a condition such as x < 0"),
            Self::Edge(_) | Self::MissedEdge | Self::DroppedStep => None,
        }
    }
}

const TEXT_FIELD: &str = "Find text";
const KINDS: [(Kind, &str); 9] = [
    (Kind::Condition, "An event or a condition"),
    (Kind::Edge(EdgeKind::Press), "A press"),
    (Kind::Edge(EdgeKind::Release), "A release"),
    (Kind::MissedEdge, "An edge that never arrived"),
    (Kind::Timer, "A timer firing"),
    (Kind::DroppedStep, "A dropped step"),
    (Kind::Change, "A change of a field"),
    (Kind::Trend(Trend::Drop), "A drop of a number"),
    (Kind::Trend(Trend::Rise), "A rise of a number"),
];

#[derive(Default)]
pub struct FindPanel {
    kind: Kind,
    text: String,
    action: u8,
    condition: ExpressionField,
    hits: List,
}

impl FindPanel {
    pub fn focus_text(&self, ctx: &Context) {
        if self.kind.text_hint().is_some() {
            focus::open_field(ctx, field_id(TEXT_FIELD));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
            let is_entered = self.show_form(ui, cx);
            let query = self.query(cx.session);
            if let (Err(Some(error)), false) = (&query, self.text.trim().is_empty()) {
                ui.colored_label(Palette::of(ui).bad, error.as_str());
            }
            if let (Kind::Timer | Kind::Change | Kind::Trend(_), Ok(path)) =
                (self.kind, self.text.trim().parse::<Path>())
                && let Some(moment) = cx.session.state().pair()
                && moment.current.value_at(&path) == Ok(None)
            {
                ui.colored_label(
                    Palette::of(ui).warning,
                    format!("The state at the cursor has no {path}."),
                );
            }
            ui.horizontal_wrapped(|ui| {
                let is_set = query
                    .as_ref()
                    .is_ok_and(|query| cx.session.transport.breakpoints.contains(query));
                let mut offer = |text: &str, is_on: bool| {
                    ui.add_enabled(query.is_ok(), Button::new(text).selected(is_on)).clicked()
                };
                let (all, back, forward, pause) = (
                    offer("Find all", false),
                    offer("Previous", false),
                    offer("Next", false),
                    offer("Pause live play on it", is_set),
                );
                // A click on a hit shows the moment before it.
                super::why::buttons(ui, cx, query.as_ref().ok(), cx.session.step() + 1);
                let Ok(query) = &query else { return };
                cx.out.send_if(all || is_entered, FindCommand::All(Some(query.clone())));
                cx.out.send_if(back, FindCommand::Search(query.clone(), Direction::Back));
                cx.out.send_if(forward, FindCommand::Search(query.clone(), Direction::Forward));
                cx.out.send_if(pause, FindCommand::ToggleBreakpoint(query.clone()));
            });
            if let Some(all) = &cx.session.search.all {
                hits::show(ui, cx, all, &mut self.hits);
            } else if cx.session.transport.breakpoints.is_empty() {
                weak_note(ui, "Find all lists each step that matches here.");
            }
            breakpoints(ui, cx);
            bookmarks(ui, cx);
        });
    }

    /// Returns whether Enter was pressed in it.
    fn show_form(&mut self, ui: &mut Ui, cx: &PanelContext<'_>) -> bool {
        let (game, results) = (cx.session.game(), &cx.session.branch().results);
        let label =
            KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, label)| label);
        ui.horizontal_wrapped(|ui| {
            dropdown(ui, "What to find", label, |ui| {
                for (kind, label) in KINDS {
                    if ui.selectable_value(&mut self.kind, kind, label).changed() {
                        self.text.clear();
                        self.focus_text(ui.ctx());
                    }
                }
            });
            match self.kind {
                Kind::Edge(_) => {
                    _ = dropdown(ui, "Action", game.action_name(ActionIndex(self.action)), |ui| {
                        game.slots().for_each(|slot| {
                            _ = ui.selectable_value(
                                &mut self.action,
                                slot.0,
                                game.action_name(slot),
                            )
                        });
                    })
                }
                Kind::Timer => {
                    _ = dropdown(ui, "Timer", "Pick", |ui| {
                        for (path, _) in &results.timers.lanes {
                            ui.selectable_value(&mut self.text, path.to_string(), &**path);
                        }
                    })
                }
                _ => {}
            }
        });
        let Some(hint) = self.kind.text_hint() else { return false };
        if self.kind == Kind::Condition {
            let is_entered =
                self.condition.show(ui, cx.session, TEXT_FIELD, hint, Wanted::Condition);
            match EventName::in_field(&self.condition, cx.session) {
                Some(EventName::Known) => {}
                Some(EventName::Awaited) => event_name::show_note(ui, &mut self.condition),
                None => self.condition.show_problem(ui),
            }
            return is_entered;
        }
        was_entered(&text_field(ui, &mut self.text, TEXT_FIELD, hint))
    }

    /// The error is `None` if the field shows it already.
    fn query(&self, session: &Session) -> Result<Query, Option<String>> {
        let (game, text) = (session.game(), self.text.trim());
        let path = || text.parse::<Path>().map_err(|error| error.to_string());
        Ok(match self.kind {
            Kind::Edge(kind) => {
                Query::edge(game, ActionIndex(self.action), kind).map_err(|it| it.message)?
            }
            Kind::MissedEdge => Query::MissedEdge,
            Kind::Timer => Query::TimerFires(path()?),
            Kind::DroppedStep => Query::DroppedStep,
            Kind::Condition => match EventName::in_field(&self.condition, session) {
                Some(_) => Query::event(self.condition.text.trim()).map_err(|it| it.message)?,
                None => Query::Condition(self.condition.checked().ok_or(None)?.clone()),
            },
            Kind::Change => Query::change(&path()?),
            Kind::Trend(trend) => Query::trend(&Checked::of_path(&path()?), trend),
        })
    }
}

fn breakpoints(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let session = cx.session;
    if !session.transport.breakpoints.is_empty() {
        ui.add_space(8.0);
        let lockstep = |ui: &mut Ui| {
            if session.context.control().why_no_lockstep().is_none() {
                cx.button(ui, "Lockstep", TransportCommand::ToggleLockstep);
            }
        };
        split_row(ui, lockstep, |ui| _ = ui.label(strong("Live play pauses on")));
    }
    for query in &session.transport.breakpoints {
        let text = query.to_string();
        let remove = |ui: &mut Ui| {
            let button = tiny_button(ui, Icon::Cross, &format!("Stop pausing on {text}"));
            cx.out.send_if(button.clicked(), FindCommand::ToggleBreakpoint(query.clone()));
        };
        split_row(ui, remove, |ui| _ = ui.label(&text));
    }
}

/// The id of the field that holds a bookmark's note.
pub fn note_id(step: u64) -> Id {
    Id::unique(("bookmark note", step))
}

fn bookmarks(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let session = cx.session;
    ui.add_space(8.0);
    let add = |ui: &mut Ui| {
        let button = ui.button("Add here");
        // Unlike the shortcut, the button opens the note during play too.
        if button.clicked() {
            focus::open_field(ui.ctx(), note_id(session.step()));
        }
        cx.bind(button, CommandInfo::of(EditCommand::BookmarkHere));
    };
    split_row(ui, add, |ui| _ = ui.label(strong("Bookmarks")));
    if session.run.bookmarks.is_empty() {
        weak_note(ui, "Add here keeps this step and a note with the run.");
    }
    for bookmark in &session.run.bookmarks {
        let (step, number) = (bookmark.step, grouped(session.lanes().number_of(bookmark.step)));
        let mut is_deleted = false;
        let delete = |ui: &mut Ui| {
            is_deleted =
                tiny_button(ui, Icon::Cross, &format!("Delete the bookmark at {number}")).clicked()
        };
        split_row(ui, delete, |ui| {
            let go = named(ui.button(mono(&number)), &format!("Go to the bookmark at {number}"));
            cx.out.send_if(go.clicked(), TransportCommand::ToStep(step));
            let note = edit_in_place(
                ui,
                note_id(step),
                &bookmark.note,
                &format!("Note at {number}"),
                "Add a note",
            );
            cx.out.0.extend(note.map(|note| EditCommand::Annotate(step, note).into()));
        });
        cx.out.send_if(is_deleted, EditCommand::DeleteBookmark(step));
    }
}
