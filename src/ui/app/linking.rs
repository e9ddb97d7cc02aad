//! Listening for games, and reading a log from standard input.

use std::{io, net::SocketAddr, time::Duration};

use egui::Context;
use tickscope_external::link::{Address, Arrival, Connection, LinkFolder, Listener};

use super::{App, files::Exit};
use crate::session::{CommandResult, Lobby, Session, SessionFactory};

/// A hidden window draws no frames, but must still ask a game in lockstep for each step.
const LOCKSTEP_INTERVAL: Duration = Duration::from_millis(4);

impl App {
    /// `address` gives the folder of the local socket.
    pub(in crate::ui) fn listen(
        &mut self,
        address: Address,
        tcp: Option<SocketAddr>,
        takes_any_game: bool,
    ) -> io::Result<()> {
        let folder = match address {
            Address::Off => None,
            Address::Local(folder) => Some(folder),
            // That is meant for a game.
            Address::Tcp { .. } => LinkFolder::of_user(),
        };
        let listener = Listener::start(folder, tcp, self.factory.wake.clone())?;
        self.lobby = Some(Lobby::new(listener, takes_any_game));
        Ok(())
    }

    pub(super) fn update_link(&mut self, ctx: &Context) {
        self.session.poll_link();
        let lobby = self.lobby.as_mut().filter(|_| self.file_jobs.question.is_none());
        if let Some(session) = lobby.and_then(|lobby| lobby.poll(&mut self.session, &self.factory))
        {
            self.leave_run(ctx, Exit::Open(session.into()));
        }
        if self.session.transport.is_live() && self.session.transport.is_lockstep {
            ctx.request_repaint_after(LOCKSTEP_INTERVAL);
        }
    }
}

/// Waits for the first step, or with `waits_for_end` for the last.
pub fn open_standard_input(
    factory: &SessionFactory,
    waits_for_end: bool,
) -> CommandResult<Session> {
    let failed = |cause: &dyn std::fmt::Display| format!("standard input: {cause}");
    let connection =
        Connection::of_log(io::stdin(), factory.wake.clone()).map_err(|it| failed(&it))?;
    let mut session = match connection.next(Duration::MAX) {
        Some(Arrival::Update(first)) => factory.linked(connection, first)?,
        Some(Arrival::Ended(Err(why))) => return Err(failed(&why).into()),
        _ => return Err(failed(&"no line is a step: one JSON object on a line of its own").into()),
    };
    while waits_for_end && session.context.link.is_connected() {
        session.poll_link();
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(session)
}
