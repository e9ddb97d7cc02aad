//! The scores that a run has before the person writes one. None reads the state.

use tickscope_engine::sim::Role;
use tickscope_format::game::{ChannelInfo, GameInfo};
use tickscope_run::{
    branch::Branch,
    evaluate::declared_and_sent,
    expression::{Vocabulary, Wanted},
};

use super::{Reduction, Score};

const MAX_EVENT_KINDS: usize = 32;

impl Score {
    /// The best lap, or else the final distance, or else the first channel, with its result.
    pub fn headline(branch: &Branch) -> Option<(Self, f64)> {
        let game = &branch.info;
        let finals = [game.channel_with(Role::Distance), Some(0)].into_iter().flatten();
        let finals = finals.filter_map(|it| Self::of_channel(game, Reduction::Final, it));
        Self::best_lap(game).into_iter().chain(finals).find_map(|score| {
            let result = score.of_results(branch).ok()??;
            Some((score, result))
        })
    }

    /// All that make sense for this run, the headline first.
    pub fn built_in(branch: &Branch) -> Vec<Self> {
        let (game, names) = (&branch.info, declared_and_sent(branch));
        let counts = names.events.iter().take(MAX_EVENT_KINDS).filter_map(|kind| {
            let expression = names.read(&format!("event({kind:?})"), Wanted::Number).ok()?;
            Some(Self {
                name: format!("{kind} events"),
                ..Self::new(Reduction::Events, expression)
            })
        });
        let channels = (0..game.channels.len()).flat_map(|at| {
            [Reduction::Final, Reduction::Highest].map(|it| Self::of_channel(game, it, at))
        });
        let mut all = Vec::from_iter(
            Self::best_lap(game).into_iter().chain(counts).chain(channels.flatten()),
        );
        let headline = Self::headline(branch).map(|(score, _)| score);
        all.sort_by_key(|score| Some(score) != headline.as_ref());
        all
    }

    fn best_lap(game: &GameInfo) -> Option<Self> {
        let score = Self::of_channel(game, Reduction::BestLap, game.channel_with(Role::Lap)?)?;
        Some(Self { name: Reduction::BestLap.label().into(), unit: "s".into(), ..score })
    }

    fn of_channel(game: &GameInfo, reduction: Reduction, channel: usize) -> Option<Self> {
        let ChannelInfo { name, unit, .. } = game.channels.get(channel)?;
        let text = format!("channel({name:?})");
        let expression = Vocabulary::of_game(game).read(&text, Wanted::Number).ok()?;
        let name = format!("{} {name}", reduction.label());
        Some(Self { reduction, expression, name, unit: unit.clone() })
    }
}
