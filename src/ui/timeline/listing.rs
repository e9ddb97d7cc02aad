//! Chooses the timeline's lanes, group by group. Those in which nothing happens in view are folded away.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use egui::Id;
use tickscope_engine::sim::scene::is_within;
use tickscope_format::{entry::Control, timers::STORED_TIMERS};
use tickscope_run::cursor::TimeAxis;

use super::{
    axes::AxisLane,
    canvas::Canvas,
    frames,
    groups::{Group, Heading},
    inputs,
    lanes::{Lane, NamedTimer},
    log, marks, spans, timers,
};
use crate::{
    session::{MAX_TIMER_EXECS, PlotCommand},
    ui::context::PanelContext,
};

/// A folded group names this many of its lanes.
const MAX_NAMES: usize = 12;

/// Each lane, and whether anything happens in it.
type Candidates<'a> = Vec<(Lane<'a>, bool)>;

#[derive(Default)]
pub struct Listing {
    /// The groups that show their idle lanes too.
    shows_idle: BTreeSet<Group>,
    /// The collections whose timers have a lane each.
    open_collections: HashSet<String>,
    /// The lanes that are not folded, by name.
    unfolded: HashSet<String>,
}

impl Listing {
    pub fn toggle_fold(&mut self, lane: &Lane<'_>) {
        match *lane {
            Lane::Heading(Heading { group, shows_idle: true, .. }) => {
                _ = self.shows_idle.remove(&group)
            }
            Lane::Heading(Heading { group, .. }) => _ = self.shows_idle.insert(group),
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
        let mut timers = Vec::new();
        self.add_timers(&mut timers, canvas, cx);
        let flags = 0..canvas.branch.info.flags.len();
        let timers_title = match (timers.is_empty(), flags.is_empty()) {
            (_, true) => "Timers",
            (true, false) => "Flags",
            (false, false) => "Timers, flags",
        };
        timers.extend(flags.map(|bit| (Lane::Flag(bit), spans::is_flag_active(canvas, bit))));
        let groups = [
            (Group::Steps, "Steps", loop_lanes(canvas)),
            (Group::Input, "Input", input_lanes(canvas)),
            (Group::Timers, timers_title, timers),
        ];
        let mut lanes = Vec::new();
        for (group, title, candidates) in groups {
            if candidates.is_empty() && group != Group::Steps {
                continue;
            }
            let shows_idle = self.shows_idle.contains(&group);
            let (mut members, idle) = self.without_idle(canvas, candidates, shows_idle);
            let (is_open, mut note) = (!cx.settings.folded_groups.contains(&group), String::new());
            if !is_open && group != Group::Steps {
                let names = members.iter().take(MAX_NAMES).map(|lane| lane.name(canvas));
                let more = (members.len() > MAX_NAMES).then(|| "…".into());
                note = Vec::from_iter(names.chain(more)).join(", ");
            }
            lanes.push(Lane::Heading(Heading { group, title, is_open, idle, shows_idle, note }));
            if is_open {
                lanes.append(&mut members);
            }
        }
        lanes
    }

    /// Also counts the idle lanes, which stay with `shows_idle`.
    fn without_idle<'a>(
        &mut self,
        canvas: &Canvas<'_>,
        candidates: Candidates<'a>,
        shows_idle: bool,
    ) -> (Vec<Lane<'a>>, usize) {
        let (mut lanes, mut idle) = (Vec::new(), 0);
        for (lane, is_active) in candidates {
            let name = lane.name(canvas);
            if is_active {
                self.unfolded.insert(name);
            } else if !self.unfolded.contains(&name) {
                idle += 1;
                if !shows_idle {
                    continue;
                }
            }
            lanes.push(lane);
        }
        (lanes, idle)
    }

    fn add_timers<'a>(
        &self,
        lanes: &mut Candidates<'a>,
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
        let with_activity = |timer: NamedTimer<'a>| {
            let id = Id::unique((
                "timer",
                timer.0,
                timer.1.changes.len(),
                timers::known(canvas, timer.0),
            ));
            (timer, canvas.is_active(id, || timers::is_active(canvas, timer.1)))
        };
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

/// The lanes that never scroll away.
pub fn pinned<'a>(canvas: &Canvas<'a>) -> Vec<Lane<'a>> {
    let has_pictures = !canvas.branch.results.pictures.is_empty();
    has_pictures.then_some(Lane::Pictures).into_iter().chain([Lane::Events]).collect()
}

fn loop_lanes<'a>(canvas: &Canvas<'a>) -> Candidates<'a> {
    let mut lanes = Vec::new();
    // Each frame of an external game is one step.
    if canvas.axis == TimeAxis::Frames && !canvas.branch.info.is_external() {
        let has_alpha = frames::has_alpha(canvas);
        lanes.push((Lane::Frames, has_alpha || frames::differ_from_steps(canvas)));
        lanes.push((Lane::Alpha, has_alpha));
    }
    lanes.extend(marks::has_any(canvas).then_some((Lane::Marks, true)));
    if !canvas.session.plots.log.replayed.lines.is_empty() {
        lanes.push((Lane::Log, log::is_active(canvas)));
    }
    lanes
}

fn input_lanes<'a>(canvas: &Canvas<'a>) -> Candidates<'a> {
    let (session, branch) = (canvas.session, canvas.branch);
    // In a run with no input yet, the lanes show what can be pressed.
    let has_no_input = branch.lanes.edges.is_empty();
    let other_seats = branch.lanes.edges.keys().copied().filter(|control| control.seat > 0);
    let controls = branch.info.slots().map(Control::first_seat).chain(other_seats);
    let actions = controls
        .filter(|&it| session.shows_control(it))
        .map(|it| (Lane::Input(it), has_no_input || inputs::is_active(canvas, it)));
    let axes = AxisLane::all(canvas)
        .into_iter()
        .filter(|it| it.has_moved(canvas) || session.declares_input(&it.name()))
        .map(|it| (Lane::Analog(it), has_no_input || it.has_moved(canvas)));
    actions.chain(axes).collect()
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
