## Ends each sound after its length in steps, since the mixer goes by the real time.

const Events := preload("events.gd")

## At this speed the mixer is silent and ends nothing. It refuses 0.
const STANDSTILL := 1e-9

## For each player, the playback that it began last, or null.
static var _playbacks: Dictionary[Node, AudioStreamPlayback]
## Of those that play a sound with an end.
static var _seconds_left: Dictionary[Node, float]


static func add(node: Node) -> void:
	if node is AudioStreamPlayer or node is AudioStreamPlayer2D or node is AudioStreamPlayer3D:
		_playbacks[node] = null


static func remove(node: Node) -> void:
	_playbacks.erase(node)
	_seconds_left.erase(node)


static func set_audible(is_audible: bool) -> void:
	AudioServer.playback_speed_scale = 1.0 if is_audible else STANDSTILL


## Whether a player is still playing, though the mixer may have reached the end of its sound.
static func is_sounding(player: Variant) -> bool:
	var is_player: bool = player is Node and player in _playbacks
	return (
		is_player
		and player.has_stream_playback()
		and player.can_process()
		and not player.stream_paused
	)


static func update() -> void:
	var finished: Array[Node]
	for player in _playbacks:
		if not player.has_stream_playback():
			continue
		if player.get_stream_playback() != _playbacks[player]:
			_begin(player)
		elif player in _seconds_left and player.can_process() and not player.stream_paused:
			# A sound with a position has had the tick that it needs to start.
			player.set_physics_process_internal(false)
			_seconds_left[player] -= player.pitch_scale / Engine.physics_ticks_per_second
			if _seconds_left[player] <= 0.0:
				finished.append(player)
	for player in finished:
		if is_instance_valid(player):
			player.stop()
			player.finished.emit()


static func _begin(player: Node) -> void:
	var stream: AudioStream = player.stream
	var is_file := not stream.is_built_in()
	Events.note(stream.resource_path.get_file() if is_file else String(player.name))
	_playbacks[player] = player.get_stream_playback()
	_seconds_left.erase(player)
	if stream.get_length() > 0.0 and not stream.get(&"loop") and not stream.get(&"loop_mode"):
		_seconds_left[player] = stream.get_length()
		# This is where the player would ask the mixer whether the sound has ended.
		player.set_process_internal(false)
