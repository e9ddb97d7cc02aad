-- Runs the game, and answers Tickscope between its steps. A step ends where the game's main loop
-- asks for events, which love.run does once before each love.update.

local clock = require("clock")
local config = require("config")
local describe_failure = require("failure")
local events = require("events")
local fork = require("fork")
local input = require("input")
local keyboard = require("keyboard")
local launch = require("launch")
local lines = require("lines")
local link = require("link")
local mouse = require("mouse")
local order = require("order")
local outside = require("outside")
local reads = require("reads")
local roots = require("roots")
local saves = require("saves")
local screen = require("screen")
local sound = require("sound")
local sources = require("sources")
local state = require("state")
local threads = require("threads")

local worker = {}
---What love.run returned.
local main_loop

---@param is_playing boolean
local function set_playing(is_playing)
    launch.is_playing = is_playing and launch.has_window
    sound.follow()
    if mouse.show then
        mouse.show(launch.is_playing)
    end
end

---All but `step`. One that returns nothing has an empty answer.
---@type table<string, fun(rest: string): table?>
local REQUESTS = {
    state = state.read,
    get = state.get,
    set = state.set,
    config = config.change,
    reads = reads,
    fork = fork.fork,
    lines = lines.prepare,
    watch = lines.watch,
    picture = screen.picture,
    input = input.read_window,
    pause = function()
        set_playing(false)
    end,
    resume = function()
        set_playing(true)
        input.resume()
    end,
}

local function first_answer()
    config.close()
    local title = love.window and love.window.getTitle()
    local abilities = { "get", "set", "config", "reads", "lines", "picture", "undrawn", events.real and "input" }
    abilities[#abilities + 1] = fork.is_possible() and "fork" or nil
    return {
        name = title ~= "Untitled" and title ~= "" and title or nil,
        inputs = input.names_read(),
        screen = screen.width > 0 and { screen.width, screen.height } or nil,
        config = config.defaults,
        sources = sources.on_disk(),
        abilities = abilities,
    }
end

---Answers the step that has run, and all requests up to the next.
---@param has_ended boolean?
---@return string words those of the next step
local function serve(has_ended)
    local seconds, played = clock.end_step(), sound.take_events()
    played[#played + 1] = has_ended and "exit" or nil
    local answer = { events = played[1] and played, ns = math.floor(seconds * 1e9 + 0.5), ended = has_ended }
    lines.end_step(answer)
    roots.refresh(main_loop)
    link.answer(clock.steps == 0 and first_answer() or answer)
    while true do
        local name, rest = link.next_request()
        if name == "step" and not has_ended then
            return rest
        end
        answer = REQUESTS[name] and REQUESTS[name](rest)
        if answer or name ~= "fork" then
            link.answer(answer or { ended = has_ended })
        end
    end
end

---@param thrown any
local function fail(thrown)
    link.answer({ error = describe_failure(thrown) })
    link.exit()
end

local function next_step()
    -- The game may be in a pcall of its own, which must not hide a fault of the shim.
    local _, words = xpcall(serve, fail)
    clock.begin_step()
    order.begin_step()
    sound.begin_step()
    screen.begin_step(not link.is_passing_by())
    input.apply(words)
    lines.begin_step()
    threads.give_turns()
end

local function finish()
    if clock.steps == 0 then
        error("the game ended before its first step", 0)
    end
    set_playing(false)
    serve(true)
end

local function play()
    fork.prepare()
    launch.boot_game()
    saves.install()
    sources.install()
    order.install()
    clock.install()
    events.install(next_step)
    input.install()
    screen.install(keyboard.note_layout)
    sound.install()
    outside.install()
    _G.os.exit = finish
    threads.install()
    roots.install()

    love.init()
    main_loop = love.run()
    while main_loop do
        local steps = clock.steps
        if main_loop() then
            break
        elseif clock.steps == steps then
            next_step()
        end
    end
    finish()
end

function worker.run()
    -- The game's own error handler would wait for a key.
    xpcall(play, fail)
end

return worker
