//! Explains the selected press, or a condition, by experiments in the background. The run changes
//! only when the person keeps an answer.

mod preview;

use std::{
    collections::BTreeMap,
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use tickscope_analysis::{
    search::{Direction, Query},
    why::{
        Alternative, Avoidance, Explanation, Press, Report, Timing, explain, find_avoidance,
        find_causes, reach,
    },
};
use tickscope_engine::EdgeKind;
use tickscope_format::entry::Control;
use tickscope_run::{
    branch::{Branch, StateId},
    expression::Checked,
    job::Progress,
    rows::EdgeOutcome,
    source::Sources,
};

use self::preview::Pointing;
use super::{
    context::SessionContext,
    document::Document,
    editing::play_change,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    resimulation::{Plan, Resimulation, Series},
    search::condition_of,
    selection::SelectCommand,
    transport::Transport,
};

#[derive(Clone, Debug, PartialEq)]
pub enum WhyCommand {
    /// Asks about the last match up to this step, or else the next one.
    Ask(Query, u64),
    /// Asks what would have kept that match from happening.
    Avoid(Query, u64),
    /// Goes back to the selected press.
    Close,
    /// Says what it means that a press of the selected action works. `None` is the default.
    Want(Option<Checked>),
    /// Starts again after a cancel or an error, or on the branch that a kept line made.
    Retry,
    PointAt(Option<Alternative>),
    /// Makes it the current branch.
    Keep(Alternative),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Press {
        press: Press,
        want: Option<Checked>,
    },
    /// What led to it, or what would have avoided it.
    Condition {
        condition: Checked,
        near: u64,
        is_avoided: bool,
    },
}

/// What the experiments have found so far.
#[derive(Default)]
pub struct Answers {
    pub report: Report,
    pub timing: Option<Timing>,
    /// The step in which the condition is true.
    step: Option<u64>,
}

/// A line that has become the current branch. The answers stay those of the run that was asked about,
/// so that no other line comes under the pointer.
struct Kept {
    alternative: Alternative,
    base: Branch,
}

#[derive(Default)]
pub struct Why {
    /// The question that `answers` are for.
    pub question: Option<Question>,
    pub answers: Option<Answers>,
    /// Why the answers are not complete.
    pub problem: Option<String>,
    /// A condition to explain in place of the selected press.
    asked: Option<Question>,
    wants: BTreeMap<Control, Checked>,
    /// The last state that the experiments read. It changes as a run grows.
    last_state: Option<StateId>,
    seen_switches: u64,
    job: JobSlot<CommandResult<Answers>>,
    partial: Option<Receiver<Answers>>,
    pointing: Pointing,
    kept: Option<Kept>,
    /// Counts the lists of answers.
    list: u64,
}

impl Why {
    pub fn fraction(&self) -> Option<f32> {
        self.job.fraction()
    }

    pub fn pointed(&self) -> Option<&Alternative> {
        self.pointing.at.as_ref()
    }

    pub fn kept(&self) -> Option<&Alternative> {
        self.kept.as_ref().map(|kept| &kept.alternative)
    }

    /// The step of the press and the others that were tried, if the question is about `control`.
    pub fn timing_of(&self, control: Control) -> Option<(u64, &Timing)> {
        let Some(Question::Press { press, .. }) = &self.question else { return None };
        let timing = self.answers.as_ref()?.timing.as_ref()?;
        (press.control == control && self.kept.is_none()).then_some((press.step, timing))
    }

    pub(super) fn restart_later(&mut self) {
        (self.question, self.answers, self.partial, self.kept) = (None, None, None, None);
        self.job.cancel();
    }

    pub fn note_selection(&mut self, command: &SelectCommand) {
        if !matches!(command, SelectCommand::Part(_)) {
            self.leave_kept();
            self.asked = None;
        }
    }

    /// The answers are for another branch than the current one, so they go too.
    fn leave_kept(&mut self) {
        if self.kept.is_some() {
            self.restart_later();
            self.asked = None;
        }
    }

    pub fn apply(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        resimulation: &mut Resimulation,
        command: WhyCommand,
    ) -> CommandResult {
        // An earlier command of the same frame may have changed the branch or the question.
        self.update(cx, transport, resimulation);
        if !matches!(command, WhyCommand::PointAt(_) | WhyCommand::Keep(_)) {
            self.leave_kept();
        }
        let is_avoided = matches!(command, WhyCommand::Avoid(..));
        match command {
            WhyCommand::Ask(query, near) | WhyCommand::Avoid(query, near) => {
                cx.sources.game()?;
                let condition = condition_of(query)?;
                transport.pause();
                self.asked = Some(Question::Condition { condition, near, is_avoided });
                self.question = None;
            }
            WhyCommand::Close => self.asked = None,
            WhyCommand::Want(want) => {
                let selected = cx.document.selected.ok_or("Select a press first.")?;
                match want {
                    Some(want) => self.wants.insert(selected.control, want),
                    None => self.wants.remove(&selected.control),
                };
            }
            WhyCommand::Retry => self.question = None,
            WhyCommand::PointAt(alternative) => {
                let alternative = alternative.filter(|it| self.offers(it));
                self.pointing.point_at(cx, alternative, self.kept.as_ref().map(|it| &it.base));
            }
            WhyCommand::Keep(alternative) if self.offers(&alternative) => {
                let base = self.kept.as_ref().map_or(cx.document.branch(), |it| &it.base).clone();
                let Alternative { name, change, press, .. } = alternative.clone();
                let plan = Plan { name, series: self.series(), select: press, ..Plan::default() };
                let played =
                    play_change(cx, transport, resimulation, change, Some(base.clone()), plan);
                // A branch that stops early is kept too.
                if matches!(played, Ok(()) | Err(SessionError::GameStopped(_))) {
                    self.kept = Some(Kept { alternative, base });
                    self.pointing.point_at(cx, None, None);
                }
                played?;
            }
            WhyCommand::Keep(_) => {}
        }
        self.update(cx, transport, resimulation);
        Ok(())
    }

    fn series(&self) -> Option<Series> {
        Some(Series::Answers(self.list))
    }

    /// Starts on a new question, and takes in the answers as they come.
    pub fn update(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        resimulation: &Resimulation,
    ) {
        if !resimulation.is_running() && !resimulation.continues(self.series()) {
            self.leave_kept();
        }
        let switches = cx.document.switches();
        let has_switched = std::mem::replace(&mut self.seen_switches, switches) != switches;
        if self.kept.is_none() {
            self.follow_question(cx, transport, has_switched);
        }
        if let Some(answers) = self.partial.as_ref().and_then(|it| it.try_iter().last()) {
            self.answers = Some(answers);
        }
        match self.job.poll(Duration::ZERO).map_err(SessionError::from).and_then(Option::transpose)
        {
            Ok(None) => {}
            Ok(Some(answers)) => {
                if let Some(step) = answers.step.filter(|_| !transport.is_moving()) {
                    transport.seek_step(&mut cx.document, step);
                }
                (self.answers, self.partial) = (Some(answers), None);
            }
            Err(error) if error.is_cancelled() => self.problem = Some("Cancelled.".into()),
            Err(SessionError::Refused(why)) => self.problem = Some(why.into()),
            Err(error) => self.problem = Some(format!("The experiments stopped: {error}")),
        }
        self.pointing.poll(&mut cx.document, Duration::ZERO);
    }

    fn follow_question(
        &mut self,
        cx: &mut SessionContext,
        transport: &Transport,
        has_switched: bool,
    ) {
        let document = &cx.document;
        if has_switched {
            (self.asked, self.last_state) = (None, None);
        }
        let question = self.asked.clone().or_else(|| {
            let press = selected_press(document)?;
            Some(Question::Press { press, want: self.wants.get(&press.control).cloned() })
        });
        let question = question.filter(|_| {
            !document.is_loading && cx.sources.game().is_ok() && !cx.external.is_unsettled()
        });
        let last_state = question.as_ref().map(|it| it.last_state(document.branch()));
        // A run that grows in every frame would restart the work in every frame.
        let is_stale =
            self.last_state != last_state && (self.last_state.is_none() || !transport.is_moving());
        if question != self.question || is_stale {
            (self.question, self.last_state) = (question, last_state);
            self.restart(cx);
        }
    }

    /// The line that is kept has nothing more to show or to do.
    fn offers(&self, alternative: &Alternative) -> bool {
        let mut lines = self.answers.iter().flat_map(|answers| answers.report.answers());
        self.kept() != Some(alternative)
            && lines.any(|line| line.alternative.as_ref() == Some(alternative))
    }

    fn restart(&mut self, cx: &mut SessionContext) {
        (self.answers, self.problem, self.partial) = (None, None, None);
        self.job.cancel();
        self.pointing.point_at(cx, None, None);
        self.list += 1;
        let Some(question) = self.question.clone() else { return };
        let (mut sources, branch) = (cx.sources.clone(), cx.document.branch().clone());
        let ((sender, partial), baseline) = (mpsc::channel(), cx.baseline());
        self.partial = Some(partial);
        self.job.start(&cx.jobs, "Asking why", move |progress| {
            baseline.check(question.last_step(&branch), &progress.unreported())?;
            question.answer(&mut sources, &branch, progress, &|answers| _ = sender.send(answers))
        });
    }
}

impl Question {
    fn last_state(&self, branch: &Branch) -> StateId {
        branch.state_id(branch.lanes.exec_of(self.last_step(branch)))
    }

    fn last_step(&self, branch: &Branch) -> u64 {
        let (Self::Press { press: Press { step, .. }, .. } | Self::Condition { near: step, .. }) =
            self;
        step + 2 * reach(branch)
    }

    fn answer(
        &self,
        sources: &mut Sources,
        branch: &Branch,
        progress: &Progress,
        show: &dyn Fn(Answers),
    ) -> CommandResult<Answers> {
        match self {
            Self::Press { press, want } => {
                let game = sources.simulator(branch, branch.lanes.exec_of(press.step))?;
                let answers = |found: &Explanation| Answers {
                    report: found.report(branch),
                    timing: found.timing.clone(),
                    step: None,
                };
                let show = |found: &Explanation| show(answers(found));
                Ok(answers(&explain(game, branch, *press, want.as_ref(), progress, &show)?))
            }
            Self::Condition { condition, near, is_avoided } => {
                let query = Query::Condition(condition.clone());
                let mut find = |steps, direction| {
                    let found = query.find(branch, sources, steps, direction, progress);
                    found.map_err(|error| error.to_string())
                };
                let step = match find(1..=*near, Direction::Back)? {
                    None => find(near + 1..=u64::MAX, Direction::Forward)?,
                    found => found,
                };
                let Some(step) = step else {
                    let headline = format!("{condition} turns true in no step");
                    let report = Report { headline, ..Report::default() };
                    return Ok(Answers { report, ..Answers::default() });
                };
                let game = sources.simulator(branch, branch.lanes.exec_of(step))?;
                if *is_avoided {
                    let answers = |found: &Avoidance| Answers {
                        report: found.report(branch),
                        timing: None,
                        step: Some(step),
                    };
                    let show = |found: &Avoidance| show(answers(found));
                    return Ok(answers(&find_avoidance(
                        game, branch, condition, step, None, progress, &show,
                    )?));
                }
                let report = find_causes(game, branch, condition, step, progress)?.report(branch);
                Ok(Answers { report, timing: None, step: Some(step) })
            }
        }
    }
}

/// The selected edge, if it is a press that a step of the branch's line took.
fn selected_press(document: &Document) -> Option<Press> {
    let (selected, lanes) = (document.selected?, document.lanes());
    let edge = selected.get(document.branch()).filter(|edge| edge.kind == EdgeKind::Press)?;
    let EdgeOutcome::Taken(exec) = edge.outcome else { return None };
    let step = lanes.exec(exec).step.into();
    lanes.is_on_line(exec).then_some(Press { control: selected.control, step })
}
