extends RefCounted
## A node or an object of the state, numbered by its instance id. It is sent when it has changed.
##
## It holds no value of the game's, which would keep alive what the game has dropped.

const Config := preload("config.gd")
const Names := preload("names.gd")
const Statics := preload("statics.gd")
const Values := preload("values.gd")

## What is shown of the engine's classes, each after its base. `is_` starts the name of a method.
const ENGINE_FIELDS: Dictionary[String, Array] = {
	"Node2D": ["position", "rotation", "scale", "visible"],
	"Node3D": ["position", "rotation", "scale", "visible"],
	"CharacterBody2D": ["velocity", "is_on_floor", "is_on_wall", "is_on_ceiling"],
	"CharacterBody3D": ["velocity", "is_on_floor", "is_on_wall", "is_on_ceiling"],
	"RigidBody2D": ["linear_velocity", "angular_velocity"],
	"RigidBody3D": ["linear_velocity", "angular_velocity"],
	"CollisionShape2D": ["disabled"],
	"CollisionShape3D": ["disabled"],
	"AnimatedSprite2D": ["animation", "frame"],
	"AnimationPlayer": ["current_animation"],
	"Control": ["visible"],
	"Label": ["text"],
	"LineEdit": ["text"],
	"Range": ["value"],
	"Timer": ["time_left"],
}
## These only look or sound a certain way, and a game may set them up for the renderer that it has.
const DECORATION: PackedStringArray = [
	"Light2D",
	"Light3D",
	"GPUParticles2D",
	"GPUParticles3D",
	"AudioStreamPlayer2D",
	"AudioStreamPlayer3D",
	"VisibleOnScreenNotifier2D",
	"VisibleOnScreenNotifier3D",
]

static var all: Dictionary[int, RefCounted]
## The values read for this answer. A getter may have made an object that nothing else holds.
static var alive := []
## By class and script: the names of the fields, and a script whose `read` gives their values.
static var _readers: Dictionary[Array, Array]

var id: int
var fields: PackedStringArray
## Those with something to show, by name.
var children: Dictionary[String, RefCounted]
## Those with no script and no children, which are values of this node.
var timers: Dictionary[String, Timer]
var has_new_children := true
## As it was last sent.
var body: Dictionary

var _reader: GDScript
var _child_list: Array
var _child_links: Dictionary
var _sent: PackedByteArray
## Most nodes have only the engine's fields, which are quicker to compare as they are.
var _plain_node: Node
var _plain_values: Array
var _links: PackedInt64Array
var _nodes_met: PackedInt64Array
var _containers: Dictionary[String, SentContainer]


## A list or a dictionary is sent by itself, since it may be large and seldom change.
class SentContainer:
	var bytes: PackedByteArray
	var values: Values


func _init(instance_id: int) -> void:
	id = instance_id
	var object := instance_from_id(id)
	var kind := [object.get_class(), object if object is Script else object.get_script()]
	if kind not in _readers:
		_readers[kind] = _new_reader(object)
	fields = _readers[kind][0]
	_reader = _readers[kind][1]


static func of(instance_id: int) -> RefCounted:
	var watched: RefCounted = all.get(instance_id)
	if not watched:
		watched = new(instance_id)
		all[instance_id] = watched
	if watched.has_new_children:
		watched.list_children()
	return watched


func list_children() -> void:
	has_new_children = false
	_sent.clear()
	_plain_values = [null]
	children.clear()
	timers.clear()
	_child_list.clear()
	_child_links.clear()
	var node := instance_from_id(id) as Node
	if not node or not node.is_inside_tree():
		return
	for child in node.get_children():
		if child is Timer and not child.get_script() and child.get_child_count() == 0:
			timers[Names.in_state(child)] = child
		elif child != node.get_tree().current_scene:
			var watched := of(child.get_instance_id())
			if watched.fields or watched.children or watched.timers:
				children[Names.in_state(child)] = watched
	for name in children:
		_child_list.append(children[name])
		_child_links[name] = {"@": children[name].id}
	_plain_node = null if timers or node.get_script() else node


