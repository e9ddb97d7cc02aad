## The protocol's names for keys, buttons and axes, and the events that they stand for.

## Where the name is not Godot's.
const KEYS: Dictionary[String, Key] = {
	"Equals": KEY_EQUAL,
	"OpenBracket": KEY_BRACKETLEFT,
	"CloseBracket": KEY_BRACKETRIGHT,
	"Backslash": KEY_BACKSLASH,
	"Quote": KEY_APOSTROPHE,
	"Backtick": KEY_QUOTELEFT,
}
## Each has a `Left` and a `Right`.
const MODIFIERS: Dictionary[String, Key] = {
	"Shift": KEY_SHIFT, "Control": KEY_CTRL, "Alt": KEY_ALT, "Super": KEY_META
}
## These three are in the order of Godot's numbers.
const MOUSE_BUTTONS := "- Left Right Middle WheelUp WheelDown WheelLeft WheelRight Back Forward"
const PAD_BUTTONS := (
	"South East West North Select Guide Start LeftStick RightStick LeftBumper RightBumper"
	+ " Up Down Left Right Misc Paddle1 Paddle2 Paddle3 Paddle4 Touchpad"
)
const PAD_AXES := "LeftX LeftY RightX RightY LeftTrigger RightTrigger"
const AXIS_REACH := 32000.0
const SEATS := 4


## Empty if the protocol has no name for it.
static func name_of(event: InputEvent) -> String:
	var name := ""
	if event is InputEventKey:
		var code: Key = event.physical_keycode if event.physical_keycode else event.keycode
		name = OS.get_keycode_string(code).replace("Kp ", "Keypad").replace(" ", "_")
		if code in KEYS.values():
			name = KEYS.find_key(code)
		elif code in MODIFIERS.values():
			var side := "Right" if event.location == KEY_LOCATION_RIGHT else "Left"
			name = MODIFIERS.find_key(code) + side
	elif event is InputEventMouseButton:
		name = "Mouse" + MOUSE_BUTTONS.get_slice(" ", event.button_index)
	elif event is InputEventJoypadButton and event.device < SEATS:
		name = _seat(event) + "Pad" + PAD_BUTTONS.get_slice(" ", event.button_index)
	elif event is InputEventJoypadMotion and event.device < SEATS:
		name = _seat(event) + "Pad" + PAD_AXES.get_slice(" ", event.axis)
	return name


## A new event, or null if the name is not known.
static func event_for(name: String) -> InputEvent:
	var seat := int(name.get_slice(":", 0)) if ":" in name else 0
	name = name.substr(name.find(":") + 1)
	var event: InputEvent
	if _index(name, "Pad", PAD_BUTTONS) >= 0:
		event = InputEventJoypadButton.new()
		event.button_index = _index(name, "Pad", PAD_BUTTONS)
		event.device = seat
	elif _index(name, "Pad", PAD_AXES) >= 0:
		event = InputEventJoypadMotion.new()
		event.axis = _index(name, "Pad", PAD_AXES)
		event.device = seat
	elif _index(name, "Mouse", MOUSE_BUTTONS) > 0:
		event = InputEventMouseButton.new()
		event.button_index = _index(name, "Mouse", MOUSE_BUTTONS)
	elif seat == 0:
		event = _key_event(name)
	return event


## The character that the key types on a US keyboard, as far as the key's code tells.
static func usual_character(key: InputEventKey) -> int:
	if key.keycode >= KEY_SPECIAL or key.ctrl_pressed:
		return 0
	return key.keycode if key.shift_pressed else char(key.keycode).to_lower().unicode_at(0)


static func _key_event(name: String) -> InputEventKey:
	var key := InputEventKey.new()
	var modifier := name.trim_suffix("Left").trim_suffix("Right")
	if modifier in MODIFIERS:
		key.keycode = MODIFIERS[modifier]
		key.location = KEY_LOCATION_RIGHT if name.ends_with("Right") else KEY_LOCATION_LEFT
	else:
		var godots_name := name.replace("Keypad", "Kp ").replace("_", " ")
		key.keycode = KEYS.get(name, OS.find_keycode_from_string(godots_name))
	key.physical_keycode = key.keycode
	key.key_label = key.keycode
	return key if key.keycode else null


static func _index(name: String, prefix: String, names: String) -> int:
	return names.split(" ").find(name.trim_prefix(prefix)) if name.begins_with(prefix) else -1


static func _seat(event: InputEvent) -> String:
	return "%d:" % event.device if event.device > 0 else ""
