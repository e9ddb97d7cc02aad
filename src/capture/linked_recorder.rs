//! Links a `Recorder`. The window may lack the game and may connect at any step, so it is sent a
//! capture, whatever the file holds.

use std::{any::Any, marker::PhantomData, time::Duration};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::Capture;
use crate::{
    Recorder,
    engine::{ActionSet, MAX_SEATS, SeatInput, TickInput},
    files::recording::StepListener,
    link::{Link, NewConfig, Request, StateToLoad, protocol::Note},
    sim::{
        Game, config,
        host::{Shown, scene_of},
        panics,
    },
};

struct RecorderLink<G: Game> {
    capture: Capture,
    config: G::Config,
    /// The step that the game is at, as the window numbers it.
    step: u64,
    /// The step of a state that was loaded, until the game plays on from it.
    loaded: Option<u64>,
}

impl<G: Game> Recorder<G> {
    /// A recorder that goes to a window and to no file. See [`with_link`](Self::with_link).
    pub fn linked(game: &G, config: &G::Config, link: Link) -> Self {
        Self::with_no_file().with_link(game, config, link)
    }

    /// Also sends each state to a window, whenever there is one. The window may send configs, and
    /// states too if the game sets [`Game::RESTORE`].
    #[must_use]
    pub fn with_link(mut self, game: &G, config: &G::Config, link: Link) -> Self {
        let link = if G::RESTORE.is_some() { link.loads_states() } else { link };
        let capture = Capture::linked(G::NAME, G::STEPS_PER_SECOND, link.takes_config(config));
        let (config, step) = (config.clone(), self.driver().steps());
        let mut link = RecorderLink { capture, config, step, loaded: None };
        link.add_state(game);
        self.listener = Some(Box::new(link));
        self
    }

    /// What to do in this frame: `Run`, `Step` or `Pause`. Call it once a frame, before any step.
    /// It first gives `game` any state or config that the window has sent, and records that.
    pub fn request(&mut self, game: &mut G) -> Request {
        let mut pace = Request::Run { speed: 1.0 };
        let Some(mut listener) = self.listener.take() else { return pace };
        let link: &mut RecorderLink<G> =
            (&mut *listener as &mut dyn Any).downcast_mut().expect("only a link listens");
        for request in link.capture.requests() {
            match request {
                Request::Load(state) => link.load(game, state),
                Request::Config(config) => link.reconfigure(self, game, config),
                other => pace = other,
            }
        }
        self.listener = Some(listener);
        pace
    }
}

impl<G: Game> RecorderLink<G> {
    fn add_state(&mut self, game: &G) {
        if !self.capture.is_idle() {
            *self.capture.scene() = scene_of(game).unwrap_or_default();
        }
        self.capture.step_at(self.step, &Shown(game));
    }

    fn load(&mut self, game: &mut G, state: StateToLoad) {
        let (Some(restore), step) = (G::RESTORE, state.step()) else { return };
        let loaded = state.read_by(|reader| {
            let saved = (restore.read)(reader).map_err(|error| error.to_string())?;
            // An edited value may be one that the game does not expect.
            let finish = std::panic::AssertUnwindSafe(|| (restore.finish)(saved, &self.config));
            std::panic::catch_unwind(finish).map_err(|panic| panics::describe(&*panic))
        });
        if let Some(loaded) = loaded {
            (*game, self.loaded) = (loaded, Some(step));
        }
    }

    fn reconfigure(&mut self, recorder: &mut Recorder<G>, game: &mut G, new: NewConfig) {
        let taken = new.read_by(|text| {
            let parsed: G::Config = config::parse(text).map_err(|error| error.to_string())?;
            G::check(&parsed)
                .map_err(|rejection| config::rejected(text, &rejection).to_string())?;
            let is_taken = recorder.reconfigure(game, &parsed);
            is_taken.then_some(parsed).ok_or("the game takes no new config while it runs".into())
        });
        taken.into_iter().for_each(|config| self.config = config);
    }
}

impl<G: Game> StepListener<G> for RecorderLink<G> {
    fn frame(&mut self, length: Duration) {
        self.capture.frame(length);
    }

    fn alpha(&mut self, alpha: f32) {
        self.capture.alpha(alpha);
    }

    fn step(&mut self, game: &G, input: &TickInput, events: &[G::Event]) {
        self.step += 1;
        if !self.capture.is_idle() {
            let is_used = |&seat: &usize| seat == 0 || *input.seat(seat) != SeatInput::default();
            for seat in (0..MAX_SEATS).filter(is_used) {
                self.capture.seat_input(seat, &NamedInput::<G>(input.seat(seat), PhantomData));
            }
            events.iter().for_each(|event| self.capture.event(event));
        }
        self.add_state(game);
    }

    fn rewind(&mut self, steps: u64) {
        self.step = self.step.saturating_sub(steps);
    }

    fn reconfigure(&mut self, config: &G::Config) {
        self.config = config.clone();
        Link::config_text(config)
            .into_iter()
            .for_each(|text| self.capture.add_note(Note::Config(text)));
    }

    fn take_load(&mut self) -> Option<u64> {
        let loaded = self.loaded.take()?;
        Some(std::mem::replace(&mut self.step, loaded).saturating_sub(loaded))
    }
}

/// A seat's actions and axes, under the names that the game gives them.
struct NamedInput<'a, G>(&'a SeatInput, PhantomData<G>);

impl<G: Game> Serialize for NamedInput<'_, G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let seat = self.0;
        let mut fields =
            serializer.serialize_struct("Input", G::Action::ALL.len() + G::AXES.len())?;
        for &action in G::Action::ALL {
            fields.serialize_field(action.name(), &(seat.held(action) || seat.pressed(action)))?;
        }
        G::AXES.iter().try_for_each(|axis| fields.serialize_field(axis.name, &axis.read(seat)))?;
        fields.end()
    }
}
