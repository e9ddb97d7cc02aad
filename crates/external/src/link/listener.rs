//! Waits for games on the local socket, and on TCP if that was asked for.

use std::{
    fs::{self, File},
    io::{self, BufReader, Read, Write},
    net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use tickscope_format::{
    tree::WORKER_STACK_BYTES,
    words::{abridged, single_line},
};
use tickscope_record::link::{
    address::{Address, LinkFolder},
    protocol::Order,
    socket::{LocalListener, Socket},
};
use tickscope_run::job::Wake;

use super::{
    connection::{Connection, READ_BUFFER_BYTES},
    handshake::read_hello,
    read_ahead::ReadAhead,
};

const DEFAULT_PORT: u16 = 7467;
/// On each of the two sockets, counting those that have not yet said who they are.
const MAX_CONNECTIONS: usize = 16;
const TIME_FOR_HELLO: Duration = Duration::from_secs(3);
/// After a failure to accept, as when the process has no file handle left.
const RETRY_INTERVAL: Duration = Duration::from_millis(250);
const TOKEN_CHARS: usize = 32;

pub enum ListenerEvent {
    Game(Connection),
    /// A sentence about a refused connection, or a socket that could not be opened.
    Problem(String),
}

pub struct Listener {
    /// What a game needs in order to connect over TCP: `tcp://HOST:PORT/TOKEN`.
    pub tcp_address: Option<String>,
    events: Receiver<ListenerEvent>,
    shared: Arc<Shared>,
    /// Connecting to these ends the threads that wait on them.
    own_addresses: Vec<(Address, Arc<AtomicBool>)>,
}

struct Shared {
    events: SyncSender<ListenerEvent>,
    wake: Wake,
    is_closed: AtomicBool,
}

/// `PORT`, `IP` or `IP:PORT`. It is on loopback unless an IP is named.
pub fn parse_listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = |port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let parsed = match text {
        "" => Ok(on_loopback(DEFAULT_PORT)),
        _ => (text.parse().or_else(|_| text.parse().map(on_loopback)))
            .or_else(|_| text.parse::<IpAddr>().map(|ip| (ip, DEFAULT_PORT).into())),
    };
    parsed.map_err(|_| "expected a port, an IP address, or both, such as 127.0.0.1:7467")
}

impl Listener {
    /// Only TCP can fail here. A problem with the local socket is an event.
    pub fn start(
        folder: Option<LinkFolder>,
        tcp: Option<SocketAddr>,
        wake: Wake,
    ) -> io::Result<Self> {
        let (sender, events) = mpsc::sync_channel(2 * MAX_CONNECTIONS);
        let shared = Arc::new(Shared { events: sender, wake, is_closed: AtomicBool::new(false) });
        let mut listener = Self { tcp_address: None, events, shared, own_addresses: Vec::new() };
        if let Some(address) = tcp {
            listener.listen_on_tcp(address, token_in(folder.as_ref())?)?;
        }
        folder.map_or(Ok(()), |folder| listener.listen_locally(folder)).map(|()| listener)
    }

    pub fn next(&self) -> Option<ListenerEvent> {
        self.events.try_recv().ok()
    }

    fn listen_on_tcp(&mut self, address: SocketAddr, token: String) -> io::Result<()> {
        let (listener, shared) = (TcpListener::bind(address)?, self.shared.clone());
        let mut address = listener.local_addr()?;
        self.tcp_address = Some(format!("tcp://{address}/{token}"));
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let own = Address::Tcp { host_and_port: address.to_string(), token: String::new() };
        self.own_addresses.push((own, Arc::new(true.into())));
        spawn(move || {
            shared.accept_all(Some(token.into()), || {
                let (stream, from) = listener.accept()?;
                Ok((Socket::of_tcp(stream)?, format!("A connection from {}", from.ip())))
            });
        })
    }

    fn listen_locally(&mut self, folder: LinkFolder) -> io::Result<()> {
        let (shared, is_bound) = (self.shared.clone(), Arc::new(AtomicBool::new(false)));
        self.own_addresses.push((Address::Local(folder.clone()), is_bound.clone()));
        spawn(move || {
            if let Err(error) = shared.serve_folder(&folder, &is_bound) {
                shared.report(format!("No game can link through {}: {error}.", folder.0.display()));
            }
        })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        for (address, is_bound) in &self.own_addresses {
            if is_bound.load(Ordering::SeqCst) {
                _ = Socket::connect(address);
            }
        }
    }
}

