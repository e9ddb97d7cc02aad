//! Plain shapes in the game's own units, with y up.

use std::{fmt::Display, ops::Range};

#[doc(hidden)]
pub type Point = [f32; 2];

/// The point `alpha` of the way from `previous` to `current`.
///
/// Do not blend across a respawn: pass `current` twice, or the body is drawn where it never was.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// assert_eq!(tickscope::sim::blend([0.0, 2.0], [4.0, 2.0], 0.25), [1.0, 2.0]);
/// ```
pub fn blend(previous: impl Into<Point>, current: impl Into<Point>, alpha: f32) -> [f32; 2] {
    let (from, to) = (previous.into(), current.into());
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * alpha)
}

/// A colour named by its role, so that it suits both themes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paint {
    /// Whatever the player steers. These shapes also make the ghost of another run.
    Player,
    /// Scenery that nothing touches.
    Backdrop,
    /// Ground, walls and road.
    Solid,
    /// Lines and details on solid things.
    Marking,
    /// Things that move by themselves.
    Mover,
    /// Things to collect.
    Pickup,
    /// Things that hurt.
    Hazard,
    /// Goals and checkpoints.
    Goal,
    /// Red, green and blue, the same in both themes.
    Rgb(u8, u8, u8),
}

#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Shape {
    Rect { center: Point, size: Point },
    Circle { center: Point, radius: f32 },
    Polygon { corners: Vec<Point> },
    Line { points: Vec<Point>, width: f32 },
    Label { center: Point, text: String },
}

/// Shapes that show one part of the state.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct Part {
    pub path: String,
    /// Indices into [`Scene::shapes`].
    pub shapes: Range<usize>,
}

impl Shape {
    fn center(&self) -> Point {
        match self {
            Self::Rect { center, .. }
            | Self::Circle { center, .. }
            | Self::Label { center, .. } => *center,
            Self::Polygon { corners: points } | Self::Line { points, .. } => [0, 1].map(|axis| {
                points.iter().map(|point| point[axis]).sum::<f32>() / points.len() as f32
            }),
        }
    }
}

/// One picture of a game. Later shapes are drawn over earlier ones.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// use tickscope::sim::{Paint, Scene};
///
/// let mut scene = Scene::default();
/// scene.look_at([0.0, 2.0], [16.0, 9.0]);
/// scene.line([[-8.0, 0.0], [8.0, 0.0]], 0.2, Paint::Solid);
/// scene.circle([0.0, 0.6], 0.5, Paint::Player);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    /// The centre and size of what must be in view.
    #[doc(hidden)]
    pub camera: Option<(Point, Point)>,
    #[doc(hidden)]
    pub shapes: Vec<(Shape, Paint)>,
    #[doc(hidden)]
    pub captions: Vec<String>,
    /// An inner part comes before the part that contains it.
    #[doc(hidden)]
    pub parts: Vec<Part>,
    /// It takes no other shapes than the player's, and no parts.
    #[doc(hidden)]
    pub is_player_only: bool,
}

impl Scene {
    /// Shows at least `size` around `center`. Without this, the view fits all shapes.
    pub fn look_at(&mut self, center: impl Into<Point>, size: impl Into<Point>) {
        self.camera = Some((center.into(), size.into()));
    }

    /// Says that the shapes that `draw` adds show the part of the state at `path`. A click on one of
    /// them then selects that part. Calls may be nested.
    ///
    /// ```
    /// # use tickscope_fixtures as tickscope;
    /// use tickscope::sim::{Paint, Scene};
    ///
    /// let mut scene = Scene::default();
    /// for (index, position) in [[0.0, 1.0], [3.0, 2.0]].into_iter().enumerate() {
    ///     scene.of(format_args!("balls[{index}]"), |scene| scene.circle(position, 0.5, Paint::Mover));
    /// }
    /// ```
    pub fn of(&mut self, path: impl Display, draw: impl FnOnce(&mut Self)) {
        let first = self.shapes.len();
        draw(self);
        if !self.is_player_only {
            self.parts.push(Part { path: path.to_string(), shapes: first..self.shapes.len() });
        }
    }

