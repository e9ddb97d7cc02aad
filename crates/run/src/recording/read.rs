//! Opens a recording or a log. This needs no game, because the file holds each step's results.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
    sync::mpsc::{self, SyncSender},
    thread,
};

use tickscope_format::{
    chunks::{Chunk, ChunkReader, FilePosition, error::ReadError, is_recording},
    files::error::{FileError, require_file},
    words::grouped,
};

use super::{
    EXTENSION, follow::FileTail, log_file::LogTail, run_builder::RunBuilder, saved_file::SavedFile,
};
use crate::{
    file_version::FileVersion,
    job::Progress,
    logs::{self, LogOptions, LogReader},
    recording::load::LoadedBlock,
    run::Run,
    stored::BlockPager,
    text::Unpacked,
};

/// The reading thread passes on its chunks after this many, or this many bytes of the file.
const BATCH_CHUNKS: usize = 32;
const BATCH_BYTES: u64 = 64 << 10;

/// Chunks, each with the offset at which it ends.
type Batch = Vec<Result<(ReadChunk, u64), ReadError>>;

enum ReadChunk {
    Play(LoadedBlock),
    Other(Chunk),
}

pub struct OpenedRecording {
    pub run: Run,
    /// Why only a part of the file was read. Every answer from it is incomplete.
    pub warning: Option<String>,
    /// What was left out, or read in a way that may surprise, although no step is missing for it.
    pub notes: Vec<String>,
    /// How many steps of a capture a rollback has undone.
    pub replaced: u64,
    /// Where to continue reading, if a game may still be writing the file.
    pub rest: Option<FileTail>,
    /// `None` if the file is damaged, or is a log.
    pub file: Option<SavedFile>,
}

impl OpenedRecording {
    pub fn whole(run: Run) -> Self {
        let branch = run.branch();
        let replaced = if branch.info.has_reported_steps { branch.lanes.undone() } else { 0 };
        Self { run, warning: None, notes: Vec::new(), replaced, rest: None, file: None }
    }

    pub(super) fn in_part(run: Run, cause: impl std::fmt::Display) -> Self {
        let steps = grouped(run.branch().lanes.last_number());
        let warning = Some(format!("{cause}; it was opened up to step {steps}"));
        Self { warning, ..Self::whole(run) }
    }

    /// A run can be saved while its current branch waits to be simulated again. That branch would
    /// read as a run of no steps.
    fn on_whole_branch(mut self) -> Self {
        let current = self.run.current();
        if current.is_dropped() {
            let cause = format!("the results of “{}” were dropped to save memory", current.name);
            let newest = self.run.whole_branches().last();
            match newest {
                Some((index, whole)) => {
                    self.notes.push(format!("{cause}, so “{}” was opened instead", whole.name));
                    self.run.current = index;
                }
                None => _ = self.warning.get_or_insert(cause),
            }
        }
        self
    }
}

/// A file that is cut short or damaged opens up to its last whole chunk, with a warning.
pub fn open(path: &Path, progress: &Progress) -> Result<OpenedRecording, FileError> {
    open_watched(path, &LogOptions::default(), progress, &mut |_| {})
}

/// As [`open`], but also calls `on_growth` with the run so far after each chunk.
pub fn open_watched(
    path: &Path,
    options: &LogOptions,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, FileError> {
    let opened = path.metadata().and_then(|metadata| {
        require_file(&metadata)?;
        Ok((metadata.len(), FileVersion::of(path)?, File::open(path)?, File::open(path)?))
    });
    let (size, version, file, for_paging) =
        opened.map_err(|error| FileError::from_io(path, &error))?;
    if size == 0 {
        return Err(FileError::new(path, "the file is empty"));
    }
    if is_log(path) {
        let mut reader = LogReader::new(options.clone(), logs::may_be_document(path));
        reader.file_bytes = size;
        let read = read_log(progress.reading(file, size), reader, on_growth);
        progress.check().map_err(|cancelled| FileError::new(path, io::Error::from(cancelled)))?;
        return read.map_err(|cause| FileError::new(path, cause));
    }
    let read = ChunkReader::new(BufReader::new(file)).and_then(|chunks| {
        read(chunks, BlockPager::of(for_paging), size as usize, progress, on_growth)
    });
    let (mut opened, position) = read.map_err(|error| FileError::new(path, error))?;
    log::debug!("read {size} bytes of {path:?}; warning: {:?}", opened.warning);
    let file = position.map(|position| SavedFile {
        path: path.to_owned(),
        version,
        run: opened.run.clone(),
        position,
    });
    opened.run.make_names_distinct();
    Ok(OpenedRecording { file, ..opened }.on_whole_branch())
}

pub fn is_log(path: &Path) -> bool {
    let is_named_recording = path.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION));
    !is_named_recording && !is_recording(path) && logs::is_json(path)
}

