//! How large a run may be.

pub const MAX_STEPS: u64 = 10_000_000;
pub const MAX_SAMPLES: u64 = 250_000_000;
pub const MAX_ENTRIES: u64 = 50_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("a run holds at most 10 million steps")]
    Steps,
    #[error("a run holds at most 250 million channel samples")]
    Samples,
    #[error("a run holds at most 50 million frames")]
    Frames,
}

impl Limit {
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
}
