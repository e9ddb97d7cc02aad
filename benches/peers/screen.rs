//! A screen of 1920×1080 with no graphics card: each frame is laid out and tessellated.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, Ui, ViewportId, vec2};

#[derive(Default)]
pub struct Screen {
    pub ctx: Context,
    /// Whether the last frame asked for another.
    pub wants_repaint: bool,
    events: Vec<Event>,
    frames: u32,
}

impl Screen {
    pub fn tap(&mut self, key: Key) {
        let modifiers = Modifiers::NONE;
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.events.extend([event(true), event(false)]);
    }

    pub fn type_text(&mut self, text: String) {
        self.events.push(Event::Text(text));
    }

    /// One frame of a 60 Hz display, and the time it took.
    pub fn frame(&mut self, contents: impl FnMut(&mut Ui)) -> Duration {
        self.frames += 1;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))),
            time: Some(f64::from(self.frames) / 60.0),
            events: std::mem::take(&mut self.events),
            ..Default::default()
        };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, contents);
        black_box(self.ctx.tessellate(output.shapes, 1.0));
        let time = start.elapsed();
        output.textures_delta.clear();
        self.wants_repaint =
            output.viewport_output[&ViewportId::ROOT].repaint_delay < Duration::MAX;
        time
    }
}
