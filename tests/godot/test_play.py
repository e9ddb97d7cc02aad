import socket
import time

from harness import GodotTest

LISTENER = """
var heard := []
func _input(event):
    if event.is_action("jump") and not event.is_echo(): heard.append("event %s" % event.pressed)
func _physics_process(_delta): poll("physics")
func _process(_delta): poll("process")
func poll(where):
    if Input.is_action_just_pressed("jump"): heard.append(where + " down")
    if Input.is_action_just_released("jump"): heard.append(where + " up")
"""
A_TAP = ["event true", "physics down", "process down", "event false", "physics up", "process up"]


class PlayTest(GodotTest):
    def test_an_action_is_pressed_by_its_name_or_its_keys(self):
        worker = self.play(LISTENER)
        self.assertEqual(worker.first["inputs"], ["jump", "steer"])
        self.steps(worker, "+jump", "", "-jump", "+W", "-W", "")
        self.assertEqual(worker.state()["heard"], A_TAP * 2)

    def test_text_the_mouse_and_pads(self):
        worker = self.play("""
            var seen := []
            func _ready():
                var field := LineEdit.new()
                field.name = "Field"
                add_child(field)
            func _process(_delta):
                seen = [get_global_mouse_position(), Input.get_action_strength("steer"), Input.get_connected_joypads()]
        """)
        self.steps(worker, "MouseX=20 MouseY=10 +MouseLeft", "-MouseLeft", "+H", "-H types:E=233 +E", "-E pad:0=1 PadLeftX=32000")
        state = worker.state()
        self.assertEqual([state["Field"]["text"], state["seen"]], ["hé", [{"x": 20, "y": 10}, 1, [0]]])

    def test_chance_and_time_go_by_the_seed(self):
        source = """
            var dice := RandomNumberGenerator.new()
            var rolls := [randi(), dice.randi(), "randomize()"]
            func _process(_delta):
                randomize()
                self.dice.randomize()
                rolls += [randf(), dice.randf(), Time.get_ticks_msec(), Time.get_datetime_string_from_system()]
        """
        workers = [self.play(source, TICKSCOPE_SEED=seed) for seed in ("1", "1", str(2**64 - 1))]
        for worker in workers:
            self.steps(worker, "", "", "")
        first, again, other = (it.state()["rolls"] for it in workers)
        self.assertEqual(first, again)
        self.assertNotEqual(first[-4], other[-4])
        self.assertEqual([first[2], first[-2]], ["randomize()", 50])

    def test_a_seed_gives_the_numbers_that_it_gives_with_no_shim(self):
        calls = "randi(), randf_range(1, 2), randf(), [4, 5, 6].pick_random(), randfn(0, 1), randi_range(3, 900)"
        state = self.play(f"""
            var deck := range(9)
            var rewritten := []
            var plain := []
            func _ready():
                var expression := Expression.new()
                expression.parse("[seed(42), {calls}, deck.shuffle(), deck, {calls}]", ["deck"])
                plain = expression.execute([deck.duplicate()]).filter(func(it): return it != null)
                seed(42)
                rewritten = [{calls}]
                deck.shuffle()
                rewritten += [deck, {calls}]
        """).state()
        self.assertEqual([len(state["plain"]), state["rewritten"]], [13, state["plain"]])

    def test_a_script_inside_a_scene_is_pinned_too(self):
        script = 'extends Node\nvar now := Time.get_ticks_usec()\nvar word := \\"a\\\\tb\\"\n'
        resource = f'[sub_resource type="GDScript" id="1"]\nscript/source = "{script}"'
        self.write(self.game / "main.tscn", f'[gd_scene format=3]\n{resource}\n[node name="M" type="Node"]\nscript = SubResource("1")')
        state = self.play().state()
        self.assertEqual([state["now"], state["word"]], [0, "a\tb"])

    def test_the_games_own_methods_are_left_alone(self):
        worker = self.play("""
            enum Mode {idle, playing}
            class Base:
                func save(slot: String) -> String: return slot
            class Store extends Base:
                static func instantiate() -> Store: return Store.new()
                func save(slot: String) -> String: return super.save(slot)
                func load(slots: Array[int]) -> int: return slots[0]
                func create_client(who: String) -> String: return who
            var store := Store.instantiate()
            var saved := store.save("a.sav")
            var results := [saved, store.load([4]), store.create_client("Ada"), Mode.playing]
        """)
        self.assertEqual(worker.state()["results"], ["a.sav", 4, "Ada", 1])

    def test_a_sound_lasts_for_its_steps_whatever_the_mixer_does(self):
        source = """
            var player := AudioStreamPlayer.new()
            var heard := []
            func _ready():
                player.name = "Beep"
                player.stream = AudioStreamWAV.new()
                player.stream.data = PackedByteArray(range(2000))
                player.finished.connect(func(): heard.append("finished"))
                add_child(player)
            func _input(_event): player.play()
            func _process(_delta): heard.append(player.playing)
        """
        for mode in ("unseen", "live"):
            worker = self.play(source, TICKSCOPE_WORKER=mode)
            self.assertEqual(self.steps(worker, "+A"), ["Beep"])
            time.sleep(0.4)
            self.steps(worker, "", "", "", "")
            self.assertEqual(worker.state()["heard"], [False, True, True, True, True, "finished", False])

    def test_leaving_the_screen_and_loading_need_no_real_time(self):
        self.scene("next", "")
        worker = self.play("""
            var left_at := 0.0
            var is_loaded := false
            func _ready():
                var notifier := VisibleOnScreenNotifier2D.new()
                notifier.screen_exited.connect(func(): left_at = position.x)
                add_child(notifier)
                ResourceLoader.load_threaded_request("res://next.tscn")
                is_loaded = ResourceLoader.load_threaded_get_status("res://next.tscn") == ResourceLoader.THREAD_LOAD_LOADED
            func _process(_delta): position.x += 60
        """)
        self.steps(worker, "", "", "", "")
        self.assertEqual([worker.get("left_at"), worker.get("is_loaded")], [240, True])

    def test_errors_name_their_line(self):
        for statement, start in [
            ('assert(false, "no")', "Assertion failed at main.gd:4: no"),
            ('get_node_or_null("X").free()', "Script error at main.gd:4: Attempt to call function 'free'"),
        ]:
            worker = self.play(f"func _input(_event):\n  randomize()\n  {statement}")
            error = worker.step("+A")["error"]
            self.assertTrue(error.startswith(start) and "in _input" in error, error)
        self.assertTrue(self.start("var a := 1\nvar b := )").first["error"].startswith("Parse error at main.gd:3"))

    def test_a_game_that_quits_keeps_its_state(self):
        worker = self.play("var a := 1\nfunc _input(_event): get_tree().quit()")
        self.assertEqual([worker.step("+A"), worker.step(), worker.get("a")], [{"ended": True}, {"ended": True}, 1])


