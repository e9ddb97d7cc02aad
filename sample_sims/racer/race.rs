//! Distance, checkpoints and lap times.

use serde::{Deserialize, Serialize};

use super::{
    Event,
    course::{CHECKPOINTS, COURSE},
    vector::Vector,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Race {
    /// The furthest the car has been along the course. An `f32` would blur it within hours.
    pub distance: f64,
    /// Where the car is now, in metres past the start line.
    pub along: f32,
    /// Crossings of the start line, less those made backwards.
    crossings: i32,
    /// How many have been passed, in all laps.
    pub checkpoints: u32,
    pub lap_steps: u32,
    pub last_lap_steps: Option<u32>,
    pub best_lap_steps: Option<u32>,
}

impl Race {
    /// The lap being driven, from 1.
    pub fn lap(&self) -> u32 {
        self.checkpoints / CHECKPOINTS + 1
    }

    pub fn follow(&mut self, car: Vector, events: &mut Vec<Event>) {
        let along = COURSE.follow(self.along, car);
        let crossed = (along / COURSE.length).floor();
        self.crossings += crossed as i32;
        self.along = along - crossed * COURSE.length;
        self.distance = self.distance.max(self.reached());
        self.lap_steps = self.lap_steps.saturating_add(1);

        let spacing = f64::from(COURSE.length) / f64::from(CHECKPOINTS);
        if self.distance >= f64::from(self.checkpoints + 1) * spacing {
            self.pass_checkpoint(events);
        }
    }

    /// How far the car has gone back from its furthest point.
    pub fn metres_lost(&self) -> f64 {
        self.distance - self.reached()
    }

    fn reached(&self) -> f64 {
        f64::from(self.crossings) * f64::from(COURSE.length) + f64::from(self.along)
    }

    fn pass_checkpoint(&mut self, events: &mut Vec<Event>) {
        let lap = self.lap();
        self.checkpoints += 1;
        events.push(Event::Checkpoint { passed: self.checkpoints });
        if self.lap() > lap {
            let steps = std::mem::take(&mut self.lap_steps);
            self.last_lap_steps = Some(steps);
            self.best_lap_steps = Some(self.best_lap_steps.map_or(steps, |best| best.min(steps)));
            events.push(Event::Lap { lap, steps });
        }
    }
}
