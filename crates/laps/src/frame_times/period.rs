//! A stretch of time of which a log gives only the frame rate.

pub struct Period {
    pub seconds: f64,
    pub fps: f64,
    /// The length of its slowest frame, or NaN.
    pub slowest_s: f64,
}
