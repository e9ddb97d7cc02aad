extends StaticBody2D

const SIZE := Vector2i(320, 180)
const WHITE := Color("faf4e8")


func _draw() -> void:
	var chance := RandomNumberGenerator.new()
	for y in range(0, SIZE.y, 6):
		draw_rect(Rect2(0, y, SIZE.x, 6), Color("262254").lerp(Color("f08e6c"), float(y) / SIZE.y))
	for star in 40:
		draw_rect(Rect2(chance.randi_range(0, SIZE.x), chance.randi_range(0, 70), 1, 1), WHITE)
	draw_circle(Vector2(212, 92), 22, Color("ffd096"))
	_draw_ridge(chance, 84, Color("784e76"))
	_draw_ridge(chance, 116, Color("4e3862"))
	for ledge in ledges():
		draw_rect(ledge, Color("563a42"))
		draw_rect(Rect2(ledge.position, Vector2(ledge.size.x, 4)), Color("70c868"))
	draw_rect(Rect2(304, 100, 1, 24), WHITE)
	draw_colored_polygon([Vector2(305, 100), Vector2(316, 104), Vector2(305, 108)], Color("e84854"))


func ledges() -> Array[Rect2i]:
	var areas: Array[Rect2i] = []
	for ledge: CollisionShape2D in get_children():
		areas.append(Rect2i(ledge.transform * ledge.shape.get_rect()))
	return areas


func _draw_ridge(chance: RandomNumberGenerator, top: int, color: Color) -> void:
	var corners: PackedVector2Array = [SIZE, Vector2(0, SIZE.y)]
	for x in range(0, SIZE.x + 32, 32):
		corners.append(Vector2(x, top + chance.randi_range(0, 34)))
	draw_colored_polygon(corners, color)
