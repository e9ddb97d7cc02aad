//! Made-up laps with GPS, on courses whose shape is known exactly.

use std::{fmt::Write, sync::Arc};

use crate::{
    analysis::telemetry::{ChannelSamples, FlagSamples, Telemetry},
    files::laps::tests::read,
};

const ROW_S: f64 = 0.1;
const COURSE_STEP_M: f64 = 0.01;

/// `[x, y, heading]` at every centimetre.
pub struct TestCourse(Vec<[f64; 3]>);

impl TestCourse {
    /// From arcs of `(metres, degrees to the left)`, starting eastwards.
    pub fn new(arcs: &[(f64, f64)]) -> Self {
        let mut poses = vec![[0.0_f64; 3]];
        for &(metres, degrees) in arcs {
            let steps = (metres / COURSE_STEP_M).round();
            for _ in 0..steps as usize {
                let [x, y, heading] = poses[poses.len() - 1];
                let (sin, cos) = heading.sin_cos();
                let turn = degrees.to_radians() / steps;
                poses.push([x + COURSE_STEP_M * cos, y + COURSE_STEP_M * sin, heading + turn]);
            }
        }
        Self(poses)
    }

    fn pose(&self, at: f64) -> Option<[f64; 3]> {
        self.0.get((at / COURSE_STEP_M).round() as usize).copied()
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    time_s: f64,
    /// How far along the course it is.
    at: f64,
    odometer: f64,
    heading: f64,
    pub point: [f64; 2],
}

impl Row {
    pub fn shifted(self, seconds: f64, metres: f64) -> Self {
        Self { time_s: self.time_s + seconds, odometer: self.odometer + metres, ..self }
    }
}

#[derive(Clone)]
pub struct TestLap {
    pub rows: Vec<Row>,
    /// The heading and the values of each further column.
    columns: Vec<(&'static str, Vec<f64>)>,
}

impl TestLap {
    pub fn steady(course: &TestCourse, speed: f64) -> Self {
        Self::driven(course, |time_s| speed * time_s)
    }

    /// `at` says how far along the course it is at each row's time. It is called in order.
    pub fn driven(course: &TestCourse, mut at: impl FnMut(f64) -> f64) -> Self {
        let (mut last, mut odometer) = (0.0, 0.0);
        let row = |index: u32| {
            let time_s = f64::from(index) * ROW_S;
            let at = at(time_s);
            let [x, y, heading] = course.pose(at)?;
            odometer += (at - std::mem::replace(&mut last, at)).abs();
            Some(Row { time_s, at, odometer, heading, point: [x, y] })
        };
        Self { rows: (0..).map_while(row).collect(), columns: Vec::new() }
    }

    /// Drives at `speed` of the distance along the course, and logs that speed.
    pub fn at_speeds(course: &TestCourse, speed: impl Fn(f64) -> f64) -> Self {
        let mut next = 0.0;
        let advance = |_| {
            let at = next;
            (0..100).for_each(|_| next += speed(next) * ROW_S / 100.0);
            at
        };
        Self::driven(course, advance).with_column("speed [km/h]", |at| 3.6 * speed(at))
    }

    pub fn with_column(mut self, heading: &'static str, value: impl Fn(f64) -> f64) -> Self {
        self.columns.push((heading, self.rows.iter().map(|row| value(row.at)).collect()));
        self
    }

    pub fn with_odometer(mut self, reading: impl Fn(f64) -> f64) -> Self {
        self.rows.iter_mut().for_each(|row| row.odometer = reading(row.at));
        self
    }

    /// Moves each position by `[ahead, left]` metres.
    pub fn moved(mut self, mut by: impl FnMut(f64) -> [f64; 2]) -> Self {
        for Row { at, heading, point: [x, y], .. } in &mut self.rows {
            let ([ahead, left], (sin, cos)) = (by(*at), heading.sin_cos());
            *x += ahead * cos - left * sin;
            *y += ahead * sin + left * cos;
        }
        self
    }

