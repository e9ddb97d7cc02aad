//! Channels that an expression computes from the others.

use std::sync::Arc;

use tickscope_format::tree::Value;
use tickscope_run::expression::{Checked, ExpressionError, Lookup, Vocabulary, Wanted};

use super::{comparison::Comparison, options::RunLabel, pairs::ChannelPair};

/// One run's channels by row, in A's units.
struct RunChannels<'a> {
    comparison: &'a Comparison,
    run: RunLabel,
}

impl Comparison {
    /// Checks an expression over the channels that both runs have.
    pub fn check_expression(&self, text: &str) -> Result<Checked, ExpressionError> {
        let channels = self.channels.iter().map(|pair| pair.name.clone()).collect();
        Vocabulary { channels, is_complete: true, ..Vocabulary::default() }
            .read(text, Wanted::Number)
    }

    /// Adds a channel that has the expression's text as its name.
    pub fn add_expression(&mut self, text: &str) -> Result<(), ExpressionError> {
        let expression = self.check_expression(text)?;
        let compute = |run| {
            let (side, lookup) = (self.side(run), RunChannels { comparison: self, run });
            let mut values = vec![f32::NAN; side.telemetry.rows()];
            for row in side.travel.rows() {
                let value = expression.evaluate(row as u64, &lookup)?.and_then(|it| it.number());
                values[row] = value.map_or(f32::NAN, |number| number as f32);
            }
            Ok(Arc::from(values))
        };
        let values = [compute(RunLabel::A)?, compute(RunLabel::B)?];
        self.channels.push(ChannelPair::computed(text, values));
        Ok(())
    }
}

impl Lookup for RunChannels<'_> {
    fn channel(&self, index: usize, row: u64) -> Option<Value> {
        let (pair, side) = (&self.comparison.channels[index], self.comparison.side(self.run));
        let time_s =
            *side.travel.time_s().get((row as usize).checked_sub(side.travel.rows().start)?)?;
        let (values, conversion) = self.comparison.values(pair, self.run);
        match conversion.apply(values[row as usize]) {
            // A slow channel has no sample in most rows.
            value if value.is_nan() => self.comparison.value_at_time(pair, self.run, time_s),
            value => Some(value),
        }
        .map(Value::F32)
    }
}
