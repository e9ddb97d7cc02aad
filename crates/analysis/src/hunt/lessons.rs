//! Learns the roles of the fields from an attempt, and settles doubts by experiment.

use std::ops::ControlFlow;

use super::{
    attempt::Attempt,
    plan::PATIENCE_STEPS,
    saved::{Saved, View},
    search::Search,
};
use crate::experiment::ExperimentError;

const MAX_REPEAT_STEPS: u64 = 1_000;

impl<'a> Search<'a> {
    /// If the attempt changed a field that is in doubt, the same steps are played without input.
    pub(super) fn learn(
        &mut self,
        from: &Saved<'a>,
        attempt: &mut Attempt,
    ) -> Result<(), ExperimentError> {
        let (mut before, mut doubted) = (from.view.facts.clone(), None);
        self.fields.begin_attempt();
        // Those that were not read whole lack the fields that the last whole one was first to have.
        let mut unknown = Vec::new();
        for it in &mut attempt.sightings {
            unknown = it.new_fields.as_mut().map_or(unknown, std::mem::take);
            it.growth = self.fields.add(&mut it.view.facts, unknown.clone());
            if self.fields.learn(&before, &mut it.view.facts, it.view.step, it.way) {
                doubted = Some(it.segments);
            }
            before = it.view.facts.clone();
        }
        let is_affordable = !self.is_done() && self.steps_left() >= attempt.played.steps;
        let Some(doubted) = doubted.filter(|_| is_affordable) else { return Ok(()) };
        let (played, idle) = self.without_input(from, attempt, doubted)?;
        self.count(from, &played);
        let mut first = from.view.facts.clone();
        let new =
            from.start.look(|it| Ok(self.fields.read(&*it.state.shared_tree()?, &mut first)))?;
        self.fields.add(&mut first, new);
        let idle = Vec::from_iter(idle.into_iter().map(|(mut view, new)| {
            self.fields.add(&mut view.facts, new);
            view
        }));
        let whole = attempt.sightings.iter().filter(|it| it.new_fields.is_some());
        let views = [Vec::from_iter(whole.map(|it| &it.view)), Vec::from_iter(&idle)];
        // A death brings the two together again.
        let is_apart = views[0].iter().zip(&idle).scan(false, |was_apart, (a, b)| {
            *was_apart |= a.place.zip(b.place).is_none_or(|(a, b)| a.cells_to(&b) > 1.0);
            Some(*was_apart)
        });
        let is_apart = Vec::from_iter(is_apart);
        let [played, idle] = views.each_ref().map(|views| {
            Vec::from_iter([&first].into_iter().chain(views.iter().map(|it| &it.facts)))
        });
        self.fields.compare(&played, &idle, &is_apart);
        Ok(())
    }

    /// A count that the same input raises again and again is no progress, as one of deaths is not.
    pub(super) fn test_count(&mut self, from: &Saved<'a>) -> Result<(), ExperimentError> {
        let View { step, facts, .. } = &from.view;
        let count = self.fields.count_to_repeat(facts, *step).filter(|_| !self.is_done());
        let Some((id, since)) = count.filter(|(_, since)| step - since <= MAX_REPEAT_STEPS) else {
            return Ok(());
        };
        let mut input = self.input_after(from, self.steps_left());
        from.route.ending(step - since).iter().for_each(|it| input.hold(it.levels()[0], it.steps));
        input.hold(input.levels, PATIENCE_STEPS);
        let (last, mut after) = (input.segments.len(), facts.clone());
        let played = self.play(from, input.segments, &mut |count, report, _| {
            if count == last {
                self.fields.read(&*report.state.shared_tree()?, &mut after);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        self.count(from, &played);
        self.fields.note_repeat(id, [facts, &after]);
        Ok(())
    }
}
