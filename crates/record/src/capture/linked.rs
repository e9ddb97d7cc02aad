//! The part of a capture that talks to a window.

use std::path::Path;

use super::{Capture, link_state::LinkState, message::Message, writer::Storage};
use crate::link::{
    Link, Request,
    game::{Client, StepSender},
    protocol::Note,
};

impl Capture {
    /// Starts a capture that goes to a window and to no file. While there is no window, it copies nothing.
    pub fn linked(name: &str, steps_per_second: u32, link: Link) -> Self {
        Self::start(Path::new(name), name, steps_per_second, Storage::None).with_link(link)
    }

    /// Also sends the steps to a window, whenever there is one. A window that falls behind gets a
    /// gap, and never holds up the game or its file.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        let LinkState { name, steps_per_second, client, .. } = &mut self.link;
        let client = client.insert(Client::start(&link, name)).clone();
        if !link.is_off() {
            let sender = StepSender::new(client, link, name, *steps_per_second);
            self.writer.queue.push(Message::Link(Box::new(sender)));
        }
        self.link.update_idle();
        self
    }

    /// What to do in this frame. Call it once a frame, before [`frame`](Self::frame) and any step.
    /// It never waits.
    pub fn requests(&mut self) -> impl Iterator<Item = Request> + use<> {
        self.pass_on_notes();
        if self.extras.is_none() {
            self.link.update_idle();
        }
        let requests = match &self.link.client {
            Some(client) => client.requests(),
            None => [None, None, Some(Request::Run { speed: 1.0 })],
        };
        self.link.is_paused = matches!(requests, [.., Some(Request::Pause)]);
        requests.into_iter().flatten()
    }

    /// Says that no rollback will replace this step or an earlier one. The window compares two
    /// linked peers up to there. Without it, a step that is not [`predicted`](Self::predicted)
    /// counts as confirmed.
    pub fn confirm(&mut self, step: u64) {
        if self.link.client.is_some() && !self.is_idle() {
            self.writer.queue.push(Message::Confirmed(step));
        }
    }

    /// Whether a window has taken this game.
    pub fn is_linked(&self) -> bool {
        self.link.client.as_ref().is_some_and(|client| client.is_accepted())
    }

    /// Whether the next step would go nowhere, because there is no file and no window. The step must
    /// still be added, so that it is counted, but any value will do as its state.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.link.is_idle
    }

    /// Steps are counted here, since the writer thread does not see those of an idle capture.
    pub(super) fn number_step(&mut self, number: Option<u64>) -> u64 {
        self.pass_on_notes();
        if let Some(step) = self.link.loaded.take() {
            self.log(format_args!("the debugger loaded step {step}"));
        }
        let number = number.unwrap_or(self.link.next_step);
        self.link.next_step = number.saturating_add(1);
        number
    }

    fn pass_on_notes(&mut self) {
        for note in self.link.client.iter().flat_map(|client| client.take_notes()) {
            if let Note::Continued { step, .. } = note {
                (self.link.next_step, self.link.loaded) = (step.saturating_add(1), Some(step));
            }
            self.writer.queue.push(Message::LinkNote(Box::new(note)));
        }
    }
}
