//! A local socket or a TCP connection, behind one type.

#[cfg(not(unix))]
use std::net::TcpStream as LocalStream;
#[cfg(unix)]
pub use std::os::unix::net::UnixListener as LocalListener;
#[cfg(unix)]
use std::os::unix::net::UnixStream as LocalStream;
use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream, ToSocketAddrs},
    time::Duration,
};

use super::address::Address;
#[cfg(windows)]
pub use super::loopback::Listener as LocalListener;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);

pub enum Socket {
    Local(LocalStream),
    Tcp(TcpStream),
}

/// Runs `$body` on whichever stream it is.
macro_rules! on_stream {
    ($socket:expr, $stream:ident => $body:expr) => {
        match $socket {
            Socket::Local($stream) => $body,
            Socket::Tcp($stream) => $body,
        }
    };
}

impl Socket {
    pub fn connect(address: &Address) -> io::Result<Self> {
        match address {
            // The web has no socket of either kind, and every address there is `Off`.
            #[cfg(any(unix, windows))]
            Address::Local(folder) => {
                #[cfg(unix)]
                let connect = LocalStream::connect;
                #[cfg(windows)]
                let connect = super::loopback::connect;
                folder.check_private()?;
                connect(folder.socket()).map(Self::Local)
            }
            Address::Tcp { host_and_port, .. } => {
                let mut result = Err(io::ErrorKind::NotFound.into());
                for address in host_and_port.to_socket_addrs()? {
                    result =
                        result.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
                }
                result.and_then(Self::of_tcp)
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub fn of_tcp(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true).map(|()| Self::Tcp(stream))
    }

    pub fn is_tcp(&self) -> bool {
        matches!(self, Self::Tcp(_))
    }

    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        on_stream!(self, stream => stream.set_read_timeout(timeout))
    }

    /// This fails only if the connection has ended already.
    pub fn shutdown(&self, how: Shutdown) {
        _ = on_stream!(self, stream => stream.shutdown(how));
    }
}

impl Read for &Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        on_stream!(*self, stream => Read::read(&mut &*stream, buffer))
    }
}

impl Write for &Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        on_stream!(*self, stream => Write::write(&mut &*stream, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
