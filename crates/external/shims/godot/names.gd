## Names for nodes that are the same in every run, where Godot's `@Node@123` are not.

const Project := preload("project.gd")

static var _given: Dictionary[Node, String]
## For each parent, how many children of each kind have been given a name.
static var _counts: Dictionary[Node, Dictionary]
static var _scene_roots: Dictionary[String, String]


static func add(node: Node) -> void:
	if not node.name.begins_with("@"):
		return
	var kind := kind_of(node)
	var counts: Dictionary = _counts.get_or_add(node.get_parent(), {})
	# The first instance of a scene keeps its own name, so the next is the second.
	var count: int = counts.get(kind, 1 if node.scene_file_path else 0) + 1
	while node.get_parent().has_node("%s_%d" % [kind, count]):
		count += 1
	counts[kind] = count
	_given[node] = "%s_%d" % [kind, count]


static func remove(node: Node) -> void:
	_given.erase(node)
	_counts.erase(node)


static func of(node: Node) -> String:
	return _given.get(node, kind_of(node)) if node.name.begins_with("@") else String(node.name)


## What all instances of a scene or class are called, such as `Mob`.
static func kind_of(node: Node) -> String:
	if node.scene_file_path:
		return root_of(node.scene_file_path)
	if node.name and not node.name.begins_with("@"):
		return node.name
	var script: Script = node.get_script()
	return script.get_global_name() if script and script.get_global_name() else node.get_class()


static func root_of(scene: String) -> String:
	if scene not in _scene_roots:
		var name := Project.first_match(r'\[node name="([^"]+)"', Project.scenes.get(scene, ""))
		_scene_roots[scene] = name if name else scene.get_file().get_basename().to_pascal_case()
	return _scene_roots[scene]


## The node's place in the state.
static func path_of(node: Node) -> Array:
	var tree := node.get_tree()
	if node == tree.current_scene or node == tree.root:
		return []
	return path_of(node.get_parent()) + [in_state(node)]


## The scene's children stand beside the autoloads, and one of each may have the same name.
static func in_state(node: Node) -> String:
	var scene := node.get_tree().current_scene
	var is_beside := scene != null and node.get_parent() == node.get_tree().root
	return "root_" + of(node) if is_beside and scene.has_node(of(node)) else of(node)