/// Also returns a position up to which the file holds exactly the run, if there is one.
pub(super) fn read(
    mut chunks: ChunkReader<impl Read + Send>,
    pager: BlockPager,
    size: usize,
    progress: &Progress,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<(OpenedRecording, Option<FilePosition>), ReadError> {
    let mut builder = RunBuilder::default();
    builder.pager = pager;
    // One thread unpacks chunks while this one builds the run.
    let error = thread::scope(|scope| -> io::Result<Option<ReadError>> {
        let ((sender, batches), chunks) = (mpsc::sync_channel(2), &mut chunks);
        thread::Builder::new().spawn_scoped(scope, move || send_chunks(chunks, &sender))?;
        for next in batches.into_iter().flatten() {
            let applied = next.and_then(|(chunk, end)| match chunk {
                ReadChunk::Play(block) => builder.apply_play(block).map(|()| end),
                ReadChunk::Other(chunk) => builder.apply_from_file(chunk, end).map(|()| end),
            });
            match applied {
                Ok(end) => progress.report(end as usize, size)?,
                Err(error) => return Ok(Some(error)),
            }
            builder.so_far().into_iter().for_each(&mut *on_growth);
        }
        Ok(None)
    })?;
    let error = match (error, builder.so_far()) {
        (None, Some(run)) => {
            return Ok((OpenedRecording::whole(run.clone()), Some(chunks.position)));
        }
        (error, _) => error.unwrap_or_else(ReadError::chunk_out_of_place),
    };
    let had_empty_branch = builder.drop_empty_branch();
    let Some(run) = builder.so_far().cloned() else { return Err(error) };

    let is_only_cut = matches!(error, ReadError::CutShort) && !had_empty_branch;
    let position = is_only_cut.then_some(chunks.position);
    let opened = match position.clone().filter(|_| builder.is_streamed && run.branches.len() == 1) {
        Some(position) => OpenedRecording {
            rest: Some(FileTail::Recording(Box::new((builder, position)))),
            ..OpenedRecording::in_part(run, "its game is still writing it, or was stopped")
        },
        None => OpenedRecording::in_part(run, error),
    };
    Ok((opened, position))
}

/// Ends after the `End` or an error, or once nobody listens.
fn send_chunks(chunks: &mut ChunkReader<impl Read>, sender: &SyncSender<Batch>) {
    let mut is_over = false;
    while !is_over {
        let (mut batch, last) = (Batch::new(), chunks.position.offset() + BATCH_BYTES);
        while !is_over && batch.len() < BATCH_CHUNKS && chunks.position.offset() < last {
            let chunk = chunks.read().and_then(|chunk| match chunk {
                Chunk::Play(block) => LoadedBlock::of(block).map(ReadChunk::Play),
                other => Ok(ReadChunk::Other(other)),
            });
            is_over = matches!(chunk, Ok(ReadChunk::Other(Chunk::End { .. })) | Err(_));
            batch.push(chunk.map(|chunk| (chunk, chunks.position.offset())));
        }
        is_over |= sender.send(batch).is_err();
    }
}

/// Plain JSON Lines have no end, so they can always be followed.
pub(super) fn read_log(
    source: impl Read,
    reader: LogReader,
    on_growth: &mut dyn FnMut(&Run),
) -> Result<OpenedRecording, ReadError> {
    let mut source = Unpacked::new(source);
    let mut tail = LogTail::new(reader);
    let error = loop {
        match tail.read_piece(&mut source) {
            Ok(true) => tail.reader.encoded_run().into_iter().for_each(&mut *on_growth),
            ended => break ended.err(),
        }
    };
    let may_grow =
        error.is_none() && tail.reader.may_grow() && matches!(source, Unpacked::Plain(_));
    let opened = OpenedRecording::of_log(&mut tail.reader, error)?;
    Ok(OpenedRecording { rest: may_grow.then(|| FileTail::Log(Box::new(tail))), ..opened })
}

impl OpenedRecording {
    /// What `reader` has read, before `error` if one ended the reading.
    pub fn of_log(reader: &mut LogReader, error: Option<ReadError>) -> Result<Self, ReadError> {
        let Some(run) = reader.run()?.cloned() else {
            return Err(error.unwrap_or_else(|| ReadError::Log(reader.why_no_steps())));
        };
        let opened = match error {
            Some(error) => Self::in_part(run, error),
            None => Self { warning: reader.losses(), ..Self::whole(run) },
        };
        Ok(Self { notes: reader.notes(), ..opened })
    }
}
