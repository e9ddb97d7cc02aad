-- The game's queue of events. Nothing reaches it from the window.

local patch = require("patch")

local events = {}
local queue = {}

---@param name string
function events.push(name, ...)
    queue[#queue + 1] = { count = select("#", ...) + 1, name, ... }
    return true
end

local function take()
    local event = table.remove(queue, 1)
    if event then
        return unpack(event, 1, event.count)
    end
end

---@param next_step function ends a step, and returns once the next has begun
function events.install(next_step)
    patch.library("love.event", function(event, real)
        events.real = real
        event.pump, event.push, event.poll = next_step, events.push, patch.returning(take)
        function event.quit(status)
            return events.push("quit", status)
        end
        function event.clear()
            queue = {}
        end
        function event.wait()
            while not queue[1] do
                next_step()
            end
            return take()
        end
    end)
end

return events
