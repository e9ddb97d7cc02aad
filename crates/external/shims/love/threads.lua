-- The game's threads are coroutines, so that their work is done by the same step in every worker.
-- Each has a turn before every step, which lasts until it sleeps or waits for a channel.

local clock = require("clock")
local events = require("events")
local order = require("order")
local patch = require("patch")
local sources = require("sources")

---Code that polls this often in one turn is waiting.
local POLLS_OF_A_WAIT = 100

local threads = {}

---@type { routine: thread, finish: fun(failure: string?) }[]
local running = {}
local current, polls = nil, 0

function threads.give_turns()
    for _, thread in ipairs(patch.copy(running)) do
        current, polls = thread.routine, 0
        local is_well, failure = coroutine.resume(current)
        current, polls = nil, 0
        if coroutine.status(thread.routine) == "dead" then
            thread.finish(not is_well and tostring(failure) or nil)
        end
    end
end

---Lets the others run.
local function give_way()
    if not current then
        threads.give_turns()
    elseif coroutine.running() == current then
        coroutine.yield()
    end
end

local function poll()
    polls = polls + 1
    if polls % POLLS_OF_A_WAIT == 0 then
        give_way()
    end
end

---@param is_done fun(): any
---@param timeout number?
local function wait_until(is_done, timeout)
    local turns = timeout and timeout * 60 or math.huge
    while not is_done() and turns > 0 do
        turns = turns - 1
        give_way()
    end
    return is_done()
end

local function copy_of(value)
    if type(value) ~= "table" then
        return value
    end
    local copy = {}
    for key, item in pairs(value) do
        copy[key] = copy_of(item)
    end
    return copy
end

local function new_channel()
    local queue, read, Channel = {}, 0, {}
    function Channel.push(_, value)
        queue[#queue + 1] = copy_of(value)
        return read + #queue
    end
    function Channel.getCount()
        poll()
        return #queue
    end
    function Channel.peek()
        poll()
        return copy_of(queue[1])
    end
    function Channel.pop()
        if #queue == 0 then
            poll()
            return nil
        end
        read = read + 1
        return table.remove(queue, 1)
    end
    function Channel.hasRead(_, number)
        poll()
        return read >= number
    end
    function Channel.demand(_, timeout)
        wait_until(function() return #queue > 0 end, timeout)
        return Channel.pop()
    end
    function Channel.supply(_, value, timeout)
        local number = Channel.push(nil, value)
        return wait_until(function() return read >= number end, timeout)
    end
    function Channel.clear()
        queue, read = {}, read + #queue
    end
    function Channel.performAtomic(channel, action, ...)
        return action(channel, ...)
    end
    return patch.object("Channel", Channel)
end

---@param first_globals table
---@return table globals a thread's own, with its own copies of the game's modules
local function new_globals(first_globals)
    local globals, loaded = patch.copy(first_globals), {}
    globals._G = globals
    function globals.require(name)
        local chunk = loaded[name] == nil and not package.preload[name] and sources.find(name)
        if type(chunk) == "function" then
            loaded[name] = setfenv(chunk, globals)(name) or true
        end
        return loaded[name] or first_globals.require(name)
    end
    return globals
end

---@param code string|userdata a path, the code itself, or a file's data
---@param first_globals table
local function new_thread(code, first_globals)
    local is_path = type(code) == "string" and #code < 1024 and not code:find("\n")
    local chunk = assert(is_path and sources.load(code) or loadstring(type(code) == "string" and code or code:getString(), "=thread"))
    local Thread, run, error_text = {}, nil, nil
    local thread = order.note(patch.object("Thread", Thread))
    local function finish(failure)
        for index = #running, 1, -1 do
            if running[index] == run then
                table.remove(running, index)
            end
        end
        run, error_text = nil, failure
        if failure then
            events.push("threaderror", thread, failure)
        end
    end
    function Thread.start(_, ...)
        local arguments, count = copy_of({ ... }), select("#", ...)
        if not run then
            setfenv(chunk, new_globals(first_globals))
            run = { routine = coroutine.create(function() chunk(unpack(arguments, 1, count)) end), finish = finish }
            running[#running + 1] = run
        end
    end
    function Thread.wait()
        wait_until(function() return not run end)
    end
    function Thread.isRunning()
        poll()
        return run ~= nil
    end
    function Thread.getError()
        return error_text
    end
    return thread
end

function threads.install()
    local first_globals, channels = patch.copy(_G), {}
    function clock.on_sleep()
        local is_thread = current ~= nil
        if is_thread then
            give_way()
        end
        return is_thread
    end
    patch.library("love.thread", function(library)
        library.newChannel = new_channel
        function library.getChannel(name)
            channels[name] = channels[name] or new_channel()
            return channels[name]
        end
        function library.newThread(code)
            return new_thread(code, first_globals)
        end
    end)
end

return threads
