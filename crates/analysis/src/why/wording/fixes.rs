//! The lines about changes to the state and the config.

use std::ops::RangeInclusive;

use tickscope_format::{
    tree::{Timer, Value},
    words::{counted, grouped},
};
use tickscope_run::{branch::Branch, timer_event::TimerEvent};

use super::{Alternative, Answer, after, listed, plain};
use crate::{
    experiment::Change,
    why::{
        Fix, Fixes, Holds, NewValue, Press,
        fixes::{Counter, MAX_REPLAYED_STEPS, Tried},
        reach,
    },
};

pub struct FixLines<'a> {
    pub branch: &'a Branch,
    pub press: Option<Press>,
    /// The steps that a ghost plays.
    pub steps: RangeInclusive<u64>,
}

impl FixLines<'_> {
    /// `ending` says where the state is changed.
    pub fn options(&self, fixes: &Fixes, ending: &str) -> [Vec<Answer>; 2] {
        [("state", &fixes.state, ending), ("config", &fixes.config, "")].map(
            |(kind, fixes, ending)| {
                let option = |fix: &Fix| {
                    let name =
                        listed(fix.values.iter().map(|it| format!("{} = {}", it.path, it.value)));
                    let alternative = Some(self.alternative(name, &fix.change));
                    Answer { kind, alternative, ..plain(fix.text() + ending) }
                };
                fixes.iter().map(option).collect()
            },
        )
    }

    pub fn alternative(&self, name: String, change: &Change) -> Alternative {
        let press = self.press.and_then(|press| {
            let read = press.read_at(&self.branch.lanes)?;
            Some((press.control, change.renumbered(self.branch, read.frame)))
        });
        Alternative { name, change: change.clone(), steps: self.steps.clone(), press }
    }
}

impl Fix {
    fn text(&self) -> String {
        let value = |NewValue { path, old, value, .. }: &NewValue| match (old, value) {
            (Value::Timer(timer), &Value::Int(steps)) => {
                format!("{path} has {} left, not {}", counted(steps, "step"), timer.steps_to_go())
            }
            _ => format!("{path} is {value}, not {old}"),
        };
        let values = Vec::from_iter(self.values.iter().map(value)).join(", and ");
        let late =
            self.success.late.map(|it| format!(" ({} after the press)", counted(it, "step")));
        let holds = match self.holds {
            None | Some(Holds::FromStart(None)) => String::new(),
            Some(Holds::FromStart(Some(step))) => {
                format!("; the play then differs from step {} on", grouped(step))
            }
            Some(Holds::OnlyAfter(_)) => {
                "; only from here on, since it changes the earlier play".into()
            }
            Some(Holds::After(step)) => format!("; tried from step {} on", grouped(step)),
        };
        format!(
            "{values}{}{}{holds}",
            after(self.success.side_effect.as_ref()),
            late.unwrap_or_default()
        )
    }
}

impl NewValue {
    /// What the run shows of this field before `step`, if it is a countdown or a counter.
    fn history(&self, step: u64, branch: &Branch) -> Option<String> {
        let Self { path, old, value, counter } = self;
        let is_lowered = value.number() < old.number();
        let left = match (old, counter) {
            (Value::Timer(Timer::Countdown(it)), _) if it.ready() => {
                return how_it_ended(path, step, branch);
            }
            (Value::Timer(Timer::Countdown(it)), _) => counted(it.remaining(), "step"),
            (_, Some(Counter { rate, .. })) if *rate > 0.0 => {
                let only = if is_lowered { "already" } else { "only" };
                return Some(format!("{path} had {only} counted up to {}", short(old)));
            }
            (_, Some(Counter { rate, steps: [_, last] })) if old.number() <= Some(0.0) => {
                let last = *last as f64 - (old.number()? / rate).floor();
                return Some(format!("{path} ran out in step {}", grouped(last as u64)));
            }
            (_, Some(_)) => short(old),
            _ => return None,
        };
        Some(format!("{path} {} {left} left", if is_lowered { "still had" } else { "had only" }))
    }
}

fn short(number: &Value) -> String {
    number.number().map_or(String::new(), |it| ((it * 1e3).round() / 1e3).to_string())
}

fn how_it_ended(path: &str, step: u64, branch: &Branch) -> Option<String> {
    let (lanes, lane) = (&branch.lanes, branch.results.timers.get(path)?);
    (step.saturating_sub(reach(branch))..step).rev().find_map(|step| {
        let how = match lanes.timer_event(lane, lanes.exec_of(step))? {
            TimerEvent::Fired => "ran out",
            TimerEvent::CutShort => "was cut short",
            TimerEvent::Restarted => return None,
        };
        Some(format!("{path} {how} in step {}", grouped(step)))
    })
}

impl Fixes {
    /// The timer that stood in the way of a press in `step`, or the two that did.
    pub(super) fn timer_in_the_way(&self, step: u64, branch: &Branch) -> Option<Answer> {
        let cause = |fix: &Fix| match &fix.values[..] {
            [one] => Some(format!("{}.", one.history(step, branch)?)),
            [a, b] => {
                let told = listed([a, b].into_iter().filter_map(|it| it.history(step, branch)));
                let told = if told.is_empty() { told } else { format!(": {told}") };
                Some(format!("{} and {} are both in the way{told}.", a.path, b.path))
            }
            _ => None,
        };
        self.state.iter().find_map(cause).map(plain)
    }

    pub(super) fn notes(&self, step: u64, branch: &Branch) -> Vec<String> {
        let is_external = branch.info.is_external();
        let some = |[tried, all]: [usize; 2], noun: &str| match tried < all {
            true => format!("{tried} of {}", counted(all, noun)),
            false => counted(all, noun),
        };
        let note = |tried: &Tried| match *tried {
            Tried::StateCannotBeSet if is_external => "This game's state cannot be set.".into(),
            Tried::StateCannotBeSet => "The state was not tried: that needs Game::RESTORE.".into(),
            Tried::Fields(count) => format!(
                "Tried {} (timers, bools and enums) just before step {}.",
                some(count, "field"),
                grouped(step)
            ),
            Tried::Counters([_, 0]) => "No small number counts up or down before it.".into(),
            Tried::Counters(count) => format!("Tried {} there.", some(count, "counter")),
            Tried::TooFarToReplay if is_external => {
                "The config was not tried: this game takes one only at its start.".into()
            }
            Tried::TooFarToReplay => format!(
                "The config was not tried: past step {}, that needs Game::reconfigure.",
                grouped(MAX_REPLAYED_STEPS)
            ),
            Tried::Numbers { count: [_, 0], .. } => "The config has no number to try.".into(),
            Tried::Numbers { count: [0, _], .. } => {
                "The game reads no number of the config near it.".into()
            }
            Tried::Numbers { count, from } => {
                format!(
                    "Tried {}, changed from step {} on.",
                    some(count, "config number"),
                    grouped(from)
                )
            }
            Tried::StatePairs(count) => format!("Tried {} of fields.", some(count, "pair")),
            Tried::ConfigPairs(count) => format!("Tried {} of config values.", some(count, "pair")),
            Tried::FromStart([0, _]) => "No config value was played from step 0.".into(),
            Tried::FromStart(count) => {
                format!("Played {} from step 0.", some(count, "config change"))
            }
        };
        self.tried.iter().map(note).collect()
    }
}
