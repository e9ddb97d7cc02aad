-- An error of the game, as the protocol reports it.

local sources = require("sources")

---Call it where the error was raised.
---@param thrown any
---@return string # its kind and place, and then a line for each of the game's running functions
return function(thrown)
    local text = tostring(thrown):gsub("%s+$", "")
    local lines, place = {}, nil
    for level = 2, 200 do
        local frame = debug.getinfo(level, "Sln")
        if frame and sources.files[frame.source] then
            local here = frame.source:sub(2) .. ":" .. frame.currentline
            place, lines[#lines + 1] = place or here, "  " .. here .. (frame.name and " in " .. frame.name or "")
        end
    end
    -- An error in conf.lua, in a thread or in a required file has further places before its own.
    local kind = text:find("Syntax error: ") and "Syntax error" or "Error"
    text = text:gsub('^%[love "[%w.]+"%]:%d+: ', ""):gsub("^.-Syntax error: ", "")
    local file, line, rest = text:match("^([^\n:]+):(%d+): (.*)")
    if file then
        place, text = sources.files["@" .. file] and file .. ":" .. line or place, rest
    end
    table.insert(lines, 1, kind .. (place and " at " .. place or "") .. ": " .. text)
    return table.concat(lines, "\n")
end