## The values of the fields, and then the steps left and the length of each timer.
func read() -> Array:
	# A getter may fail at a time when the game would not call it, which is no error of the game's.
	Engine.print_error_messages = false
	var now: Array = _reader.read(instance_from_id(id))
	Engine.print_error_messages = true
	for name in timers:
		now.append([_steps(timers[name].time_left), _steps(timers[name].wait_time)])
	return now


func read_field(field: String) -> Variant:
	var object := instance_from_id(id)
	Engine.print_error_messages = false
	var value: Variant = object.get(field)
	Engine.print_error_messages = true
	return value.call() if value is Callable and object.has_method(field) else value


## Adds what has changed of it and its children to `objects`, and what they link to to `linked`.
## `moved` has the ids of the nodes with new paths.
func send(objects: Dictionary, moved: Dictionary, linked: Array[int]) -> void:
	if not _plain_node or _reader.read(_plain_node) != _plain_values:
		_send_own(objects, moved)
		linked.append_array(_links)
	for child in _child_list:
		child.send(objects, moved, linked)


func _send_own(objects: Dictionary, moved: Dictionary) -> void:
	var now := read()
	if _plain_node:
		_plain_values = now
	var bytes := _bytes_of(now)
	var is_stale := false
	if moved:
		for node in _nodes_met:
			is_stale = is_stale or node in moved
	if bytes and bytes == _sent and not is_stale:
		return
	_sent = bytes
	alive.append(now)
	body = {}
	var values := Values.new()
	for index in fields.size():
		if typeof(now[index]) >= TYPE_DICTIONARY:
			var container := _send_container(fields[index], now[index], objects, is_stale)
			body[fields[index]] = {"@": container.get_instance_id()}
			values.links += container.values.links
			values.nodes += container.values.nodes
		else:
			body[fields[index]] = values.of(now[index])
			_containers.erase(fields[index])
	var index := fields.size()
	for name in timers:
		body[name] = {"@timer": now[index]}
		index += 1
	body.merge(_child_links, true)
	_links = values.links
	_nodes_met = values.nodes
	objects[id] = body


func _send_container(
	field: String, value: Variant, objects: Dictionary, is_stale: bool
) -> SentContainer:
	var container: SentContainer = _containers.get_or_add(field, SentContainer.new())
	var bytes := _bytes_of(value)
	if is_stale or not bytes or bytes != container.bytes:
		container.bytes = bytes
		container.values = Values.new()
		objects[container.get_instance_id()] = container.values.of(value)
	return container


## With objects as their ids. They are empty if a list holds itself.
static func _bytes_of(value: Variant) -> PackedByteArray:
	Engine.print_error_messages = false
	var bytes := var_to_bytes(value)
	Engine.print_error_messages = true
	return bytes


static func _steps(seconds: float) -> int:
	return ceili(snappedf(seconds * Engine.physics_ticks_per_second, 0.001))


static func _new_reader(object: Object) -> Array:
	var names: PackedStringArray
	var terms: PackedStringArray
	var script: Script = object.get_script()
	var type := "Object"
	if script or not Array(DECORATION).any(object.is_class):
		for engine_class: String in ENGINE_FIELDS.keys().filter(object.is_class):
			type = engine_class
			for field: String in ENGINE_FIELDS[type]:
				names.append(field)
				# On a known type, a method is much quicker than a property.
				var getter := ClassDB.class_get_property_getter(type, field)
				terms.append("it.%s()" % (String(getter) if getter else field))
	for property: Dictionary in script.get_script_property_list() if script else []:
		if _is_shown(object, property):
			names.append(property.name)
			terms.append('it.get(&"%s")' % property.name)
	for variable in Statics.variables_of(object):
		names.append(variable)
		terms.append('it.get(&"%s")' % variable)
	var reader := GDScript.new()
	reader.source_code = "static func read(it: %s) -> Array: return [%s]" % [type, ",".join(terms)]
	reader.reload()
	return [names, reader]


static func _is_shown(object: Object, property: Dictionary) -> bool:
	# Such a getter may make a new object, which has such a getter too.
	if property.type == TYPE_OBJECT and object.has_method("@%s_getter" % property.name):
		return false
	var is_constant := object is Node and Config.is_constant(object.get_script(), property.name)
	return property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE != 0 and not is_constant
