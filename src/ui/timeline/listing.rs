//! Chooses the timeline's lanes. Those in which nothing happens in view are folded away.

use std::collections::{BTreeMap, HashSet};

use tickscope_engine::sim::scene::is_within;
use tickscope_format::{entry::Control, timers::STORED_TIMERS};
use tickscope_run::cursor::TimeAxis;

use super::{
    axes::AxisLane,
    canvas::Canvas,
    curves::PlotRow,
    frames, inputs,
    lanes::{Lane, NamedTimer},
    log, marks, spans, timers,
};
use crate::{
    session::{MAX_TIMER_EXECS, PlotCommand},
    ui::context::PanelContext,
};

#[derive(Default)]
pub struct Listing {
    shows_idle: bool,
    /// The collections whose timers have a lane each.
    open_collections: HashSet<String>,
    /// The lanes that are not folded, by name.
    unfolded: HashSet<String>,
}

impl Listing {
    pub fn toggle_fold(&mut self, lane: &Lane<'_>) {
        match *lane {
            Lane::Idle { .. } => self.shows_idle ^= true,
            Lane::Timers { name, is_open: true, .. } => _ = self.open_collections.remove(name),
            Lane::Timers { name, .. } => _ = self.open_collections.insert(name.into()),
            _ => {}
        }
    }

    /// With `keeps_lanes`, none is folded that was shown before, so that lanes do not jump about
    /// under the pointer or during play.
    pub fn lanes<'a>(
        &mut self,
        canvas: &Canvas<'a>,
        cx: &mut PanelContext<'a>,
        keeps_lanes: bool,
    ) -> Vec<Lane<'a>> {
        if !keeps_lanes {
            self.unfolded.clear();
        }
        let (mut lanes, mut idle) = (Vec::new(), 0);
        for (lane, is_active) in self.candidates(canvas, cx) {
            let name = lane.name(canvas);
            if is_active {
                self.unfolded.insert(name);
            } else if !self.unfolded.contains(&name) {
                idle += 1;
                if !self.shows_idle {
                    continue;
                }
            }
            lanes.push(lane);
        }
        lanes.extend((idle > 0).then_some(Lane::Idle { count: idle, is_shown: self.shows_idle }));
        lanes.extend(PlotRow::all(canvas, cx).into_iter().map(Lane::Plots));
        lanes
    }

    /// Each lane, and whether anything happens in it.
    fn candidates<'a>(
        &self,
        canvas: &Canvas<'a>,
        cx: &mut PanelContext<'_>,
    ) -> Vec<(Lane<'a>, bool)> {
        let (session, branch) = (canvas.session, canvas.branch);
        let has_pictures = !branch.results.pictures.is_empty();
        let mut lanes = Vec::from_iter(has_pictures.then_some((Lane::Pictures, true)));
        // Each frame of an external game is one step.
        if session.axis == TimeAxis::Frames && !branch.info.is_external() {
            lanes.extend([(Lane::Frames, true), (Lane::Alpha, frames::has_alpha(canvas))]);
        }
        lanes.extend([
            (Lane::Steps, true),
            (Lane::Marks, marks::has_any(canvas)),
            (Lane::Events, true),
        ]);
        if !session.plots.log.replayed.lines.is_empty() {
            lanes.push((Lane::Log, log::is_active(canvas)));
        }
        // In a run with no input yet, the lanes show what can be pressed.
        let has_no_input = branch.lanes.edges.is_empty();
        let other_seats = branch.lanes.edges.keys().copied().filter(|control| control.seat > 0);
        let controls = branch.info.slots().map(Control::first_seat).chain(other_seats);
        let controls = controls.filter(|&it| session.shows_control(it));
        lanes.extend(
            controls.map(|it| (Lane::Input(it), has_no_input || inputs::is_active(canvas, it))),
        );
        lanes.extend(
            AxisLane::all(canvas)
                .into_iter()
                .filter(|it| it.has_moved(canvas) || session.declares_input(&it.name()))
                .map(|it| (Lane::Analog(it), has_no_input || it.has_moved(canvas))),
        );
        self.add_timers(&mut lanes, canvas, cx);
        lanes.extend(
            (0..branch.info.flags.len())
                .map(|bit| (Lane::Flag(bit), spans::is_flag_active(canvas, bit))),
        );
        lanes
    }

    fn add_timers<'a>(
        &self,
        lanes: &mut Vec<(Lane<'a>, bool)>,
        canvas: &Canvas<'a>,
        cx: &mut PanelContext<'_>,
    ) {
        let selected = canvas.session.plots.selected_body().map(ToString::to_string);
        // Selecting a whole collection does not open it.
        let is_selected = |path: &str, collection: &str| {
            selected
                .as_ref()
                .is_some_and(|selected| is_within(path, selected) && selected != collection)
        };
        let (timers, note) = all_timers(canvas, cx);
        lanes.extend(note.map(|text| (Lane::Note(text), true)));
        let with_activity = |timer: NamedTimer<'a>| (timer, timers::is_active(canvas, timer.1));
        let mut collections: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (timer, is_active) in timers.into_iter().map(with_activity) {
            let collection = timer.0.split_once('[').map(|(name, _)| name);
            let is_selected = is_selected(timer.0, collection.unwrap_or_default());
            match collection.filter(|_| !is_selected) {
                Some(name) => collections.entry(name).or_default().push((timer, is_active)),
                None => lanes.push((Lane::Timer(timer), is_active || is_selected)),
            }
        }
        for (name, members) in collections {
            let is_open = self.open_collections.contains(name);
            let active: Vec<_> = members.iter().filter(|it| it.1).map(|it| it.0).collect();
            let is_active = is_open || !active.is_empty();
            lanes.push((Lane::Timers { name, count: members.len(), active, is_open }, is_active));
            if is_open {
                lanes.extend(
                    members.into_iter().map(|(timer, is_active)| (Lane::Timer(timer), is_active)),
                );
            }
        }
    }
}

/// The stored timers and those computed for this view, and a note if some are missing.
fn all_timers<'a>(
    canvas: &Canvas<'a>,
    cx: &mut PanelContext<'_>,
) -> (Vec<NamedTimer<'a>>, Option<String>) {
    let (session, branch) = (canvas.session, canvas.branch);
    let stored = &branch.results.timers;
    let mut timers: Vec<NamedTimer<'a>> =
        stored.lanes.iter().map(|(path, lane)| (&**path, lane)).collect();
    if stored.first_left_out.is_none() {
        return (timers, None);
    }
    let (can_replay, is_close) = (session.has_game(), canvas.execs.len() <= MAX_TIMER_EXECS);
    let wants = can_replay && is_close && session.plots.timers.lacks(&canvas.execs, branch);
    cx.out.send_if(wants, PlotCommand::ShowTimers(canvas.execs.clone()));
    let computed = session
        .plots
        .timers
        .computed
        .iter()
        .filter(|(window, _)| is_close && window.belongs_to(branch));
    let others =
        computed.flat_map(|(_, all)| &all.lanes).filter(|(path, _)| stored.get(path).is_none());
    timers.extend(others.map(|(path, lane)| (&**path, lane)));
    // Members that do not exist in this view would only be empty lanes.
    timers.retain(|(_, lane)| lane.exists_in(&canvas.execs));
    let advice =
        if can_replay { "Zoom in to compute the rest." } else { "The rest need the game." };
    (
        timers,
        (!can_replay || !is_close)
            .then(|| format!("The run stores {STORED_TIMERS} timers. {advice}")),
    )
}
