//! Paints a game's shapes.

use egui::{Color32, Painter, Pos2, Rect, Stroke, Ui, Vec2, pos2, vec2};
use tickscope_engine::sim::{
    Paint, Scene,
    scene::{Part, Point, Shape},
};
use tickscope_format::words::counted;

use crate::ui::theme::{self, Palette};

/// Which shapes to paint, and how. `Solid`, `Ghost` and `Outline` paint only the player's shapes.
#[derive(Clone, Copy, PartialEq)]
pub enum SceneLayer {
    /// Everything that the game draws before the player.
    Scenery,
    /// The player, and everything that the game draws after it.
    Player,
    Solid(Color32),
    Ghost(Color32),
    Outline(Color32),
}

pub struct ScenePainter {
    painter: Painter,
    palette: &'static Palette,
    /// Where the world's origin is on the screen.
    origin: Pos2,
    /// Screen points per world unit.
    scale: f32,
}

impl ScenePainter {
    pub fn new(ui: &Ui, rect: Rect, scene: &Scene, zoom: f32, pan: Vec2) -> Self {
        // If the camera is NaN, fit the shapes instead, so that the scenery stays visible.
        let view = camera(scene).filter(Rect::is_finite).unwrap_or_else(|| {
            let all = scene.shapes.iter().map(|(shape, _)| bounds(shape)).filter(Rect::is_finite);
            all.fold(Rect::NOTHING, Rect::union).scale_from_center(1.1)
        });
        let scale =
            (rect.size() / view.size().max(Vec2::splat(f32::MIN_POSITIVE))).min_elem() * zoom;
        let origin = rect.center() + pan * zoom - scale * vec2(view.center().x, -view.center().y);
        Self { painter: ui.painter().with_clip_rect(rect), palette: Palette::of(ui), origin, scale }
    }

    /// Moves the view so that `point` is at `at` on the screen.
    pub fn put(&mut self, point: Point, at: Pos2) {
        self.origin += at - self.to_screen(point);
    }

    /// The rectangle on the screen around a part's shapes, if any of them is in view.
    pub fn rect_of(&self, scene: &Scene, part: &Part) -> Option<Rect> {
        let shapes = scene.shapes[part.shapes.clone()].iter();
        shapes.filter_map(|(shape, _)| self.on_screen(shape)).reduce(Rect::union)
    }

    pub fn paint(&self, scene: &Scene, layer: SceneLayer) {
        let first_of_player = scene.shapes.iter().position(|(_, paint)| *paint == Paint::Player);
        let (scenery, rest) = scene.shapes.split_at(first_of_player.unwrap_or(scene.shapes.len()));
        for (shape, paint) in if layer == SceneLayer::Scenery { scenery } else { rest } {
            match layer {
                SceneLayer::Scenery | SceneLayer::Player => {
                    self.fill(shape, self.palette.paint(*paint))
                }
                _ if *paint != Paint::Player => {}
                SceneLayer::Solid(colour) => self.fill(shape, colour),
                SceneLayer::Ghost(colour) => self.fill(shape, colour.gamma_multiply(0.7)),
                SceneLayer::Outline(colour) => self.outline(shape, colour),
            }
        }
    }

    pub fn dot(&self, point: Point, colour: Color32) {
        let center = self.to_screen(point);
        if self.painter.clip_rect().contains(center) {
            self.painter.circle_filled(center, 1.3, colour);
        }
    }

    pub fn ring(&self, point: Point, colour: Color32) {
        let center = self.to_screen(point);
        if self.painter.clip_rect().contains(center) {
            self.painter.circle_stroke(center, 2.5, Stroke::new(1.0, colour));
        }
    }

    /// Paints a line with gaps where the player teleports, as at a respawn. Returns its points.
    pub fn path(&self, points: &[Point], stroke: Stroke) -> Vec<Pos2> {
        let (points, longest) =
            (self.all_to_screen(points), self.painter.clip_rect().size().min_elem() / 4.0);
        for piece in
            points.chunk_by(|from, to| from.distance(*to) < longest).filter(|piece| piece.len() > 1)
        {
            self.painter.line(piece.to_vec(), stroke);
        }
        points
    }

    /// Converts a screen position to a world position.
    pub fn point_at(&self, at: Pos2) -> Point {
        let offset = (at - self.origin) / self.scale;
        [offset.x, -offset.y]
    }

    fn to_screen(&self, [x, y]: Point) -> Pos2 {
        self.origin + self.scale * vec2(x, -y)
    }

    fn all_to_screen(&self, points: &[Point]) -> Vec<Pos2> {
        let mut all_to_screen: Vec<Pos2> =
            points.iter().map(|&point| self.to_screen(point)).collect();
        // egui turns a repeated point into NaN.
        all_to_screen.dedup_by(|a, b| a.distance_sq(*b) == 0.0);
        all_to_screen
    }

