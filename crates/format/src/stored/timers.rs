//! Finds timers in a tree, where there is no game to serialize.

use std::ops::ControlFlow;

use crate::{
    game::TimerVisit,
    tree::{Path, Value},
};

/// Visits each timer under `value`, which is at `path`.
pub fn visit_timers(value: &Value, path: &mut Path, visit: &mut TimerVisit<'_>) -> ControlFlow<()> {
    match value {
        Value::Timer(timer) => visit(&path.to_string(), *timer)?,
        Value::Group(group) => {
            for (key, child) in &group.children {
                if matches!(child, Value::Timer(_) | Value::Group(_)) {
                    path.0.push(key.clone());
                    visit_timers(child, path, visit)?;
                    path.0.pop();
                }
            }
        }
        _ => {}
    }
    ControlFlow::Continue(())
}