class SafetyTest(GodotTest):
    def test_no_real_file_is_written(self):
        saves = self.home / "godot/app_userdata/Tiny"
        self.write(saves / "best.txt", "7")
        for name in ("level.txt", "old.txt", "other.txt"):
            self.write(self.game / name, "one")
        source = f"""
            var read := [FileAccess.get_file_as_string("user://best.txt")]
            func _ready():
                for path in ["user://best.txt", "res://level.txt", "near.txt", "{self.home}/far.txt"]:
                    FileAccess.open(path, FileAccess.WRITE).store_string("two")
                    read.append(FileAccess.open(path, FileAccess.READ).get_as_text())
                var options := ConfigFile.new()
                options.set_value("a", "b", 3)
                var error := options.save("res://options.cfg")
                options.clear()
                options.load("res://options.cfg")
                ResourceSaver.save(Curve.new(), "res://curve.tres")
                read += [error, options.get_value("a", "b"), load("res://curve.tres") is Curve]
                Image.create_empty(1, 1, false, Image.FORMAT_RGB8).save_png("res://shot.png")
                DirAccess.remove_absolute("res://old.txt")
                DirAccess.make_dir_absolute("res://new")
                DirAccess.copy_absolute("user://best.txt", "res://copy.txt")
                var folder := DirAccess.open("res://")
                folder.rename("other.txt", "moved.txt")
        """
        self.scene("main", source)

        def files():
            return {it: it.is_file() and it.read_text() for folder in (self.game, self.home) for it in folder.rglob("*")}

        before = files()
        worker = self.play()
        self.assertEqual(worker.state()["read"], ["7", "two", "two", "two", "two", 0, 3, True])
        self.assertEqual(files(), before)
        self.assertIn("user/best.txt", worker.saves)
        self.write(saves / "best.txt", "8")
        self.assertEqual(self.play().get("read", 0), "7")

    def test_only_live_play_connects_or_starts_a_program(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
            source = f"""
                var stream := StreamPeerTCP.new()
                var web := WebSocketPeer.new()
                func _input(_event):
                    stream.connect_to_host("127.0.0.1", {port})
                    var _error := web.connect_to_url("ws://127.0.0.1:{port}")
                    var request := HTTPRequest.new()
                    add_child(request)
                    request.request("http://127.0.0.1:{port}")
                    OS.execute("touch", ["{self.scratch}/ran"])
                func _process(_delta): web.poll()
            """
            server.settimeout(0.2)
            for mode, expected in [("unseen", 0), ("paused", 0), ("live", 3)]:
                self.steps(self.play(source, TICKSCOPE_WORKER=mode), "+A", *[""] * 20)
                connections = 0
                try:
                    while True:
                        self.addCleanup(server.accept()[0].close)
                        connections += 1
                except TimeoutError:
                    self.assertEqual([connections, (self.scratch / "ran").exists()], [expected, mode == "live"])
