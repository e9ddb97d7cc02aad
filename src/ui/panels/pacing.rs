//! The run's input under several frame schedules, one above the other.

use egui::{DragValue, Rect, RichText, ScrollArea, Sense, Ui, vec2};
use tickscope_analysis::pacing::{BUSIEST_COUNTED, PacingOutcome, PacingTrial};
use tickscope_format::words::{counted, grouped, milliseconds};
use tickscope_run::{branch::Branch, schedule::Schedule};

use crate::{
    session::PacingCommand,
    ui::{
        clock_menu::clock_menu,
        command::{FileCommand, Purpose},
        context::PanelContext,
        focus::FollowFocus,
        theme::{self, Palette},
        widgets::{
            Icon, dropdown, name_field, named, split_row, strong, text_field, tiny_button,
            was_entered, weak_note,
        },
    },
};

const SLICES: usize = 180;
const STRIP_HEIGHT: f32 = 24.0;
const MAX_MOVES_NAMED: usize = 8;

#[derive(Default)]
pub struct PacingPanel {
    typed: String,
    /// One for each trial, as of `revision`.
    strips: Vec<Vec<Slice>>,
    revision: u64,
}

/// The frames that were on screen during one part of a strip.
#[derive(Clone, Default)]
struct Slice {
    max_steps: u32,
    has_drop: bool,
    /// The alpha of the last frame.
    alpha: f32,
}

impl PacingPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let pacing = &cx.session.pacing;
        if std::mem::replace(&mut self.revision, pacing.revision) != pacing.revision {
            self.strips = pacing.trials.iter().map(|trial| slices(&trial.branch)).collect();
        }
        ui.horizontal_wrapped(|ui| show_conditions(ui, cx));
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
            ui.set_width(ui.available_width() - 6.0);
            self.show_add_row(ui, cx);
            if let Some(fraction) = pacing.job.fraction() {
                weak_note(ui, format!("Playing the schedules, {:.0} %", 100.0 * fraction));
            } else if pacing.trials.is_empty() {
                weak_note(ui, "Plays this run's presses, at the same times, under each of these.");
            } else if pacing.is_stale(cx.session, &cx.session.transport) {
                ui.colored_label(
                    Palette::of(ui).warning,
                    "The run or the clock has changed since.",
                );
            }
            for schedule in &pacing.schedules {
                let mut played = pacing.trials.iter().zip(&self.strips);
                let found = played.find(|(trial, _)| trial.schedule == *schedule);
                show_title(ui, cx, schedule, found.map(|(trial, _)| trial));
                show_process(ui, cx, schedule);
                if let Some((trial, strip)) = found {
                    show_strip(ui, trial, strip);
                    show_figures(ui, trial);
                }
            }
        });
    }

    fn show_add_row(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let mut is_entered = false;
        let right = |ui: &mut Ui| {
            cx.button(ui, "Capture…", FileCommand::Ask(Purpose::PaceCapture));
            offer_noise(ui, cx);
        };
        split_row(ui, right, |ui| {
            let field =
                text_field(ui, &mut self.typed, "Add a schedule", "Add 47, or 60,noise=1ms");
            is_entered = was_entered(&field);
        });
        if is_entered && !self.typed.trim().is_empty() {
            cx.out.send(PacingCommand::Add(std::mem::take(&mut self.typed)));
        }
    }
}

fn show_conditions(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    cx.button(ui, "Play all", PacingCommand::Compare);
    clock_menu(ui, cx, "Clock of the schedules", cx.session.transport.clock.label());
    let mut cost_ms = cx.session.pacing.step_cost_ns as f64 / 1e6;
    let cost = DragValue::new(&mut cost_ms).range(0.0..=1000.0).speed(0.1).suffix(" ms a step");
    let cost = name_field(ui.add(cost.max_decimals(1)), "Cost of a step").on_hover_text(
        "What a step takes to compute. Near a step's length, a stall turns into a spiral.",
    );
    cx.out.send_if(cost.changed(), PacingCommand::SetStepCost((cost_ms * 1e6) as u64));
}

/// The button for the commonest pacing bug: a display at the step rate, with real vsync noise.
fn offer_noise(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let text = format!("{},noise=0.2ms", cx.session.game().steps_per_second);
    if text.parse().is_ok_and(|noise| !cx.session.pacing.schedules.contains(&noise)) {
        let button = ui.button("Add vsync noise").on_hover_text(format!(
            "{text}: frames end slightly early or late, so some run no step and others run two"
        ));
        cx.out.send_if(button.clicked(), PacingCommand::Add(text));
    }
}

fn show_title(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    schedule: &Schedule,
    trial: Option<&PacingTrial>,
) {
    let (palette, label) = (Palette::of(ui), schedule.label());
    let right = |ui: &mut Ui| {
        let remove = tiny_button(ui, Icon::Cross, &format!("Remove {label}"));
        cx.out.send_if(remove.clicked(), PacingCommand::Remove(schedule.clone()));
        let Some(PacingTrial { outcome, .. }) = trial else { return };
        if *outcome != PacingOutcome::Unknown {
            let open = named(ui.small_button("Open"), &format!("Open {label}"))
                .on_hover_text("As a new branch, with this one as its ghost");
            cx.out.send_if(open.clicked(), PacingCommand::Open(schedule.clone()));
        }
        let (colour, text) = match outcome {
            PacingOutcome::Same => (palette.good, "same outcome".into()),
            PacingOutcome::Unknown => (palette.weak, "outcome unknown".into()),
            PacingOutcome::Stops(_) => (palette.bad, "the game stops".into()),
            PacingOutcome::Rejoins(_) => (palette.good, "differs, ends the same".into()),
            PacingOutcome::Differs(_) => (palette.warning, outcome.label()),
        };
        ui.colored_label(colour, text).on_hover_text(outcome.label());
    };
    split_row(ui, right, |ui| {
        let about = schedule.capture().map_or(schedule.to_string(), |it| it.origin.clone());
        ui.label(strong(&label)).on_hover_text(about);
    });
}

