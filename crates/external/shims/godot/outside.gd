## Keeps the game from the network and other programs, but for live play, and from the real files.

const REQUESTS := &"_tickscope_requests"
## Where the game's writes to files outside `user://` go.
const COPIES := "user://.tickscope/"

## Whether this is live play, and not paused.
static var is_playing := false
static var _has_copies := false


static func set_playing(tree: SceneTree, value: bool) -> void:
	is_playing = value
	tree.get_nodes_in_group(REQUESTS).map(add)


static func add(node: Node) -> void:
	if node is HTTPRequest:
		node.add_to_group(REQUESTS)
		# Godot refuses port 0 before it opens a socket, and port -1 means no proxy.
		node.set_http_proxy("127.0.0.1", -1 if is_playing else 0)
		node.set_https_proxy("127.0.0.1", -1 if is_playing else 0)


## Godot refuses an empty address. A method of the game's own may have the same name.
static func address_for(peer: Object, method: StringName, address: Variant) -> Variant:
	return address if is_playing or not ClassDB.class_has_method(peer.get_class(), method) else ""


static func call_if_playing(singleton: Object, method: StringName, ...arguments: Array) -> int:
	var result: Variant = singleton.callv(method, arguments) if is_playing else -1
	return result if result is int else OK


static func to_read(path: Variant) -> Variant:
	var has_copy: bool = _has_copies and path is String and FileAccess.file_exists(_copy_of(path))
	return _copy_of(path) if has_copy else path


static func to_write(path: String) -> String:
	var copy := _copy_of(path)
	if copy != path:
		_has_copies = true
		DirAccess.make_dir_recursive_absolute(copy.get_base_dir())
		if FileAccess.file_exists(path) and not FileAccess.file_exists(copy):
			FileAccess.open(copy, FileAccess.WRITE).store_buffer(FileAccess.get_file_as_bytes(path))
	return copy


static func to_open(path: String, flags: int) -> String:
	return to_write(path) if flags & FileAccess.WRITE else to_read(path)


## The argument of a method such as `save` or `remove`, which may be one of the game's own.
static func to_change_by(receiver: Variant, path: Variant) -> Variant:
	if receiver is DirAccess:
		var is_relative := String(path).is_relative_path()
		return to_write(receiver.get_current_dir().path_join(path) if is_relative else path)
	return to_write(path) if receiver is ConfigFile or is_same(receiver, DirAccess) else path


static func save_resource(resource: Resource, path := "", flags := 0) -> Error:
	return ResourceSaver.save(resource, to_write(path if path else resource.resource_path), flags)


static func _copy_of(path: String) -> String:
	var real := ProjectSettings.globalize_path(path if path.is_absolute_path() else "res://" + path)
	real = real.simplify_path()
	if path.is_empty() or real.begins_with(OS.get_user_data_dir()):
		return path
	return COPIES + ProjectSettings.localize_path(real).replace(":/", "").lstrip("/")
