//! The shapes of a line's `scene`.

use tickscope_engine::sim::{Paint, Scene};
use tickscope_format::tree::{Group, Value};

use super::record::field;

const ROLES: [(&str, Paint); 8] = [
    ("player", Paint::Player),
    ("backdrop", Paint::Backdrop),
    ("solid", Paint::Solid),
    ("marking", Paint::Marking),
    ("mover", Paint::Mover),
    ("pickup", Paint::Pickup),
    ("hazard", Paint::Hazard),
    ("goal", Paint::Goal),
];

pub fn scene_of(items: impl Iterator<Item = Value>, warn: &mut dyn FnMut(&'static str)) -> Scene {
    let mut scene = Scene::default();
    for item in items {
        let Value::Group(item) = item else {
            warn(UNKNOWN_SHAPE);
            continue;
        };
        let paint = field(&item, "color").map_or(Some(Paint::Mover), paint_of);
        let paint = paint.unwrap_or_else(|| {
            warn("left out a color that is neither #rrggbb nor a role");
            Paint::Mover
        });
        let mut draw = |scene: &mut Scene| {
            if add_shape(scene, &item, paint).is_none() {
                warn(UNKNOWN_SHAPE);
            }
        };
        match field(&item, "of") {
            Some(Value::Text(path)) => scene.of(path, draw),
            _ => draw(&mut scene),
        }
    }
    scene
}

const UNKNOWN_SHAPE: &str = "left out a shape of an unknown kind, or with the wrong numbers";

fn add_shape(scene: &mut Scene, item: &Group, paint: Paint) -> Option<()> {
    let text = |name| match field(item, name)? {
        Value::Text(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let width = field(item, "width").and_then(Value::number).unwrap_or(0.0) as f32;
    item.children.iter().find_map(|(key, value)| {
        let mut numbers = Vec::new();
        let numbers = add_numbers(value, &mut numbers).map_or(&[][..], |()| &numbers);
        let (points, odd) = numbers.as_chunks::<2>();
        let points = Some(points.iter().copied()).filter(|it| odd.is_empty() && it.len() > 1);
        match (&*key.text(), numbers) {
            ("circle", &[x, y, radius]) => scene.circle([x, y], radius, paint),
            ("rect", &[x, y, width, height]) => scene.rect([x, y], [width, height], paint),
            ("line", _) => scene.line(points?, width, paint),
            ("polygon", _) => scene.polygon(points?, paint),
            ("label", &[x, y]) => scene.label([x, y], text("text")?, paint),
            ("caption", _) => scene.caption(text("caption")?),
            ("camera", &[x, y, width, height]) => scene.look_at([x, y], [width, height]),
            _ => return None,
        }
        Some(())
    })
}

/// Points may be given flat or as pairs.
fn add_numbers(value: &Value, numbers: &mut Vec<f32>) -> Option<()> {
    match value {
        Value::Group(list) => list.children.iter().try_for_each(|(_, it)| add_numbers(it, numbers)),
        _ => value.number().map(|number| numbers.push(number as f32)),
    }
}

fn paint_of(color: &Value) -> Option<Paint> {
    let Value::Text(color) = color else { return None };
    let Some(digits) = color.strip_prefix('#') else {
        return ROLES.iter().find(|(name, _)| name.eq_ignore_ascii_case(color)).map(|role| role.1);
    };
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    (digits.len() == 6).then_some(Paint::Rgb(red, green, blue))
}
