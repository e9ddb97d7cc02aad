## Chance as the game's scripts get it. `overlay.gd` sends their calls here.
##
## A renderer draws from the global generator, as for each new `GPUParticles2D`, and a headless
## worker has none. So the scripts have their own, which gives the same numbers after a `seed`.

## A generator's state grows by a fixed factor of its seed. This is that factor's inverse.
const SEED_PER_STATE := -4_568_919_932_995_229_531
const DRAWS_PER_DOUBLE := 3

static var _own := RandomNumberGenerator.new()
static var _seeds := RandomNumberGenerator.new()
static var _state_of_seed_0 := 0
static var _engines_seed := 0


static func start(seed_text: String) -> void:
	_own.seed = 0
	_state_of_seed_0 = _own.state
	# The seed may not fit a signed integer.
	_seeds.seed = seed_text.hash()
	_engines_seed = _seeds.randi() << 32
	randomize_all()
	start_frame()


## For what is left to the global generator, such as an `AudioStreamRandomizer`.
static func start_frame() -> void:
	seed(_engines_seed + Engine.get_process_frames())


static func randomize_all() -> void:
	_own.seed = _seeds.randi()


static func randomize_generator(generator: Object) -> Variant:
	if generator is not RandomNumberGenerator:
		return generator.call(&"randomize")
	generator.seed = _seeds.randi()
	return null


static func new_generator() -> RandomNumberGenerator:
	var generator := RandomNumberGenerator.new()
	randomize_generator(generator)
	return generator


static func own_seed(base: int) -> void:
	_own.seed = base


static func own_randi() -> int:
	return _own.randi()


static func own_randi_range(from: int, to: int) -> int:
	return _own.randi_range(from, to)


## A `RandomNumberGenerator` makes its floats in other ways, and so gives other numbers.
static func own_randf() -> float:
	lend(1)
	return randf()


static func own_randf_range(from: float, to: float) -> float:
	lend(DRAWS_PER_DOUBLE)
	return randf_range(from, to)


static func own_randfn(mean: float, deviation: float) -> float:
	lend(2 * DRAWS_PER_DOUBLE)
	return randfn(mean, deviation)


## A method of the game's own may have the same name.
static func to_shuffle(list: Variant) -> Variant:
	if list is Array:
		lend(list.size() - 1)
	return list


## Gives the global generator the scripts' next draws. The result is the arguments of `pick_random`.
static func lend(draws: int) -> Array:
	seed((_own.state - _state_of_seed_0) * SEED_PER_STATE)
	for draw in draws:
		_own.randi()
	return []
