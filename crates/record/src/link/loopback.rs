//! The local socket on Windows, since Wine and Proton lack Unix sockets and named pipes have no
//! timeouts. It is a loopback port, and a file in the link's private folder with two secrets. Each
//! end must know its secret, so another user can be neither the game nor the window.

use std::{
    fs,
    io::{self, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::Path,
    time::Duration,
};

const TIME_FOR_SECRET: Duration = Duration::from_secs(1);

type Secret = [u8; 16];

/// What the file holds.
#[derive(serde::Serialize, serde::Deserialize)]
struct Entrance {
    port: u16,
    of_game: Secret,
    of_window: Secret,
}

pub struct Listener {
    listener: TcpListener,
    entrance: Entrance,
}

impl Listener {
    pub fn bind(file: impl AsRef<Path>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let entrance = Entrance { port, of_game: new_secret()?, of_window: new_secret()? };
        fs::write(file, postcard::to_stdvec(&entrance).map_err(io::Error::other)?)?;
        Ok(Self { listener, entrance })
    }

    pub fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        let (mut stream, from) = self.listener.accept()?;
        expect(&mut stream, &self.entrance.of_game)?;
        stream.write_all(&self.entrance.of_window)?;
        Ok((stream, from))
    }
}

pub fn connect(file: impl AsRef<Path>) -> io::Result<TcpStream> {
    let entrance: Entrance = postcard::from_bytes(&fs::read(file)?).map_err(io::Error::other)?;
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, entrance.port))?;
    stream.write_all(&entrance.of_game)?;
    expect(&mut stream, &entrance.of_window).map(|()| stream)
}

fn new_secret() -> io::Result<Secret> {
    let mut secret = Secret::default();
    getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(secret)
}

fn expect(stream: &mut TcpStream, secret: &Secret) -> io::Result<()> {
    let mut shown = Secret::default();
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(TIME_FOR_SECRET))?;
    stream.read_exact(&mut shown)?;
    // As one number, it takes as long wherever the two differ.
    if u128::from_le_bytes(shown) != u128::from_le_bytes(*secret) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    stream.set_read_timeout(None)
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Whether the window and the game each take the other, after `spoil` has changed the file.
    fn meet(spoil: impl Fn(&mut Entrance)) -> (bool, bool) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("socket");
        let listener = Listener::bind(&file).unwrap();
        let mut entrance = postcard::from_bytes(&fs::read(&file).unwrap()).unwrap();
        spoil(&mut entrance);
        fs::write(&file, postcard::to_stdvec(&entrance).unwrap()).unwrap();
        let window = thread::spawn(move || listener.accept().is_ok());
        let game = connect(&file).is_ok();
        (window.join().unwrap(), game)
    }

    #[test]
    fn each_end_must_know_its_secret() {
        assert_eq!(meet(|_| {}), (true, true));
        assert_eq!(meet(|it| it.of_game[15] ^= 1), (false, false));
        assert_eq!(meet(|it| it.of_window[0] ^= 1), (true, false));
    }
}
