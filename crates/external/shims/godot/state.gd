## The state: the scene's variables and nodes, and the autoloads beside them.

const Statics := preload("statics.gd")
const Values := preload("values.gd")
const Watched := preload("watched.gd")

## The instance ids of the nodes that have a new path, or none, since the last state.
static var _moved: Dictionary[int, bool]
static var _scene: Node


## The node has entered the tree, or is leaving it.
static func note_move(node: Node) -> void:
	if not Watched.all:
		return
	Values.path_texts.clear()
	_moved[node.get_instance_id()] = true
	Watched.all.erase(node.get_instance_id())
	var parent := node.get_parent()
	while parent:
		if parent.get_instance_id() in Watched.all:
			Watched.all[parent.get_instance_id()].has_new_children = true
		parent = parent.get_parent()


static func note_new_name(node: Node) -> void:
	note_move(node)
	for child in node.get_children():
		note_new_name(child)


static func whole(forgotten: PackedStringArray) -> Dictionary:
	for number in forgotten:
		var node := instance_from_id(number.to_int()) as Node
		# One that has come back is watched anew already.
		if not node or not node.is_inside_tree():
			Watched.all.erase(number.to_int())
	var tree: SceneTree = Engine.get_main_loop()
	var state := {}
	var objects := {}
	var linked: Array[int]
	for top: Watched in tops():
		state.merge({"scene": _scene.scene_file_path if _scene else "", "paused": tree.paused})
		top.send(objects, _moved, linked)
		state.merge(top.body, true)
		objects.erase(top.id)
	var statics := Statics.loaded()
	for name in statics:
		state.get_or_add(Statics.KEY, {})[name] = {"@": statics[name]}
		linked.append(statics[name])
	var seen := {}
	# The list grows, since a long chain of objects would overflow the stack.
	for id in linked:
		if id not in seen:
			seen[id] = true
			Watched.of(id).send(objects, _moved, linked)
	Watched.alive.clear()
	_moved.clear()
	return {"state": state, "objects": objects}


## The root without the scene, and then the scene.
static func tops() -> Array:
	var tree: SceneTree = Engine.get_main_loop()
	if not tree or not tree.root:
		return []
	if not is_same(_scene, tree.current_scene):
		_scene = tree.current_scene
		Watched.all.clear()
		Values.path_texts.clear()
	var root := Watched.of(tree.root.get_instance_id())
	return [root, Watched.of(_scene.get_instance_id())] if _scene else [root]
