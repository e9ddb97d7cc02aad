//! Why a recording cannot be read, or can be read only in part.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("this is not a Tickscope recording")]
    NotARecording,
    #[error(
        "this recording has format {found}, from a newer Tickscope; this one reads up to format {newest}"
    )]
    NewerFormat { found: u32, newest: u32 },
    #[error("the recording is cut short")]
    CutShort,
    #[error("the recording has a part that only a newer Tickscope can read")]
    NewerChunk,
    #[error("the recording unpacks to more than the limit of 128 times its size")]
    OverBudget,
    #[error("the capture ended before its first step")]
    NothingCaptured,
    /// It is a log, and this is wrong with it.
    #[error("{0}")]
    Log(String),
    #[error("the file now holds another recording")]
    Replaced,
    #[error("the recording is damaged: {0}")]
    Invalid(String),
    #[error(transparent)]
    Io(io::Error),
}

impl ReadError {
    pub fn invalid(cause: impl ToString) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub fn unknown_content() -> Self {
        Self::invalid("a chunk holds something that this format does not have")
    }

    pub fn wrong_checksum() -> Self {
        Self::invalid("a chunk does not match its checksum")
    }

    pub fn wrong_index() -> Self {
        Self::invalid("its index does not match its chunks")
    }

    pub fn chunk_out_of_place() -> Self {
        Self::invalid("a chunk is out of place")
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutShort } else { Self::Io(error) }
    }
}
