//! One game, or standard input: a thread that reads its updates, and one that writes its orders.

use std::{
    io::{self, BufRead, BufReader, Read},
    net::Shutdown,
    sync::{
        Arc, Weak,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::Duration,
};

use tickscope_format::tree::WORKER_STACK_BYTES;
use tickscope_record::link::{
    outbox::Outbox,
    protocol::{Hello, MAX_MESSAGE_BYTES, Order},
    socket::Socket,
};
use tickscope_run::job::Wake;

use super::{decoder::read_updates, handshake::Encoding, update::Update};

pub const READ_BUFFER_BYTES: usize = 64 << 10;
/// With this many waiting, reading stops, and the game soon leaves steps out.
const MAX_UPDATES_WAITING: usize = 32;
/// A connection that is dropped still writes this much, which is enough for a refusal.
const MAX_LAST_BYTES: usize = 4096;

const RESET: &str = "it closed its link with requests unread, so its last steps may be missing";

pub enum Arrival {
    Update(Update),
    /// The error says what was wrong with what it sent.
    Ended(Result<(), String>),
}

pub struct Connection {
    pub hello: Hello,
    arrivals: Receiver<Arrival>,
    /// Standard input takes no orders.
    orders: Option<OrderWriter>,
    reader: Weak<()>,
}

struct OrderWriter {
    outbox: Arc<Outbox>,
    socket: Arc<Socket>,
    encoding: Encoding,
}

/// The end of a connection that its reading thread holds.
pub struct UpdateReader {
    arrivals: SyncSender<Arrival>,
    encoding: Encoding,
    wake: Wake,
    is_open: Arc<()>,
}

impl Connection {
    /// The caller goes on to read the socket with the reader.
    pub(super) fn of_socket(
        socket: Arc<Socket>,
        hello: Hello,
        encoding: Encoding,
        wake: Wake,
    ) -> io::Result<(Self, UpdateReader)> {
        let (outbox, ping) = (Arc::new(Outbox::default()), encoding.encode(&Order::Ping));
        // A script that sends its log and closes loses the end of it if a request is unread. A game
        // runs until it is told otherwise, so it can wait for that one.
        outbox.hold(encoding != Encoding::Binary);
        let orders = OrderWriter { outbox: outbox.clone(), socket: socket.clone(), encoding };
        thread::Builder::new().name("link orders".into()).spawn(move || {
            // After a failure the reader ends by itself, once it has read all that arrived.
            if outbox.write_to(&*socket, Some(&ping)).is_ok() {
                socket.shutdown(Shutdown::Both);
            }
        })?;
        let encoding = orders.encoding.clone();
        Ok(Self::new(hello, Some(orders), encoding, wake))
    }

    /// A log in JSON Lines from a pipe.
    pub fn of_log(source: impl Read + Send + 'static, wake: Wake) -> io::Result<Self> {
        let encoding = Encoding::JsonLines(Vec::new());
        let (connection, reader) = Self::new(Hello::default(), None, encoding, wake);
        let thread = thread::Builder::new().name("link log".into()).stack_size(WORKER_STACK_BYTES);
        thread.spawn(move || reader.read(BufReader::with_capacity(READ_BUFFER_BYTES, source)))?;
        Ok(connection)
    }

    fn new(
        hello: Hello,
        orders: Option<OrderWriter>,
        encoding: Encoding,
        wake: Wake,
    ) -> (Self, UpdateReader) {
        let (sender, arrivals) = mpsc::sync_channel(MAX_UPDATES_WAITING);
        let reader = UpdateReader { arrivals: sender, encoding, wake, is_open: Arc::new(()) };
        (Self { hello, arrivals, orders, reader: Arc::downgrade(&reader.is_open) }, reader)
    }

    pub fn takes_orders(&self) -> bool {
        self.orders.is_some()
    }

    pub fn is_json(&self) -> bool {
        self.orders.as_ref().is_none_or(|orders| orders.encoding != Encoding::Binary)
    }

    /// False once nothing more will be read. Updates may still be waiting.
    pub fn is_open(&self) -> bool {
        self.reader.strong_count() > 0
    }

    /// Do not call it again after `Ended`.
    pub fn next(&self, wait: Duration) -> Option<Arrival> {
        match self.arrivals.recv_timeout(wait) {
            Ok(arrival) => Some(arrival),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            Err(_) => Some(Arrival::Ended(Err("the thread that read it has failed".into()))),
        }
    }

    /// It never waits. A state that has not been written yet is replaced by a newer one.
    pub fn send(&self, order: &Order) -> Result<(), &'static str> {
        let Some(OrderWriter { outbox, encoding, .. }) = &self.orders else { return Ok(()) };
        let message = encoding.encode(order);
        if message.len() > MAX_MESSAGE_BYTES {
            return Err("That is larger than the link's limit of 64 MiB.");
        }
        if outbox.bytes() > 2 * MAX_MESSAGE_BYTES {
            return Err("The game is not reading its requests.");
        }
        outbox.push(message, matches!(order, Order::Load(_)));
        if *order != (Order::Run { speed: 1.0 }) {
            outbox.hold(false);
        }
        Ok(())
    }
}

impl Drop for OrderWriter {
    fn drop(&mut self) {
        self.outbox.close();
        if self.outbox.bytes() > MAX_LAST_BYTES {
            self.socket.shutdown(Shutdown::Both);
        }
    }
}

impl UpdateReader {
    /// Reads until the source ends or the connection is dropped.
    pub fn read(self, mut source: impl BufRead) {
        let send = |arrival: Arrival| {
            self.arrivals.send(arrival).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe))?;
            (self.wake)();
            Ok(())
        };
        let ended = read_updates(&mut source, &self.encoding, |it| send(Arrival::Update(it)));
        drop(self.is_open);
        _ = send(Arrival::Ended(match ended {
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(error.to_string()),
            Err(error)
                if error.kind() == io::ErrorKind::ConnectionReset
                    && self.encoding != Encoding::Binary =>
            {
                Err(RESET.into())
            }
            // A game that is killed may end in the middle of a message.
            _ => Ok(()),
        }));
    }
}
