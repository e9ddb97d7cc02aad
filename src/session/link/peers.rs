//! Finds the first confirmed step at which linked peers differ, as their steps arrive.

use super::LinkedGame;
use crate::{
    history::branch::Branch,
    session::{
        document::Document,
        notices::{Notices, Topic},
    },
    sim::tree::{Value, differences},
    words::{abridged, grouped},
};

const MAX_FIELDS_NAMED: usize = 3;

#[derive(Default)]
pub struct PeerCheck {
    /// Every step before this one has been compared.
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
        let found = (self.next_step..=last).find_map(|step| {
            let differs = |b: &&Branch| {
                a.has_step(step) && b.has_step(step) && a.hash_at(step) != b.hash_at(step)
            };
            others.iter().map(|(b, _)| *b).find(differs).map(|b| (step, b))
        });
        self.next_step = self.next_step.max(last + 1);
        if let Some((step, b)) = found {
            self.first_difference = Some(step);
            let text =
                format!("The peers differ at step {}, which both have confirmed", grouped(step));
            notices.raise(Topic::Desync, abridged(&format!("{text}{}.", fields_at(step, [a, b]))));
        }
    }

    /// The ghost's own comparison would also mark a wrong prediction.
    pub fn difference_shown_in(&self, document: &Document) -> Option<Option<u64>> {
        let shown = [document.run.current(), document.baseline.as_ref()?];
        shown.iter().all(|it| self.names.contains(&it.name)).then_some(self.first_difference)
    }
}

/// `: x is 1 and 2`, for the first few fields.
fn fields_at(step: u64, branches: [&Branch; 2]) -> String {
    let [Some(a), Some(b)] = branches.map(|it| it.results.stored_tree(it.lanes.exec_of(step)))
    else {
        return String::new();
    };
    let text = |value: Option<Value>| value.map_or("absent".into(), |value| value.to_string());
    let fields = differences(&a, &b, MAX_FIELDS_NAMED).into_iter();
    let fields = fields.map(|it| format!("{} is {} and {}", it.path, text(it.a), text(it.b)));
    format!(": {}", fields.collect::<Vec<_>>().join("; "))
}
