extends RefCounted
## Turns values of the game into the protocol's JSON, and notes what they led to.

const Link := preload("link.gd")
const Names := preload("names.gd")

const PARTS: Dictionary[int, Array] = {
	TYPE_VECTOR2: ["x", "y"],
	TYPE_VECTOR2I: ["x", "y"],
	TYPE_VECTOR3: ["x", "y", "z"],
	TYPE_VECTOR3I: ["x", "y", "z"],
	TYPE_VECTOR4: ["x", "y", "z", "w"],
	TYPE_VECTOR4I: ["x", "y", "z", "w"],
	TYPE_QUATERNION: ["x", "y", "z", "w"],
	TYPE_COLOR: ["r", "g", "b", "a"],
	TYPE_RECT2: ["position", "size"],
	TYPE_RECT2I: ["position", "size"],
	TYPE_AABB: ["position", "size"],
	TYPE_PLANE: ["normal", "d"],
	TYPE_BASIS: ["x", "y", "z"],
	TYPE_TRANSFORM2D: ["x", "y", "origin"],
	TYPE_TRANSFORM3D: ["basis", "origin"],
}

## By instance id. They hold until a node moves.
static var path_texts: Dictionary[int, String]
## Godot's JSON leaves these unescaped.
static var _controls := RegEx.create_from_string(r"[\x01-\x07\x0b\x0e-\x1f]")
## It differs from worker to worker.
static var _own_folder := OS.get_environment("TICKSCOPE_FOLDER").replace("\\", "/")

## The instance ids of the objects that it has linked to.
var links: PackedInt64Array
## Those of the nodes that it has met, which are shown by where they are.
var nodes: PackedInt64Array

var _open_containers := []


static func key_text(key: Variant, index: int) -> String:
	if is_instance_valid(key) and key is Node and key.is_inside_tree():
		return _path_text(key)
	var has_id := typeof(key) in [TYPE_OBJECT, TYPE_RID, TYPE_CALLABLE, TYPE_SIGNAL]
	return "#%d" % index if has_id else _controls.sub(str(key), "\ufffd", true)


func of(value: Variant) -> Variant:
	var type := typeof(value)
	var result: Variant = value
	# Most values are vectors, which are several times slower by their parts' names.
	if type == TYPE_VECTOR2 and value.is_finite():
		result = {"x": value.x, "y": value.y}
	elif type == TYPE_VECTOR3 and value.is_finite():
		result = {"x": value.x, "y": value.y, "z": value.z}
	elif type <= TYPE_FLOAT:
		result = Link.NAN_MARK if type == TYPE_FLOAT and is_nan(value) else value
	elif type == TYPE_OBJECT:
		result = _of_object(value) if is_instance_valid(value) else null
	elif type == TYPE_STRING or type == TYPE_STRING_NAME or type == TYPE_NODE_PATH:
		result = _controls.sub(str(value), "\ufffd", true).replace(_own_folder, "<worker>")
	elif type in PARTS:
		result = {}
		for part: String in PARTS[type]:
			result[part] = of(value[part])
	elif type >= TYPE_DICTIONARY:
		result = _of_container(value)
	else:
		result = {"@opaque": type_string(type)}
	return result


static func _path_text(node: Node) -> String:
	var id := node.get_instance_id()
	if id not in path_texts:
		path_texts[id] = "/" + "/".join(Names.path_of(node))
	return path_texts[id]


func _of_object(object: Object) -> Variant:
	if object is Node:
		nodes.append(object.get_instance_id())
		if object.is_inside_tree():
			return _path_text(object)
	if not object.get_script():
		var is_file: bool = object is Resource and not object.is_built_in()
		return object.resource_path if is_file else {"@opaque": object.get_class()}
	links.append(object.get_instance_id())
	return {"@": object.get_instance_id()}


func _of_container(container: Variant) -> Variant:
	for outer: Variant in _open_containers:
		if is_same(outer, container):
			return {"@opaque": "cycle"}
	_open_containers.append(container)
	var items: Variant = {} if container is Dictionary else []
	for item: Variant in container:
		if container is Dictionary:
			if is_instance_valid(item) and item is Node:
				nodes.append(item.get_instance_id())
			items[key_text(item, items.size())] = of(container[item])
		else:
			items.append(of(item))
	_open_containers.pop_back()
	return {"@map": items} if container is Dictionary else items
