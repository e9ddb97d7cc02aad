extends Area2D

signal collected

const GOLD := Color("ffd65c")


func _draw() -> void:
	draw_circle(Vector2.ZERO, 3.5, GOLD)


func _on_touched() -> void:
	collected.emit()
	queue_free()
