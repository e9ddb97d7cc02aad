//! The thread that finds the window and reads its orders. The game's thread only takes a lock here.

use std::{
    io::{self, BufReader, Write},
    mem,
    net::Shutdown,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::{self, Scope},
    time::Duration,
};

use tickscope_format::words::single_line;

use super::{Link, Sending};
use crate::link::{
    address::Address,
    outbox::Outbox,
    protocol::{Hello, Load, MAX_MESSAGE_BYTES, Note, Order, read_message},
    socket::Socket,
};

const RETRY_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_AFTER_REFUSAL: Duration = Duration::from_secs(5);
/// Over a network, a window that says nothing for this long is taken for dead.
const MAX_SILENCE: Duration = Duration::from_secs(5);
/// A game that ends waits at most this long for the window to take its last steps.
const MAX_WAIT_AT_END: Duration = Duration::from_secs(1);
/// The writer thread polls, because waking it would cost the game's thread a system call.
const POLL_INTERVAL: Duration = Duration::from_millis(3);
const POLL_INTERVAL_WITH_NO_WINDOW: Duration = Duration::from_millis(100);

pub struct Client {
    hello: Hello,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    orders: Orders,
    /// The step that was meant to follow a failed load may still be on its way.
    skips_steps: bool,
    /// Answers to requests, which must reach the writer thread in order with the steps.
    notes: Vec<Note>,
    /// Set while steps should be sent. Each connection has its own.
    outbox: Option<Arc<Outbox>>,
    socket: Option<Arc<Socket>>,
    is_accepted: bool,
    is_closed: bool,
    has_ended: bool,
}

/// What the window wants. A later order replaces an earlier one, so this cannot grow.
#[derive(Default)]
pub(super) struct Orders {
    pub pace: Pace,
    pub load: Option<Load>,
    pub config: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Pace {
    Running { speed: f64 },
    Paused { steps_due: u32 },
}

impl Default for Pace {
    fn default() -> Self {
        Self::Running { speed: 1.0 }
    }
}

const PAUSED: Pace = Pace::Paused { steps_due: 0 };

impl Client {
    pub fn start(link: &Link, name: &str) -> Arc<Self> {
        let token = match &link.address {
            Address::Tcp { token, .. } => token.clone(),
            _ => String::new(),
        };
        let (loads_states, takes_config) = (link.loads_states, link.config.is_some());
        let hello = Hello { token, name: name.into(), loads_states, takes_config };
        // The first steps are kept during the first attempt, so that an open window gets step 0.
        let state = Mutex::new(State { outbox: Some(Arc::default()), ..State::default() });
        let client = Arc::new(Self { hello, state, changed: Condvar::new() });
        let (shared, address) = (client.clone(), link.address.clone());
        let thread = thread::Builder::new().name("link".into());
        if address == Address::Off || thread.spawn(move || shared.run(&address)).is_err() {
            *client.state() = State { has_ended: true, ..State::default() };
        }
        client
    }

    pub fn is_accepted(&self) -> bool {
        self.state().is_accepted
    }

    pub fn is_sending(&self) -> bool {
        self.state().outbox.is_some()
    }

    /// The orders for this frame, which has at most one step due.
    pub(super) fn take_orders(&self) -> Orders {
        let orders = &mut self.state().orders;
        let pace = match &mut orders.pace {
            // No step may follow a load until it is known to have worked.
            _ if orders.load.is_some() => PAUSED,
            Pace::Paused { steps_due: steps_due @ 1.. } => {
                *steps_due -= 1;
                Pace::Paused { steps_due: 1 }
            }
            other => *other,
        };
        Orders { pace, load: orders.load.take(), config: orders.config.take() }
    }

    /// The answers since the last call.
    pub fn take_notes(&self) -> Vec<Note> {
        mem::take(&mut self.state().notes)
    }

    pub fn add_note(&self, note: Note) {
        let mut state = self.state();
        if state.is_accepted && matches!(note, Note::LoadFailed(_)) {
            (state.orders.pace, state.skips_steps) = (PAUSED, true);
        }
        state.notes.push(note);
    }

    /// Set while steps should be sent.
    pub fn sending(&self) -> Option<Sending> {
        self.state().outbox.clone().map(Sending)
    }

    /// How long the writer thread may wait before its next round.
    pub fn poll_interval(&self) -> Duration {
        if self.is_sending() { POLL_INTERVAL } else { POLL_INTERVAL_WITH_NO_WINDOW }
    }

    /// The game goes on, and has no call that would return this error.
    pub fn report_end(error: &io::Error) {
        _ = writeln!(io::stderr(), "tickscope: the link has ended: {error}");
    }

