//! How large a run may be.

pub const MAX_STEPS: u64 = 10_000_000;
/// The values inside one stored state, groups included.
pub const MAX_FIELDS: usize = 4_000_000;
const MAX_SAMPLES: u64 = 250_000_000;
const MAX_ENTRIES: u64 = 50_000_000;
/// A recording never splits a frame, so its results must fit in one chunk with some room to spare.
const MAX_FRAME_BYTES: u64 = 30 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("a run holds at most 10 million steps")]
    Steps,
    #[error("a run holds at most 250 million channel samples")]
    Samples,
    #[error("a run holds at most 50 million frames")]
    Frames,
    #[error("one frame holds at most 30 MiB of results, and this one has too many steps or events")]
    FrameSize,
    #[error("a stored state holds at most 4 million fields")]
    Fields,
}

impl Limit {
    #[inline]
    pub fn check(steps: u64, entries: u64, channels: usize) -> Result<(), Self> {
        if steps > MAX_STEPS {
            Err(Self::Steps)
        } else if steps * channels as u64 > MAX_SAMPLES {
            Err(Self::Samples)
        } else if entries > MAX_ENTRIES {
            Err(Self::Frames)
        } else {
            Ok(())
        }
    }

    pub fn check_fields(fields: usize) -> Result<(), Self> {
        if fields > MAX_FIELDS { Err(Self::Fields) } else { Ok(()) }
    }

    /// Checks one frame. `other_bytes` is for its events and timers, once they are known.
    #[inline]
    pub fn check_frame(steps: u64, channels: usize, other_bytes: u64) -> Result<(), Self> {
        // A step stores a hash, a byte of flags and an `f32` for each channel.
        let bytes = steps * (8 + 1 + 4 * channels as u64) + other_bytes;
        if bytes > MAX_FRAME_BYTES { Err(Self::FrameSize) } else { Ok(()) }
    }
}
