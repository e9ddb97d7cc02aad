import shutil
import socket

from harness import LoveTest


class Steps(LoveTest):
    def test_an_archive_plays_as_its_folder_does(self):
        self.write(self.game / "lib/dice.lua", "return function() return love.math.random(1e6) + math.random(1e6) end")
        folder = self.play('local roll = require("lib.dice"); function love.update() total = (total or 0) + roll() end')
        archive = shutil.move(shutil.make_archive(self.scratch / "tiny", "zip", self.game), self.scratch / "tiny.love")
        packed, reseeded = self.play(game=archive), self.play(TICKSCOPE_SEED="2")
        for worker in (folder, packed, reseeded):
            worker.step()
        self.assertEqual(folder.state(), packed.state())
        self.assertNotEqual(folder.get("total"), reseeded.get("total"))

    def test_a_loop_of_the_games_own_runs_once_a_step(self):
        body = """
            love.event.pump()
            for name, key in love.event.poll() do pressed = name == "keypressed" and key or pressed end
            frames, time = frames + 1, time + love.timer.step()
            love.graphics.present()
            love.timer.sleep(0.001)
        """
        for loop in (f"return function() {body} end", f"while true do {body} end"):
            worker = self.play(f"function love.run() frames, time = 0, 0; {loop} end")
            for words in ("", "+Space", ""):
                worker.step(words)
            self.assertEqual(worker.state(), {"frames": 3, "pressed": "space", "time": 3 / 60})

    def test_pairs_has_one_order(self):
        worker = self.play("""
            local things = { pear = 1, apple = 1, [7] = 1, [true] = 1 }
            for number = 1, 20 do things[{ number = number }] = 1 end
            by_pairs, by_next = "", ""
            local function name(key) return " " .. (type(key) == "table" and key.number or tostring(key)) end
            for key in pairs(things) do by_pairs = by_pairs .. name(key) end
            for key in next, things do by_next = by_next .. name(key) end
        """)
        expected = " 7 apple pear true" + "".join(f" {number}" for number in range(1, 21))
        self.assertEqual([worker.get("by_pairs"), worker.get("by_next")], [expected, expected])

    def test_a_state_read_in_every_step_is_that_of_a_new_worker(self):
        source = """
            things, unknown = {}, { 0 / 0 }
            function love.update()
                local thing = things[math.random(8)] or {}
                thing[math.random(3)] = ({ false, 1, {} })[math.random(4)]
                things[math.random(8)], things[math.random(8)] = thing, nil
            end
        """
        watched = self.play(source)
        for steps in range(1, 201):
            watched.step()
            state = watched.state()
            if steps % 50 == 0:
                fresh = self.play()
                for _ in range(steps):
                    fresh.step()
                self.assertEqual(state["things"], fresh.state()["things"])
        self.assertEqual(watched.ask("state")["objects"], {})

    def test_a_sound_ends_by_the_steps(self):
        worker = self.play("""
            local beep = love.audio.newSource(love.sound.newSoundData(2000, 8000))
            function love.keypressed() beep:play() end
            function love.update() heard = (heard or 0) + (beep:isPlaying() and 1 or 0) end
        """)
        self.assertEqual(worker.step("+A")["events"], ["sound"])
        for _ in range(30):
            worker.step()
        self.assertAlmostEqual(worker.get("heard"), 15, delta=1)

    def test_a_thread_has_done_its_work_by_the_next_step(self):
        self.write(self.game / "double.lua", 'love.thread.getChannel("out"):push(2 * love.thread.getChannel("in"):demand())')
        worker = self.play("""
            love.thread.newThread("double.lua"):start()
            function love.keypressed() love.thread.getChannel("in"):push(21) end
            function love.update() answer = love.thread.getChannel("out"):pop() end
        """)
        answers = [(worker.step(words), worker.get("answer"))[1] for words in ("", "+A", "")]
        self.assertEqual(answers, [None, None, 42])

    def test_a_fork_draws(self):
        copy = self.fork(self.play("function love.draw() love.graphics.clear(1, 0, 0) end"))
        copy.step()
        self.assertEqual(copy.ask(f"picture 4 {self.scratch}/picture")["size"], [4, 3])
        self.assertEqual((self.scratch / "picture").read_bytes(), b"\xff\0\0" * 12)

    def test_an_error_has_its_line(self):
        worker = self.play("function love.update()\n  local x = nil + 1\nend")
        self.assertRegex(worker.step()["error"], "^Error at main.lua:2: attempt to perform arithmetic")


