## Time and quitting as the game's scripts get them. `overlay.gd` sends their calls here.

## Noon on 1 January 2025, UTC.
const FIRST_UNIX_TIME := 1_735_732_800
const SECONDS_TO_VARY := 3600

static var has_quit := false

static var _unix_time_at_start := 0
static var _rate := Engine.physics_ticks_per_second


static func start(seed_text: String) -> void:
	# A game may take its seed from the time.
	_unix_time_at_start = FIRST_UNIX_TIME + seed_text.hash() % SECONDS_TO_VARY
	# Otherwise a thread decides in which step a change to a navigation map counts.
	for part: String in ["map", "region"]:
		ProjectSettings.set_setting("navigation/world/%s_use_async_iterations" % part, false)


static func get_ticks_usec() -> int:
	return Engine.get_process_frames() * 1_000_000 / _rate


static func get_ticks_msec() -> int:
	return get_ticks_usec() / 1000


static func get_unix_time_from_system() -> float:
	return _unix_time_at_start + get_ticks_usec() / 1e6


static func get_frames_per_second() -> float:
	return _rate


## A load in the background takes no steps.
static func load_threaded_request(
	path: String, type := "", uses_threads := false, cache := ResourceLoader.CACHE_MODE_REUSE
) -> Error:
	var error := ResourceLoader.load_threaded_request(path, type, uses_threads, cache)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		OS.delay_msec(1)
		# The loading thread may be waiting for the renderer.
		RenderingServer.force_sync()
	return error


static func quit(_exit_code := 0) -> void:
	has_quit = true
