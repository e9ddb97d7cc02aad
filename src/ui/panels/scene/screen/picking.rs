//! Offers the things at a click on the picture, and outlines the selected one.

use egui::{Popup, Pos2, Rect, Response, SetOpenCommand, Shape, Ui, Vec2};
use tickscope_format::{
    tree::{Path, Value},
    words::grouped,
};
use tickscope_run::{
    branch::StateId,
    job::Progress,
    source::{Sources, StateSource},
    stored::activity::Change,
};

use super::{
    Placement, screen_of,
    scrolling::{Scrolling, Shift},
    things::{self, Thing},
};
use crate::{
    session::{SelectCommand, Session, ShownPicture},
    ui::{
        context::PanelContext,
        panels::scene::selection::mark,
        theme::Palette,
        widgets::{end_of, mono, named, weak_note},
    },
};

/// How near a click must be to a rectangle and to a point, in points of the display.
const REACH: [f32; 2] = [2.0, 20.0];
const MAX_OFFERS: usize = 12;

#[derive(Default)]
pub struct Picking {
    scrolling: Scrolling,
    /// Reads only stored states.
    sources: Option<Sources>,
    /// The state that the picture shows, if that is not the cursor's.
    other_state: Option<(StateId, Option<Value>)>,
    selected: Option<(StateId, Path, Result<Thing, String>)>,
    /// A click that has no answer yet, in the pixels of the game's screen.
    click: Option<Pos2>,
    /// What is at the last click, or why that cannot be told.
    offer: Option<Result<Vec<Thing>, String>>,
}

impl Picking {
    /// The point of the game's screen that stays in the middle, if any.
    pub fn followed(&mut self, cx: &PanelContext<'_>, shown: &ShownPicture) -> Option<Pos2> {
        let selected = self.selected(cx.session, shown).filter(|_| cx.settings.follows_selection);
        Some(selected?.ok()?.rect.center())
    }

