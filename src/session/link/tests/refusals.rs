//! JSON Lines over a link, and what is malformed, too large or of another version.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
};

use tickscope_analysis::search::Direction;
use tickscope_external::link::parse_listen_address;
use tickscope_record::link::protocol::{Hello, Note, Order, message};

use super::*;

/// A connection to the debugger's own port, and its token.
fn connect(debugger: &Debugger) -> (TcpStream, String) {
    let address = debugger.lobby.listener.tcp_address.as_ref().unwrap();
    let (place, token) = address["tcp://".len()..].split_once('/').unwrap();
    let stream = TcpStream::connect(place).unwrap();
    stream.set_read_timeout(Some(GIVE_UP)).unwrap();
    (stream, token.into())
}

#[test]
fn a_game_in_json_lines_is_paused_and_stepped() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::on_tcp(folder.path());
    let (stream, token) = connect(&debugger);
    writeln!(&stream, r#"{{"tickscope": 1, "name": "snake", "token": "{token}"}}"#).unwrap();
    writeln!(&stream, r#"{{"step": 4, "state": {{"x": 8}}}}"#).unwrap();
    debugger.until(|it| it.games() == 1);
    let silence = |debugger: &Debugger, seconds| {
        let game = &debugger.session.context.link.games[0];
        game.silence(game.heard_at + Duration::from_secs(seconds)).map(|it| it.as_secs())
    };
    assert_eq!([silence(&debugger, 1), silence(&debugger, 10)], [None, Some(10)]);
    debugger.send(TransportCommand::TogglePlay);
    assert_eq!(silence(&debugger, 10), None);
    let refusal = debugger.session.context.control().why_no_edit(&debugger.session.context);
    assert!(refusal.unwrap().starts_with("A game that links in JSON Lines"));
    debugger.send(TransportCommand::Step(Direction::Forward));
    let lines = BufReader::new(&stream).lines().map(Result::unwrap);
    let mut requests: Vec<_> = lines.filter(|line| !line.contains("ping")).take(4).collect();
    requests.dedup();
    let run = r#"{"request":"run","speed":1.0}"#;
    assert_eq!(requests, [run, r#"{"request":"pause"}"#, r#"{"request":"step"}"#]);

    // The step before a bad line is kept.
    write!(
        &stream,
        "{{\"state\": {{\"x\": 9}}, \"scene\": [1]}}\n{{\"step\": -1, \"state\": 0}}\n"
    )
    .unwrap();
    debugger.until(|it| it.games() == 0);
    assert_eq!((debugger.session.number(), debugger.number(5, "x")), (5, Some(9)));
    let said =
        "Stopped reading the linked game: line 4: the step -1 is not a whole number from 0 up.";
    assert_eq!(debugger.banner(Topic::Link), Some(said));
    assert!(debugger.banner(Topic::DamagedFile).unwrap().contains("left out a shape"));
}

#[test]
fn a_json_game_that_closes_its_link_without_reading_it_loses_no_step() {
    const LAST: u64 = 20_000;
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::on_tcp(folder.path());
    let (stream, token) = connect(&debugger);
    let line = |step| format!("{{\"step\": {step}, \"state\": {{\"x\": {step}}}}}\n");
    writeln!(&stream, r#"{{"tickscope": 1, "name": "snake", "token": "{token}"}}"#).unwrap();
    (&stream).write_all(line(0).as_bytes()).unwrap();
    debugger.until(|it| it.games() == 1);
    let game = std::thread::spawn(move || {
        (1..=LAST).for_each(|step| (&stream).write_all(line(step).as_bytes()).unwrap());
    });
    debugger.until(|it| it.games() == 0);
    game.join().unwrap();
    // On a machine so busy that a ping came first, the system may have dropped the last lines.
    let is_said = debugger.banner(Topic::Link).is_some_and(|it| it.contains("may be missing"));
    assert!(debugger.steps() == LAST || is_said, "{}", debugger.steps());
}

#[test]
fn each_bad_start_is_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::on_tcp(folder.path());
    let token = connect(&debugger).1;
    let hello = Hello { token, name: "game".into(), ..Hello::default() }.to_bytes();
    let after_hello = |bytes: &[u8]| [&hello, bytes].concat();
    let no_notes: [Note; 0] = [];
    let cases: [(Vec<u8>, &str); 11] = [
        (b"GET / HTTP/1.1\r\n\r\n".into(), "its first line is not a header"),
        (b"{\"tickscope\": 1}\n".into(), "its token is wrong"),
        (b"{\"tickscope\": 2}\n".into(), "its link has version 2"),
        (vec![b' '; 5000], "longer than the limit of 4 KiB"),
        (b"TICKSCOP\x02\0\0\0".into(), "it is not a Tickscope link"),
        (b"TICKLINK\x09\0\0\0".into(), "its link has version 9"),
        (b"TICKLINK\x02\0\0\0\0\0\0\x01".into(), "the limit is 4096"),
        (after_hello(&[255; 4]), "the limit is 67108864"),
        (after_hello(&message(&vec![Note::LeftOut(0); 9], &[])), "a message is malformed"),
        (after_hello(&message(&&no_notes[..], b"TICKSCOP\x04\0\0\0")), "has format 4"),
        (
            after_hello(&message(&&no_notes[..], b"TICKSCOP\x02\0\0\0")),
            "does not begin as a recording does",
        ),
    ];
    for (bytes, why) in cases {
        let (mut stream, mut answer) = (connect(&debugger).0, Vec::new());
        stream.write_all(&bytes).unwrap();
        debugger.until(|it| {
            it.status().contains(why) || it.banner(Topic::Link).is_some_and(|it| it.contains(why))
        });
        stream.read_to_end(&mut answer).unwrap();
        assert!(String::from_utf8_lossy(&answer).contains(why), "{why}");
        assert_eq!(
            (debugger.games(), &*debugger.session.title),
            (0, &*tickscope_fixtures::toy().info.name)
        );
    }
}

#[test]
fn a_connection_that_says_nothing_is_closed() {
    let folder = tempfile::tempdir().unwrap();
    let debugger = Debugger::on_tcp(folder.path());
    assert_eq!(connect(&debugger).0.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_network_that_goes_silent_lets_a_paused_game_go() {
    let window = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut game =
        Walker::linked(Link::to(&format!("tcp://{}/token", window.local_addr().unwrap())));
    let mut stream = window.accept().unwrap().0;
    stream.write_all(&message(&Order::Pause, &[])).unwrap();
    for is_paused in [true, false] {
        wait_until(|| {
            game.frame();
            game.is_paused == is_paused
        });
    }
    assert!(game.state.step > 0);
}

#[cfg(unix)]
#[test]
fn the_socket_is_in_a_folder_that_only_its_owner_can_open() {
    use std::{fs, os::unix::fs::PermissionsExt};
    let [new, shared] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let debugger = Debugger::in_folder(new.path());
    assert_eq!(fs::metadata(new.path().join("link")).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(debugger.lobby.listener.tcp_address, None);

    let folder = LinkFolder::inside(shared.path());
    fs::create_dir(&folder.0).unwrap();
    fs::set_permissions(&folder.0, fs::Permissions::from_mode(0o755)).unwrap();
    let mut debugger = Debugger::listening(shared.path(), None);
    debugger.until(|it| it.status().ends_with("it must be a folder that only its owner can open."));
    assert!(!folder.socket().exists());
}

#[test]
fn tcp_is_on_loopback_unless_an_address_is_named() {
    let parsed =
        ["", "80", "192.0.2.1", "[::1]:9"].map(|it| parse_listen_address(it).unwrap().to_string());
    assert_eq!(parsed, ["127.0.0.1:7467", "127.0.0.1:80", "192.0.2.1:7467", "[::1]:9"]);
    assert!(parse_listen_address("run.tick").is_err());
}