impl Shared {
    fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::SeqCst)
    }

    fn send(&self, event: ListenerEvent) {
        _ = self.events.try_send(event);
        (self.wake)();
    }

    fn report(&self, problem: String) {
        self.send(ListenerEvent::Problem(problem));
    }

    /// The window that holds the folder's lock has the socket, until it ends in any way.
    fn serve_folder(
        self: &Arc<Self>,
        folder: &LinkFolder,
        is_bound: &AtomicBool,
    ) -> io::Result<()> {
        folder.create()?;
        let lock = File::create(folder.0.join("lock"))?;
        lock.lock()?;
        if self.is_closed() {
            return Ok(());
        }
        // A window that was killed has left its socket behind.
        _ = fs::remove_file(folder.socket());
        let listener = LocalListener::bind(folder.socket())?;
        is_bound.store(true, Ordering::SeqCst);
        self.accept_all(None, || Ok((Socket::Local(listener.accept()?.0), "A game".into())));
        fs::remove_file(folder.socket())
    }

    /// `accept` also gives the words for who has connected.
    fn accept_all(
        self: &Arc<Self>,
        token: Option<Arc<str>>,
        accept: impl Fn() -> io::Result<(Socket, String)>,
    ) {
        let open = Arc::new(());
        while !self.is_closed() {
            match accept() {
                Ok((socket, who)) if Arc::strong_count(&open) <= MAX_CONNECTIONS => {
                    let (shared, token, counted) = (self.clone(), token.clone(), open.clone());
                    _ = spawn(move || {
                        _ = shared.serve(Arc::new(socket), token.as_deref(), &who);
                        drop(counted);
                    });
                }
                Ok((_, who)) => {
                    self.report(format!("{who} was refused: {MAX_CONNECTIONS} are open already."));
                }
                Err(_) => thread::sleep(RETRY_INTERVAL),
            }
        }
    }

    fn serve(&self, socket: Arc<Socket>, token: Option<&str>, who: &str) -> io::Result<()> {
        let timed =
            TimedReader { socket: &socket, deadline: Some(Instant::now() + TIME_FOR_HELLO) };
        let mut source = BufReader::with_capacity(READ_BUFFER_BYTES, timed);
        match read_hello(&mut source, token) {
            (encoding, Ok(mut hello)) => {
                hello.name = abridged(&single_line(&hello.name));
                source.get_mut().deadline = None;
                socket.set_read_timeout(None)?;
                let (connection, reader) =
                    Connection::of_socket(socket.clone(), hello, encoding, self.wake.clone())?;
                let is_json = connection.is_json();
                self.send(ListenerEvent::Game(connection));
                // A Rust game closes its link in order, and leaves steps out if the window is behind.
                if is_json {
                    ReadAhead::run(source, |ahead| {
                        reader.read(BufReader::with_capacity(READ_BUFFER_BYTES, ahead))
                    })?;
                } else {
                    reader.read(source);
                }
            }
            (encoding, Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                self.report(format!("{who} was refused: {error}."));
                (&*socket).write_all(&encoding.encode(&Order::Refused(error.to_string())))?;
                socket.shutdown(Shutdown::Write);
                // Closing with bytes unread would reset the connection, and lose the refusal.
                io::copy(&mut source.take(READ_BUFFER_BYTES as u64), &mut io::sink())?;
            }
            (_, Err(error)) => return Err(error),
        }
        Ok(())
    }
}

/// One deadline covers all reads, so that sending a byte now and then holds no connection open.
struct TimedReader<'a> {
    socket: &'a Socket,
    deadline: Option<Instant>,
}

impl Read for TimedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(deadline) = self.deadline {
            let left = deadline.checked_duration_since(Instant::now());
            self.socket.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        }
        self.socket.read(buffer)
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name("link".into()).stack_size(WORKER_STACK_BYTES).spawn(work).map(drop)
}

/// The token is kept in the folder, so that a game can link to the next window too.
fn token_in(folder: Option<&LinkFolder>) -> io::Result<String> {
    let path = folder.filter(|folder| folder.create().is_ok()).map(|folder| folder.0.join("token"));
    let kept = path.as_ref().and_then(|path| fs::read_to_string(path).ok());
    let is_token =
        |it: &String| it.len() == TOKEN_CHARS && it.bytes().all(|c| c.is_ascii_hexdigit());
    if let Some(token) = kept.filter(is_token) {
        return Ok(token);
    }
    let mut bytes = [0; TOKEN_CHARS / 2];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    let token = format!("{:032x}", u128::from_le_bytes(bytes));
    path.map_or(Ok(()), |path| fs::write(path, &token)).map(|()| token)
}
