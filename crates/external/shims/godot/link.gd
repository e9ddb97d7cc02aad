extends Logger
## The standard streams, and the first error of a script, which replaces the next answer.

## Godot's JSON has no NaN, so this text stands for one until the answer is written.
const NAN_MARK := "@tickscope:NaN"
const NEWLINE := 10
const PIECE_BYTES := 1 << 16

static var _failure := ""
static var _is_windows := OS.has_feature("windows")


static func open() -> void:
	OS.add_logger(new())


## Ends the process when there are no more.
static func next_request() -> String:
	var line := _line_by_bytes() if _is_windows else _line_by_pieces()
	if line.is_empty():
		OS.kill(OS.get_process_id())
	return line


static func answer(fields: Dictionary) -> void:
	var text := JSON.stringify({"error": _failure} if _failure else fields, "", false, true)
	Engine.print_to_stdout = true
	print("@tickscope ", text.replace('"%s"' % NAN_MARK, "NaN"))
	if _failure:
		OS.kill(OS.get_process_id())


static func fail(message: String) -> void:
	_failure = _failure if _failure else message
	answer({})


static func _line_by_pieces() -> String:
	var piece := OS.read_string_from_stdin(PIECE_BYTES + 1)
	return piece + _line_by_pieces() if piece.to_utf8_buffer().size() >= PIECE_BYTES else piece


## Godot's reader of lines returns pieces of several on Windows.
static func _line_by_bytes() -> String:
	var line := PackedByteArray()
	var byte := OS.read_buffer_from_stdin(1)
	while byte and byte[0] != NEWLINE:
		line.append_array(byte)
		byte = OS.read_buffer_from_stdin(1)
	return line.get_string_from_utf8()


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type != ERROR_TYPE_SCRIPT or _failure:
		return
	var message := rationale if rationale else code
	var kind := "Script error"
	for known: String in ["Parse Error", "Compile Error", "Assertion failed"]:
		if message.begins_with(known):
			kind = known.replace("Error", "error")
			message = message.trim_prefix(known).lstrip(":. ")
	_failure = "%s at %s:%d" % [kind, file.trim_prefix("res://"), line]
	_failure += ": " + message if message else ""
	for trace in backtraces:
		for frame in trace.get_frame_count():
			var path := trace.get_frame_file(frame)
			if path.begins_with("res://"):
				var place := [trace.get_frame_function(frame), path, trace.get_frame_line(frame)]
				_failure += "\n  in %s, %s:%d" % place