    /// Returns why the selection has no outline, if that needs saying.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        cx: &mut PanelContext<'_>,
        response: &Response,
        at: Placement,
        shown: &ShownPicture,
    ) -> Option<String> {
        let (session, palette, screen) = (cx.session, Palette::of(ui), screen_of(shown));
        let painter = ui.painter().with_clip_rect(at.area);
        let outline = |thing: &Thing, colour| {
            mark(
                &painter,
                palette,
                &thing.path.to_string(),
                at.on_display(screen, thing.rect),
                colour,
            )
        };
        let pixels_per_point = screen.x / at.rect.width();
        for thing in shown.picture.things.iter().filter(|_| cx.settings.shows_outlines) {
            let corners =
                thing.outline.iter().map(|&it| at.rect.min + Vec2::from(it) / pixels_per_point);
            let corners = Vec::from_iter(corners);
            // The picture may have any colour behind it.
            painter.add(Shape::closed_line(corners.clone(), (3.0, palette.window)));
            painter.add(Shape::closed_line(corners, (1.0, palette.text)));
        }
        if response.clicked() {
            let pointer = response.interact_pointer_pos();
            let pointer = pointer.filter(|it| at.rect.intersect(at.area).contains(*it));
            self.click = pointer.map(|it| ((it - at.rect.min) * pixels_per_point).to_pos2());
            self.offer = self.click.is_none().then(|| Ok(Vec::new()));
        }
        if let Some(click) = self.click {
            self.offer = self.things_at(session, shown, click, pixels_per_point);
            self.click.take_if(|_| self.offer.is_some());
        }
        // What the game has outlined is no guess, so one such thing needs no menu.
        let most_to_select = usize::from(!shown.picture.things.is_empty());
        let offered = self.offer.as_ref().and_then(|it| it.as_ref().ok());
        let chosen = offered.filter(|things| things.len() <= most_to_select);
        if let Some(things) = chosen {
            let path = things.first().map(|it| it.path.clone());
            cx.out.send_if(response.clicked(), SelectCommand::Part(path));
        }
        let opens = chosen.is_none();
        let popup = Popup::menu(response).at_pointer_fixed();
        popup.open_memory(response.clicked().then_some(SetOpenCommand::Bool(opens))).show(|ui| {
            match &self.offer {
                None => weak_note(ui, "Finding how the game scrolls…"),
                Some(Err(why)) => weak_note(ui, why),
                Some(Ok(things)) if things.is_empty() => {
                    weak_note(ui, "Nothing has a position here.")
                }
                Some(Ok(things)) => {
                    for thing in things.iter().take(MAX_OFFERS) {
                        let name = thing.path.to_string();
                        let button =
                            named(ui.button(mono(end_of(&name, 48))), &format!("Select {name}"));
                        if button.hovered() || button.has_focus() {
                            outline(thing, palette.text);
                        }
                        cx.out.send_if(
                            button.clicked(),
                            SelectCommand::Part(Some(thing.path.clone())),
                        );
                    }
                    if let more @ 1.. = things.len().saturating_sub(MAX_OFFERS) {
                        weak_note(ui, format!("and {} more", grouped(more)));
                    }
                }
            }
        });
        match self.selected(session, shown)? {
            Ok(thing) if Rect::from_min_size(Pos2::ZERO, screen).intersects(thing.rect) => {
                outline(&thing, palette.cursor);
                None
            }
            Ok(thing) => Some(format!("{} is off the screen", thing.path)),
            Err(why) => Some(why).filter(|why| !why.is_empty()),
        }
    }

    /// The likeliest comes first. `None` until the scrolling is known.
    fn things_at(
        &mut self,
        session: &Session,
        shown: &ShownPicture,
        click: Pos2,
        pixels_per_point: f32,
    ) -> Option<Result<Vec<Thing>, String>> {
        if !shown.picture.things.is_empty() {
            let is_near =
                |it: &Thing| it.rect.distance_to_pos(click) <= REACH[0] * pixels_per_point;
            let mut things = Vec::from_iter(things::outlined_in(&shown.picture).filter(is_near));
            things.dedup_by(|a, b| a.path == b.path);
            things.sort_by(|a, b| a.distance_from(click).total_cmp(&b.distance_from(click)));
            return Some(Ok(things));
        }
        let screen = screen_of(shown);
        let activity = session.constants.of(session.branch()).and_then(|it| it.activity.of_state());
        // A rectangle that never changes may be left over from a menu.
        let is_constant = |thing: &Thing| {
            let field =
                activity.and_then(|it| thing.path.0.iter().try_fold(it, |it, key| it.child(key)));
            field.is_some_and(|it| it.change() == Change::Constant)
        };
        let found = self.with_state(session, shown, |state, scrolling| {
            let shift = known(scrolling.shift(session, state))?;
            Some(shift.map(|shift| {
                let mut things = things::all_in(state);
                things.retain_mut(|Thing { rect, .. }| {
                    *rect = rect.translate(shift);
                    let reach = REACH[usize::from(rect.size() == Vec2::ZERO)];
                    // A rectangle that covers much of the screen is its background.
                    rect.distance_to_pos(click) <= reach * pixels_per_point
                        && rect.area() < screen.x * screen.y / 3.0
                });
                things.sort_by(|a, b| a.distance_from(click).total_cmp(&b.distance_from(click)));
                things.sort_by_key(is_constant);
                things
            }))
        });
        found.unwrap_or(Some(Err("The state of this picture is not stored.".into())))
    }

    /// The thing that holds the selection, on the game's screen. The error is empty if there is
    /// nothing to say.
    fn selected(
        &mut self,
        session: &Session,
        shown: &ShownPicture,
    ) -> Option<Result<Thing, String>> {
        let (path, id) = (session.selected_part.as_ref()?, session.branch().state_id(shown.exec));
        if !shown.picture.things.is_empty() {
            return things::outline_holding(&shown.picture, path).map(Ok);
        }
        self.selected.take_if(|(known_id, known, _)| (*known_id, &*known) != (id, path));
        if self.selected.is_none() {
            let thing = self.with_state(session, shown, |state, scrolling| {
                if path.0.iter().try_fold(state, Value::child).is_none() {
                    return Some(Err(format!("{path} does not exist at this step")));
                }
                let Some(Thing { path, rect }) = things::holding(state, path) else {
                    return Some(Err(String::new()));
                };
                let shift = known(scrolling.shift(session, state))?;
                Some(shift.map(|shift| Thing { path, rect: rect.translate(shift) }))
            });
            self.selected = Some((id, path.clone(), thing??));
        }
        self.selected.as_ref().map(|(.., thing)| thing.clone())
    }

    /// Reads the state of the picture's own step, so that an outline is around what it shows.
    fn with_state<T>(
        &mut self,
        session: &Session,
        shown: &ShownPicture,
        read: impl FnOnce(&Value, &mut Scrolling) -> T,
    ) -> Option<T> {
        let (branch, id) = (session.branch(), session.branch().state_id(shown.exec));
        if let Some(pair) = session.state().pair().filter(|pair| pair.id == id) {
            return Some(read(pair.tree().ok()?, &mut self.scrolling));
        }
        self.other_state.take_if(|(known, _)| *known != id);
        let (_, state) = self.other_state.get_or_insert_with(|| {
            let sources = self.sources.get_or_insert_with(|| Sources::new(&[], 0, branch, 0));
            let state = sources.state(branch, shown.exec, &Progress::default());
            (id, state.ok().and_then(|state| state.tree().ok()))
        });
        Some(read(state.as_ref()?, &mut self.scrolling))
    }
}

fn known(shift: Shift) -> Option<Result<Vec2, String>> {
    match shift {
        Shift::Known(shift) => Some(Ok(shift)),
        Shift::Pending => None,
        Shift::Unknown(path) => Some(Err(format!(
            "Where things are cannot be told: {path} looks like a camera, but the pictures do not show how it moves them."
        ))),
    }
}
