## Does the work of `VisibleOnScreenNotifier` and `VisibleOnScreenEnabler` nodes.
##
## Godot leaves it to the renderer, so they would fire only in the steps that are drawn.

## By an enabler's `enable_mode`.
const PROCESS_MODES: Array[Node.ProcessMode] = [
	Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED
]

static var _on_screen: Dictionary[Node, bool]


static func add(node: Node) -> void:
	if node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		_on_screen[node] = false


static func remove(node: Node) -> void:
	_on_screen.erase(node)


static func is_on_screen(node: Object) -> bool:
	var is_tracked: bool = node is Node and node in _on_screen
	return _on_screen[node as Node] if is_tracked else node.is_on_screen()


static func update() -> void:
	for node: Variant in _on_screen.keys():
		if not is_instance_valid(node) or node not in _on_screen:
			continue
		var is_seen := _is_seen_2d(node) if node is Node2D else _is_seen_3d(node)
		if is_seen == _on_screen[node]:
			continue
		_on_screen[node] = is_seen
		if node is VisibleOnScreenEnabler2D or node is VisibleOnScreenEnabler3D:
			var target: Node = node.get_node_or_null(node.enable_node_path)
			if target:
				var mode := PROCESS_MODES[node.enable_mode]
				target.process_mode = mode if is_seen else Node.PROCESS_MODE_DISABLED
		node.emit_signal(&"screen_entered" if is_seen else &"screen_exited")


static func hide_from_renderer() -> void:
	var none := Callable()
	for node in _on_screen:
		if node is Node2D:
			var item: RID = node.get_canvas_item()
			RenderingServer.canvas_item_set_visibility_notifier(item, false, Rect2(), none, none)
		else:
			RenderingServer.visibility_notifier_set_callbacks(node.get_base(), none, none)


static func _is_seen_2d(node: VisibleOnScreenNotifier2D) -> bool:
	var area := node.get_global_transform_with_canvas() * node.rect
	return node.get_viewport_rect().intersects(area, true) and node.is_visible_in_tree()


static func _is_seen_3d(node: VisibleOnScreenNotifier3D) -> bool:
	var camera := node.get_viewport().get_camera_3d()
	if not camera or not node.is_visible_in_tree():
		return false
	var box := node.global_transform * node.aabb
	for plane in camera.get_frustum():
		if plane.is_point_over(box.get_support(-plane.normal)):
			return false
	return true
