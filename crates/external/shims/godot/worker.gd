extends RefCounted
## Answers requests between two frames. A step lets the engine run the next one.

const Actions := preload("actions.gd")
const Chance := preload("chance.gd")
const Config := preload("config.gd")
const Constants := preload("constants.gd")
const Controls := preload("controls.gd")
const Events := preload("events.gd")
const Link := preload("link.gd")
const Live := preload("live.gd")
const Names := preload("names.gd")
const Notifiers := preload("notifiers.gd")
const Outlines := preload("outlines.gd")
const Outside := preload("outside.gd")
const Overlay := preload("overlay.gd")
const Paths := preload("paths.gd")
const Pins := preload("pins.gd")
const Project := preload("project.gd")
const Saves := preload("saves.gd")
const Screen := preload("screen.gd")
const Sounds := preload("sounds.gd")
const State := preload("state.gd")
const Statics := preload("statics.gd")

## A deferred call may defer another, as a container does to lay out and then redraw its children.
const DEFERRED_ROUNDS := 4

var _tree: SceneTree
var _mode := OS.get_environment("TICKSCOPE_WORKER")
var _has_started := false
var _saves: PackedStringArray
## Those of the step that is about to run.
var _words := ""


## Godot calls no other script after it has read its window and before the physics tick.
class FrameStart:
	extends XRInterfaceExtension

	signal reached

	func _is_initialized() -> bool:
		return true

	func _process() -> void:
		reached.emit()


## This runs before any script of the game is loaded.
func _init(tree: SceneTree) -> void:
	_tree = tree
	Link.open()
	_saves = Saves.copy_in()
	Project.read()
	Statics.find()
	Constants.start(OS.get_environment("TICKSCOPE_CONFIG"))
	Overlay.install(Constants.changed_scripts)
	Chance.start(OS.get_environment("TICKSCOPE_SEED"))
	Pins.start(OS.get_environment("TICKSCOPE_SEED"))
	Config.change(OS.get_environment("TICKSCOPE_CONFIG"))
	_set_playing(_mode == "live")
	tree.node_added.connect(_on_node_added)
	tree.node_removed.connect(_on_node_removed)
	tree.node_renamed.connect(State.note_new_name)


func start_game() -> void:
	# Every frame falls on a tick, where interpolation would show the tick before.
	_tree.physics_interpolation = false
	Screen.open(_tree.root, _mode != "unseen")
	_tree.root.tree_entered.connect(Live.take_input)
	_tree.root.ready.connect(Live.close_gate)
	var frame_start := FrameStart.new()
	frame_start.reached.connect(_start_frame)
	XRServer.add_interface(frame_start)
	# The engine has opened the scene if the command line names one.
	if not _tree.current_scene:
		_open_main_scene()
	Config.add_before_entering(_tree.root)


func await_end_of_frame() -> void:
	# Timers run after every `_process`, and what they defer runs after tweens and `queue_free`.
	_tree.create_timer(0.0, true, false, true).timeout.connect(_end_frame)


## The game has quit in a way that `Pins.quit` did not see, and its nodes are gone.
func outlive_game() -> void:
	Pins.has_quit = true
	_serve(0)


func _open_main_scene() -> void:
	var path: String = ProjectSettings.get_setting_with_override("application/run/main_scene")
	if not path:
		Link.fail("The project has no main scene. Name a scene after --")
	var scene: PackedScene = load(path)
	if not scene:
		Link.fail("Cannot load the main scene, " + path)
	var scene_root := scene.instantiate()
	_tree.root.add_child(scene_root)
	_tree.current_scene = scene_root


func _start_frame() -> void:
	Chance.start_frame()
	Live.open_gate()
	Controls.deliver(_words)


func _end_frame() -> void:
	Notifiers.update()
	Sounds.update()
	Screen.end_frame()
	_serve.call_deferred(DEFERRED_ROUNDS)


func _serve(rounds_left: int) -> void:
	if rounds_left > 0:
		_serve.call_deferred(rounds_left - 1)
		return
	if not _has_started:
		# The first picture compiles the shaders, and only a start may take that long.
		Screen.present()
	var report := Events.take()
	Link.answer(report if _has_started else report.merged(_introduction()))
	_has_started = true
	if Outside.is_playing:
		Screen.present()
	while true:
		var request := Link.next_request()
		var verb := request.get_slice(" ", 0)
		var rest := request.substr(verb.length() + 1)
		if verb == "step" and not Pins.has_quit:
			_words = rest
			Live.close_gate()
			return
		Link.answer(Live.arrived() if verb == "input" else _answer(verb, rest))


func _answer(verb: String, rest: String) -> Dictionary:
	Live.open_gate()
	var answer := {}
	match verb:
		"step":
			answer = {"ended": true}
		"state":
			answer = State.whole(rest.split(" ", false))
		"get":
			answer = Paths.value_at(JSON.parse_string(rest))
		"set":
			answer = Paths.set_value.callv(JSON.parse_string(rest))
		"config":
			if not Constants.are_kept_by(rest):
				Link.fail("A const or the project's gravity can be changed only from the start")
			Config.change(rest)
		"picture":
			answer = Screen.write_picture(int(rest.get_slice(" ", 0)), rest.split(" ", true, 1)[1])
			if answer and answer["size"] == answer["screen"]:
				answer.things = Outlines.below(_tree.root)
		"pause", "resume":
			_set_playing(verb == "resume")
	return answer


func _introduction() -> Dictionary:
	var introduction := {
		"rate": Engine.physics_ticks_per_second,
		"inputs": Actions.names_read(),
		"screen": Screen.size_as_list(),
		"config": Config.in_source().merged(Constants.in_source),
		"fixed": Constants.in_source.keys(),
		"sources": Project.sources,
		"saves": _saves,
		"abilities": ["get", "set", "config", "input", "undrawn"],
	}
	if OS.has_environment("TICKSCOPE_HAS_DISPLAY"):
		introduction.abilities.append("picture")
	if ProjectSettings.get_setting("application/config/name"):
		introduction.name = ProjectSettings.get_setting("application/config/name")
	return introduction


func _set_playing(is_playing: bool) -> void:
	Outside.set_playing(_tree, is_playing)
	Sounds.set_audible(is_playing)


func _on_node_added(node: Node) -> void:
	Names.add(node)
	State.note_move(node)
	if node.get_script():
		Config.add(node)
		Events.listen_to(node)
	Outside.add(node)
	Notifiers.add(node)
	Sounds.add(node)


func _on_node_removed(node: Node) -> void:
	State.note_move(node)
	Names.remove(node)
	Config.remove(node)
	Notifiers.remove(node)
	Sounds.remove(node)
