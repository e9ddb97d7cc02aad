//! Keys as the protocol's words, and back.
//!
//! `+A` and `-A` press and release a key by its place. It means what it does on a US keyboard, unless
//! `means=A:é` has said otherwise since it was last pressed.
//! A held key repeats on the steps' time, so that a run does not store each repeat.

use std::{collections::HashMap, time::Duration};

use bevy_ecs::prelude::*;
use bevy_input::{
    ButtonState,
    keyboard::{Key, KeyCode, KeyboardInput, NativeKey},
};
use bevy_reflect::{
    FromReflect, Typed,
    enums::{DynamicEnum, DynamicVariant, VariantInfo},
};

/// Tickscope's names where they are not Bevy's.
const RENAMED: [(&str, KeyCode); 4] = [
    ("Equals", KeyCode::Equal),
    ("OpenBracket", KeyCode::BracketLeft),
    ("CloseBracket", KeyCode::BracketRight),
    ("Backtick", KeyCode::Backquote),
];
const PREFIXES: [&str; 3] = ["Key", "Digit", "Arrow"];
const FIRST_REPEAT: Duration = Duration::from_millis(500);
const NEXT_REPEAT: Duration = Duration::from_millis(33);

#[derive(Default)]
pub struct Keyboard {
    /// What each key that is down means.
    held: HashMap<KeyCode, Key>,
    /// What a key means at its next press.
    meant: HashMap<KeyCode, Key>,
    /// The last press while its key is down, and the time until it repeats.
    repeating: Option<(KeyboardInput, Duration)>,
}

impl Keyboard {
    /// `None` if the word is not of a key, or only prepares a press.
    pub fn message_for(&mut self, word: &str, window: Entity) -> Option<KeyboardInput> {
        if let Some((name, meaning)) = word.strip_prefix("means=").and_then(|it| it.split_once(':'))
        {
            let key = unit_variant(meaning).unwrap_or_else(|| Key::Character(meaning.into()));
            self.meant.insert(code_of(name)?, key);
            return None;
        }
        let (kind, name) = word.split_at_checked(1)?;
        let key_code = code_of(name)?;
        let (state, logical_key) = match kind {
            "+" => {
                let key = self.meant.remove(&key_code).unwrap_or_else(|| usual_meaning(key_code));
                self.held.insert(key_code, key.clone());
                (ButtonState::Pressed, key)
            }
            "-" => (ButtonState::Released, self.held.remove(&key_code)?),
            _ => return None,
        };
        let text = match &logical_key {
            Key::Character(text) => Some(text.clone()),
            Key::Space => Some(" ".into()),
            Key::Enter => Some("\r".into()),
            Key::Tab => Some("\t".into()),
            _ => None,
        };
        let is_modifier = matches!(logical_key, Key::Shift | Key::Control | Key::Alt | Key::Super);
        let text = text.filter(|_| state.is_pressed());
        let input = KeyboardInput { key_code, logical_key, state, text, repeat: false, window };
        self.repeating.take_if(|(last, _)| last.key_code == key_code);
        if state.is_pressed() && !is_modifier {
            self.repeating = Some((KeyboardInput { repeat: true, ..input.clone() }, FIRST_REPEAT));
        }
        Some(input)
    }

    pub fn repeat_after(&mut self, time: Duration) -> Option<KeyboardInput> {
        let (input, left) = self.repeating.as_mut()?;
        *left = left.saturating_sub(time);
        left.is_zero().then(|| {
            *left = NEXT_REPEAT;
            input.clone()
        })
    }
}

pub fn words_for(input: &KeyboardInput) -> Vec<String> {
    let name = name_of(input.key_code);
    let meaning = match &input.logical_key {
        key if *key == usual_meaning(input.key_code) => None,
        Key::Character(text) => {
            Some(text.to_string()).filter(|it| !it.contains(char::is_whitespace))
        }
        named => Some(format!("{named:?}")).filter(|it| unit_variant::<Key>(it).is_some()),
    };
    match input.state {
        _ if input.repeat || code_of(&name).is_none() => Vec::new(),
        ButtonState::Released => vec![format!("-{name}")],
        ButtonState::Pressed => {
            let means = meaning.map(|it| format!("means={name}:{it}"));
            means.into_iter().chain([format!("+{name}")]).collect()
        }
    }
}

fn name_of(code: KeyCode) -> String {
    let bevys = format!("{code:?}");
    let renamed = RENAMED.iter().find(|(_, it)| *it == code).map(|(name, _)| *name);
    renamed.or(PREFIXES.iter().find_map(|it| bevys.strip_prefix(it))).unwrap_or(&bevys).into()
}

fn code_of(name: &str) -> Option<KeyCode> {
    let renamed = RENAMED.iter().find(|(it, _)| *it == name).map(|(_, code)| *code);
    renamed.or_else(|| {
        [""].iter().chain(&PREFIXES).find_map(|it| unit_variant(&format!("{it}{name}")))
    })
}

fn usual_meaning(code: KeyCode) -> Key {
    let (name, bevys) = (name_of(code), format!("{code:?}"));
    if name.len() == 1 {
        return Key::Character(name.to_lowercase().into());
    }
    let sideless = || bevys.trim_end_matches("Left").trim_end_matches("Right");
    let named = unit_variant(&bevys).or_else(|| unit_variant(sideless()));
    named.unwrap_or(Key::Unidentified(NativeKey::Unidentified))
}

pub fn unit_variant<T: FromReflect + Typed>(name: &str) -> Option<T> {
    let variant = T::type_info().as_enum().ok()?.variant(name);
    variant.filter(|it| matches!(it, VariantInfo::Unit(_)))?;
    T::from_reflect(&DynamicEnum::new(name, DynamicVariant::Unit))
}

#[test]
fn a_key_comes_back_as_it_was_typed() {
    let typed = |text: &str| (Key::Character(text.into()), Some(text.into()));
    for (key_code, (logical_key, text), words) in [
        (KeyCode::KeyA, typed("a"), "+A"),
        (KeyCode::Digit2, typed("é"), "means=2:é +2"),
        (KeyCode::Equal, typed("="), "means=Equals:= +Equals"),
        (KeyCode::ArrowLeft, (Key::ArrowLeft, None), "+Left"),
        (KeyCode::ShiftLeft, (Key::Shift, None), "+ShiftLeft"),
        (KeyCode::CapsLock, (Key::Escape, None), "means=CapsLock:Escape +CapsLock"),
    ] {
        let (state, window) = (ButtonState::Pressed, Entity::PLACEHOLDER);
        let input = KeyboardInput { key_code, logical_key, state, text, repeat: false, window };
        assert_eq!(words_for(&input).join(" "), words);
        let mut keyboard = Keyboard::default();
        let messages = words.split(' ').filter_map(|word| keyboard.message_for(word, window));
        assert_eq!(Vec::from_iter(messages), [input]);
    }
}
