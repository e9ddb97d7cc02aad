//! The reader of a link: all that a connection sends, from its first byte to a branch.

use tickscope_external::link::{StreamBranch, read_hello, read_updates};
use tickscope_format::chunks::ChunkWriter;
use tickscope_record::link::protocol::{Hello, Note, invalid, message};
use tickscope_run::{cursor::Cursor, logs::LogReader, recording::test_files, run::Run};

use super::runs::{check_run, log_seeds};

/// The first byte of the input says what the rest is. Plain chunks get their checksums here, so
/// that a mutation reaches what is behind them.
const WHOLE_CONNECTION: u8 = 0;
const PLAIN_CHUNKS: u8 = 1;
const CHUNKS_TO_FIT: u8 = 2;

fn hello() -> Vec<u8> {
    Hello { name: "snake".into(), ..Hello::default() }.to_bytes()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let log = log_seeds().remove(0);
    let (mut reader, mut writer) =
        (LogReader::forwarding(), ChunkWriter::new(Vec::new()).expect("a Vec"));
    let (mut connection, mut sent) = (hello(), 0);
    let notes =
        [Note::Config("(a: 1)".into()), Note::Continued { id: 1, step: 1 }, Note::Confirmed(1)];
    for (index, lines) in Vec::from_iter(log.split_inclusive('\n')).chunks(2).enumerate() {
        reader.read(lines.concat().as_bytes()).expect("a seed is valid");
        reader.take_chunks().iter().for_each(|chunk| writer.write(chunk).expect("a Vec"));
        connection.extend(message(&&notes[index..=index], &writer.sink[sent..]));
        sent = writer.sink.len();
    }
    let plain = test_files::plain_chunks(&writer.sink);
    let kinds = [
        (WHOLE_CONNECTION, log.as_bytes()),
        (WHOLE_CONNECTION, &connection),
        (PLAIN_CHUNKS, &plain),
        (CHUNKS_TO_FIT, &plain),
    ];
    kinds.map(|(kind, bytes)| [&[kind], bytes].concat()).into()
}

pub fn check(input: &[u8]) -> Option<()> {
    let (kind, bytes) = input.split_first()?;
    let connection = match kind % 3 {
        WHOLE_CONNECTION => bytes.to_vec(),
        kind => {
            let chunks = test_files::file_of_plain_chunks(bytes, kind == CHUNKS_TO_FIT, false);
            [hello(), message(&Vec::<Note>::new(), &chunks)].concat()
        }
    };
    assert!(read_hello(&mut &connection[..], Some("\0 no token is this")).1.is_err());
    let mut source = &connection[..];
    let (encoding, hello) = read_hello(&mut source, None);
    hello.ok()?;

    let mut stream: Option<StreamBranch> = None;
    let ended = read_updates(&mut source, &encoding, |update| {
        let Some(stream) = &mut stream else {
            return StreamBranch::start(update, None).map(|it| stream = Some(it)).map_err(invalid);
        };
        for note in &update.notes {
            if let &Note::Continued { step, .. } = note {
                let cursor = Cursor::on_step(&stream.branch().lanes, step);
                stream.continue_from(cursor.branch_so_far(stream.branch()));
            }
        }
        stream.append(&update.notes, update.chunks).map_err(invalid)
    });
    // What arrived before an error is kept, so it must be sound too.
    check_run(Run::new(0, stream?.branch().clone()));
    ended.ok()
}
