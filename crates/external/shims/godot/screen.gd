## The root viewport. It has the size that the project asks for, whatever the real window has.

const Notifiers := preload("notifiers.gd")

## A project may tick faster than a screen can show.
const USEC_BETWEEN_PRESENTS := 7000
const USEC_BETWEEN_PRESENTS_IF_PAUSED := 500_000
const DESKTOP := Vector2i(1920, 1080)
const FAR_AWAY := Vector2i(30_000, 30_000)

static var can_draw := DisplayServer.get_name() != "headless"
static var can_have_focus := (
	can_draw and not DisplayServer.window_get_flag(DisplayServer.WINDOW_FLAG_NO_FOCUS)
)
## As the game set it. The real pointer follows it only in live play.
static var mouse_mode := Input.MOUSE_MODE_VISIBLE
## In the root window's pixels.
static var pointer := Vector2.ZERO

static var _root: Window
static var _mode := DisplayServer.WINDOW_MODE_WINDOWED
static var _is_shown := false
static var _is_drawn := false
static var _is_presented := false
static var _seconds_undrawn := 0.0
static var _next_present := 0


static func open(root: Window, is_shown: bool) -> void:
	_root = root
	_is_shown = is_shown
	RenderingServer.render_loop_enabled = false
	root.gui_embed_subwindows = true
	root.tree_entered.connect(_settle)


## Called once for each step.
static func end_frame() -> void:
	_is_drawn = false
	_is_presented = false
	_seconds_undrawn += 1.0 / Engine.physics_ticks_per_second
	# A game may wait for these, so they come in every step and never with a picture.
	RenderingServer.frame_pre_draw.emit()
	RenderingServer.frame_post_draw.emit()


static func size() -> Vector2:
	return (_root.get_visible_rect().size * _root.get_stretch_transform().get_scale()).round()


static func size_as_list() -> Array[int]:
	return [int(size().x), int(size().y)]


static func to_window(in_picture: Vector2) -> Vector2:
	return (
		_root.get_final_transform() * (_root.get_stretch_transform().affine_inverse() * in_picture)
	)


static func from_real_window(place: Vector2) -> Vector2:
	var area := _area_in_real_window()
	return (place - area.position) * size() / area.size


## Where drawing is slow, steps go unshown and the game keeps its speed.
static func present() -> void:
	var began := Time.get_ticks_usec()
	if _is_shown and can_draw and began >= _next_present:
		RenderingServer.viewport_attach_to_screen(_root.get_viewport_rid(), _area_in_real_window())
		_draw(true)
		_is_presented = true
		_next_present = began + maxi(USEC_BETWEEN_PRESENTS, (Time.get_ticks_usec() - began) * 3 / 2)


static func present_now_and_then() -> void:
	if not _is_presented or Time.get_ticks_usec() > _next_present + USEC_BETWEEN_PRESENTS_IF_PAUSED:
		present()


static func write_picture(max_width: int, path: String) -> Dictionary:
	if not can_draw or not is_instance_valid(_root):
		return {}
	if not _is_drawn:
		_draw(false)
	var image := _root.get_texture().get_image()
	var screen := image.get_size()
	if screen.x > max_width:
		var height := maxi(1, screen.y * max_width / screen.x)
		while image.get_width() >= 2 * max_width and image.get_height() > 1:
			image.shrink_x2()
		image.resize(max_width, height)
	if _root.use_hdr_2d:
		image.convert(Image.FORMAT_RGB8)
		image.linear_to_srgb()
	image.convert(Image.FORMAT_RGB8)
	FileAccess.open(path, FileAccess.WRITE).store_buffer(image.get_data())
	return {"size": [image.get_width(), image.get_height()], "screen": [screen.x, screen.y]}


static func get_mouse_position(viewport: Object) -> Vector2:
	# Only the root asks the system. Other viewports go by the events that they were sent.
	if viewport != _root:
		return viewport.get_mouse_position()
	return _root.get_final_transform().affine_inverse() * pointer


static func get_global_mouse_position(item: Object) -> Vector2:
	if item is not CanvasItem:
		return item.get_global_mouse_position()
	return item.get_canvas_transform().affine_inverse() * get_mouse_position(item.get_viewport())


static func get_local_mouse_position(item: Object) -> Vector2:
	if item is not CanvasItem:
		return item.get_local_mouse_position()
	return item.get_global_transform().affine_inverse() * get_global_mouse_position(item)


static func get_mouse_mode() -> Input.MouseMode:
	return mouse_mode


static func set_mouse_mode(mode: Input.MouseMode) -> void:
	mouse_mode = mode


static func screen_get_size(_screen := 0) -> Vector2i:
	return DESKTOP


static func window_get_size(_window := 0) -> Vector2i:
	return Engine.get_main_loop().root.size


static func window_set_size(new_size: Vector2i, _window := 0) -> void:
	Engine.get_main_loop().root.size = new_size


static func window_get_mode(_window := 0) -> DisplayServer.WindowMode:
	return _mode


static func window_set_mode(mode: DisplayServer.WindowMode, _window := 0) -> void:
	_mode = mode
	if _is_shown:
		DisplayServer.window_set_mode(mode)


static func _settle() -> void:
	DisplayServer.window_set_rect_changed_callback(_keep_hidden.unbind(1))
	_root.size = Vector2i(_size_setting("width"), _size_setting("height"))
	_keep_hidden()
	if not _is_shown:
		DisplayServer.window_set_title("")


## The game may move its window at any time.
static func _keep_hidden() -> void:
	if _is_shown or not can_draw:
		return
	if can_have_focus:
		DisplayServer.window_set_mode(DisplayServer.WINDOW_MODE_MINIMIZED)
	elif DisplayServer.window_get_position().x < FAR_AWAY.x / 2:
		DisplayServer.window_set_position(FAR_AWAY)


static func _size_setting(side: String) -> int:
	var prefix := "display/window/size/"
	var own: int = ProjectSettings.get_setting_with_override(prefix + "window_%s_override" % side)
	return (
		own if own > 0 else ProjectSettings.get_setting_with_override(prefix + "viewport_" + side)
	)


static func _area_in_real_window() -> Rect2:
	var window := Vector2(DisplayServer.window_get_size())
	var fitted := size() * minf(window.x / size().x, window.y / size().y)
	return Rect2(((window - fitted) / 2).floor(), fitted.round())


static func _draw(swaps_buffers: bool) -> void:
	Notifiers.hide_from_renderer()
	var viewport := _root.get_viewport_rid()
	RenderingServer.viewport_set_update_mode(viewport, RenderingServer.VIEWPORT_UPDATE_ALWAYS)
	RenderingServer.set_block_signals(true)
	RenderingServer.force_draw(swaps_buffers, minf(_seconds_undrawn, 0.25))
	RenderingServer.set_block_signals(false)
	_is_drawn = true
	_seconds_undrawn = 0.0
