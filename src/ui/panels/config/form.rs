//! The settings of a config in their groups, with what each was before it was changed.

use std::{collections::HashMap, sync::Arc};

use tickscope_run::{config::Setting, replay::Replayer};

use crate::session::Session;

pub struct Form {
    /// The config that changes are counted from, and the one in use.
    texts: [Arc<str>; 2],
    game_version: u64,
    /// Settings that are in no group come first.
    pub groups: Result<Vec<Group>, String>,
    /// The saved value of each setting that differs from it. It is empty if the text left it out.
    pub saved: HashMap<String, String>,
}

pub struct Group {
    /// The path that its settings share.
    pub path: String,
    pub settings: Vec<Setting>,
}

impl Form {
    pub fn is_current(&self, session: &Session) -> bool {
        self.texts == texts_of(session) && self.game_version == session.context.game_version
    }

    pub fn new(session: &Session, game: &Replayer) -> Self {
        let texts = texts_of(session);
        let changes = session.context.config_changes(&texts[0], &texts[1]);
        Self {
            game_version: session.context.game_version,
            groups: game.host.settings(&texts[1]).map(grouped).map_err(|error| error.to_string()),
            saved: changes.into_iter().map(|(path, old, _)| (path, old)).collect(),
            texts,
        }
    }
}

/// With no file, an external game's values are saved in its source.
fn texts_of(session: &Session) -> [Arc<str>; 2] {
    let config = &session.config;
    let saved = match session.context.sources.game() {
        Ok(game) if session.context.is_external() && config.path().is_none() => {
            game.host.built_in_config.into()
        }
        _ => config.saved.clone(),
    };
    [saved, config.text().clone()]
}

/// The path of its group, and its name within that.
pub fn split_path(path: &str) -> (&str, &str) {
    let last_key = if path.ends_with(']') { path.rfind('[') } else { path.rfind('.') };
    let (group, name) = path.split_at(last_key.unwrap_or(0));
    (group, name.trim_start_matches('.'))
}

fn grouped(settings: Vec<Setting>) -> Vec<Group> {
    let mut groups = vec![Group { path: String::new(), settings: Vec::new() }];
    let mut places = HashMap::from([(String::new(), 0)]);
    for setting in settings {
        let path = split_path(&setting.path).0;
        let place = *places.entry(path.into()).or_insert_with(|| {
            groups.push(Group { path: path.into(), settings: Vec::new() });
            groups.len() - 1
        });
        groups[place].settings.push(setting);
    }
    groups.retain(|group| !group.settings.is_empty());
    groups
}
