//! Reads the messages that a game shows as events.

use bevy_ecs::{message::MessageCursor, prelude::*};
use bevy_reflect::PartialReflect;

use crate::{node::Node, reflected::Context};

/// Gives the messages of one type that it has not yet seen.
pub type MessageSource = Box<dyn FnMut(&Context) -> Vec<Node> + Send + Sync>;

pub fn source<M: Message + PartialReflect>() -> MessageSource {
    let mut cursor = MessageCursor::<M>::default();
    Box::new(move |context| match context.world.get_resource::<Messages<M>>() {
        Some(messages) => cursor.read(messages).map(|it| context.event(it)).collect(),
        None => Vec::new(),
    })
}
