//! Turns a tree back into the type that it was made from, with one value replaced if asked.

use std::{cell::RefCell, fmt::Display};

use ron::extensions::Extensions;
use serde::{
    de::{
        self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor,
        value::{MapDeserializer, SeqDeserializer},
    },
    forward_to_deserialize_any,
};
use tickscope_engine::sim::{Game, Restore};

use super::{Group, GroupKind, Key, Path, Value, key_guesses::KeyGuesses};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

impl de::Error for ReadError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(cause.to_string())
    }
}

/// A deserializer that reads a [`Value`].
#[derive(Clone, Copy)]
pub struct TreeReader<'a> {
    value: &'a Value,
    /// The rest of the path to the value to replace, and the RON text to read there.
    replacement: Option<(&'a [Key], &'a str)>,
    /// How many `Some`s of a `Some(None)` have been read.
    somes: usize,
    /// The nearest key above the value that is a name.
    field: &'a str,
    guesses: Option<&'a RefCell<KeyGuesses>>,
}

impl<'a> TreeReader<'a> {
    pub fn new(value: &'a Value, replacement: Option<(&'a Path, &'a str)>) -> Self {
        let replacement = replacement.map(|(path, text)| (&path.0[..], text));
        Self { value, replacement, somes: 0, field: "", guesses: None }
    }

    /// As `T::deserialize`, but it also finds the type of keys where serde does not say it.
    pub fn read<T: de::DeserializeOwned>(self) -> Result<T, ReadError> {
        self.read_by(|reader| T::deserialize(reader))
    }

    /// As [`read`](Self::read), for a game's state. `Restore::finish` must follow.
    pub fn read_game<G: Game>(self, restore: &Restore<G>) -> Result<G, ReadError> {
        self.read_by(|reader| {
            let mut erased = <dyn erased_serde::Deserializer<'_>>::erase(reader);
            (restore.read)(&mut erased).map_err(de::Error::custom)
        })
    }

    fn read_by<T>(
        self,
        read: impl Fn(TreeReader<'_>) -> Result<T, ReadError>,
    ) -> Result<T, ReadError> {
        let guesses = RefCell::default();
        let attempt = || read(TreeReader { guesses: Some(&guesses), ..self });
        let mut result = attempt();
        while let Err(error) = &result
            && guesses.borrow_mut().try_next()
        {
            // An error about a key would hide one about the value that was set.
            let is_about_key = KeyGuesses::is_blamed_in(&error.0);
            result = attempt().map_err(|next| if is_about_key { next } else { error.clone() });
        }
        result
    }

    fn children(self, group: &'a Group) -> impl Iterator<Item = (&'a Key, Child<'a>)> {
        group.children.iter().map(move |(key, value)| {
            let replacement = self.replacement.and_then(|(keys, text)| {
                let (first, rest) = keys.split_first()?;
                first.matches(key.borrowed()).then_some((rest, text))
            });
            let field = match key {
                Key::Field(name) => name,
                Key::Entry(text) if !KeyGuesses::is_ambiguous(text) => &**text,
                _ => self.field,
            };
            let child = match replacement {
                Some(([], text)) => Child::Text(text),
                _ => Child::Tree(Self { value, replacement, somes: 0, field, ..self }),
            };
            (key, child)
        })
    }

    /// Whether this key of the map is taken for something other than text.
    fn guesses_typed(self, key: &str) -> bool {
        self.guesses.is_some_and(|guesses| guesses.borrow_mut().is_typed(self.field, key))
    }

    fn visit_children<V: Visitor<'a>>(
        self,
        group: &'a Group,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let children = self.children(group);
        if group.kind == GroupKind::List {
            return SeqDeserializer::new(children.map(|(_, child)| child)).deserialize_any(visitor);
        }
        MapDeserializer::new(children.map(|(key, child)| (Child::Key(key, self), child)))
            .deserialize_any(visitor)
    }
}

