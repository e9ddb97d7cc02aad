## Keeps what arrives in the game's window from the game, and turns it into words.
##
## `Input` notes every event before a script sees it, and releases all actions when the window loses
## the focus. So while real events are read, a gate is closed: the InputMap is empty. When it opens,
## `Input` is told again which keys the game holds.

const Actions := preload("actions.gd")
const Controls := preload("controls.gd")
const Keys := preload("keys.gd")
const Outside := preload("outside.gd")
const Screen := preload("screen.gd")

static var _is_gate_closed := false
## While the gate is closed: the dead zone and events of each action.
static var _input_map: Dictionary[StringName, Array]
## Null is where the window lost the focus.
static var _caught: Array[InputEvent]
static var _words: PackedStringArray
static var _moved := Vector2.ZERO
## For each key that is down in the window, the name that it was reported by.
static var _down: Dictionary[String, String]
static var _pads: Array[int]
static var _is_window_closed := false


static func take_input() -> void:
	DisplayServer.window_set_input_event_callback(_on_input)
	DisplayServer.window_set_window_event_callback(_on_window_event)
	Input.set_block_signals(true)


## The answer to `input`.
static func arrived() -> Dictionary:
	close_gate()
	DisplayServer.process_events()
	if _caught:
		open_gate()
	Input.mouse_mode = Screen.mouse_mode if Outside.is_playing else Input.MOUSE_MODE_VISIBLE
	if not Outside.is_playing:
		Screen.present_now_and_then()
	if _moved:
		_words.append("mouse_moved=%s,%s" % [_moved.x, _moved.y])
	_report_pads()
	var answer := {"input": _words.duplicate(), "closed": _is_window_closed}
	_words.clear()
	_moved = Vector2.ZERO
	return answer


static func close_gate() -> void:
	if _is_gate_closed:
		return
	_is_gate_closed = true
	if Screen.can_have_focus or Input.get_connected_joypads():
		# Godot complains of each action that it cannot release.
		Engine.print_error_messages = false
		for action in InputMap.get_actions():
			var events := InputMap.action_get_events(action)
			_input_map[action] = [InputMap.action_get_deadzone(action), events]
			InputMap.erase_action(action)


static func open_gate() -> void:
	if not _is_gate_closed:
		return
	Input.flush_buffered_events()
	if not _caught and not _input_map:
		_is_gate_closed = false
		return
	var caught := _caught.duplicate()
	if caught:
		for event: InputEvent in caught.filter(_is_held_by_input).map(_undone):
			Input.parse_input_event(event)
		for event: InputEvent in Controls.held.values():
			Input.parse_input_event(event.duplicate())
		Input.flush_buffered_events()
	for action in _input_map:
		InputMap.add_action(action, _input_map[action][0])
		for event: InputEvent in _input_map[action][1]:
			InputMap.action_add_event(action, event)
	Engine.print_error_messages = true
	_input_map.clear()
	_caught.clear()
	_is_gate_closed = false
	caught.map(_report)


static func _on_input(event: InputEvent) -> void:
	if _is_gate_closed:
		_caught.append(event)
	else:
		var root: Window = Engine.get_main_loop().root
		root.window_input.emit(event)
		root.push_input(event)


static func _on_window_event(event: DisplayServer.WindowEvent) -> void:
	if event == DisplayServer.WINDOW_EVENT_CLOSE_REQUEST:
		_is_window_closed = true
	elif event == DisplayServer.WINDOW_EVENT_FOCUS_OUT:
		_caught.append(null)


static func _is_held_by_input(event: InputEvent) -> bool:
	return event != null and event.is_action_type()


static func _undone(event: InputEvent) -> InputEvent:
	var opposite: InputEvent = event.duplicate()
	opposite.set(&"pressed", false)
	opposite.set(&"echo", false)
	opposite.set(&"axis_value", 0.0)
	return opposite


static func _report_pads() -> void:
	var pads := Input.get_connected_joypads()
	for pad: int in pads + _pads:
		if (pad in pads) != (pad in _pads):
			_words.append("pad:%d=%d" % [pad, int(pad in pads)])
	_pads = pads


static func _report(event: InputEvent) -> void:
	if not event:
		for name: String in _down.values():
			_words.append("-" + name)
		_down.clear()
		return
	var name := Keys.name_of(event)
	if event is InputEventMouse and Input.mouse_mode != Input.MOUSE_MODE_CAPTURED:
		var place := Screen.from_real_window(event.position).round()
		_words.append_array(["MouseX=%d" % place.x, "MouseY=%d" % place.y])
	elif event is InputEventMouseMotion:
		_moved += event.relative
	if name.is_empty() or event.is_echo():
		return
	if event is InputEventJoypadMotion:
		_words.append("%s=%d" % [name, roundi(event.axis_value * Keys.AXIS_REACH)])
	elif event.is_pressed() and name not in _down:
		_report_press(event, name)
	elif event.is_released() and name in _down:
		_words.append("-" + _down[name])
		_down.erase(name)


static func _report_press(event: InputEvent, name: String) -> void:
	var usual := Keys.event_for(name)
	var action := Actions.lane_of(usual) if usual else ""
	_down[name] = action if action and action not in _down.values() else name
	if _down[name] == action and Actions.key_of(action) != name:
		_words.append("%s=%s" % [action, name])
	if usual is InputEventKey:
		usual.shift_pressed = event.shift_pressed
		usual.ctrl_pressed = event.ctrl_pressed
		if event.unicode != Keys.usual_character(usual):
			_words.append("types:%s=%d" % [name, event.unicode])
	_words.append("+" + _down[name])
