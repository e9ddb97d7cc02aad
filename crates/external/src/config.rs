//! An external game's constants as a config. Its text has only the values that the person changed,
//! so that an edit of any other in the source takes effect.

use std::collections::BTreeMap;

use tickscope_format::{
    config::{RonError, outline::Node},
    spelling::nearest_name,
    tree::{Path, Value},
};
use tickscope_run::config::{Setting, SettingKind};

/// The changed values, as the protocol writes them: `GRAVITY=0.5 player.CAN_FLY=true`.
pub struct ChangedValues(pub String);

/// The numbers and bools of the source.
pub struct Constants {
    pub values: Vec<(String, Value)>,
    /// The names of those that cannot be changed once the game has started.
    pub fixed: Vec<String>,
}

impl Constants {
    pub fn value_of(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub fn parse(&self, text: &str) -> Result<ChangedValues, RonError> {
        let words = self.changes_in(text)?.into_iter().map(|(name, it)| format!("{name}={it}"));
        Ok(ChangedValues(Vec::from_iter(words).join(" ")))
    }

    pub fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        let changes = self.changes_in(text)?;
        let setting = |(name, in_source): &(String, Value)| {
            let changed = changes.get(name.as_str());
            Setting {
                path: name.clone(),
                needs_restart: self.fixed.contains(name),
                value: changed.unwrap_or(in_source).to_string(),
                comment: changed
                    .map(|_| format!("The source has {in_source}."))
                    .unwrap_or_default(),
                kind: match changed.unwrap_or(in_source) {
                    Value::Bool(_) => SettingKind::Bool,
                    Value::Int(_) => SettingKind::Integer,
                    _ => SettingKind::Float,
                },
            }
        };
        Ok(self.values.iter().map(setting).collect())
    }

    pub fn changes_in(&self, text: &str) -> Result<BTreeMap<&str, Value>, RonError> {
        let (root, mut changes) = (Node::of(text)?, BTreeMap::new());
        if !root.takes_fields() {
            let expected = "expected the changed constants in brackets, such as `(GRAVITY: 0.5)`";
            return Err(RonError::new(expected).at(text, root.start));
        }
        let mut groups = vec![(Path::default(), &root)];
        while let Some((path, group)) = groups.pop() {
            for child in &group.children {
                let (path, written) = (path.child(child.key.clone()), &child.value);
                if written.takes_fields() {
                    groups.push((path, written));
                    continue;
                }
                let error = |cause: &str, at| RonError::new(cause).at(text, at).in_field(&path);
                let (name, in_source) =
                    self.named(&path.to_string()).map_err(|why| error(&why, child.start))?;
                let value =
                    value_like(in_source, written.text).map_err(|why| error(why, written.start))?;
                if changes.insert(name.as_str(), value).is_some() {
                    return Err(error("it is given twice", written.start));
                }
            }
        }
        Ok(changes)
    }

    fn named(&self, typed: &str) -> Result<&(String, Value), String> {
        self.values.iter().find(|(name, _)| name == typed).ok_or_else(|| {
            let names = || self.values.iter().map(|(name, _)| name.as_str());
            let in_module = names().find(|name| name.rsplit('.').next() == Some(typed));
            match in_module.or_else(|| nearest_name(typed, names())) {
                Some(name) => format!("the game has no such constant; did you mean `{name}`?"),
                None => "the game has no such constant".into(),
            }
        })
    }
}

/// A whole number may become a fraction, as it could in the source.
fn value_like(in_source: &Value, text: &str) -> Result<Value, &'static str> {
    let text = text.replace('_', "");
    let float = text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::F64);
    match in_source {
        Value::Bool(_) => text.parse().map(Value::Bool).map_err(|_| "expected true or false"),
        Value::Int(_) => text.parse().map(Value::Int).ok().or(float).ok_or("expected a number"),
        _ => float.ok_or("expected a number"),
    }
}
