## The collision shapes on the screen, each with the path of its body.

const Names := preload("names.gd")

const CIRCLE_CORNERS := 16
const SHAPE_CLASSES: PackedStringArray = [
	"CollisionShape2D", "CollisionPolygon2D", "CollisionShape3D"
]


static func below(root: Window) -> Array[Dictionary]:
	var things: Array[Dictionary]
	for shape_class in SHAPE_CLASSES:
		for node in root.find_children("*", shape_class, true, false):
			if node.disabled or node.get_viewport() != root:
				continue
			# These have no end.
			var shape: Resource = node.get(&"shape")
			if shape is WorldBoundaryShape2D or shape is WorldBoundaryShape3D:
				continue
			var corners := _corners_2d(node) if node is Node2D else _corners_3d(node)
			if corners and _bounds(corners).intersects(root.get_visible_rect(), true):
				var outline := []
				for corner in root.get_stretch_transform() * corners:
					outline.append([snappedf(corner.x, 0.125), snappedf(corner.y, 0.125)])
				things.append({"path": Names.path_of(node.get_parent()), "outline": outline})
	return things


static func _corners_2d(node: Node2D) -> PackedVector2Array:
	var shape: Shape2D = node.get(&"shape")
	var corners: PackedVector2Array
	if node is CollisionPolygon2D:
		corners = node.polygon
	elif shape is ConvexPolygonShape2D:
		corners = shape.points
	elif shape is SegmentShape2D:
		corners = [shape.a, shape.b]
	elif shape is CircleShape2D or shape is CapsuleShape2D:
		var straight: float = shape.get_rect().size.y / 2 - shape.radius
		for index in CIRCLE_CORNERS:
			var way := Vector2.from_angle(TAU * (index + 0.5) / CIRCLE_CORNERS)
			corners.append(way * shape.radius + Vector2(0, straight * signf(way.y)))
	elif shape:
		var box := shape.get_rect()
		corners = [box.position, Vector2(box.end.x, box.position.y), box.end]
		corners.append(Vector2(box.position.x, box.end.y))
	return node.get_global_transform_with_canvas() * corners


static func _corners_3d(node: CollisionShape3D) -> PackedVector2Array:
	var camera := node.get_viewport().get_camera_3d()
	var points: PackedVector2Array
	if not camera or not node.shape or node.shape is ConcavePolygonShape3D:
		return points
	var lines: PackedVector3Array = node.shape.get_debug_mesh().surface_get_arrays(0)[0]
	for point in node.global_transform * lines:
		if camera.is_position_behind(point):
			return PackedVector2Array()
		points.append(camera.unproject_position(point))
	return Geometry2D.convex_hull(points).slice(0, -1)


static func _bounds(corners: PackedVector2Array) -> Rect2:
	var bounds := Rect2(corners[0], Vector2.ZERO)
	for corner in corners:
		bounds = bounds.expand(corner)
	return bounds
