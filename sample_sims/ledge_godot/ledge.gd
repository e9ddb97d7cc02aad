extends Node
## Ledge: run right, jump the gaps and reach the flag. Left, Right and Space.

const COIN := preload("res://coin.tscn")
const BEST_FILE := "user://best.txt"

var score := 0
var deaths := 0
var best := 0


func _ready() -> void:
	if FileAccess.file_exists(BEST_FILE):
		best = int(FileAccess.get_file_as_string(BEST_FILE))
	_begin_again(0)


func _begin_again(new_score: int) -> void:
	$Player.respawn()
	for coin in $Coins.get_children():
		coin.free()
	for ledge: Rect2i in $Scenery.ledges():
		var coin: Area2D = COIN.instantiate()
		coin.position.x = randi_range(ledge.position.x + 33, ledge.end.x - 21)
		coin.position.y = ledge.position.y - 8
		coin.collected.connect(func() -> void: _set_score(score + 1))
		$Coins.add_child(coin)
	_set_score(new_score)


func _set_score(new_score: int) -> void:
	score = new_score
	if score > best:
		best = score
		FileAccess.open(BEST_FILE, FileAccess.WRITE).store_string(str(best))
	$Score.text = "Score %d    Best %d" % [score, best]


func _on_player_fell() -> void:
	print("Fell at x = %d with a score of %d" % [$Player.position.x, score])
	deaths += 1
	_begin_again(0)


func _on_flag_reached() -> void:
	_begin_again(score + 5)
