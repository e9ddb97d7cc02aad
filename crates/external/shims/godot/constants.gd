## The part of the config that is fixed once the game has started: each script's constant numbers
## and bools, such as `Player.WALK_SPEED`, and the project's gravity.

const Config := preload("config.gd")
const Project := preload("project.gd")

const DECLARATION := r"(?m)^const ([A-Z][A-Z\d_]*)[ :]*(\w*) *= *" + Config.LITERAL

## By name, as the source has them.
static var in_source: Dictionary[String, Variant]
## The scripts with the changed values written in, by their paths.
static var changed_scripts: Dictionary[String, String]

static var _changed: Dictionary[String, String]


static func start(words: String) -> void:
	_changed = _values_in(words)
	var declaration := RegEx.create_from_string(DECLARATION)
	var owners := {}
	for path in Project.scripts:
		var found := declaration.search_all(Project.scripts[path])
		if found.is_empty():
			continue
		var owner := Project.class_name_of(path)
		owner = owner if owner else _owner_named_after(path.get_file())
		owner = _owner_named_after(path.trim_prefix("res://")) if owner in owners else owner
		owners[owner] = true
		_add_script(path, owner, found)
	_add_gravity("2D")
	_add_gravity("3D")


## Whether these changed values leave all of them as they were at the start.
static func are_kept_by(words: String) -> bool:
	var wanted := _values_in(words)
	return in_source.keys().all(func(it: String) -> bool: return wanted.get(it) == _changed.get(it))


static func _add_script(path: String, owner: String, declarations: Array[RegExMatch]) -> void:
	var source := Project.scripts[path]
	var growth := 0
	for found in declarations:
		var name := owner + "." + found.get_string(1)
		in_source[name] = Config.value_of(found.get_string(3), found.get_string(2))
		if name in _changed:
			var after := source.substr(found.get_end(3) + growth)
			source = source.left(found.get_start(3) + growth) + _changed[name] + after
			growth = source.length() - Project.scripts[path].length()
			changed_scripts[path] = source


static func _add_gravity(space: String) -> void:
	var setting := "physics/%s/default_gravity" % space.to_lower()
	var falls := func(scene: String) -> bool: return 'type="RigidBody%s"' % space in scene
	var asks := func(script: String) -> bool:
		return setting in script or ("get_gravity(" in script and "Body" + space in script)
	if not Project.scenes.values().any(falls) and not Project.scripts.values().any(asks):
		return
	var name := "Physics%s.default_gravity" % space
	in_source[name] = ProjectSettings.get_setting(setting)
	if name in _changed:
		ProjectSettings.set_setting(setting, str_to_var(_changed[name]))


static func _owner_named_after(file: String) -> String:
	return RegEx.create_from_string(r"\W").sub(file.get_basename(), "_", true).to_pascal_case()


static func _values_in(words: String) -> Dictionary[String, String]:
	var values: Dictionary[String, String]
	for word in words.split(" ", false):
		values[word.get_slice("=", 0)] = word.get_slice("=", 1)
	return values
