## Fills `user://`, which Tickscope has moved into this worker's folder, with the run's saves.
##
## The shim cannot tell which files the game will read, so a run takes them all.

## Its presence says that the run has its saves, even if there were none.
const LIST := "user.txt"
const FOLDER := "user"
const ENGINE_FOLDERS: PackedStringArray = ["logs", "shader_cache", "vulkan", "objectdb_snapshots"]
## A little under the protocol's limit.
const MAX_BYTES := 15 << 20
const MAX_FILE_BYTES := 4 << 20


## Returns the paths of the run's saves, as the protocol lists them.
static func copy_in() -> PackedStringArray:
	var saves := OS.get_environment("TICKSCOPE_SAVES")
	if not FileAccess.file_exists(saves.path_join(LIST)):
		_take_players_files(saves)
	var paths: PackedStringArray = [LIST]
	for file in FileAccess.get_file_as_string(saves.path_join(LIST)).split("\n", false):
		var path := FOLDER.path_join(file)
		# The list may come from somebody else's recording, which leaves out what is secret.
		var is_inside := ".." not in file.replace("\\", "/").split("/")
		if is_inside and FileAccess.file_exists(saves.path_join(path)):
			_write("user://" + file, FileAccess.get_file_as_bytes(saves.path_join(path)))
			paths.append(path)
	return paths


static func _take_players_files(saves: String) -> void:
	var below_data_home := OS.get_user_data_dir().trim_prefix(OS.get_data_dir())
	var real := OS.get_environment("TICKSCOPE_DATA_HOME") + below_data_home + "/"
	var files := _files_in(real, "") if DirAccess.dir_exists_absolute(real) else []
	var size_of := func(file: String) -> int: return FileAccess.get_size(real + file)
	files.sort_custom(func(a: String, b: String) -> bool: return size_of.call(a) < size_of.call(b))
	var taken: PackedStringArray
	var bytes := 0
	for file: String in files:
		bytes += size_of.call(file)
		if bytes > MAX_BYTES or size_of.call(file) > MAX_FILE_BYTES:
			print("Tickscope leaves out user://%s: it is too large for a recording" % file)
			continue
		_write(saves.path_join(FOLDER).path_join(file), FileAccess.get_file_as_bytes(real + file))
		taken.append(file)
	_write(saves.path_join(LIST), "\n".join(taken).to_utf8_buffer())


static func _files_in(top: String, folder: String) -> Array:
	var files := Array(DirAccess.get_files_at(top + folder)).map(folder.path_join)
	for child in DirAccess.get_directories_at(top + folder):
		if folder or child not in ENGINE_FOLDERS:
			files += _files_in(top, folder.path_join(child))
	return files


## Another worker may read the file at any time, so it appears whole.
static func _write(path: String, contents: PackedByteArray) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var unfinished := "%s.%d" % [path, OS.get_process_id()]
	FileAccess.open(unfinished, FileAccess.WRITE).store_buffer(contents)
	DirAccess.rename_absolute(unfinished, path)
