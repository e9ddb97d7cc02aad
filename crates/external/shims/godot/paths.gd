## Reads or changes one value of the state.

const State := preload("state.gd")
const Statics := preload("statics.gd")
const Values := preload("values.gd")
const Watched := preload("watched.gd")

const LEAF_TYPES := [TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME]


## An empty answer leaves it to the whole state.
static func value_at(path: Array) -> Dictionary:
	var place := _place_of(path)
	if "field" not in place:
		return {}
	var value: Variant = place.value
	for key: Variant in place.rest:
		var found := _key_in(value, key)
		# An object may be shown at another path, with a link here.
		if value is Object or found.is_empty():
			return {}
		value = value[found[0]]
	value = Values.new().of(value)
	return {} if value is Dictionary or value is Array else {"value": value}


static func set_value(path: Array, value: Variant) -> Dictionary:
	var place := _place_of(path)
	if "timer" in place and value is float:
		_set_timer(place.timer, value)
		return {}
	if "field" not in place or place.node.has_method(place.field):
		return {"refused": "it is not a variable or a property of a node"}
	var changed := _with(place.value, place.rest, value)
	if changed.is_empty():
		return {"refused": "there is no value of that type at that path"}
	place.node.set(place.field, changed[0])
	return {}


static func _set_timer(timer: Timer, steps_left: float) -> void:
	var length := timer.wait_time
	timer.stop()
	if steps_left > 0:
		timer.start(steps_left / Engine.physics_ticks_per_second)
	timer.wait_time = length


## The node and field that the path leads through, that field's value, and the rest of the path.
## Or else the timer that it leads to.
static func _place_of(path: Array) -> Dictionary:
	var tops := State.tops()
	tops.reverse()
	if (
		path.size() > 2
		and _key_text(path[0]) == Statics.KEY
		and Statics.loaded().has(_key_text(path[1]))
	):
		tops = [Watched.of(Statics.loaded()[path[1]])]
		path = path.slice(2)
	for watched in tops:
		for index in path.size():
			var key := _key_text(path[index])
			if key in watched.children:
				watched = watched.children[key]
			elif key in watched.timers:
				return {"timer": watched.timers[key]}
			elif key in watched.fields:
				var node := instance_from_id(watched.id)
				var value: Variant = watched.read_field(key)
				return {"node": node, "field": key, "value": value, "rest": path.slice(index + 1)}
			else:
				break
	return {}


## A list of `old` with `leaf` at `path`, or an empty one. Vectors are copied, and the rest changed.
static func _with(old: Variant, path: Array, leaf: Variant) -> Array:
	if path.is_empty():
		# Godot's JSON reads every number as a float.
		var is_whole: bool = leaf is float and leaf == floorf(leaf) and old is not float
		var fits := typeof(old) in LEAF_TYPES and _sort_of(old) in [_sort_of(leaf), TYPE_NIL]
		return [int(leaf) if is_whole else leaf] if fits else []
	var key := _key_in(old, path[0])
	var is_fixed: bool = (old is Array or old is Dictionary) and old.is_read_only()
	var changed := _with(old[key[0]], path.slice(1), leaf) if key and not is_fixed else []
	if changed:
		old[key[0]] = changed[0]
	return [old] if changed else []


## A list of the key that the state shows as `shown`, or an empty one.
static func _key_in(value: Variant, shown: Variant) -> Array:
	if typeof(value) >= TYPE_ARRAY:
		return [int(shown)] if shown is float and shown < value.size() else []
	if typeof(value) in Values.PARTS:
		return [shown] if shown in Values.PARTS[typeof(value)] else []
	var keys: Array = value.keys() if value is Dictionary else []
	if is_instance_valid(value) and not (value is Node and value.is_inside_tree()):
		keys = Watched.of(value.get_instance_id()).fields
	for index in keys.size():
		if Values.key_text(keys[index], index) == _key_text(shown):
			return [keys[index]]
	return []


static func _sort_of(leaf: Variant) -> int:
	return {TYPE_INT: TYPE_FLOAT, TYPE_STRING_NAME: TYPE_STRING}.get(typeof(leaf), typeof(leaf))


static func _key_text(key: Variant) -> String:
	return str(int(key)) if key is float else key
