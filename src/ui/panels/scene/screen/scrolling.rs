//! How far a game has scrolled. A name only suggests a camera: games differ in its sign and its unit,
//! so it counts once the stored pictures have been seen to move with it.

use std::time::Duration;

use egui::Vec2;
use tickscope_format::tree::{Key, Path, Value};
use tickscope_run::{
    branch::Branch,
    job::Progress,
    picture::{self, Picture},
    source::{Sources, StateSource},
    telemetry::name_words,
};

use crate::session::{Session, jobs::JobSlot};

const CAMERA_WORDS: [&str; 4] = ["camera", "cam", "scroll", "viewport"];
/// These may be a camera, but are more often something else.
const DOUBTFUL_WORDS: [&str; 2] = ["offset", "view"];
/// A name with any other word, as `background_scroll`, is about something else.
const FILLER_WORDS: [&str; 10] =
    ["x", "y", "pos", "position", "true", "render", "world", "main", "game", "group"];
const MAX_DEPTH: usize = 4;
const MAX_CAMERAS: usize = 12;
/// A camera that this many pairs of pictures do not follow is none.
const MAX_PAIRS: usize = 8;
/// In pixels of a stored picture. A smaller move is lost in its noise.
const MIN_MOVE: f32 = 3.0;

#[derive(Clone, Debug, PartialEq)]
struct Camera {
    /// The path of its x and of its y.
    axes: [Option<Path>; 2],
    is_doubtful: bool,
}

#[derive(Debug, PartialEq)]
pub enum Shift {
    /// Add this to a position to get its place on the screen.
    Known(Vec2),
    Pending,
    /// The field looks like a camera, and the pictures do not confirm it.
    Unknown(Path),
}

#[derive(Default)]
pub struct Scrolling {
    /// The cameras that were last tested, and on how many pictures.
    tested: (Vec<Camera>, usize),
    /// With the sign by which it moves the picture.
    confirmed: Option<(Camera, f32)>,
    job: JobSlot<Option<(Camera, f32)>>,
}

impl Scrolling {
    pub fn shift(&mut self, session: &Session, state: &Value) -> Shift {
        if let Ok(Some(confirmed)) = self.job.poll(Duration::ZERO) {
            self.confirmed = confirmed;
        }
        let read = |camera: &Camera| camera.read(|path| state.at(path));
        if let Some(shift) = self.confirmed.as_ref().and_then(|(it, sign)| Some(read(it)? * *sign))
        {
            return Shift::Known(shift);
        }
        let mut cameras = Vec::new();
        add_cameras(state, &mut Path::default(), false, &mut cameras);
        cameras.retain(|camera| read(camera).is_some_and(|at| at != Vec2::ZERO));
        let (branch, count) = (session.branch(), session.branch().results.pictures.len());
        let is_new =
            self.tested.0 != cameras || self.tested.1 != count && !session.transport.is_moving();
        if is_new && !cameras.is_empty() && !self.job.is_running() {
            self.tested = (cameras.clone(), count);
            let (branch, cameras) = (branch.clone(), cameras.clone());
            self.job.start(
                &session.context.jobs.unlisted(),
                "Finding the camera",
                move |progress| {
                    cameras
                        .into_iter()
                        .find_map(|it| sign_of(&it, &branch, progress).map(|sign| (it, sign)))
                },
            );
        }
        let likely = cameras.iter().find(|camera| !camera.is_doubtful);
        match likely.and_then(|camera| camera.axes.iter().flatten().next()) {
            _ if self.job.is_running() && !cameras.is_empty() => Shift::Pending,
            Some(path) => Shift::Unknown(path.clone()),
            None => Shift::Known(Vec2::ZERO),
        }
    }
}

impl Camera {
    fn read(&self, value_at: impl Fn(&Path) -> Option<Value>) -> Option<Vec2> {
        let [x, y] = self.axes.each_ref().map(|path| match path {
            Some(path) => value_at(path)?.number(),
            None => Some(0.0),
        });
        Some(Vec2::new(x? as f32, y? as f32)).filter(|it| it.is_finite())
    }
}

/// `is_inside` says that `group` is in a field that is named like a camera.
fn add_cameras(group: &Value, path: &mut Path, is_inside: bool, found: &mut Vec<Camera>) {
    let is_number = |value: &Value| matches!(value, Value::Int(_) | Value::F32(_) | Value::F64(_));
    let mut pairs: Vec<(Vec<String>, Camera)> = Vec::new();
    for (key, child) in group.children().iter().take_while(|it| !matches!(it.0, Key::Index(_))) {
        let mut words = name_words(&key.text());
        let count = |list: &[&str]| words.iter().filter(|word| list.contains(&&***word)).count();
        let (sure, doubtful, filler) =
            (count(&CAMERA_WORDS), count(&DOUBTFUL_WORDS), count(&FILLER_WORDS));
        let is_named =
            sure + doubtful + filler == words.len() && (is_inside || sure + doubtful > 0);
        let is_doubtful = sure == 0 && !is_inside;
        path.0.push(key.clone());
        if is_named && is_number(child) {
            // `scroll_x` and `scroll_y` are one camera. A lone `scroll` is taken to be sideways.
            let axis = usize::from(words.iter().any(|word| word == "y"));
            words.retain(|word| word != "x" && word != "y");
            let known = pairs.iter().position(|(name, _)| *name == words).unwrap_or_else(|| {
                pairs.push((words, Camera { axes: [None, None], is_doubtful }));
                pairs.len() - 1
            });
            pairs[known].1.axes[axis] = Some(path.clone());
        } else if let (true, [(x @ Key::Index(_), a), (y, b)]) = (is_named, child.children())
            && is_number(a)
            && is_number(b)
        {
            let axes = [x, y].map(|key| Some(path.child(key.clone())));
            found.push(Camera { axes, is_doubtful });
        } else if path.0.len() < MAX_DEPTH {
            let first = found.len();
            add_cameras(child, path, is_named, found);
            found[first..].iter_mut().for_each(|it| it.is_doubtful |= is_named && is_doubtful);
        }
        path.0.pop();
    }
    found.extend(pairs.into_iter().map(|(_, camera)| camera));
    found.truncate(MAX_CAMERAS);
}

