//! The window's end of a link with no window, for the adapters' tests.

use std::{error::Error, io, path::Path, sync::Arc, time::Duration};

use tickscope_external::link::{
    Arrival, Connection, LinkFolder, Listener, ListenerEvent, StreamBranch,
};
use tickscope_format::tree::Value;
use tickscope_record::link::protocol::{Load, Note, Order};
use tickscope_run::{branch::Branch, cursor::Cursor, stored::StoredTrees};

/// Takes the first game that links, and keeps one branch of it.
pub struct WindowStandIn {
    /// Why the game last refused a state.
    pub load_error: Option<String>,
    listener: Option<Listener>,
    connection: Option<Connection>,
    stream: Option<StreamBranch>,
}

impl WindowStandIn {
    /// `folder` is what the game's `Link::to` is given.
    pub fn listen(folder: &Path) -> io::Result<Self> {
        let listener = Listener::start(Some(LinkFolder::inside(folder)), None, Arc::new(|| {}))?;
        Ok(Self { load_error: None, listener: Some(listener), connection: None, stream: None })
    }

    /// Takes in what has arrived.
    pub fn poll(&mut self) -> Result<(), Box<dyn Error>> {
        if let Some(ListenerEvent::Game(connection)) =
            self.listener.as_ref().and_then(Listener::next)
        {
            self.connection = Some(connection);
            self.run(1.0);
        }
        while let Some(Arrival::Update(update)) =
            self.connection.as_ref().and_then(|it| it.next(Duration::ZERO))
        {
            let Some(stream) = &mut self.stream else {
                self.stream = Some(StreamBranch::start(update, None)?);
                continue;
            };
            for note in &update.notes {
                match note {
                    &Note::Continued { step, .. } => {
                        let lanes = &stream.branch().lanes;
                        let cursor = Cursor::on_step(lanes, lanes.step_near(step));
                        stream.continue_from(cursor.branch_so_far(stream.branch()));
                    }
                    Note::LoadFailed(why) => self.load_error = Some(why.clone()),
                    _ => {}
                }
            }
            stream.append(&update.notes, update.chunks)?;
        }
        Ok(())
    }

    /// The number of the last step that has arrived. A game may link some steps late.
    pub fn steps(&self) -> u64 {
        self.stream.as_ref().map_or(0, |stream| stream.branch().lanes.last_number())
    }

    /// The state after a step that has arrived.
    pub fn state(&self, step: u64) -> serde_json::Value {
        serde_json::to_value(self.tree(step)).expect("a tree has a JSON form")
    }

    /// Lets the game run at this speed.
    pub fn run(&self, speed: f64) {
        self.send(&Order::Run { speed });
    }

    /// Pauses the game.
    pub fn pause(&self) {
        self.send(&Order::Pause);
    }

    /// Asks for one step.
    pub fn step(&self) {
        self.send(&Order::Step);
    }

    /// Sends the state of a step. `edit` is a path, and the value to put there.
    pub fn load(&self, step: u64, edit: Option<(&str, &str)>) {
        let edit = edit.map(|(path, value)| (path.into(), value.into()));
        self.send(&Order::Load(Load { id: 0, step, tree: self.tree(step).to_bytes(), edit }));
    }

    /// Goes away, as a window that is closed does.
    pub fn disconnect(&mut self) {
        (self.listener, self.connection) = (None, None);
    }

    fn tree(&self, step: u64) -> Value {
        let Branch { results, lanes, .. } =
            self.stream.as_ref().expect("a game has linked").branch();
        let exec = lanes.step_numbered(step).map(|step| lanes.exec_of(step));
        exec.and_then(|exec| results.stored_tree(exec)).expect("the step has arrived")
    }

    fn send(&self, order: &Order) {
        self.connection.as_ref().expect("a game has linked").send(order).expect("it is small");
    }
}
