-- The conversation with Tickscope.

local ffi = require("ffi")
local json = require("json")

-- Unlike io.read, this hands over all the requests that are waiting.
local READ = ffi.os == "Windows" and "_read" or "read"
ffi.cdef('int tickscope_read(int file, void *buffer, size_t size) __asm__("' .. READ .. '");')

local INTERRUPTED = 4
local buffer, received, position = ffi.new("char[65536]"), "", 1

local link = {
    ---The saves that the next answer lists.
    ---@type string[]
    new_saves = {},
}

---Ends the process without LÖVE's shutdown, which is slow and would run finalizers of the game.
function link.exit()
    io.stdout:flush()
    ffi.cdef('void tickscope_exit(int status) __asm__("_exit");')
    ffi.C.tickscope_exit(0)
end

---@return string name, string rest
function link.next_request()
    while not received:find("\n", position, true) do
        local count = ffi.C.tickscope_read(0, buffer, ffi.sizeof(buffer))
        if count > 0 then
            received, position = received:sub(position) .. ffi.string(buffer, count), 1
        elseif count == 0 or ffi.errno() ~= INTERRUPTED then
            link.exit()
        end
    end
    local name, rest
    name, rest, position = received:match("^(%S*) ?([^\n]*)\n()", position)
    return name, rest
end

---Those that a fork has read ahead were for its original.
function link.forget_requests()
    received, position = "", 1
end

---@return boolean # whether Tickscope has asked for the next step already, and for no picture first
function link.is_passing_by()
    local at = position
    while at and not received:find("^picture", at) do
        if received:find("^step", at) then
            return true
        end
        at = received:match("^[^\n]*\n()", at)
    end
    return false
end

---@param answer table
function link.answer(answer)
    if link.new_saves[1] then
        answer.saves, link.new_saves = link.new_saves, {}
    end
    io.stdout:write("@tickscope ", json.encode(answer), "\n")
    io.stdout:flush()
end

io.stdout:setvbuf("line")

return link
