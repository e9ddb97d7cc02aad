//! Two peers play tag over a slow network, with no window, and each writes a capture.
//!
//! ```sh
//! cargo run --example tag -- a.tick b.tick
//! tickscope a.tick
//! tickscope diff a.tick b.tick
//! ```
//!
//! With `--live` in place of the files, both play in real time and link to a Tickscope window.
//! `--live --desync` gives one of them a bug.

mod network;
#[cfg(test)]
mod tests;

use std::{error::Error, path::Path, time::Duration};

use ggrs::{GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};
use tickscope::sim::{Paint, Scene};
use tickscope_ggrs::{
    Capture, GgrsCapture,
    link::{Link, Request},
};

use self::network::Network;

const LAST_FRAME: i32 = 120;
const DESYNC_FRAME: i32 = 100;
const FRAME_LENGTH: Duration = Duration::from_nanos(16_666_667);

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Setup;

impl ggrs::Config for Setup {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Tag;
    type Address = usize;
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Input {
    left: bool,
    right: bool,
}

#[derive(Clone, Serialize)]
struct Tag {
    x: [i32; 2],
    touches: u32,
}

impl Tag {
    const START: Self = Self { x: [-40, 40], touches: 0 };

    /// Returns whether the players have just met.
    fn advance(&mut self, inputs: impl Iterator<Item = Input>) -> bool {
        let was_touching = self.is_touching();
        for (x, input) in self.x.iter_mut().zip(inputs) {
            *x += i32::from(input.right) - i32::from(input.left);
        }
        let has_met = self.is_touching() && !was_touching;
        self.touches += u32::from(has_met);
        has_met
    }

    fn is_touching(&self) -> bool {
        self.x[0].abs_diff(self.x[1]) <= 10
    }

    fn draw(&self, scene: &mut Scene) {
        scene.look_at([0.0, 10.0], [140.0, 60.0]);
        scene.rect([0.0, -6.0], [130.0, 2.0], Paint::Solid);
        for (player, paint) in [Paint::Player, Paint::Mover].into_iter().enumerate() {
            let center = [self.x[player] as f32, 0.0];
            scene.of(format_args!("x[{player}]"), |scene| scene.circle(center, 5.0, paint));
        }
    }
}

/// Player 1 stops just out of reach, so the other peer predicts a touch that never happens.
fn scripted_input(player: usize, frame: i32) -> Input {
    match (player, frame) {
        (0, 10..50) | (1, 90..100) => Input { right: true, left: false },
        (1, 30..58 | 70..75) => Input { left: true, right: false },
        _ => Input::default(),
    }
}

struct Peer {
    player: usize,
    session: P2PSession<Setup>,
    game: Tag,
    capture: GgrsCapture,
    has_bug: bool,
}

impl Peer {
    fn new(player: usize, network: &Network, mut capture: Capture) -> Outcome<Self> {
        let session = SessionBuilder::new()
            .add_player(PlayerType::Local, player)?
            .add_player(PlayerType::Remote(1 - player), 1 - player)?
            .start_p2p_session(network.socket(player))?;
        let game = Tag::START;
        game.draw(capture.scene());
        Ok(Self {
            player,
            session,
            capture: GgrsCapture::new(capture, &game),
            game,
            has_bug: false,
        })
    }

    fn run_frame(&mut self) -> Outcome {
        self.session.poll_remote_clients();
        let frame = self.session.current_frame();
        let is_paused = self.capture.requests().any(|request| matches!(request, Request::Pause));
        if is_paused || self.session.current_state() != SessionState::Running || frame == LAST_FRAME
        {
            return Ok(());
        }
        self.session.add_local_input(self.player, scripted_input(self.player, frame))?;
        self.capture.frame(FRAME_LENGTH);
        for request in self.session.advance_frame()? {
            self.capture.before(&request);
            self.handle(request);
            self.capture.after(&self.game);
        }
        self.capture.confirm_frame(self.session.confirmed_frame());
        Ok(())
    }

    fn handle(&mut self, request: GgrsRequest<Setup>) {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(self.game.clone()), None);
            }
            GgrsRequest::LoadGameState { cell, .. } => {
                self.game = cell.load().expect("every save has a state");
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                if self.game.advance(inputs.into_iter().map(|(input, _)| input)) {
                    self.capture.event("Touched");
                }
                if self.has_bug && self.session.current_frame() == DESYNC_FRAME {
                    self.game.x[0] += 1;
                }
                self.game.draw(self.capture.scene());
            }
        }
    }
}

fn play(paths: [&Path; 2]) -> Outcome {
    play_with(paths.map(|path| Capture::create(path, "tag", 60)), Duration::ZERO, false)
}

fn play_with([a, b]: [Capture; 2], wait_per_frame: Duration, has_bug: bool) -> Outcome {
    let network = Network::default();
    let mut peers = [Peer::new(0, &network, a)?, Peer { has_bug, ..Peer::new(1, &network, b)? }];
    while peers.iter().any(|peer| peer.session.current_frame() < LAST_FRAME) {
        peers.iter_mut().try_for_each(Peer::run_frame)?;
        network.pass_frame();
        std::thread::sleep(wait_per_frame);
    }
    Ok(peers.into_iter().try_for_each(|peer| peer.capture.finish())?)
}

fn main() -> Outcome {
    match Vec::from_iter(std::env::args_os().skip(1)).as_slice() {
        [live, rest @ ..] if live == "--live" => {
            let captures = [(); 2].map(|()| Capture::linked("tag", 60, Link::new()));
            play_with(captures, FRAME_LENGTH, rest == ["--desync"])
        }
        [a, b] => play([a.as_ref(), b.as_ref()]),
        _ => Err("usage: tag A.tick B.tick, or tag --live [--desync]".into()),
    }
}
