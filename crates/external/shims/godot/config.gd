## Exported numbers and bools, named after the scene or node that has them: `Mob.speed`.
##
## A name stands for all instances, but for one with a value of its own, such as `Boss.speed`.

const Names := preload("names.gd")
const Project := preload("project.gd")

const EXPORTED := PROPERTY_USAGE_SCRIPT_VARIABLE | PROPERTY_USAGE_EDITOR
const LITERAL := r"(-?[\d_]*\.?\d[\d_]*(?:e-?\d+)?|true|false)[ \t]*(?:[#:\r].*)?$"
const DECLARATION := r"(?m)^@export(?:_range\(.*\))?\s+var (\w+)[ :]*(\w*) *= *" + LITERAL

static var _changed: Dictionary[String, Variant]
## The value that the first node with each name had.
static var _first_seen: Dictionary[String, Variant]
## By instance id, which outlasts a node that never entered the tree: each name's own value.
static var _own_values: Dictionary[int, Dictionary]
static var _exports: Dictionary[Script, PackedStringArray]


static func change(words: String) -> void:
	var before := _changed.duplicate()
	_changed.clear()
	for word in words.split(" ", false):
		_changed[word.get_slice("=", 0)] = str_to_var(word.get_slice("=", 1))
	for id in _own_values:
		for name: String in _own_values[id]:
			if is_instance_id_valid(id) and not is_same(before.get(name), _changed.get(name)):
				_apply(instance_from_id(id), name)


static func add(node: Node) -> void:
	var variables := _exports_of(node.get_script())
	if variables.is_empty() or node.get_instance_id() in _own_values:
		return
	var own: Dictionary = _own_values.get_or_add(node.get_instance_id(), {})
	for variable in variables:
		var value: Variant = node.get(variable)
		var name := _name(Names.kind_of(node), variable)
		if not is_same(_first_seen.get_or_add(name, value), value):
			name = _name(Names.of(node), variable)
			_first_seen.get_or_add(name, value)
		own[name] = value
		if name in _changed:
			_apply(node, name)


## A game may read a node's exports before it adds the node to the tree.
static func instantiate(scene: Object) -> Node:
	var node: Node = scene.instantiate()
	add_before_entering(node)
	return node


static func add_before_entering(node: Node) -> void:
	if node.get_script():
		add(node)
	for child in node.get_children():
		add_before_entering(child)


static func remove(node: Node) -> void:
	# One that is only moved keeps its own values.
	if node.get_instance_id() in _own_values:
		_forget_if_freed.call_deferred(node.get_instance_id())


## Those of the nodes so far, and of the scenes that the game may load later.
static func in_source() -> Dictionary:
	var values := _first_seen.duplicate()
	for scene: String in Project.scenes.values():
		for section in scene.split("\n[node ").slice(1):
			if "\nscript = Ext" in section:
				values.merge(_written_in(section, scene))
	return values


## Whether this variable is in the config, and no script or animation seems to change it.
static func is_constant(script: Script, variable: String) -> bool:
	if variable not in _exports_of(script):
		return false
	var change := r'((?<!var )\b%s\s*[-+*/%%|&^<>]*(?<![^<>][<>])=(?!=)|["\x27:]%s["\x27])'
	var track := ':%s")' % variable
	return (
		not Project.first_match(change % [variable, variable], Project.code)
		and not Project.scenes.values().any(func(it: String) -> bool: return track in it)
	)


## What a `LITERAL` stands for where it has this type, which may be empty.
static func value_of(literal: String, type: String) -> Variant:
	var text := literal.replace("_", "")
	return text.to_float() if type == "float" or "." in text else str_to_var(text)


static func _written_in(section: String, scene: String) -> Dictionary:
	var id := Project.first_match(r'\nscript = ExtResource\("?(\w+)', section)
	var path := Project.first_match(r'\[ext_resource .*path="(.*?)".* id="?%s\b' % id, scene)
	var owner := Project.first_match(r'^name="(.*?)"', section)
	var values := {}
	for found in RegEx.create_from_string(DECLARATION).search_all(Project.scripts.get(path, "")):
		var variable := found.get_string(1)
		var own := Project.first_match("(?m)^%s = %s" % [variable, LITERAL], section)
		var text := own if own else found.get_string(3)
		values[_name(owner, variable)] = value_of(text, found.get_string(2))
	return values


static func _name(owner: String, variable: String) -> String:
	return owner.validate_node_name().replace(" ", "_").replace("-", "_") + "." + variable


static func _apply(node: Object, name: String) -> void:
	var own: Variant = _own_values[node.get_instance_id()][name]
	node.set(name.get_slice(".", 1), _changed.get(name, own))


static func _forget_if_freed(id: int) -> void:
	if not is_instance_id_valid(id):
		_own_values.erase(id)


static func _exports_of(script: Script) -> PackedStringArray:
	if script not in _exports:
		_exports[script] = PackedStringArray()
		for it in script.get_script_property_list():
			if it.usage & EXPORTED == EXPORTED and it.type in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT]:
				_exports[script].append(it.name)
	return _exports[script]
