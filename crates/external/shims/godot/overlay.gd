## Redirects the calls that would differ from run to run, or reach outside, to the shim.
##
## GDScript cannot replace an engine's function. So the scripts that call one are rewritten into a
## resource pack, which lies over the project in this process. Every line keeps its number.

const Project := preload("project.gd")

const TEXT := r'"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|\x27(?:\\.|[^\x27\\])*\x27|#.*'
const BRACKETS := r"(?<brackets>[(\[{](?:" + TEXT + r"|[^()\[\]{}]|(?&brackets))*+[)\]}])"
const PART := r'(?:[$%]"[^"]*"|[$%][\w/%]+|\w++|(?=\()(?&brackets))(?:(?=[(\[])(?&brackets))*+'
## What a method is called on, such as `$Gun.get_parent()` or `scenes[0]`.
const ON := r"(?!super\b)(" + PART + r"(?:\." + PART + r")*?)\."
## The same with no call in it, so that it can be written twice.
const ON_NAME := r"(?!super\b)([\w.]+)\."
## An argument that may be a text.
const ARG := r"(?!\s*(?:[)\[{]|func\b))((?:" + TEXT + r"|(?&brackets)|[^,()\[\]{}])++)"
const CONNECTS := (
	"connect_to_(?:host|url)|create_client|set_dest_address|resolve_hostname\\w*"
	+ "|execute_with_pipe"
)
const ACTS_OUTSIDE := (
	"execute|create_process|create_instance|shell_\\w+|alert|move_to_trash|warp_mouse"
	+ "|start_joy_vibration|clipboard_set|tts_speak"
)
const CHANGES_FILE := r"save|save_encrypted\w*|(?:remove|rename|make_dir\w*?)(?:_absolute)?"
const READS_FILE := r"\.?load(?:_encrypted\w*)?|\.(?:(?:file_)?exists|get_file_as_\w+)"
const PLAYS := r"(playing\b(?! *=[^=])|is_playing\(\))"

## Each is a pattern that a script must match for the rule to be tried, the pattern of a call, and
## its replacement, in which `@pins` is `pins.gd`. A fourth is a name that the game's own code must
## not declare.
const RULES: Array[Array] = [
	["shuffle", ON + r"shuffle\(\)", "@chance.to_shuffle($1).shuffle()"],
	["pick_random", r"\.pick_random\(\)", ".pick_random.callv(@chance.lend(1))", "pick_random"],
	["rand|seed", r"(rand[if](?:_range)?|randfn|seed)\(", "@chance.own_$1("],
	["randomize", r"randomize\(\)", "@chance.randomize_all()"],
	["randomize", ON + r"randomize\(\)", "@chance.randomize_generator($1)"],
	["RandomNumberG", r"RandomNumberGenerator\.new\(\)", "@chance.new_generator()"],
	[r"Time\.", r"Time\.(get_ticks_[mu]sec|get_unix_time_from_system)\b", "@pins.$1"],
	[
		r"Time\.",
		r"(Time\.get_\w+_(?:dict|string))_from_system\([\w, ]*\)",
		"$1_from_unix_time(int(@pins.get_unix_time_from_system()))"
	],
	["get_frames_", r"Engine\.get_frames_drawn\b", "Engine.get_process_frames"],
	["get_frames_", r"Engine\.(get_frames_per_second)\b", "@pins.$1"],
	["load_threaded", r"ResourceLoader\.(load_threaded_request)\b", "@pins.$1"],
	[r"\.quit", r"get_tree\(\)\.quit\b", "@pins.quit"],
	["_FOCUS_", r"(?:\w+\.)?NOTIFICATION_APPLICATION_FOCUS_(?:IN|OUT)\b", "-1"],
	["mouse_pos", r"(get_(?:global|local)_mouse_position)\(\)", "@screen.$1(self)"],
	["mouse_pos", ON + r"(get_(?:global_|local_)?mouse_position)\(\)", "@screen.$2($1)"],
	["mouse_mode", r"Input\.((?:[gs]et_)?mouse_mode)\b", "@screen.$1"],
	["DisplayS", r"DisplayServer\.(window_[gs]et_(?:size|mode)|screen_get_size)\b", "@screen.$1"],
	["parse_input|joypads", r"Input\.(parse_input_event|get_connected_joypads)\b", "@controls.$1"],
	["is_on_screen", r"is_on_screen\(\)", "@notifiers.is_on_screen(self)"],
	["is_on_screen", ON + r"is_on_screen\(\)", "@notifiers.is_on_screen($1)"],
	["playing", ON + PLAYS, "(true if @sounds.is_sounding($1) else $1.$2)", "playing"],
	["extends AudioStreamP", PLAYS, "(@sounds.is_sounding(self) or $1)", "playing"],
	["instantiate", ON + r"instantiate\(\)", "@config.instantiate($1)", "instantiate"],
	[CONNECTS, ON + "(" + CONNECTS + r")\(" + ARG, '$1.$2(@outside.address_for($1, &"$2", $3)'],
	[
		ACTS_OUTSIDE,
		r"(OS|Input|DisplayServer)\.(" + ACTS_OUTSIDE + r")\(",
		'@outside.call_if_playing($1, &"$2", '
	],
	["UPNP", ON + r"discover\(", '@outside.call_if_playing($1, &"discover", ', "discover"],
	["load|exists|get_file", "(" + READS_FILE + r")\(" + ARG, "$1(@outside.to_read($2)"],
	["FileAccess", r"(FileAccess\.open\w*)\(" + ARG + r",(\s*)([^,)\n#]+)", OPENS],
	["ResourceSaver", r"ResourceSaver\.save\b", "@outside.save_resource"],
	["save_", r"(\.save_(?:png|jpg|webp|exr|to_wav))\(" + ARG, "$1(@outside.to_write($2)"],
	["save|DirAccess", ON_NAME + "(" + CHANGES_FILE + r")\(" + ARG, CHANGES],
	["DirAccess", ON_NAME + r"((?:rename|copy)\w*)\(" + ARG + "," + ARG, CHANGES_SECOND],
]
const OPENS := "$1(@outside.to_open($2, $4),$3$4"
const CHANGES := "$1.$2(@outside.to_change_by($1, $3)"
const CHANGES_SECOND := "$1.$2($3,@outside.to_change_by($1, $4)"

