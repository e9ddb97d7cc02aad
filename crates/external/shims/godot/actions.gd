## The actions of the InputMap as lanes. To press one is to press a key or button that it has.

const Keys := preload("keys.gd")
const Project := preload("project.gd")

## For each action, the key that stands for it if that is not its first.
static var chosen_keys: Dictionary[String, String]
static var _lanes: PackedStringArray


## The game's own actions, and the built-in ones, keys and axes that its scripts name.
static func names_read() -> PackedStringArray:
	var source := Project.code
	var built_in: PackedStringArray
	for action: String in InputMap.get_actions():
		if not action.begins_with("ui_") and " " not in action:
			_lanes.append(action)
		elif action.begins_with("ui_") and '"%s"' % action in source:
			built_in.append(action)
	# A key that has several actions belongs to the first, so the game's own come first.
	_lanes.append_array(built_in)
	var names := _lanes.duplicate()
	for found in RegEx.create_from_string(r"\bKEY_(\w+)").search_all(source):
		var key := Keys.event_for(found.get_string(1).replace("CTRL", "Control").capitalize())
		if key and Keys.name_of(key) not in names:
			names.append(Keys.name_of(key))
	var has_buttons := Project.scenes.values().any(func(it: String): return 'Button" ' in it)
	if has_buttons or source.containsn("mouse"):
		names.append_array(["MouseLeft", "MouseX", "MouseY"])
	return names


## The action whose lane shows this key or button, or else an empty text.
static func lane_of(event: InputEvent) -> String:
	for action in _lanes:
		if InputMap.has_action(action) and InputMap.event_is_action(event, action, true):
			return action
	return ""


## Empty if the action has no key or button that works alone.
static func key_of(action: String) -> String:
	if action in chosen_keys:
		return chosen_keys[action]
	for bound in InputMap.action_get_events(action):
		var is_chord: bool = bound is InputEventWithModifiers and bound.get_modifiers_mask() != 0
		if bound is not InputEventJoypadMotion and not is_chord:
			return Keys.name_of(bound)
	return ""
