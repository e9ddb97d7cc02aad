//! The values that a packed table can hold.

use crate::exec::Exec;

/// A value that fits in 64 bits.
pub trait Number: Copy {
    fn to_number(self) -> u64;
    fn from_number(number: u64) -> Self;
}

/// Implements [`Number`] from a function each way.
#[macro_export]
macro_rules! number {
    ($type:ty, $to:expr, $from:expr) => {
        impl $crate::packed::Number for $type {
            #[inline]
            fn to_number(self) -> u64 {
                ($to)(self)
            }

            #[inline]
            fn from_number(number: u64) -> Self {
                ($from)(number)
            }
        }
    };
}
pub use number;

number!(Exec, |exec: Exec| exec.0.into(), |number: u64| Exec(number as u32));
number!(u64, u64::from, u64::from);
number!(u32, u64::from, |number: u64| number as u32);
number!(bool, u64::from, |number: u64| number != 0);
number!(f64, f64::to_bits, f64::from_bits);
number!(f32, |it: f32| it.to_bits().into(), |number: u64| f32::from_bits(number as u32));
