//! Gathers a line for each entity into one step.

use std::{collections::BTreeMap, mem};

use tickscope_format::{
    limits::Limit,
    tree::{Group, GroupKind, Key, Value},
};
use tickscope_record::encoding::CapturedStep;

use super::record::fields_in;

/// Lines wait here, since a log may list all steps of one entity before the next entity's.
#[derive(Default)]
pub struct Entities {
    steps: BTreeMap<u64, Gathered>,
    /// Once two entities have had one number, and no number has fallen, steps need not wait.
    has_shared_a_number: bool,
    has_fallen: bool,
}

#[derive(Default)]
struct Gathered {
    members: BTreeMap<String, Group>,
    fields: usize,
    log: Vec<String>,
}

impl Entities {
    /// Returns the steps that are whole now.
    pub fn add(
        &mut self,
        number: u64,
        id: &Value,
        line: Group,
        log: Vec<String>,
    ) -> Result<Vec<CapturedStep>, Limit> {
        let id = if let Value::Text(text) = id { text.clone() } else { id.to_string() };
        let highest = self.steps.last_key_value().map(|(number, _)| *number);
        let known = self.steps.get(&number);
        let starts_over = known.is_some_and(|step| step.members.contains_key(&id));
        let is_in_order = self.has_shared_a_number && !self.has_fallen;
        // In a log that is sorted by step, a lower number begins another episode.
        let is_next = starts_over || (is_in_order && highest != Some(number));
        self.has_shared_a_number |= known.is_some() && !is_next;
        self.has_fallen |= highest > Some(number) && !is_next;
        let whole = if is_next { self.take() } else { Vec::new() };
        let step = self.steps.entry(number).or_default();
        step.fields += 1 + fields_in(&line.children);
        if let Err(limit) = Limit::check_fields(step.fields) {
            // A part of a step must not pass for all of it.
            self.steps.split_off(&number);
            return Err(limit);
        }
        step.members.insert(id, line);
        step.log.extend(log);
        Ok(whole)
    }

    pub fn take(&mut self) -> Vec<CapturedStep> {
        let step = |(number, Gathered { members, log, .. }): (u64, Gathered)| {
            let member = |(id, line)| (Key::Entry(id), Value::Group(line));
            let children = members.into_iter().map(member).collect();
            let state = Value::Group(Group { kind: GroupKind::Map, variant: None, children });
            let mut step = CapturedStep { number: Some(number), ..CapturedStep::of(state) };
            log.iter().for_each(|line| step.add_log(line));
            step
        };
        mem::take(&mut self.steps).into_iter().map(step).collect()
    }
}
