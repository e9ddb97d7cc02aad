extends SceneTree
## The main loop that Godot is given with `--script`, in place of its own.

const OLDEST_VERSION := 0x040500

var _worker: Object


func _init() -> void:
	# A project may turn warnings into errors, and its rules are not meant for the shim.
	ProjectSettings.set_setting("debug/gdscript/warnings/enable", false)
	ProjectSettings.emit_signal(&"settings_changed")
	var version: Dictionary = Engine.get_version_info()
	var own_script: Script = get_script()
	var worker_script: GDScript = null
	if version.hex >= OLDEST_VERSION:
		worker_script = load(own_script.resource_path.get_base_dir() + "/worker.gd")
	if worker_script and worker_script.can_instantiate():
		_worker = worker_script.new(self)
	else:
		printerr("Tickscope cannot run in Godot %s. It needs 4.5 or later." % version.string)
		OS.kill(OS.get_process_id())


func _initialize() -> void:
	_worker.call(&"start_game")


func _process(_delta: float) -> bool:
	_worker.call(&"await_end_of_frame")
	return false


func _finalize() -> void:
	_worker.call(&"outlive_game")
