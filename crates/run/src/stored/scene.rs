//! Reads a scene from its stored tree.

use tickscope_engine::sim::{Paint, Scene, scene::Part};
use tickscope_format::{
    stored::{NAMED_PAINTS, RGB, SceneDetail},
    tree::{Group, Value},
};

const ONLY_THE_PLAYER: &str = "Only the player is stored here. `pack` stores whole scenes.";

/// Items and values of an unknown kind are left out, so that a later version can add some.
pub(super) fn scene_of(stored: &Value, detail: SceneDetail) -> Option<Scene> {
    let Value::Group(list) = stored else { return None };
    let mut scene = Scene::default();
    for (_, item) in &list.children {
        let Value::Group(Group { variant: Some(name), children, .. }) = item else { return None };
        let (mut paint, mut text, mut numbers) = (None, None, Vec::new());
        for (_, value) in children {
            match value {
                Value::Int(number) => paint = paint.or(paint_of(*number)),
                Value::Text(value) => text = text.or(Some(value)),
                Value::F32(number) => numbers.push(*number),
                _ => {}
            }
        }
        let points = |numbers: &[f32]| numbers.as_chunks::<2>().0.to_vec();
        match (&**name, paint, text, &numbers[..]) {
            ("Camera", _, _, &[width, height, x, y]) => scene.look_at([x, y], [width, height]),
            ("Caption", _, Some(text), _) => scene.caption(text),
            ("Part", _, Some(path), &[start, end]) => {
                let end = (end as usize).min(scene.shapes.len());
                scene
                    .parts
                    .push(Part { path: path.clone(), shapes: (start as usize).min(end)..end });
            }
            ("Rect", Some(paint), _, &[width, height, x, y]) => {
                scene.rect([x, y], [width, height], paint);
            }
            ("Circle", Some(paint), _, &[radius, x, y]) => scene.circle([x, y], radius, paint),
            ("Polygon", Some(paint), _, corners) => scene.polygon(points(corners), paint),
            ("Line", Some(paint), _, [width, rest @ ..]) => scene.line(points(rest), *width, paint),
            ("Label", Some(paint), Some(text), &[x, y]) => scene.label([x, y], text, paint),
            _ => {}
        }
    }
    if detail == SceneDetail::Player && !scene.shapes.is_empty() {
        scene.caption(ONLY_THE_PLAYER);
    }
    Some(scene)
}

fn paint_of(number: i128) -> Option<Paint> {
    match u32::try_from(number).ok()?.to_be_bytes() {
        [RGB, red, green, blue] => Some(Paint::Rgb(red, green, blue)),
        _ => NAMED_PAINTS.get(number as usize).copied(),
    }
}
