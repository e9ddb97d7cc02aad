//! Finds the first confirmed step at which linked peers differ, as their steps arrive.

use tickscope_analysis::difference::differing_steps;
use tickscope_format::{
    tree::Value,
    words::{abridged, grouped},
};
use tickscope_run::{branch::Branch, stored::StoredTrees, tree_diff::differences};

use super::LinkedGame;
use crate::session::{
    document::Document,
    notices::{Notices, Topic},
};

const MAX_FIELDS_NAMED: usize = 3;

#[derive(Default)]
pub struct PeerCheck {
    /// Every step with a lower number has been compared.
    next_step: u64,
    first_difference: Option<u64>,
    /// Of the peers' branches.
    names: Vec<String>,
    /// Peers that have gone, each with its last confirmed step, until the others have got as far.
    ended: Vec<(Branch, Option<u64>)>,
}

impl PeerCheck {
    pub fn note_ended(&mut self, game: &LinkedGame) {
        self.ended.push((game.branch().clone(), game.confirmed()));
    }

    pub fn update(&mut self, games: &[LinkedGame], document: &Document, notices: &mut Notices) {
        self.ended.retain(|(_, confirmed)| *confirmed >= Some(self.next_step));
        let ended = self.ended.iter().map(|(branch, confirmed)| (branch, *confirmed));
        let peers =
            Vec::from_iter(ended.chain(games.iter().map(|it| (it.branch(), it.confirmed()))));
        let ([(a, _), others @ ..], 2.., 1..) = (&peers[..], peers.len(), games.len()) else {
            return;
        };
        if self.ended.is_empty() {
            let indices = games.iter().filter_map(|game| game.index_in(document));
            self.names = indices.map(|index| document.run.branches[index].name.clone()).collect();
        }
        let confirmed = peers.iter().map(|(_, confirmed)| *confirmed).min().flatten();
        let Some(last) = confirmed.filter(|_| self.first_difference.is_none()) else { return };
        let found = others.iter().filter_map(|&(b, _)| {
            let steps = differing_steps([a, b], self.next_step..=last).next()?;
            Some((a.lanes.number_of(steps[0]), steps, b))
        });
        let found = found.min_by_key(|(number, ..)| *number);
        self.next_step = self.next_step.max(last.saturating_add(1));
        if let Some((number, steps, b)) = found {
            self.first_difference = Some(number);
            let text =
                format!("The peers differ at step {}, which both have confirmed", grouped(number));
            notices.raise(Topic::Desync, abridged(&format!("{text}{}.", fields_at(steps, [a, b]))));
        }
    }

    /// The ghost's own comparison would also mark a wrong prediction.
    pub fn difference_shown_in(&self, document: &Document) -> Option<Option<u64>> {
        let shown = [document.run.current(), document.chosen_ghost.as_ref()?];
        shown
            .iter()
            .all(|it| self.names.contains(&it.name))
            .then(|| self.first_difference.map(|number| document.lanes().step_near(number)))
    }
}

/// `: x is 1 and 2`, for the first few fields.
fn fields_at(steps: [u64; 2], branches: [&Branch; 2]) -> String {
    let [Some(a), Some(b)] = [0, 1]
        .map(|side| branches[side].results.stored_tree(branches[side].lanes.exec_of(steps[side])))
    else {
        return String::new();
    };
    let text = |value: Option<Value>| value.map_or("absent".into(), |value| value.to_string());
    let fields = differences(&a, &b, MAX_FIELDS_NAMED).into_iter();
    let fields = fields.map(|it| format!("{} is {} and {}", it.path, text(it.a), text(it.b)));
    format!(": {}", fields.collect::<Vec<_>>().join("; "))
}