    /// Ends the link for good, once the window has what was sent or the wait is over.
    pub fn close(&self) {
        let mut state = self.state();
        (state.is_closed, state.orders) = (true, Orders::default());
        self.changed.notify_all();
        if let Some(outbox) = &state.outbox {
            outbox.close();
            let waited =
                self.changed.wait_timeout_while(state, MAX_WAIT_AT_END, |it| !it.has_ended);
            (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
        state.socket.iter().for_each(|socket| socket.shutdown(Shutdown::Both));
    }

    fn run(&self, address: &Address) {
        let mut reported = String::new();
        loop {
            let ended = Socket::connect(address).and_then(|socket| self.talk(Arc::new(socket)));
            let problem = ended.err().filter(is_worth_reporting).map(|error| error.to_string());
            let wait = if problem.is_some() { RETRY_AFTER_REFUSAL } else { RETRY_INTERVAL };
            if let Some(problem) = problem.filter(|problem| *problem != reported) {
                _ = writeln!(io::stderr(), "tickscope: not linked: {}", single_line(&problem));
                reported = problem;
            }
            // This also lets a paused game go.
            let mut state = self.state();
            let (notes, is_closed) = (mem::take(&mut state.notes), state.is_closed);
            *state = State { notes, is_closed, ..State::default() };
            let waited = self.changed.wait_timeout_while(state, wait, |state| !state.is_closed);
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if state.is_closed {
                state.has_ended = true;
                return self.changed.notify_all();
            }
        }
    }

    fn talk(&self, socket: Arc<Socket>) -> io::Result<()> {
        socket.set_read_timeout(socket.is_tcp().then_some(MAX_SILENCE))?;
        (&*socket).write_all(&self.hello.to_bytes())?;
        self.state().socket = Some(socket.clone());
        thread::scope(|scope| {
            let ended = self.read_orders(&socket, scope);
            socket.shutdown(Shutdown::Both);
            self.sending().iter().for_each(|sending| sending.0.close());
            ended
        })
    }

    fn read_orders<'a>(&self, socket: &'a Socket, scope: &'a Scope<'a, '_>) -> io::Result<()> {
        let mut source = BufReader::new(socket);
        loop {
            let (order, _) = read_message(&mut source, MAX_MESSAGE_BYTES)?;
            let mut state = self.state();
            match order {
                Order::Refused(why) => {
                    return Err(io::Error::other(format!("the window refused this game: {why}")));
                }
                _ if state.is_closed && state.outbox.is_none() => return Ok(()),
                // The window is busy with another run, and may never take this game.
                Order::Ping if !state.is_accepted => state.outbox = None,
                _ if !mem::replace(&mut state.is_accepted, true) => {
                    let outbox = state.outbox.get_or_insert_default().clone();
                    thread::Builder::new().name("link sender".into()).spawn_scoped(
                        scope,
                        move || {
                            // The reader reports a failure, since it may first find a refusal.
                            _ = outbox.write_to(socket, None);
                            socket.shutdown(Shutdown::Write);
                        },
                    )?;
                }
                _ => {}
            }
            state.add(order, &self.hello);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn add(&mut self, order: Order, hello: &Hello) {
        self.skips_steps &= !matches!(order, Order::Pause | Order::Run { .. } | Order::Load(_));
        let is_skipped = self.skips_steps && matches!(order, Order::Step);
        if !self.is_closed && !is_skipped {
            self.orders.add(order, hello);
        }
    }
}

impl Orders {
    fn add(&mut self, order: Order, hello: &Hello) {
        match (order, self.pace) {
            (Order::Run { speed }, _) if !speed.is_nan() => {
                self.pace = Pace::Running { speed: speed.clamp(1.0 / 16.0, 16.0) };
            }
            (Order::Pause, _) => self.pace = PAUSED,
            (Order::Step, Pace::Running { .. }) => self.pace = Pace::Paused { steps_due: 1 },
            (Order::Step, Pace::Paused { steps_due }) => {
                self.pace = Pace::Paused { steps_due: steps_due.saturating_add(1) };
            }
            (Order::Load(load), _) if hello.loads_states => {
                (self.load, self.pace) = (Some(load), PAUSED);
            }
            (Order::Config(text), _) if hello.takes_config => self.config = Some(text),
            _ => {}
        }
    }
}

/// It is normal for there to be no window, and for one to go away.
fn is_worth_reporting(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, InvalidInput, Other, PermissionDenied};
    matches!(error.kind(), InvalidData | InvalidInput | Other | PermissionDenied)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_arrives_after_its_load_has_failed_does_not_run() {
        let (token, name) = Default::default();
        let hello = Hello { token, name, loads_states: true, takes_config: false };
        let state = Mutex::new(State { is_accepted: true, ..State::default() });
        let client = Client { hello, state, changed: Condvar::new() };
        let steps_after = |order| {
            client.state().add(order, &client.hello);
            matches!(client.take_orders().pace, Pace::Paused { steps_due: 1 })
        };
        client.add_note(Note::LoadFailed("no".into()));
        assert_eq!([Order::Step, Order::Pause, Order::Step].map(steps_after), [false, false, true]);
    }
}