/// 1 if the pictures move as `camera` does, and -1 if they move against it.
fn sign_of(camera: &Camera, branch: &Branch, progress: &Progress) -> Option<f32> {
    let mut sources = Sources::new(&[], 0, branch, 0);
    let readings = branch.results.pictures.iter().take_while(|_| progress.check().is_ok());
    let readings = readings.map(|stored| {
        let state = sources.state(branch, stored.exec, progress).ok()?;
        Some((stored, camera.read(|path| state.value_at(path).ok()?)?))
    });
    let pairs = readings.scan(None, |last, next| Some(std::mem::replace(last, next).zip(next)));
    let moves = pairs.flatten().filter_map(|((before, from), (after, to))| {
        let width = before.screen[0].max(1) as f32;
        let moved = (to - from) * (width.min(picture::STORED_WIDTH as f32) / width);
        let is_telling = (MIN_MOVE..picture::STORED_WIDTH as f32 / 4.0).contains(&moved.length());
        is_telling.then(|| {
            Some((picture::decode(before).ok()?, picture::decode(after).ok()?, to - from))
        })?
    });
    moves.take(MAX_PAIRS).find_map(|(before, after, moved)| {
        let moved = moved * before.size[0] as f32 / before.screen[0].max(1) as f32;
        let [with, still, against] =
            [1.0, 0.0, -1.0].map(|sign| mismatch(&before, &after, moved * sign));
        let is_clear = with?.min(against?) < 0.6 * with?.max(against?).min(still?);
        is_clear.then_some(if with < against { 1.0 } else { -1.0 })
    })
}

/// The mean difference between `after`, and `before` when it is moved.
fn mismatch(before: &Picture, after: &Picture, moved: Vec2) -> Option<f32> {
    let [width, height] = Some(before.size).filter(|it| *it == after.size)?.map(|it| it as i32);
    let (right, down) = (moved.x.round() as i32, moved.y.round() as i32);
    let (mut sum, mut count) = (0_u64, 0_u64);
    for y in (down.max(0)..height + down.min(0)).step_by(2) {
        let row = |picture: &'_ Picture, x: i32, y: i32| {
            let start = 3 * (y * width + x) as usize;
            picture.rgb[start..start + 3 * (width - right.abs()).max(0) as usize].to_vec()
        };
        let (old, new) =
            (row(before, (-right).clamp(0, width), y - down), row(after, right.clamp(0, width), y));
        sum += old.iter().zip(&new).map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>();
        count += old.len() as u64;
    }
    (count > 0).then(|| sum as f32 / count as f32)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tickscope_format::tree::tree_of;

    use super::*;

    /// Each camera is its two paths, with `?` if it is doubtful.
    #[track_caller]
    fn check(state: serde_json::Value, expected: &[&str]) {
        let mut found = Vec::new();
        add_cameras(&tree_of(&state).unwrap(), &mut Path::default(), false, &mut found);
        let text = |camera: &Camera| {
            let name = |path: &Path| Vec::from_iter(path.0.iter().map(Key::text)).join(".");
            let [x, y] = camera.axes.each_ref().map(|it| it.as_ref().map_or("-".into(), name));
            format!("{x} {y}{}", if camera.is_doubtful { "?" } else { "" })
        };
        assert_eq!(Vec::from_iter(found.iter().map(text)), expected);
    }

    #[test]
    fn cameras_are_found_by_their_names() {
        check(json!({"true_scroll": [1, 2]}), &["true_scroll.0 true_scroll.1"]);
        check(json!({"camX": 1, "hp": 2, "camY": 3}), &["camX camY"]);
        check(json!({"level": {"scroll_y": 1}}), &["- level.scroll_y"]);
        check(json!({"all": {"offset": {"x": 1, "y": 2}}}), &["all.offset.x all.offset.y?"]);
        check(
            json!({"camera": {"pos": [1, 2], "x": 3, "zoom": 4}}),
            &["camera.pos.0 camera.pos.1", "camera.x -"],
        );
        check(json!({"background_scroll": 1, "scroll_speed": 2, "foes": [{"offset": 3}]}), &[]);
    }
}
