import math

from harness import GodotTest


class StateTest(GodotTest):
    def test_values(self):
        worker = self.play("""
            class Item:
                var count := 1
                var next: Item
                var twin: Item:
                    get: return Item.new()
            var numbers := [NAN, INF, Vector3i(1, 2, 3), PackedFloat32Array([0.5])]
            var words := {&"a": "\\u0001", Vector2i(1, 2): ^"x/y"}
            var item := Item.new()
            var ring := []
            var nobody: Node
            var risky: int:
                get: return nobody.get_index()
            func _ready():
                item.next = item
                ring.append(ring)
        """)
        state = worker.state()
        self.assertTrue(math.isnan(state["numbers"][0]))
        self.assertEqual(state["numbers"][1:], [math.inf, {"x": 1, "y": 2, "z": 3}, [0.5]])
        self.assertEqual(state["words"], {"@map": {"a": "\ufffd", "(1, 2)": "x/y"}})
        self.assertEqual(state["item"], {"count": 1, "next": "<link>"})
        self.assertEqual(state["ring"], [{"@opaque": "cycle"}])
        for path, value in [('["numbers",2,"y"]', 7), ('["item","count"]', 5), ('["position","x"]', 1.5)]:
            self.assertEqual(worker.ask(f"set [{path},{value}]"), {})
        self.assertIn("refused", worker.ask('set [["position","x"],true]'))
        self.steps(worker, "")
        state = worker.state()
        self.assertEqual([worker.get("numbers", 2, "y"), state["item"]["count"], state["position"]["x"]], [7, 5, 1.5])

    def test_a_state_read_in_every_step_is_that_of_a_new_worker(self):
        self.scene("mob", "var target: Node\nvar bag := [RefCounted.new()]")
        source = """
            class Listener:
                func hear(main): main.heard += 1
            signal ticked(main)
            var heard := 0
            var listener := Listener.new()
            var pool := {}
            var chosen: Node
            func _ready(): ticked.connect(listener.hear)
            func _physics_process(_delta):
                ticked.emit(self)
                var mobs := find_children("*", "", true, false)
                match randi() % 7 if mobs else 0:
                    0, 1: add_child(load("res://mob.tscn").instantiate())
                    2: mobs.pick_random().queue_free()
                    3: mobs.pick_random().name = "Named%d" % (randi() % 1000)
                    4: chosen = mobs.pick_random(); mobs.pick_random().target = chosen; listener = null
                    5: var mob = mobs.pick_random(); pool[pool.size()] = [mob]; mob.get_parent().remove_child(mob)
                    6: mobs.pick_random().add_child(load("res://mob.tscn").instantiate())
        """
        watched = self.play(source)
        for steps in range(1, 61):
            self.steps(watched, "")
            state = watched.state()
            if steps % 15 == 0:
                fresh = self.play()
                self.steps(fresh, *[""] * steps)
                self.assertEqual(state, fresh.state())
        self.assertLess(state["heard"], 60)

    def test_what_has_not_changed_is_not_sent_again(self):
        worker = self.play("var grid := range(5000)\nfunc _process(_delta): position.x += 1")
        self.assertEqual(len(worker.state()["grid"]), 5000)
        self.steps(worker, "")
        self.assertEqual(worker.ask("state")["objects"], {})

    def test_spawned_nodes_autoloads_and_a_change_of_scene(self):
        self.settings('[autoload]\nTally="*res://tally.gd"')
        self.write(self.game / "tally.gd", "extends Node\nsignal rose(by)\nvar total := 0")
        self.scene("mob", "", "CharacterBody3D")
        self.scene("next", "func _ready(): Tally.total += 1; Tally.rose.emit(1)", "Node")
        worker = self.play("""
            func _ready():
                for i in 3: add_child(preload("res://mob.tscn").instantiate())
            func _input(_event): get_tree().change_scene_to_file("res://next.tscn")
        """)
        state = worker.state()
        self.assertEqual([it for it in state if it[0].isupper()], ["Tally", "Mob", "Mob_2", "Mob_3"])
        self.assertEqual([state["Mob_3"]["velocity"], state["Mob_3"]["is_on_floor"]], [{"x": 0, "y": 0, "z": 0}, False])
        self.assertEqual(self.steps(worker, "+A"), ["Tally.rose"])
        self.assertEqual(worker.state(), {"scene": "res://next.tscn", "paused": False, "Tally": {"total": 1}})

    def test_static_variables(self):
        self.write(self.game / "tally.gd", "static var coins := 0\nstatic var is_rich := false")
        worker = self.play('func _input(_event): load("res://tally.gd").coins += 1')
        self.assertNotIn("static", worker.state())
        self.steps(worker, "+A")
        self.assertEqual(worker.state()["static"], {"tally": {"coins": 1, "is_rich": False}})
        self.assertEqual(worker.ask('set [["static","tally","coins"],7]'), {})
        self.steps(worker, "+B")
        self.assertEqual([worker.state()["static"]["tally"]["coins"], worker.get("static", "tally", "is_rich")], [8, False])

    def test_a_long_request_is_read_whole(self):
        worker = self.play('var word := ""')
        for length in (65_518, 65_519, 65_520, 200_000):
            worker.ask(f'set [["word"],"{"a" * length}"]')
            self.assertEqual(len(worker.get("word")), length)

    def test_timers(self):
        worker = self.play("""
            var fired := 0
            func _ready():
                var timer := Timer.new()
                timer.name = "Cooldown"
                timer.timeout.connect(func(): fired += 1)
                add_child(timer)
                timer.start(0.5)
        """)
        self.steps(worker, *[""] * 9)
        self.assertEqual(worker.state()["Cooldown"], {"@timer": [20, 30]})
        worker.ask('set [["Cooldown"],2]')
        self.assertEqual(worker.state()["Cooldown"], {"@timer": [2, 30]})
        self.steps(worker, "", "", "")
        self.assertEqual(worker.get("fired"), 1)

    def test_config(self):
        self.scene("mob", "@export var speed := 2.0\n@export var health := 3\nfunc hurt(): health -= int(speed <= 1)")
        source = """
            var seen := 0.0
            func _input(_event):
                var mob = preload("res://mob.tscn").instantiate()
                seen = mob.speed
                add_child(mob)
            func _process(_delta):
                if has_node("Mob"): position.x = $Mob.speed
        """
        worker = self.play(source, TICKSCOPE_CONFIG="Mob.speed=5.5")
        self.assertEqual(worker.first["config"], {"Mob.speed": 2.0, "Mob.health": 3})
        self.steps(worker, "+A")
        state = worker.state()
        self.assertEqual([state["seen"], "speed" in state["Mob"], state["Mob"]["health"]], [5.5, False, 3])
        worker.ask("config")
        self.steps(worker, "")
        self.assertEqual(worker.get("position", "x"), 2)

    def test_constants_and_gravity_change_as_an_edit_of_the_source_would(self):
        source = """
            const SPEED = 3.0  # a second
            const LIVES: int = 1_0
            const TOP_SPEED = SPEED * 2
            var seen := [TOP_SPEED, LIVES, ProjectSettings.get("physics/2d/default_gravity"), randi() * 0]
            var body := RigidBody2D.new()
            var pull := 0.0
            func _ready(): add_child(body)
            func _process(_delta): pull = body.get_gravity().y
        """
        words = "Main.SPEED=12.25 Main.LIVES=4 Physics2D.default_gravity=500.0"
        worker = self.play(source, TICKSCOPE_CONFIG=words)
        in_source = {"Main.SPEED": 3.0, "Main.LIVES": 10, "Physics2D.default_gravity": 980.0}
        self.assertEqual([worker.first["config"], worker.first["fixed"]], [in_source, list(in_source)])
        self.steps(worker, "", "", "")
        self.assertEqual([worker.get("seen", index) for index in range(3)], [24.5, 4, 500])
        self.assertEqual(worker.get("pull"), 500)
        self.assertNotIn("error", worker.ask(f"config {words}"))
        self.assertIn("only from the start", worker.ask("config")["error"])
