from harness import LoveTest

GAME = """
    --[[ A comment
         of two lines ]]
    local player, frames = { x = 0, air = 3, keys = { jump = true } }, 0
    local LIMIT = 2
    local function speed() return 2 end
    local function move(self)
        if self.keys["jump"] and self.air < LIMIT and not self.is_stuck then
            self.air = 0
        end
        self.x = speed()
        self.x = self.x + 5; speed()
    end
    function love.update()
        move(player)
        frames, born = frames + 1, {}
    end
"""


class Lines(LoveTest):
    def traced(self, stops="", *paths):
        worker = self.play(GAME)
        for request in (f"lines {stops}", *(f"watch {path}" for path in paths)):
            self.assertEqual(worker.ask(request), {})
        return worker, worker.step()

    def test_a_change_belongs_to_the_line_that_made_it(self):
        worker, answer = self.traced("", '["player","x"]', '["frames"]', '["born"]')
        numbers = answer["lines"][1::3]
        self.assertEqual((answer["files"], numbers), (["main.lua"], [14, 7, 10, 5, 10, 11, 5, 12, 15, 16]))
        changes = [(numbers[it["line"]], it["path"], it.get("value")) for it in answer["changes"]]
        self.assertEqual(changes, [(10, 0, 2), (11, 0, 7), (15, 1, 1), (15, 2, None)])
        self.assertNotIn("lines", worker.step())

    def test_a_stop_has_its_stack_its_values_and_its_source(self):
        (stop,) = self.traced("1")[1]["stops"]
        self.assertEqual([(it["function"], it["line"]) for it in stop["stack"]], [("move", 7), ("update", 14)])
        self.assertEqual(stop["values"], {'self.keys["jump"]': True, "self.air": 3, "LIMIT": 2, "self.is_stuck": None})
        self.assertIn("self.air < LIMIT", stop["source"][7 - stop["first"]])

    def test_reads_go_by_the_lines_that_ran(self):
        worker = self.play("--[[\n\n\n]]\nUSED = 1\nUNUSED = 2\n\nfunction love.update()\n  x = USED\nend\n")
        worker.ask("reads")
        worker.step()
        self.assertEqual(worker.ask("reads"), {"reads": ["USED"]})
