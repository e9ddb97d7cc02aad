-- Prints a game's steps as JSON Lines, which Tickscope opens. Copy this file into your game.
--
-- If TICKSCOPE_LINK holds the address that `tickscope --listen` prints, they go to that window
-- instead, which can then pause and step the game. For that, copy tickscope_link.lua too.

local tickscope = {}
local link = nil

local function encode_number(number)
    if number ~= number then return "NaN" end
    if math.abs(number) == math.huge then return number > 0 and "Infinity" or "-Infinity" end
    -- Seventeen digits read back as exactly the same number.
    return string.format("%.17g", number)
end

local function encode_text(text)
    local escaped = text:gsub('[%c"\\]', function(letter)
        return string.format("\\u%04x", letter:byte())
    end)
    return '"' .. escaped .. '"'
end

local function is_list(items)
    local count = 0
    for _ in pairs(items) do count = count + 1 end
    return count == #items
end

-- A table must not contain itself. Functions and userdata become null.
local function encode(value)
    local kind = type(value)
    if kind == "number" then return encode_number(value) end
    if kind == "string" then return encode_text(value) end
    if kind == "boolean" then return tostring(value) end
    if kind ~= "table" then return "null" end

    local parts = {}
    if is_list(value) then
        for index = 1, #value do parts[index] = encode(value[index]) end
        return "[" .. table.concat(parts, ",") .. "]"
    end
    for key, item in pairs(value) do
        parts[#parts + 1] = encode_text(tostring(key)) .. ":" .. encode(item)
    end
    return "{" .. table.concat(parts, ",") .. "}"
end

-- `line` is a table with a `state`, and any of `step`, `input`, `events`, `log` and `scene`.
---@param line table
function tickscope.write(line)
    if link then return link:write(encode(line) .. "\n") end
    io.stdout:write(encode(line), "\n")
    io.stdout:flush()
end

---@param name string
---@param steps_per_second number
function tickscope.start(name, steps_per_second)
    local host, port, token = (os.getenv("TICKSCOPE_LINK") or ""):match("^tcp://%[?(.-)%]?:(%d+)/(%x*)$")
    local header = { tickscope = 1, name = name, steps_per_second = steps_per_second, token = token }
    if not host then return tickscope.write(header) end
    link = require("tickscope_link").new(host, port, encode(header) .. "\n")
end

-- Call it once a frame. With "run", multiply the frame's length by the speed.
---@return "run"|"step"|"pause" request
---@return number speed
function tickscope.request()
    if link then return link:request() end
    return "run", 1
end

-- Call it from love.quit, so that the window gets the last steps.
function tickscope.finish()
    if link then link:finish() end
end

return tickscope
