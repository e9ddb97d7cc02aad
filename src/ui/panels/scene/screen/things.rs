//! The things in a state that have a place, in the game's own pixels.

use std::collections::HashMap;

use egui::{Pos2, Rect, Vec2, vec2};
use tickscope_format::{
    picture::Picture,
    tree::{Group, Key, Path, Value},
};
use tickscope_run::{fields::positions, telemetry::name_words};

/// A rectangle with one of these in its path is the view, or a part of an image.
const OTHER_WORDS: [&str; 12] = [
    "camera",
    "cam",
    "scroll",
    "offset",
    "viewport",
    "image",
    "images",
    "sheet",
    "spritesheet",
    "clip",
    "src",
    "uv",
];
/// A group with all of these is a node of a scene, whose position is relative to its parent.
const NODE_FIELDS: [&str; 4] = ["position", "rotation", "scale", "visible"];
/// A point that is this near the corner both ways may well be in tiles, and not in pixels.
const MAX_TILES: f32 = 48.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub path: Path,
    /// It has no size if the state gives only a point.
    pub rect: Rect,
}

impl Thing {
    fn holds(&self, path: &Path) -> bool {
        self.path.0.len() <= path.0.len()
            && self.path.0.iter().zip(&path.0).all(|(a, b)| a.text() == b.text())
    }

    /// The corner that is furthest away makes a small thing win over a large one.
    pub fn distance_from(&self, point: Pos2) -> f32 {
        ((point - self.rect.center()).abs() + self.rect.size() / 2.0).length()
    }
}

/// Those that the game itself has outlined. One with several shapes comes once for each.
pub fn outlined_in(picture: &Picture) -> impl Iterator<Item = Thing> {
    picture.things.iter().filter(|it| !it.path.0.is_empty() && !it.outline.is_empty()).map(|it| {
        let corners = Vec::from_iter(it.outline.iter().map(Pos2::from));
        Thing { path: it.path.clone(), rect: Rect::from_points(&corners) }
    })
}

/// The innermost of those that is `path`, or that holds it, around all its shapes.
pub fn outline_holding(picture: &Picture, path: &Path) -> Option<Thing> {
    let holders = Vec::from_iter(outlined_in(picture).filter(|it| it.holds(path)));
    let depth = holders.iter().map(|it| it.path.0.len()).max()?;
    let shapes = holders.into_iter().filter(|it| it.path.0.len() == depth);
    shapes.reduce(|all, it| Thing { rect: all.rect.union(it.rect), ..all })
}

pub fn all_in(state: &Value) -> Vec<Thing> {
    let (mut things, mut places) = (Vec::<Thing>::new(), HashMap::new());
    for position in positions(state) {
        let (mut path, [x, y, _]) = (position.owner, position.point);
        let group = path.0.iter().try_fold(state, Value::child);
        let side = |names: [&'static str; 2]| {
            let value = names.iter().find_map(|name| group?.child(&Key::Field((*name).into())));
            value?.number().map(|number| number as f32).filter(|&side| side > 0.0)
        };
        let size = side(["w", "width"]).zip(side(["h", "height"])).map(|(w, h)| vec2(w, h));
        let rect = Rect::from_min_size([x, y].into(), size.unwrap_or(Vec2::ZERO));
        path.0.pop_if(|key| matches!(&*key.text(), "rect" | "pos" | "position"));
        // The state's own `x` and `y` are as likely to be those of a loop.
        let is_placed = !path.0.is_empty() && !position.has_z && rect.is_finite();
        let may_be_tiles = size.is_none() && x.abs().max(y.abs()) < MAX_TILES;
        if is_placed && !may_be_tiles && !path.0.iter().any(is_other) && !is_in_node(state, &path) {
            let place = *places.entry(path.clone()).or_insert(things.len());
            match things.get_mut(place) {
                // A thing's `rect` comes after its own numbers, and is what gets drawn.
                Some(known) if size.is_some() => known.rect = rect,
                Some(_) => {}
                None => things.push(Thing { path, rect }),
            }
        }
    }
    things
}

fn is_in_node(state: &Value, path: &Path) -> bool {
    let below = path.0.iter().scan(state, |group, key| group.child(key).inspect(|it| *group = it));
    let is_node =
        |group: &Value| NODE_FIELDS.iter().all(|&it| group.child(&Key::Field(it.into())).is_some());
    [state].into_iter().chain(below).any(is_node)
}

/// The innermost thing that is `path`, or that holds it.
pub fn holding(state: &Value, path: &Path) -> Option<Thing> {
    let things = all_in(&only_along(state, &path.0)).into_iter();
    things.filter(|it| it.holds(path)).max_by_key(|thing| thing.path.0.len())
}

/// A copy with only what can place the groups on the way to `keys`, so that a large state costs little.
fn only_along(value: &Value, keys: &[Key]) -> Value {
    let is_small = |value: &Value| {
        value.children().len() <= 4 && value.children().iter().all(|it| it.1.children().is_empty())
    };
    let (Value::Group(group), false) = (value, is_small(value)) else { return value.clone() };
    let next = keys.first().and_then(|key| value.child(key));
    let kept = group.children.iter().filter_map(|(key, child)| {
        if next.is_some_and(|next| std::ptr::eq(next, child)) {
            return Some((key.clone(), only_along(child, &keys[1..])));
        }
        (!matches!(key, Key::Index(_)) && is_small(child)).then(|| (key.clone(), child.clone()))
    });
    Value::Group(Group { kind: group.kind, variant: None, children: kept.collect() })
}

fn is_other(key: &Key) -> bool {
    // A group of sprites may be named after the camera that draws it.
    let last = || name_words(&key.text()).pop().unwrap_or_default();
    !matches!(key, Key::Index(_)) && OTHER_WORDS.contains(&&*last())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tickscope_format::tree::tree_of;

    use super::*;

    #[test]
    fn rectangles_and_points_in_pixels_are_things() {
        let rect = |x: i32| json!({"x": x, "y": 60, "w": 8, "h": 9});
        let state = json!({
            "x": 100, "y": 100,
            "hero": {"x": 54, "y": 64, "hp": 3, "rect": rect(50), "speed": {"x": 90, "y": 90}},
            "foes": [{"pos": [70, 80]}, {"pos": [3, 4]}, {"hitbox": rect(0), "clip": rect(1)}],
            "camera": rect(2),
            "Gun": {"position": [90, 90], "rotation": 0, "scale": [1, 1], "visible": true},
        });
        let state = tree_of(&state).unwrap();
        let text = |it: &Thing| format!("{} {:?} {:?}", it.path, it.rect.min, it.rect.size());
        let (hero, foe) = ("[hero] [50.0 60.0] [8.0 9.0]", "[foes][0] [70.0 80.0] [0.0 0.0]");
        let hitbox = "[foes][2][hitbox] [0.0 60.0] [8.0 9.0]";
        assert_eq!(Vec::from_iter(all_in(&state).iter().map(text)), [hero, foe, hitbox]);

        let holder = |path: &str| holding(&state, &path.parse().unwrap()).as_ref().map(text);
        let holders = ["hero.hp", "hero.rect.w", "foes[0].pos[1]", "foes[1]", "foes"].map(holder);
        assert_eq!(
            holders.each_ref().map(Option::as_deref),
            [Some(hero), Some(hero), Some(foe), None, None]
        );
    }
}
