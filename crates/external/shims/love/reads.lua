-- Which constants the game reads, going by the lines that it runs.

local config = require("config")
local sources = require("sources")

---The lines that have run, by the name of their chunk.
---@type table<string, table<integer, true>>
local has_run = {}

---@param line integer
local function note_line(_, line)
    local chunk = debug.getinfo(2, "S").source
    has_run[chunk] = has_run[chunk] or {}
    has_run[chunk][line] = true
end

---Answers the request `reads`. The game is much slower from then on.
return function()
    debug.sethook()
    local is_read, keys = {}, {}
    for chunk, lines in pairs(has_run) do
        local number, prefix = 0, sources.prefix_of(chunk:sub(2))
        for line in (sources.files[chunk] and sources.files[chunk].text or ""):gmatch("([^\n]*)\n?") do
            number = number + 1
            -- The last word of a line may count as part of the next.
            for name in ((lines[number] or lines[number + 1]) and line or ""):gmatch("%u[%u%d_]*") do
                is_read[name], is_read[prefix .. name] = true, true
            end
        end
    end
    for key in pairs(config.defaults) do
        keys[#keys + 1] = is_read[key] and key or nil
    end
    table.sort(keys)
    has_run = {}
    -- Compiled code calls no hook.
    jit.off()
    jit.flush()
    debug.sethook(note_line, "l")
    return { reads = keys[1] and keys or { json = "[]" } }
end