/// The menu that picks a process, for a capture that has several.
fn show_process(ui: &mut Ui, cx: &mut PanelContext<'_>, schedule: &Schedule) {
    let Some(capture) = schedule.capture().filter(|it| it.processes.len() > 1) else { return };
    let current = capture.process.as_deref().unwrap_or_default();
    dropdown(ui, &format!("Process of {}", capture.name), format!("Frames of {current}"), |ui| {
        for process in &capture.processes {
            let is_picked = ui.selectable_label(process == current, process).clicked();
            cx.out.send_if(is_picked, PacingCommand::Process(schedule.clone(), process.clone()));
        }
    });
}

fn slices(branch: &Branch) -> Vec<Slice> {
    let (lanes, mut slices) = (&branch.lanes, vec![Slice::default(); SLICES]);
    let length_ns = lanes.length_ns().max(1) as f64;
    let place = |frame: usize| lanes.frames.at(frame).end_ns as f64 / length_ns * SLICES as f64;
    for number in 1..=lanes.frame_count() {
        let Some(frame) = branch.frame(number) else { continue };
        let end = (place(number).ceil() as usize).min(SLICES);
        for slice in &mut slices[(place(number - 1) as usize).min(end)..end] {
            slice.max_steps = slice.max_steps.max(frame.steps);
            slice.has_drop |= frame.dropped > 0;
            slice.alpha = frame.alpha;
        }
    }
    slices
}

/// Steps a frame as bars and alpha as dots, from the start of the trial to its end.
fn show_strip(ui: &mut Ui, trial: &PacingTrial, slices: &[Slice]) {
    let (palette, size) = (Palette::of(ui), vec2(ui.available_width(), STRIP_HEIGHT));
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    let painter = ui.painter();
    painter.rect_filled(rect, 2.0, palette.backdrop);
    let tallest = slices.iter().map(|slice| slice.max_steps).fold(4, u32::max) as f32;
    for (index, slice) in slices.iter().enumerate() {
        let at = |across: f32, up: f32| rect.lerp_inside([across / SLICES as f32, 1.0 - up]);
        let (left, height) = (index as f32, slice.max_steps as f32 / tallest);
        let colour = if slice.has_drop { palette.bad } else { palette.step };
        painter.rect_filled(Rect::from_two_pos(at(left, 0.0), at(left + 1.0, height)), 0.0, colour);
        painter.circle_filled(at(left + 0.5, 0.05 + 0.9 * slice.alpha), 0.9, palette.alpha);
    }
    response.on_hover_ui(|ui| {
        ui.label("Bars: steps a frame, red where some were dropped. Dots: alpha.");
        for (steps, &frames) in trial.frames_by_steps.iter().enumerate().filter(|it| *it.1 > 0) {
            let more = if steps == BUSIEST_COUNTED { " or more" } else { "" };
            ui.label(format!("{} ran {}{more}", counted(frames, "frame"), counted(steps, "step")));
        }
    });
}

fn show_figures(ui: &mut Ui, trial: &PacingTrial) {
    let PacingTrial { branch, presses, alpha: [min, _, max], .. } = trial;
    let is_sampled = trial.schedule.capture().is_some_and(|capture| capture.is_sampled);
    let mut text = format!(
        "{}{}, {}, {} dropped, alpha {min:.2} to {max:.2}\nPresses: {}",
        counted(branch.lanes.frame_count(), "frame"),
        if is_sampled { " (sampled)" } else { "" },
        counted(branch.lanes.steps(), "step"),
        grouped(branch.lanes.dropped),
        presses.summary(),
    );
    if presses.arrived > 0 {
        let [mean, longest] = [presses.mean_wait_ns(), presses.longest_wait_ns].map(milliseconds);
        let moved = grouped(presses.moved.len());
        text += &format!(", {moved} moved; wait {mean} ms, at most {longest}");
    }
    if let Some(first) = presses.overtakes.first() {
        let count = grouped(presses.overtakes.len());
        text += &format!("\n{count} out of order: {}", first.describe(branch));
    }
    let colour = if presses.lost > 0 { Palette::of(ui).bad } else { Palette::of(ui).weak };
    let response = ui.label(RichText::new(text).font(theme::small()).color(colour));
    let moves = presses.moved.iter().take(MAX_MOVES_NAMED).map(|moved| {
        let (from, to) = (grouped(moved.from_step), grouped(moved.to_step));
        format!("{} moved from step {from} to {to}", branch.control_name(moved.control))
    });
    if let Some(moves) = moves.reduce(|all, one| all + "\n" + &one) {
        response.on_hover_text(moves);
    }
}
