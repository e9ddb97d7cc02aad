//! Every colour and font, named by its role.

use std::sync::Arc;

use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme,
    Ui, Visuals, vec2,
};
use tickscope_engine::sim::Paint;
use tickscope_laps::compare::RunLabel;

pub const ROW: f32 = 22.0;
pub const ROUNDING: CornerRadius = CornerRadius::same(4);

pub struct Palette {
    /// Behind the panels.
    pub window: Color32,
    pub panel: Color32,
    /// Buttons and cards.
    pub raised: Color32,
    pub hovered: Color32,
    pub rule: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    /// The cursor, and what changed in its step.
    pub cursor: Color32,
    pub good: Color32,
    pub warning: Color32,
    pub bad: Color32,
    /// Orange and blue, which colour-blind users can tell apart. A is the ghost,
    /// and B has the player's colour.
    pub run_a: Color32,
    pub run_b: Color32,
    pub frame: Color32,
    pub step: Color32,
    pub alpha: Color32,
    pub timer: Color32,
    pub backdrop: Color32,
    pub solid: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub const DARK: Palette = Palette {
    window: rgb(0x101114),
    panel: rgb(0x191b21),
    raised: rgb(0x252831),
    hovered: rgb(0x323744),
    rule: rgb(0x2a2e38),
    text: rgb(0xe1e4ea),
    weak: rgb(0x9097a7),
    accent: rgb(0x55a8ff),
    cursor: rgb(0xf2cc60),
    good: rgb(0x4ccb9c),
    warning: rgb(0xffa94d),
    bad: rgb(0xfa6b76),
    run_a: rgb(0xffa03c),
    run_b: rgb(0x55a8ff),
    frame: rgb(0x39404f),
    step: rgb(0x274263),
    alpha: rgb(0xa98bf0),
    timer: rgb(0x4fc3d4),
    backdrop: rgb(0x1f222a),
    solid: rgb(0x343b4b),
};

pub const LIGHT: Palette = Palette {
    window: rgb(0xe3e5ea),
    panel: rgb(0xfcfcfd),
    raised: rgb(0xeff1f5),
    hovered: rgb(0xd8dce5),
    rule: rgb(0xdfe2e8),
    text: rgb(0x1b1e25),
    weak: rgb(0x5f6776),
    accent: rgb(0x0b69d4),
    cursor: rgb(0xa87400),
    good: rgb(0x0b8660),
    warning: rgb(0xb85c00),
    bad: rgb(0xcf2a3c),
    run_a: rgb(0xd96b00),
    run_b: rgb(0x0b69d4),
    frame: rgb(0xd0d5df),
    step: rgb(0xc2dbf8),
    alpha: rgb(0x7a52d6),
    timer: rgb(0x0e8296),
    backdrop: rgb(0xeff1f5),
    solid: rgb(0xbfc6d4),
};

impl Palette {
    pub fn of(ui: &Ui) -> &'static Self {
        if ui.visuals().dark_mode { &DARK } else { &LIGHT }
    }

    pub fn paint(&self, paint: Paint) -> Color32 {
        match paint {
            Paint::Player => self.accent,
            Paint::Backdrop => self.backdrop,
            Paint::Solid => self.solid,
            Paint::Marking => self.weak.lerp_to_gamma(self.solid, 0.3),
            Paint::Mover => self.alpha,
            Paint::Pickup => self.cursor,
            Paint::Hazard => self.bad,
            Paint::Goal => self.good,
            Paint::Rgb(red, green, blue) => Color32::from_rgb(red, green, blue),
            _ => self.text,
        }
    }

    pub fn runner(&self, runner: RunLabel) -> Color32 {
        [self.run_a, self.run_b][runner.index()]
    }

    /// The ring around the focused control.
    pub fn ring(&self) -> Stroke {
        Stroke::new(2.0, self.accent)
    }

    /// For the runs that are drawn over A and B.
    pub fn overlay(&self, index: usize) -> Color32 {
        let pink = self.bad.lerp_to_gamma(self.alpha, 0.45).lerp_to_gamma(self.text, 0.3);
        let lime = self.good.lerp_to_gamma(self.cursor, 0.65);
        let colours = [self.good, self.alpha, self.bad, self.text, lime, pink, self.weak];
        colours[index % colours.len()]
    }

