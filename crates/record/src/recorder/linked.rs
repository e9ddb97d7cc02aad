//! The part of a recorder that takes a window's requests.

use tickscope_engine::sim::Game;
use tickscope_format::config;

use super::{
    Recorder,
    chunk::{KeptStates, LinkedLoad},
    link_state::RecorderLink,
    recording::Recording,
    run_sender::RunSender,
};
use crate::link::{Link, NewConfig, Request, game::Client, protocol::Note};

impl<G: Game> Recorder<G> {
    /// [`linked_with_seed`](Self::linked_with_seed), for a game that started with the seed 0.
    pub fn linked(game: &G, config: &G::Config, link: Link) -> Self {
        Self::linked_with_seed(game, config, 0, link)
    }

    /// A recorder that goes to a window, and keeps its run in a temporary file with no name. See
    /// [`with_link`](Self::with_link).
    pub fn linked_with_seed(game: &G, config: &G::Config, seed: u64, link: Link) -> Self {
        let begun =
            (!link.is_off()).then(|| Recording::begin(None, game, config, seed, KeptStates::Few));
        let begun = begun.transpose().inspect_err(Client::report_end);
        Self::of(begun.unwrap_or(None)).with_link(game, config, link)
    }

    /// Also sends the run to a window, whenever there is one: all of it from step 0, and each state
    /// from then on. The window may send configs, and states too if the game sets [`Game::RESTORE`].
    #[must_use]
    pub fn with_link(mut self, game: &G, config: &G::Config, link: Link) -> Self {
        if let Some(writer) = self.writer.as_mut().filter(|_| !link.is_off()) {
            let link = if G::RESTORE.is_some() { link.loads_states() } else { link };
            let client = Client::start(&link.takes_config(config), G::NAME);
            writer.add_link(game, RunSender::new(client.clone()));
            self.link = Some(RecorderLink { client, config: config.clone(), loaded: None });
        }
        self
    }

    /// What to do in this frame: `Run`, `Step` or `Pause`. Call it once a frame, before any step.
    /// It first gives `game` any state or config that the window has sent, and records that.
    pub fn request(&mut self, game: &mut G) -> Request {
        let mut pace = Request::Run { speed: 1.0 };
        for request in
            self.link.as_ref().map(|link| link.client.requests()).into_iter().flatten().flatten()
        {
            match request {
                Request::Load(state) => _ = self.link.as_ref().map(|link| link.load(game, state)),
                Request::Config(config) => self.take_config(game, config),
                other => pace = other,
            }
        }
        if let (Some(link), Some(writer)) = (&mut self.link, &mut self.writer) {
            for note in link.client.take_notes() {
                match note {
                    Note::Continued { id, step } => {
                        let connection =
                            link.client.sending().map(|it| it.id()).unwrap_or_default();
                        link.loaded = Some(LinkedLoad { connection, id, step });
                    }
                    other => writer.add_note(other),
                }
            }
        }
        pace
    }

    /// Scrubbing loads many states, so only the one that is played on from enters the log.
    pub(super) fn add_load(&mut self, game: &G) {
        let Some(load) = self.link.as_mut().and_then(|link| link.loaded.take()) else { return };
        // This also keeps the load from being the log's first entry, which would replace step 0.
        self.clear();
        self.rewind_and_forget(load.step.min(self.driver.steps()));
        if let Some(writer) = &mut self.writer {
            writer.add_load(game, load, self.driver.steps());
        }
    }

    fn take_config(&mut self, game: &mut G, new: NewConfig) {
        new.read_by(|text| {
            let parsed = config::parse_checked::<G>(text).map_err(|error| error.to_string())?;
            let is_taken = self.reconfigure_as(game, &parsed, Some(text));
            is_taken.then_some(()).ok_or("the game takes no new config while it runs".into())
        });
    }
}
