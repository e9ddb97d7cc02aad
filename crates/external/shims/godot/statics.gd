## The scripts that have static variables.

const Project := preload("project.gd")

## What they stand under in the state.
const KEY := "static"

static var _variables: Dictionary[String, PackedStringArray]
## Each script's path by its name in the state, which is its `class_name` or else its file's.
static var _paths: Dictionary[String, String]


static func find() -> void:
	var declaration := RegEx.create_from_string(r"(?m)^static var (\w+)")
	for path in Project.scripts:
		var found := declaration.search_all(Project.scripts[path])
		if found.is_empty():
			continue
		_variables[path] = PackedStringArray(found.map(func(it: RegExMatch): return it.strings[1]))
		var name := Project.class_name_of(path)
		name = name if name else path.get_file().get_basename()
		if name in _paths:
			name = path.trim_prefix("res://").get_basename().replace("/", "_")
		_paths[name] = path


static func variables_of(object: Object) -> PackedStringArray:
	return _variables.get(object.resource_path if object is Script else "", PackedStringArray())


## By name, the instance ids of those that the game has loaded.
static func loaded() -> Dictionary[String, int]:
	var ids: Dictionary[String, int]
	for name in _paths:
		var script := ResourceLoader.get_cached_ref(_paths[name])
		if script:
			ids[name] = script.get_instance_id()
	return ids
