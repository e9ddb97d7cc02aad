## The project's files as text, for what must be known before they are loaded.

const SOURCE_EXTENSIONS: PackedStringArray = ["gd", "tscn", "tres", "gdshader", "godot"]

## Each by its `res://` path.
static var scripts: Dictionary[String, String]
static var scenes: Dictionary[String, String]
## All the scripts in one.
static var code := ""
## All that a person edits, by paths below the project's folder.
static var sources: PackedStringArray


static func read() -> void:
	_read_folder("res://")
	code = "\n".join(scripts.values())


## The first group of the first match, or an empty text.
static func first_match(pattern: String, text: String) -> String:
	var found := RegEx.create_from_string(pattern).search(text)
	return found.get_string(1) if found else ""


## The script's `class_name`, or an empty text.
static func class_name_of(path: String) -> String:
	return first_match(r"(?m)^[^#\n]*\bclass_name (\w+)", scripts[path])


static func _read_folder(folder: String) -> void:
	for file in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if file.get_extension() in SOURCE_EXTENSIONS:
			sources.append(path.trim_prefix("res://"))
		if file.get_extension() == "gd":
			scripts[path] = FileAccess.get_file_as_string(path)
		elif file.get_extension() == "tscn":
			scenes[path] = FileAccess.get_file_as_string(path)
	for child in DirAccess.get_directories_at(folder):
		var path := folder.path_join(child)
		if not child.begins_with(".") and not FileAccess.file_exists(path + "/.gdignore"):
			_read_folder(path)