static var _built_in := RegEx.create_from_string(r'\nscript/source = ("(?:\\.|[^"\\])*+")')


## `edited` has the scripts that are to run in place of the project's.
static func install(edited: Dictionary) -> void:
	var files := _rewritten(Project.scripts.merged(edited, true)).merged(edited)
	for scene in Project.scenes:
		for found in _built_in.search_all(Project.scenes[scene]):
			var script := found.get_string(1)
			for source: String in _rewritten({scene: str_to_var(script)}).values():
				var text: String = files.get(scene, Project.scenes[scene])
				files[scene] = text.replace(script, var_to_str(source))
	if files.is_empty():
		return
	var pack_path := OS.get_environment("TICKSCOPE_FOLDER").path_join("overlay.zip")
	var pack := ZIPPacker.new()
	pack.open(pack_path)
	pack.compression_level = ZIPPacker.COMPRESSION_NONE
	for path: String in files:
		pack.start_file(path.trim_prefix("res://"))
		pack.write_file(files[path].to_utf8_buffer())
		pack.close_file()
	pack.close()
	ProjectSettings.load_resource_pack(pack_path)


## Those of the scripts that change.
static func _rewritten(scripts: Dictionary) -> Dictionary:
	var changed := {}
	var folder := (Project as Script).resource_path.get_base_dir().c_escape().replace("$", "$$$$")
	var module := RegEx.create_from_string(r"@(\w+)")
	for rule in RULES:
		var hint := RegEx.create_from_string(rule[0])
		var paths := scripts.keys().filter(
			func(it: String) -> bool: return !!hint.search(scripts[it])
		)
		if paths.is_empty() or (rule.size() > 3 and _is_declared(rule[3])):
			continue
		var pattern := _outside_texts(rule[1])
		var replacement := module.sub(rule[2], 'preload("%s/$1.gd")' % folder, true)
		for path: String in paths:
			var source := pattern.sub(changed.get(path, scripts[path]), replacement, true)
			if source != scripts[path]:
				changed[path] = source
	return changed


## It matches in no text, comment or declaration, and not from the middle of an expression.
static func _outside_texts(pattern: String) -> RegEx:
	var skipped := r"(?:%s|\b(?:func|var|signal) \w+)(*SKIP)(*FAIL)" % TEXT
	var whole := r"%s|(?:(?=\.)|(?<![\w.$%%]))%s(?(DEFINE)%s)"
	return RegEx.create_from_string(whole % [skipped, pattern, BRACKETS])


static func _is_declared(name: String) -> bool:
	var declaration := r"((?:\b(?:const|func|signal) |\benum\b[^}]*)%s\b)" % name
	return Project.first_match(declaration, Project.code) != ""
