extends SceneTree
## Plays a project with no Tickscope. The file in `BENCH_WORDS` has a line of words for each step.

var _steps := FileAccess.get_file_as_string(OS.get_environment("BENCH_WORDS")).split("\n")


func _initialize() -> void:
	change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))


func _process(_delta: float) -> bool:
	for word in _steps[Engine.get_process_frames()].split(" ", false):
		var bound := InputMap.action_get_events(word.substr(1))
		var event: InputEventKey = bound.filter(is_instance_of.bind(InputEventKey))[0].duplicate()
		event.pressed = word[0] == "+"
		Input.parse_input_event(event)
	return Engine.get_process_frames() + 1 == _steps.size()