    /// Whether it keeps only the shapes in [`Paint::Player`]. A save draws such a scene for every
    /// step, for the ghost, so a game with much scenery can save time by leaving that out.
    pub fn wants_only_player(&self) -> bool {
        self.is_player_only
    }

    /// A filled, upright rectangle.
    pub fn rect(&mut self, center: impl Into<Point>, size: impl Into<Point>, paint: Paint) {
        self.add(paint, || Shape::Rect { center: center.into(), size: size.into() });
    }

    /// A filled circle.
    pub fn circle(&mut self, center: impl Into<Point>, radius: f32, paint: Paint) {
        self.add(paint, || Shape::Circle { center: center.into(), radius });
    }

    /// A filled, convex polygon.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item: Into<Point>>, paint: Paint) {
        self.add_with_points(paint, corners, |corners| Shape::Polygon { corners });
    }

    /// A line through `points`, at least a pixel wide. It is a loop if it ends where it began.
    pub fn line(&mut self, points: impl IntoIterator<Item: Into<Point>>, width: f32, paint: Paint) {
        self.add_with_points(paint, points, |points| Shape::Line { points, width });
    }

    /// Small text at a place in the world.
    pub fn label(&mut self, center: impl Into<Point>, text: impl Into<String>, paint: Paint) {
        self.add(paint, || Shape::Label { center: center.into(), text: text.into() });
    }

    /// A line of text in the corner of the view: a score, a lap time.
    pub fn caption(&mut self, text: impl Into<String>) {
        self.captions.push(text.into());
    }

    #[inline]
    fn takes(&self, paint: Paint) -> bool {
        !self.is_player_only || matches!(paint, Paint::Player)
    }

    fn add(&mut self, paint: Paint, shape: impl FnOnce() -> Shape) {
        if self.takes(paint) {
            self.shapes.push((shape(), paint));
        }
    }

    fn add_with_points(
        &mut self,
        paint: Paint,
        points: impl IntoIterator<Item: Into<Point>>,
        shape: impl FnOnce(Vec<Point>) -> Shape,
    ) {
        if self.takes(paint) {
            self.shapes.push((shape(points.into_iter().map(Into::into).collect()), paint));
        } else {
            // The game may take the points of its next shape from the same iterator.
            points.into_iter().for_each(drop);
        }
    }

    /// The innermost part that is `path`, or that contains it.
    #[doc(hidden)]
    pub fn part_showing(&self, path: &str) -> Option<&Part> {
        let parts =
            self.parts.iter().filter(|part| !part.shapes.is_empty() && is_within(path, &part.path));
        parts.max_by_key(|part| part.path.len())
    }

    /// The centre of the first shape of the part that shows `path`.
    #[doc(hidden)]
    pub fn position_of(&self, path: &str) -> Option<Point> {
        let center = self.shapes[self.part_showing(path)?.shapes.start].0.center();
        center.iter().all(|value| value.is_finite()).then_some(center)
    }
}

/// Whether `path` is `outer`, or a path inside it.
#[doc(hidden)]
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_shown_by_the_innermost_part_that_has_shapes() {
        let mut scene = Scene::default();
        scene.of("car", |scene| {
            scene.circle([1.0, 0.0], 1.0, Paint::Player);
            scene.of("car.wheels[1]", |scene| {
                scene.line([[2.0, 0.0], [4.0, 2.0]], 1.0, Paint::Solid)
            });
            scene.of("car.engine", |_| {});
        });
        let paths = ["car.wheels[1].grip", "car.wheels[10]", "car.engine", "cart"];
        let (car, wheel) = (Some([1.0, 0.0]), Some([3.0, 1.0]));
        assert_eq!(paths.map(|path| scene.position_of(path)), [wheel, car, car, None]);
    }
}