impl<'a> Deserializer<'a> for TreeReader<'a> {
    type Error = ReadError;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.value {
            Value::Unit => visitor.visit_unit(),
            &Value::Bool(value) => visitor.visit_bool(value),
            &Value::Int(value) => match (u64::try_from(value), i64::try_from(value)) {
                (Ok(value), _) => visitor.visit_u64(value),
                (_, Ok(value)) => visitor.visit_i64(value),
                _ => visitor.visit_i128(value),
            },
            &Value::BigInt(value) => visitor.visit_u128(value),
            &Value::F32(value) => visitor.visit_f32(value),
            &Value::F64(value) => visitor.visit_f64(value),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::Timer(timer) => {
                MapDeserializer::new(timer.fields().into_iter()).deserialize_any(visitor)
            }
            Value::Group(group) if group.is_empty_option() => self.deserialize_option(visitor),
            Value::Group(group @ Group { variant: None, .. }) => {
                self.visit_children(group, visitor)
            }
            // Untagged and flattened types buffer an enum in this form.
            Value::Group(group @ Group { variant: Some(name), .. }) => match group.children.len() {
                0 => visitor.visit_borrowed_str(name),
                _ => MapDeserializer::new([(&**name, Child::Content(self, group))].into_iter())
                    .deserialize_any(visitor),
            },
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.value {
            Value::Group(group) if *group == Group::none_inside(self.somes) => visitor.visit_none(),
            _ => visitor.visit_some(Self { somes: self.somes + 1, ..self }),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        match self.value {
            Value::Group(group @ Group { variant: Some(name), .. }) => {
                visitor.visit_enum(Variant { name, reader: self, group })
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

struct Variant<'a> {
    name: &'a str,
    reader: TreeReader<'a>,
    group: &'a Group,
}

impl<'a> de::EnumAccess<'a> for Variant<'a> {
    type Error = ReadError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), ReadError> {
        Ok((seed.deserialize(IntoDeserializer::<ReadError>::into_deserializer(self.name))?, self))
    }
}

impl<'a> de::VariantAccess<'a> for Variant<'a> {
    type Error = ReadError;

    fn unit_variant(self) -> Result<(), ReadError> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, ReadError> {
        let child = self.reader.children(self.group).next();
        seed.deserialize(child.ok_or_else(|| ReadError(format!("{} has no value", self.name)))?.1)
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        self.reader.visit_children(self.group, visitor)
    }

    fn struct_variant<V: Visitor<'a>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        self.reader.visit_children(self.group, visitor)
    }
}

/// What a group's key or value is read from.
#[derive(Clone, Copy)]
enum Child<'a> {
    Tree(TreeReader<'a>),
    /// The replacement.
    Text(&'a str),
    /// With the reader of its group.
    Key(&'a Key, TreeReader<'a>),
    /// The inside of an enum variant.
    Content(TreeReader<'a>, &'a Group),
}

impl<'a> IntoDeserializer<'a, ReadError> for Child<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// Reads one value from `text`, which is spelt as the tree shows it.
fn from_ron<'a, T>(
    text: &'a str,
    read: impl FnOnce(&mut ron::Deserializer<'a>) -> ron::Result<T>,
) -> Result<T, ReadError> {
    let options = ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES);
    let mut reader =
        ron::Deserializer::from_str_with_options(text, &options).map_err(de::Error::custom)?;
    read(&mut reader).and_then(|value| reader.end().map(|()| value)).map_err(de::Error::custom)
}

