#[path = "../examples/tag/network.rs"]
mod network;

use ggrs::{P2PSession, PlayerType, SessionBuilder, SessionState};

use self::network::Network;
use super::*;

struct Setup;

impl Config for Setup {
    type Input = u8;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The sum of all input.
    type State = u32;
    type Address = usize;
}

struct Peer {
    session: P2PSession<Setup>,
    capture: GgrsCapture,
    /// By step.
    states: Vec<u32>,
}

impl Peer {
    fn new(player: usize, network: &Network) -> Self {
        let session = SessionBuilder::new().add_player(PlayerType::Local, player).unwrap();
        let session = session.add_player(PlayerType::Remote(1 - player), 1 - player).unwrap();
        let session = session.start_p2p_session(network.socket(player)).unwrap();
        let capture = GgrsCapture::new(Capture::linked("sum", 60, link::Link::to("off")), &0);
        Self { session, capture, states: vec![0] }
    }

    fn advance(&mut self, player: usize) {
        self.session.add_local_input(player, (self.states.len() / 3) as u8).unwrap();
        for request in self.session.advance_frame().unwrap() {
            self.capture.before(&request);
            let state = *self.states.last().unwrap();
            match request {
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, Some(state), None),
                GgrsRequest::LoadGameState { frame, .. } => {
                    self.states.truncate(frame as usize + 1)
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    self.states.push(state + inputs.iter().map(|it| u32::from(it.0)).sum::<u32>());
                }
            }
            self.capture.after(self.states.last().unwrap());
        }
    }
}

#[test]
fn peers_agree_on_every_confirmed_step_whenever_they_poll() {
    let network = Network::default();
    let mut peers = [0, 1].map(|player| Peer::new(player, &network));
    while peers.iter().any(|peer| peer.states.len() < 100) {
        for (player, peer) in peers.iter_mut().enumerate() {
            if peer.session.current_state() == SessionState::Running {
                peer.advance(player);
            }
        }
        network.pass_frame();
        for peer in &mut peers {
            peer.session.poll_remote_clients();
            peer.capture.confirm_frame(peer.session.confirmed_frame());
            // Both players give the same input, so the true state is known.
            let step = peer.capture.confirmed as usize;
            let sum: u32 = (1..=step as u32).map(|step| 2 * (step / 3)).sum();
            assert_eq!(peer.states[step], sum, "step {step}");
        }
    }
    assert!(peers.iter().all(|peer| peer.capture.confirmed > 90));
}
