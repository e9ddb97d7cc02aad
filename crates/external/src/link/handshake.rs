//! The first message of a connection, which is all that is read before a game has shown its token.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::json;
use tickscope_record::link::protocol::{
    Hello, Order, SIGNATURE, VERSION, invalid, message, read_message,
};
use tickscope_run::logs;

const MAX_HELLO_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Encoding {
    Binary,
    /// It holds the bytes of the log that have been read already.
    JsonLines(Vec<u8>),
}

#[derive(Deserialize)]
struct JsonHello {
    tickscope: serde_json::Value,
    name: Option<String>,
    #[serde(default)]
    token: String,
}

impl Encoding {
    /// A game in JSON Lines is sent no state and no config.
    pub fn encode(&self, order: &Order) -> Vec<u8> {
        let line = match (self, order) {
            (Self::Binary, _) => return message(order, &[]),
            (_, Order::Refused(why)) => json!({ "request": "refused", "reason": why }),
            (_, Order::Run { speed }) => json!({ "request": "run", "speed": speed }),
            (_, Order::Pause) => json!({ "request": "pause" }),
            (_, Order::Step) => json!({ "request": "step" }),
            (_, Order::Ping | Order::Load(_) | Order::Config(_)) => json!({ "request": "ping" }),
        };
        format!("{line}\n").into_bytes()
    }
}

/// Also returns the encoding after a failure, since the refusal must be written in it.
pub fn read_hello(source: &mut impl BufRead, token: Option<&str>) -> (Encoding, io::Result<Hello>) {
    let mut line = Vec::new();
    let is_binary = source.fill_buf().map(|start| start.first() == SIGNATURE.first());
    let (encoding, hello) = match is_binary {
        Ok(true) => (Encoding::Binary, read_binary(source)),
        other => {
            let hello = other.and_then(|_| read_json(source, &mut line));
            (Encoding::JsonLines(line), hello)
        }
    };
    let checked = hello.and_then(|hello| match token {
        Some(token) if !is_same_token(token, &hello.token) => Err(invalid("its token is wrong")),
        _ => Ok(hello),
    });
    (encoding, checked)
}

fn read_binary(source: &mut impl Read) -> io::Result<Hello> {
    let (mut signature, mut version) = ([0; 8], [0; 4]);
    source.read_exact(&mut signature)?;
    if signature != *SIGNATURE {
        return Err(invalid("it is not a Tickscope link"));
    }
    source.read_exact(&mut version)?;
    match u32::from_le_bytes(version) {
        VERSION => Ok(read_message(source, MAX_HELLO_BYTES)?.0),
        other => Err(another_version(other, VERSION.into())),
    }
}

fn read_json(source: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Hello> {
    source.take(MAX_HELLO_BYTES as u64).read_until(b'\n', line)?;
    match line.len() {
        0 => return Err(io::ErrorKind::UnexpectedEof.into()),
        MAX_HELLO_BYTES => return Err(invalid("its first line is longer than the limit of 4 KiB")),
        _ => {}
    }
    let header = r#"its first line is not a header such as {"tickscope": 1, "name": "my game"}"#;
    let JsonHello { tickscope, name, token } =
        serde_json::from_slice(line).map_err(|_| invalid(header))?;
    match tickscope.as_f64() {
        Some(version) if version == logs::VERSION as f64 => {
            Ok(Hello { token, name: name.unwrap_or("log".into()), ..Hello::default() })
        }
        Some(other) => Err(another_version(other, logs::VERSION)),
        None => Err(invalid(header)),
    }
}

fn another_version(found: impl std::fmt::Display, own: u64) -> io::Error {
    invalid(format!("its link has version {found}, and this Tickscope has version {own}"))
}

/// Takes as long wherever the two differ.
fn is_same_token(ours: &str, theirs: &str) -> bool {
    let difference = ours.bytes().zip(theirs.bytes()).fold(0, |sum, (a, b)| sum | (a ^ b));
    ours.len() == theirs.len() && difference == 0
}
