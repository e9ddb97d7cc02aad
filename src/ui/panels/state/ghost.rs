//! The ghost's side of the State panel: the line above the rows, and the text beside a value.

use egui::{Align2, Checkbox, RichText, Ui, pos2};
use tickscope_format::{tree::Value, words::grouped};

use super::{
    differences::{Differences, Sides, differs},
    painting::{GHOST_CHARS, GUTTER, char_width},
    rows::summary,
};
use crate::{
    session::{CursorState, Session},
    ui::{
        theme::{self, Palette},
        widgets::{key_name, name_field},
    },
};

/// Stands for a value that is a whole group, or has no room.
pub const DIFFERS: &str = "differs";
pub const ABSENT: &str = "absent";
const SCROLL_BAR: f32 = 4.0;
const OWN_TITLE_WIDTH: f32 = 48.0;

/// The ghost's state at the cursor's step, or why there is none. `None` if there is no ghost.
pub fn state_of(session: &Session) -> Option<Result<&Value, &'static str>> {
    session.chosen_ghost.as_ref()?;
    Some(match &session.ghost.state {
        _ if session.preview.is_some() => Err("A preview is playing in the ghost's place."),
        CursorState::Ready(pair) => pair.tree().map_err(|_| "The ghost's state cannot be read."),
        CursorState::Nothing => Err("The ghost does not have this step."),
        CursorState::Missing { .. } => Err("The ghost's state at this step is not stored."),
        CursorState::Seeking | CursorState::Awaited { .. } => Err("Replaying the ghost…"),
    })
}

/// The choice of rows, and the titles of the two columns.
pub fn show_header(
    ui: &mut Ui,
    session: &Session,
    found: Result<&Differences, &str>,
    only_differences: &mut bool,
) {
    let palette = Palette::of(ui);
    let line = ui.horizontal(|ui| {
        let found = match found {
            Ok(found) => found,
            Err(why) => {
                ui.label(RichText::new(why).weak());
                return;
            }
        };
        let more = if found.is_cut_short() { "+" } else { "" };
        let text = format!("Only differences ({}{more})", grouped(found.count));
        let name = session.chosen_ghost.as_ref().map_or("", |ghost| &ghost.name);
        name_field(ui.add(Checkbox::new(only_differences, &text)), &text).on_hover_text(format!(
            "Lists the fields that differ at this step from the ghost, {name}"
        ));
    });
    let (taken, right) = (line.response.rect, ui.max_rect().right() - SCROLL_BAR - GUTTER);
    let own_right = right - char_width(ui) * (GHOST_CHARS + 1) as f32;
    if found.is_ok() {
        let painter = ui.painter();
        let title = |x, text, colour| {
            painter.text(
                pos2(x, taken.center().y),
                Align2::RIGHT_CENTER,
                text,
                theme::small(),
                colour,
            )
        };
        title(right, "ghost", palette.run_a);
        if own_right - taken.right() > OWN_TITLE_WIDTH {
            title(own_right, "this run", palette.weak);
        }
    }
}

/// Texts for two values that differ, with as many digits as it takes to tell them apart.
pub fn told_apart(sides: Sides<'_>) -> [String; 2] {
    let [own, ghost] = sides.map(|side| side.map_or(ABSENT.into(), summary));
    let numbers = sides.map(|side| side.and_then(Value::number));
    match (sides, numbers) {
        ([None, _], _) if ghost.is_empty() => [own, "present".into()],
        ([_, None], _) if own.is_empty() => ["present".into(), ghost],
        _ if own != ghost && !ghost.is_empty() => [own, ghost],
        ([Some(a @ (Value::F32(_) | Value::F64(_))), Some(b)], [Some(x), Some(y)]) => (2..=9)
            .map(|digits| [x, y].map(|it| format!("{it:.digits$}")))
            .find(|[x, y]| x != y)
            .unwrap_or_else(|| [a.to_string(), b.to_string()]),
        _ => [own, DIFFERS.into()],
    }
}

/// For a ghost's value that has no room: the one part in which a vector differs, as in `y: 2.5`.
pub fn in_short([own, ghost]: Sides<'_>) -> String {
    let parts = ghost.map_or(&[][..], Value::children).iter();
    let mut others =
        parts.filter(|(key, it)| differs([own.and_then(|own| own.child(key)), Some(it)]));
    match (others.next(), others.next()) {
        (Some((key, part @ (Value::F32(_) | Value::F64(_)))), None) => {
            format!("{}: {}", key_name(key), summary(part))
        }
        _ => DIFFERS.into(),
    }
}
