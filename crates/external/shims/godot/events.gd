## What happened in this step: the signals that the game's scripts declare, and its sounds.

const Names := preload("names.gd")
const Pins := preload("pins.gd")

static var _names: PackedStringArray
static var _signals: Dictionary[Script, Array]


static func listen_to(node: Node) -> void:
	var script: Script = node.get_script()
	if script not in _signals:
		_signals[script] = script.get_script_signal_list()
	for declared: Dictionary in _signals[script]:
		var listener := note.bind("%s.%s" % [Names.kind_of(node), declared.name])
		if declared.args:
			listener = listener.unbind(declared.args.size())
		if not node.is_connected(declared.name, listener):
			node.connect(declared.name, listener)


static func note(name: String) -> void:
	_names.append(name)


## The answer to a step.
static func take() -> Dictionary:
	var answer := {"ended": true} if Pins.has_quit else {}
	if _names:
		answer.events = _names
		_names = []
	return answer
