## Turns the words of a step into events, as its frame begins.

const Actions := preload("actions.gd")
const Keys := preload("keys.gd")
const Pins := preload("pins.gd")
const Screen := preload("screen.gd")

## In seconds. The system's own settings would differ between machines.
const ECHO_DELAY := 0.5
const ECHO_INTERVAL := 1.0 / 30
const DOUBLE_CLICK_TIME := 0.4

## By the name in the word, the last event of each key and button that is down, and of each axis.
static var held: Dictionary[String, InputEvent]
## In the picture's pixels.
static var _pointer := Vector2.ZERO
static var _own_events: Array[InputEvent]
static var _pads: Array[int]
static var _echoing := ""
static var _next_echo := 0.0
static var _last_click := {"name": "", "time": 0.0, "place": Vector2.ZERO}


static func deliver(text: String) -> void:
	if _own_events:
		var events := _own_events
		_own_events = []
		events.map(_dispatch)
	if text:
		var words := text.split(" ", false)
		var settings := {}
		for word in words:
			if "=" in word:
				settings[word.get_slice("=", 0)] = word.get_slice("=", 1)
		_apply_settings(settings)
		for word in words:
			if word[0] in "+-" and word.length() > 1:
				_turn(word.substr(1), word[0] == "+", settings)
	if _echoing and _now() >= _next_echo:
		_next_echo = _now() + ECHO_INTERVAL
		var echo: InputEventKey = held[_echoing].duplicate()
		echo.echo = true
		_dispatch(echo)


## Input that the game makes itself waits here, where it cannot be taken for a player's.
static func parse_input_event(event: InputEvent) -> void:
	_own_events.append(event)


static func get_connected_joypads() -> Array[int]:
	return _pads.duplicate()


static func _dispatch(event: InputEvent) -> void:
	Input.parse_input_event(event.duplicate())
	Input.flush_buffered_events()


static func _connect_pad(pad: int, is_connected: bool) -> void:
	_pads.erase(pad)
	if is_connected:
		_pads.append(pad)
	Input.set_block_signals(false)
	Input.joy_connection_changed.emit(pad, is_connected)
	Input.set_block_signals(true)


static func _apply_settings(settings: Dictionary) -> void:
	if "MouseX" in settings or "MouseY" in settings or "mouse_moved" in settings:
		_move_pointer(settings)
	for name: String in settings:
		var event := Keys.event_for(name)
		if InputMap.has_action(name):
			Actions.chosen_keys[name] = settings[name]
		elif name.begins_with("pad:"):
			_connect_pad(int(name), settings[name] == "1")
		elif event is InputEventJoypadMotion:
			event.axis_value = int(settings[name]) / Keys.AXIS_REACH
			held[name] = event
			_dispatch(event)


static func _move_pointer(settings: Dictionary) -> void:
	var before := Screen.to_window(_pointer)
	_pointer.x = float(settings.get("MouseX", _pointer.x))
	_pointer.y = float(settings.get("MouseY", _pointer.y))
	Screen.pointer = Screen.to_window(_pointer)
	var motion := InputEventMouseMotion.new()
	motion.relative = Screen.pointer - before
	if "mouse_moved" in settings:
		var moved: String = settings.mouse_moved
		motion.relative = Vector2(float(moved.get_slice(",", 0)), float(moved.get_slice(",", 1)))
	motion.screen_relative = motion.relative
	motion.velocity = motion.relative * Engine.physics_ticks_per_second
	motion.screen_velocity = motion.velocity
	_send(motion)


static func _turn(name: String, is_down: bool, settings: Dictionary) -> void:
	var event: InputEvent = _new_event(name) if is_down else held.get(name)
	if not event or event is InputEventJoypadMotion:
		return
	event = event.duplicate()
	event.pressed = is_down
	held.erase(name)
	if is_down:
		held[name] = event
	if event is InputEventKey and (is_down or name == _echoing):
		_echoing = name if is_down else ""
		_next_echo = _now() + ECHO_DELAY
	elif event is InputEventMouseButton:
		event.double_click = is_down and "Wheel" not in name and _is_second_click(name)
	_send(event, int(settings.get("types:" + Keys.name_of(event), -1)))


static func _new_event(name: String) -> InputEvent:
	if not InputMap.has_action(name):
		return Keys.event_for(name)
	if Actions.key_of(name):
		return Keys.event_for(Actions.key_of(name))
	var action := InputEventAction.new()
	action.action = name
	return action


static func _send(event: InputEvent, character := -1) -> void:
	if event is InputEventMouse:
		event.position = Screen.pointer
		event.global_position = Screen.pointer
		event.button_mask = 0
	if event is InputEventWithModifiers:
		var codes := []
		for down: InputEvent in held.values():
			if down is InputEventKey and down != event:
				codes.append(down.keycode)
			elif down is InputEventMouseButton and event is InputEventMouse:
				event.button_mask |= 1 << (down.button_index - 1)
		event.shift_pressed = KEY_SHIFT in codes
		event.ctrl_pressed = KEY_CTRL in codes
		event.alt_pressed = KEY_ALT in codes
		event.meta_pressed = KEY_META in codes
	if event is InputEventKey:
		event.unicode = character if character >= 0 else Keys.usual_character(event)
	_dispatch(event)


static func _is_second_click(name: String) -> bool:
	var is_second: bool = (
		name == _last_click.name
		and _now() - _last_click.time < DOUBLE_CLICK_TIME
		and _pointer.distance_to(_last_click.place) < 5
	)
	_last_click = {"name": "" if is_second else name, "time": _now(), "place": _pointer}
	return is_second


static func _now() -> float:
	return Pins.get_ticks_usec() / 1e6