    pub fn with_noise(self, metres: f64, seed: u64) -> Self {
        let mut state = seed;
        let mut random = move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            metres * ((state >> 40) as f64 / f64::from(1 << 23) - 1.0)
        };
        self.moved(|_| [random(), random()])
    }

    pub fn with_fix_every(mut self, rows: usize) -> Self {
        for held in self.rows.chunks_mut(rows) {
            let point = held[0].point;
            held.iter_mut().for_each(|row| row.point = point);
        }
        self
    }

    pub fn without_positions(self) -> Self {
        self.moved(|_| [f64::NAN; 2])
    }

    pub fn csv(&self) -> String {
        let mut text = "time [s],distance [m],latitude,longitude".to_owned();
        self.columns.iter().for_each(|(heading, _)| write!(text, ",{heading}").unwrap());
        for (index, Row { time_s, odometer, point: [x, y], .. }) in self.rows.iter().enumerate() {
            let (latitude, longitude) = (60.0 + y / 111_195.0, 10.0 + x / 55_597.5);
            write!(text, "\n{time_s:.1},{odometer},{latitude},{longitude}").unwrap();
            self.columns.iter().for_each(|(_, values)| write!(text, ",{}", values[index]).unwrap());
        }
        text
    }

    pub fn read(&self) -> Arc<Telemetry> {
        read(self.csv())
    }
}

/// A right angle at 400 to 460 m, a chicane at 800 to 880 m, and a gentle kink of 10° after it.
pub fn three_corners() -> TestCourse {
    let straight = |metres| (metres, 0.0);
    let (chicane, kink) = ([(40.0, -60.0), (40.0, 60.0)], (50.0, 10.0));
    TestCourse::new(&[
        straight(400.0),
        (60.0, 90.0),
        straight(340.0),
        chicane[0],
        chicane[1],
        straight(150.0),
        kink,
        straight(120.0),
    ])
}

/// A lap of [`three_corners`] at 50 m/s. For the first it brakes at `brakes_at`, down to `lowest`
/// m/s at 430 m, and is back on the throttle at `throttle_at`.
pub fn cornering(brakes_at: f64, lowest: f64, throttle_at: f64) -> TestLap {
    let slowed = |at: f64, [from, apex, to]: [f64; 3], lowest: f64| {
        let depth = ((at - from) / (apex - from)).min((to - at) / (to - apex)).max(0.0);
        (50.0 - lowest) * depth
    };
    let speed = |at| {
        50.0 - slowed(at, [brakes_at, 430.0, 600.0], lowest)
            - slowed(at, [720.0, 840.0, 1000.0], 25.0)
    };
    // Each pedal moves over 10 m, and passes the level where it counts as on at the given distance.
    let pedal = |at: f64, from: f64, to: f64, on: f64| {
        100.0 * ((at - from) / 10.0 + on).min((to - at) / 10.0).clamp(0.0, 1.0)
    };
    TestLap::at_speeds(&three_corners(), speed)
        .with_column("brake [%]", |at| {
            pedal(at, brakes_at, 425.0, 0.12) + pedal(at, 720.0, 820.0, 0.12)
        })
        .with_column("throttle [%]", |at| {
            pedal(at, -50.0, brakes_at, 0.3)
                + pedal(at, throttle_at, 720.0, 0.3)
                + pedal(at, 860.0, 2e3, 0.3)
        })
}

impl Telemetry {
    /// A recording at a steady rate, as long as its longest channel.
    pub fn from_steps(
        name: String,
        steps_per_second: u32,
        channels: Vec<ChannelSamples>,
        flags: Vec<FlagSamples>,
    ) -> Self {
        let rows = channels.iter().map(|channel| channel.values.len()).max().unwrap_or(0);
        let time_s = (0..rows).map(|step| step as f64 / f64::from(steps_per_second)).collect();
        Self::from_timed_steps(name, time_s, channels, flags)
    }
}
