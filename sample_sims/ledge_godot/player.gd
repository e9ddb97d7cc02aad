extends CharacterBody2D

signal jumped
signal fell

const SCREEN := Vector2(320, 180)
const HALF_SIZE := Vector2(5, 7)

@export var run_speed := 120.0
@export var gravity := 1080.0
@export var jump_speed := 300.0
@export var max_fall_speed := 360.0
## For how many frames after running off a ledge a jump still counts.
@export var coyote_frames := 0

var facing := 1
var frames_in_air := 0

@onready var _start := position


func _physics_process(delta: float) -> void:
	if Input.is_action_just_pressed("jump") and frames_in_air <= coyote_frames and velocity.y >= 0:
		velocity.y = -jump_speed
		jumped.emit()
	var direction := Input.get_axis("move_left", "move_right")
	if direction:
		facing = int(signf(direction))
		queue_redraw()
	velocity.x = direction * run_speed
	velocity.y = minf(velocity.y + gravity * delta, max_fall_speed)
	move_and_slide()
	position.x = clampf(position.x, HALF_SIZE.x, SCREEN.x - HALF_SIZE.x)
	frames_in_air = 0 if is_on_floor() else frames_in_air + 1
	if position.y - HALF_SIZE.y > SCREEN.y:
		fell.emit()


func _draw() -> void:
	draw_rect(Rect2(-HALF_SIZE, HALF_SIZE * 2), Color("faf4e8"))
	draw_rect(Rect2(-5, 0, 10, 2), Color("e84854"))
	for eye: int in [-2, 1]:
		draw_rect(Rect2(eye + facing, -4, 1, 2), Color("221c34"))


func respawn() -> void:
	position = _start
	velocity = Vector2.ZERO
	frames_in_air = 0
