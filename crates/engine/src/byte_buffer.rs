//! A growing list of bytes, for the serializers that run at every step.
//!
//! Two things make it faster than a `Vec`. The caller holds the position, so that stays in a
//! register. And bytes go into a block of constant size, so after [`ByteBuffer::reserve`] the
//! optimizer drops the bounds checks of a whole struct.

/// Enough for the fields of most structs.
const RESERVED_BYTES: usize = 256;
const MAX_BYTES: usize = 1 << 30;

/// Where the next byte goes. Each call that takes one returns the next.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct End(usize);

impl End {
    pub const EMPTY: Self = Self(0);
}

/// It is large, so keep it in a `Box`.
#[doc(hidden)]
pub struct ByteBuffer<const BLOCK_BYTES: usize> {
    block: [u8; BLOCK_BYTES],
    /// The bytes before those in `block`.
    earlier: Vec<u8>,
    is_over_limit: bool,
}

impl<const BLOCK_BYTES: usize> Default for ByteBuffer<BLOCK_BYTES> {
    fn default() -> Self {
        Self { block: [0; BLOCK_BYTES], earlier: Vec::new(), is_over_limit: false }
    }
}

impl<const BLOCK_BYTES: usize> ByteBuffer<BLOCK_BYTES> {
    #[inline(always)]
    pub fn len(&self, end: End) -> usize {
        self.earlier.len() + end.0
    }

    /// Changes no contents. It only makes the next few calls of `push` faster.
    #[inline(always)]
    pub fn reserve(&mut self, end: End) -> End {
        self.make_room(end, RESERVED_BYTES)
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, end: End, bytes: [u8; N]) -> End {
        let End(start) = self.make_room(end, N);
        self.block[start..start + N].copy_from_slice(&bytes);
        End(start + N)
    }

    #[inline]
    pub fn extend(&mut self, end: End, bytes: &[u8]) -> End {
        match self.block.get_mut(end.0..end.0 + bytes.len()) {
            Some(place) => {
                place.copy_from_slice(bytes);
                End(end.0 + bytes.len())
            }
            None => {
                self.empty_block(end, bytes);
                End::EMPTY
            }
        }
    }

    /// Replaces what one `push` added, when `len` was `start`.
    #[inline]
    pub fn replace<const N: usize>(&mut self, start: usize, bytes: [u8; N]) {
        let place = match start.checked_sub(self.earlier.len()) {
            Some(start) => self.block.get_mut(start..start + N),
            None => self.earlier.get_mut(start..start + N),
        };
        // Past the limit, the place may be gone.
        if let Some(place) = place {
            place.copy_from_slice(&bytes);
        }
    }

    /// Fails if bytes were dropped.
    pub fn check_limit(&self) -> Result<(), &'static str> {
        if self.is_over_limit { Err("it holds more than the limit of 1 GiB") } else { Ok(()) }
    }

    /// Shows all the bytes to `read`, and starts again from [`End::EMPTY`].
    #[inline]
    pub fn take<T>(&mut self, end: End, read: impl FnOnce(&[u8]) -> T) -> T {
        if self.earlier.is_empty() {
            return read(&self.block[..end.0]);
        }
        self.earlier.extend_from_slice(&self.block[..end.0]);
        let result = read(&self.earlier);
        self.earlier.clear();
        result
    }

    /// Appends all the bytes to `list`, and starts again from [`End::EMPTY`].
    pub fn move_to(&mut self, end: End, list: &mut Vec<u8>) {
        list.append(&mut self.earlier);
        list.extend_from_slice(&self.block[..end.0]);
    }

    #[inline(always)]
    fn make_room(&mut self, end: End, bytes: usize) -> End {
        if end.0 <= BLOCK_BYTES - bytes {
            return end;
        }
        self.empty_block(end, &[]);
        End::EMPTY
    }

    #[cold]
    #[inline(never)]
    fn empty_block(&mut self, end: End, more: &[u8]) {
        self.is_over_limit |= self.len(end) + more.len() > MAX_BYTES;
        if !self.is_over_limit {
            self.earlier.extend_from_slice(&self.block[..end.0]);
            self.earlier.extend_from_slice(more);
        }
    }
}