/// `$is_text` says whether a map key is a string here, if that is known. Any other key is RON, such
/// as `(1, 2)`.
macro_rules! child_methods {
    ($is_text:expr => $($method:ident($($arg:ident: $type:ty),*))*) => {$(
        fn $method<V: Visitor<'a>>(self, $($arg: $type,)* visitor: V) -> Result<V::Value, ReadError> {
            match self {
                Self::Tree(reader) => reader.$method($($arg,)* visitor),
                Self::Key(Key::Entry(text), _) if $is_text == Some(false) => Self::Text(text).$method($($arg,)* visitor),
                Self::Key(Key::Entry(text), map) if Option::<bool>::is_none(&$is_text) && map.guesses_typed(text) => {
                    Self::Text(text).deserialize_any(visitor)
                }
                Self::Key(key, _) => visitor.visit_str(&key.text()),
                Self::Text(text) => from_ron(text, |reader| reader.$method($($arg,)* visitor)),
                Self::Content(reader, group) => match (group.kind, reader.children(group).next()) {
                    (GroupKind::List, Some((_, only))) if group.children.len() == 1 => only.$method($($arg,)* visitor),
                    _ => reader.visit_children(group, visitor),
                },
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Child<'a> {
    type Error = ReadError;

    child_methods! { None => deserialize_any() deserialize_identifier() }

    child_methods! { Some(true) =>
        deserialize_char() deserialize_str() deserialize_string() deserialize_ignored_any()
    }

    child_methods! { Some(false) =>
        deserialize_bool() deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_unit_struct(name: &'static str)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: &'static str, len: usize)
        deserialize_struct(name: &'static str, fields: &'static [&'static str])
        deserialize_enum(name: &'static str, variants: &'static [&'static str])
    }

    /// A tree shows a newtype as what it holds.
    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_newtype_struct(self)
    }
}

impl Value {
    /// Adds each struct field that `newer` has and this tree lacks, with its value in `newer`. The
    /// members of a collection take theirs from its first member in `newer`.
    pub fn add_missing_fields(&mut self, newer: &Self) {
        let (Self::Group(old), Self::Group(new)) = (self, newer) else { return };
        if old.kind != new.kind || old.variant != new.variant {
            return;
        }
        let is_struct = old.kind == GroupKind::Struct;
        for (index, (key, child)) in old.children.iter_mut().enumerate() {
            let model = match is_struct {
                true => new.children.iter().find(|(other, _)| other == key),
                false => new.children.get(index).or(new.children.first()),
            };
            model.into_iter().for_each(|(_, model)| child.add_missing_fields(model));
        }
        for field in new.children.iter().filter(|_| is_struct) {
            if old.children.iter().all(|(key, _)| *key != field.0) {
                old.children.push(field.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};
    use tickscope_engine::Countdown;

    use super::*;
    use crate::tree::tree_of;

    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    struct Name(String);

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Mode {
        Idle,
        Hold(u8),
        Pair(i8, bool),
        Chase { speed: f32 },
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Modes(Vec<Mode>),
    }

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Everything {
        numbers: (u64, i128, u128, f64, char),
        options: [Option<Option<u8>>; 3],
        modes: Vec<Mode>,
        loose: Loose,
        fuse: Countdown,
        by_cell: BTreeMap<(i8, i8), ()>,
        by_name: BTreeMap<Name, u8>,
    }

    fn everything() -> Everything {
        let modes =
            vec![Mode::Idle, Mode::Hold(2), Mode::Pair(-1, true), Mode::Chase { speed: 0.1 }];
        Everything {
            numbers: (u64::MAX, i128::MIN, u128::MAX, -0.0, 'é'),
            options: [None, Some(None), Some(Some(3))],
            loose: Loose::Modes(modes.clone()),
            modes,
            fuse: Countdown { length: 5, left: 2 },
            by_cell: [((1, -2), ())].into(),
            by_name: [(Name("12".into()), 1), (Name("a b".into()), 2)].into(),
        }
    }

    fn with(path: &str, text: &str) -> Result<Everything, ReadError> {
        let (tree, path) = (tree_of(&everything()).unwrap(), path.parse().unwrap());
        Everything::deserialize(TreeReader::new(&tree, Some((&path, text))))
    }

    #[test]
    fn every_shape_comes_back_from_its_tree() {
        let tree = tree_of(&everything()).unwrap();
        assert_eq!(Everything::deserialize(TreeReader::new(&tree, None)), Ok(everything()));
    }

    #[test]
    fn a_replacement_is_read_by_the_type_of_its_place() {
        assert_eq!(with("modes[3].speed", "12").unwrap().modes[3], Mode::Chase { speed: 12.0 });
        assert_eq!(with("modes[0]", "Pair(4, false)").unwrap().modes[0], Mode::Pair(4, false));
        assert_eq!(with("options[2]", "None").unwrap().options[2], None);
        assert_eq!(with("by_name[a b]", "9").unwrap().by_name[&Name("a b".into())], 9);
        for (path, text) in [("modes[1][0]", "-1"), ("modes[0]", "Idel"), ("numbers[3]", "1 2")] {
            assert!(with(path, text).is_err(), "{path} = {text}");
        }
    }

    #[test]
    fn keys_that_are_not_text_come_back_under_flatten() {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        struct Flat<T> {
            x: u8,
            #[serde(flatten)]
            rest: T,
        }
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        struct Maps<A: Ord, B: Ord> {
            a: BTreeMap<A, u8>,
            b: Vec<BTreeMap<B, u8>>,
        }
        fn check<T: Serialize + de::DeserializeOwned + PartialEq + std::fmt::Debug>(rest: T) {
            let state = Flat { x: 1, rest };
            let tree = tree_of(&state).unwrap();
            assert_eq!(TreeReader::new(&tree, None).read(), Ok(state));
        }
        fn maps<A: Ord, B: Ord>(a: A, b: B) -> Maps<A, B> {
            Maps { a: [(a, 1)].into(), b: vec![[(b, 2)].into()] }
        }
        let text = String::from;
        check(BTreeMap::from([(7_u32, 1_u8)]));
        check(BTreeMap::from([(text("7"), 1_u8)]));
        check(maps(7_u64, -7_i16));
        check(maps(7_u8, text("7")));
        check(maps(text("7"), true));
        check(maps((1_i8, -2_i8), text("(1, -2)")));

        let (tree, path) =
            (tree_of(&Flat { x: 1, rest: maps(7, 8) }).unwrap(), "a[7]".parse().unwrap());
        let set = |text| TreeReader::new(&tree, Some((&path, text))).read::<Flat<Maps<i32, i32>>>();
        assert_eq!(set("9").unwrap().rest.a[&7], 9);
        assert_eq!(set("true").unwrap_err().0, "invalid type: boolean `true`, expected u8");
    }

    #[test]
    fn an_old_tree_takes_new_fields_from_a_newer_one() {
        #[derive(Serialize)]
        struct Old {
            x: u8,
        }
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        struct New {
            heat: u8,
            x: u8,
        }
        let mut tree = tree_of(&[Old { x: 1 }, Old { x: 2 }]).unwrap();
        tree.add_missing_fields(&tree_of(&[New { heat: 7, x: 0 }]).unwrap());
        let read = Vec::<New>::deserialize(TreeReader::new(&tree, None));
        assert_eq!(read, Ok(vec![New { heat: 7, x: 1 }, New { heat: 7, x: 2 }]));
    }
}