class State(LoveTest):
    def test_cycles_and_long_chains(self):
        worker = self.play("""
            local player = { x = 1 }
            player.home = { owner = player }
            for _ = 1, 50000 do chain = { rest = chain } end
            function love.update() player.x, chain = player.x + 1, nil end
        """)
        self.assertEqual(len(worker.ask("state")["objects"]), 50002)
        worker = self.play()
        worker.step()
        self.assertEqual(worker.state(), {"player": {"home": {"owner": "<link>"}, "x": 2}})

    def test_a_constant_changes_as_an_edit_would(self):
        source = """
            local GRAVITY = 2
            JUMP = GRAVITY * 10
            local IDLE, RUNNING = 0, 1
            function love.update() speed = JUMP + GRAVITY end
        """
        self.assertEqual(self.play(source).first["config"], {"GRAVITY": 2, "JUMP": 20})
        worker = self.play(TICKSCOPE_CONFIG="GRAVITY=3")
        worker.step()
        self.assertEqual(worker.state(), {"speed": 33})

    def test_a_body_is_read_and_set(self):
        worker = self.play("""
            world = love.physics.newWorld(0, 0)
            ball = love.physics.newBody(world, 30, 0, "dynamic")
            function love.update() world:update(1 / 60) end
        """)
        self.assertEqual(worker.ask('set ["ball","vx",60]'), {})
        worker.step()
        self.assertAlmostEqual(worker.get("ball", "x"), 31, places=3)


class Safety(LoveTest):
    COUNTER = """
        function love.update()
            count = tonumber(love.filesystem.read("count.txt") or 0) + 1
            assert(love.filesystem.write("count.txt", tostring(count)))
            local file = assert(io.open("notes.txt", "a"))
            file:write("x")
            file:close()
        end
    """

    def test_saves_are_read_once_and_never_written(self):
        save = self.home / "love/tiny/count.txt"
        self.write(save, "7")
        first = self.play(self.COUNTER)
        self.write(save, "90")
        for worker in (first, self.play()):
            worker.step()
            worker.step()
            self.assertEqual(worker.get("count"), 9)
        self.assertEqual(save.read_text(), "90")
        self.assertEqual(sorted(path.name for path in self.game.iterdir()), ["conf.lua", "main.lua"])

    def test_a_fork_has_files_of_its_own(self):
        original = self.play(self.COUNTER)
        original.step()
        copy = self.fork(original)
        copy.step()
        grandchild = self.fork(copy)
        for worker in (grandchild, grandchild, original, copy):
            worker.step()
        self.assertEqual([worker.get("count") for worker in (original, copy, grandchild)], [2, 3, 4])

    def test_a_game_with_an_open_file_is_not_forked(self):
        worker = self.play('log = assert(io.open("log.txt", "w"))')
        self.assertRaisesRegex(AssertionError, "refused", worker.fork)

    def test_an_unseen_game_cannot_connect(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.setblocking(False)
            worker = self.play(f"""
                local socket, port = require("socket"), {server.getsockname()[1]}
                why = select(2, socket.tcp():connect("127.0.0.1", port))
                require("socket.http").request("http://127.0.0.1:" .. port)
            """)
            self.assertIn("only in live play", worker.get("why"))
            self.assertRaises(BlockingIOError, server.accept)