    /// For plots of one run.
    pub fn series(&self, index: usize) -> Color32 {
        let colours = [self.accent, self.good, self.alpha, self.bad, self.weak];
        colours[index % colours.len()]
    }

    /// The colour of one of `count` values in a range, from the lowest to the highest.
    pub fn trial(&self, index: usize, count: usize) -> Color32 {
        self.alpha.lerp_to_gamma(self.good, index as f32 / count.saturating_sub(1).max(1) as f32)
    }

    /// Spans the values that share a pixel. It shows over a bar as well as beside it.
    pub fn spread(&self) -> Color32 {
        self.text.gamma_multiply(0.4)
    }

    /// The bar of a flag that is on.
    pub fn flag(&self) -> Color32 {
        self.panel.lerp_to_gamma(self.accent, 0.7)
    }

    /// A faint version of `colour`, as a background for text.
    pub fn tint(&self, colour: Color32) -> Color32 {
        self.panel.lerp_to_gamma(colour, 0.18)
    }
}

pub fn body() -> FontId {
    FontId::proportional(13.0)
}

pub fn small() -> FontId {
    FontId::proportional(11.0)
}

pub fn strong() -> FontId {
    FontId::new(13.0, FontFamily::Name("strong".into()))
}

pub fn small_strong() -> FontId {
    FontId { size: 11.0, ..strong() }
}

pub fn mono() -> FontId {
    FontId::monospace(12.0)
}

pub fn small_mono() -> FontId {
    FontId::monospace(10.5)
}

/// The fonts become available in the next frame.
pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts());
    for (theme, palette) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        ctx.style_mut_of(theme, |style| {
            style.text_styles = [
                (TextStyle::Small, small()),
                (TextStyle::Body, body()),
                (TextStyle::Button, body()),
                (TextStyle::Heading, FontId { size: 15.0, ..strong() }),
                (TextStyle::Monospace, mono()),
            ]
            .into();
            style.spacing.item_spacing = vec2(4.0, 4.0);
            style.spacing.button_padding = vec2(8.0, 3.0);
            style.spacing.interact_size.y = ROW;
            style.spacing.scroll = egui::style::ScrollStyle::thin();
            style.interaction.selectable_labels = false;
            apply_palette(&mut style.visuals, palette);
        });
    }
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let files: [(&str, &'static [u8]); 3] = [
        ("regular", include_bytes!("../../assets/fonts/Inter-Regular.otf")),
        ("strong", include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
        ("mono", include_bytes!("../../assets/fonts/JetBrainsMono-Regular.ttf")),
    ];
    for (name, bytes) in files {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, ours) in [
        (FontFamily::Proportional, ["regular", "mono"]),
        (strong().family, ["strong", "mono"]),
        (FontFamily::Monospace, ["mono", "regular"]),
    ] {
        fonts
            .families
            .insert(family, ours.map(String::from).into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

fn apply_palette(visuals: &mut Visuals, palette: &Palette) {
    visuals.panel_fill = palette.window;
    visuals.window_fill = palette.panel;
    visuals.window_stroke = Stroke::new(1.0, palette.hovered);
    visuals.extreme_bg_color = palette.window;
    visuals.faint_bg_color = palette.raised;
    visuals.weak_text_color = Some(palette.weak);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.bad;
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.accent, 0.22);
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    let widgets = &mut visuals.widgets;
    for (widget, fill) in [
        (&mut widgets.noninteractive, palette.panel),
        (&mut widgets.inactive, palette.raised),
        (&mut widgets.hovered, palette.hovered),
        (&mut widgets.active, palette.hovered),
        (&mut widgets.open, palette.hovered),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.fg_stroke = Stroke::new(1.0, palette.text);
        widget.bg_stroke = Stroke::NONE;
        widget.corner_radius = ROUNDING;
        widget.expansion = 0.0;
    }
    widgets.inactive.bg_fill = palette.hovered;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, palette.rule);
    widgets.active.bg_stroke = Stroke::new(1.0, palette.accent);
}
