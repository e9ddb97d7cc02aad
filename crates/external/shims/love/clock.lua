-- Time and chance, which depend only on the seed and the steps.

local launch = require("launch")
local patch = require("patch")

local STEP = 1 / 60
---A game that reads the time this often in one step is waiting for it to pass.
local READS_OF_A_WAIT = 10000
---Many games take their seed from the date, so that differs from seed to seed.
local EPOCH = 1700000000 + launch.seed % 10000000

local clock = {
    ---When this step began.
    now = 0,
    steps = 0,
    ---Called at each sleep. It returns true if a thread slept, rather than the game's main loop.
    on_sleep = patch.returning(false),
}
local length, spent, reads = STEP, 0, 0

local function get_time()
    reads = reads + 1
    if reads > READS_OF_A_WAIT then
        spent = spent + 1e-6
    end
    return clock.now + spent
end

---@param seconds number
local function sleep(seconds)
    if not clock.on_sleep() and seconds > 0 then
        spent = spent + seconds
    end
end

---@return number seconds longer than usual if the game slept to lower its frame rate
function clock.end_step()
    length = spent > STEP + 1e-6 and clock.steps > 0 and spent or STEP
    return length
end

function clock.begin_step()
    clock.now, clock.steps = clock.now + math.max(length, spent), clock.steps + 1
    spent, reads = 0, 0
end

function clock.install()
    local function get_delta()
        return length
    end
    patch.library("love.timer", function(timer)
        timer.getTime, timer.sleep = get_time, sleep
        timer.step, timer.getDelta, timer.getAverageDelta = get_delta, get_delta, get_delta
        function timer.getFPS()
            return math.floor(1 / length + 0.5)
        end
    end)
    patch.library("socket.core", function(socket)
        socket.sleep = sleep
        function socket.gettime()
            return EPOCH + get_time()
        end
    end)
    _G.os.clock = get_time
    function _G.os.time(date)
        return date and os.time(date) or EPOCH + math.floor(get_time())
    end
    function _G.os.date(format, time)
        return os.date(format, time or EPOCH + math.floor(get_time()))
    end

    math.randomseed(launch.seed)
    patch.library("love.math", function(library)
        library.setRandomSeed(launch.seed)
    end)
    function _G.collectgarbage(option, ...)
        return option == "count" and 1024 or collectgarbage(option or "collect", ...)
    end
end

return clock