    /// The shape's rectangle on the screen, or `None` if it is off the screen or not finite.
    fn on_screen(&self, shape: &Shape) -> Option<Rect> {
        let world = bounds(shape);
        let rect =
            Rect::from_two_pos(self.to_screen(world.min.into()), self.to_screen(world.max.into()));
        (rect.is_finite() && self.painter.clip_rect().expand(80.0).intersects(rect)).then_some(rect)
    }

    fn fill(&self, shape: &Shape, colour: Color32) {
        let Some(rect) = self.on_screen(shape) else { return };
        self.painter.add(match shape {
            Shape::Rect { .. } => {
                egui::Shape::rect_filled(rect, (0.1 * rect.size().min_elem()).min(2.0), colour)
            }
            Shape::Circle { .. } => {
                egui::Shape::circle_filled(rect.center(), rect.width() / 2.0, colour)
            }
            Shape::Polygon { corners } => match self.all_to_screen(corners) {
                // egui turns a polygon with no area into NaN.
                flat if !area(&flat).is_normal() => return,
                corners => egui::Shape::convex_polygon(corners, colour, Stroke::NONE),
            },
            Shape::Line { points, width } => {
                let stroke = Stroke::new((width * self.scale).max(1.0), colour);
                if points.len() > 3 && points.first() == points.last() {
                    egui::Shape::closed_line(self.all_to_screen(&points[1..]), stroke)
                } else {
                    egui::Shape::line(self.all_to_screen(points), stroke)
                }
            }
            Shape::Label { text, .. } => {
                let text = self.painter.layout_no_wrap(text.clone(), theme::small(), colour);
                egui::Shape::galley(rect.center() - text.size() / 2.0, text, colour)
            }
        });
    }

    fn outline(&self, shape: &Shape, colour: Color32) {
        // egui makes dashes along the whole edge, even off the screen, so skip huge shapes.
        let Some(rect) = self.on_screen(shape).filter(|rect| rect.size().max_elem() < 4000.0)
        else {
            return;
        };
        let mut corners = match shape {
            Shape::Rect { .. } => {
                vec![rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()]
            }
            Shape::Circle { .. } => {
                let around = (0..24_u8)
                    .map(|part| Vec2::angled(f32::from(part) * std::f32::consts::TAU / 24.0));
                around.map(|direction| rect.center() + direction * rect.width() / 2.0).collect()
            }
            Shape::Polygon { corners } => self.all_to_screen(corners),
            Shape::Line { .. } | Shape::Label { .. } => return,
        };
        corners.extend(corners.first().copied());
        self.painter.extend(egui::Shape::dashed_line(&corners, Stroke::new(1.0, colour), 3.0, 2.0));
    }
}

fn area(corners: &[Pos2]) -> f32 {
    let wedge = |pair: &[Pos2]| (pair[0] - corners[0]).rot90().dot(pair[1] - corners[0]);
    corners.windows(2).map(wedge).sum::<f32>().abs() / 2.0
}

fn camera(scene: &Scene) -> Option<Rect> {
    scene.camera.map(|(center, size)| Rect::from_center_size(center.into(), size.into()))
}

/// Names what cannot be drawn because it has NaN or infinity, if anything.
pub fn describe_not_finite(scene: &Scene) -> Option<String> {
    let is_empty = |shape: &Shape| matches!(shape, Shape::Polygon { corners: points } | Shape::Line { points, .. } if points.is_empty());
    let lost =
        scene.shapes.iter().filter(|(it, _)| !is_empty(it) && !bounds(it).is_finite()).count();
    let shapes = (lost > 0).then(|| counted(lost, "shape"));
    let camera = camera(scene).filter(|it| !it.is_finite()).map(|_| "the camera".to_owned());
    let parts = shapes.into_iter().chain(camera).reduce(|all, one| format!("{all} and {one}"))?;
    Some(format!("NaN or infinity in {parts}"))
}

/// The shape's bounding box, in world units.
fn bounds(shape: &Shape) -> Rect {
    let around = |points: &[Point]| {
        let is_finite = points.as_flattened().iter().all(|value| value.is_finite());
        let points: Vec<Pos2> = points.iter().map(|&[x, y]| pos2(x, y)).collect();
        if is_finite { Rect::from_points(&points) } else { Rect::NAN }
    };
    match shape {
        &Shape::Rect { center, size } => {
            Rect::from_center_size(center.into(), Vec2::from(size).abs())
        }
        &Shape::Circle { center, radius } => Rect::from_pos(center.into()).expand(radius.abs()),
        Shape::Polygon { corners } => around(corners),
        Shape::Line { points, width } => around(points).expand(width / 2.0),
        &Shape::Label { center, .. } => Rect::from_pos(center.into()),
    }
}
