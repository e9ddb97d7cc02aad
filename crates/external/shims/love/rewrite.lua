-- Adds calls to a source file as it is loaded, and keeps each line where it is:
--
--     seen[enemy] = true    seen[("").tickscope_key(enemy)] = true
--     SPEED = 2             SPEED = 2; SPEED = ("").tickscope_constant("SPEED", SPEED, setter);
--
-- A field of a string is in reach whatever globals the code is given.

local CONSTANT = "^%u[%u%d_]*$"

---@class Rewritten
---@field code string
---@field text string the original
---@field bare string the original, without its comments and the insides of its strings
---@field texts table<string, true> its short strings
---@field locals table<string, true> those that are declared at the start of a line
---@field assignments table<string, integer> how often each upper-case name is assigned, by its key

---@param code string
---@param texts table<string, true> gets the short strings
---@return string bare of the same length
local function blank_out(code, texts)
    local parts, at = {}, 1
    while true do
        local first = code:find("[-\"'[]", at)
        if not first then
            return table.concat(parts) .. code:sub(at)
        end
        local sign, is_comment = code:sub(first, first), code:sub(first, first + 1) == "--"
        local level, last = code:match("^%[(=*)%[", is_comment and first + 2 or first), nil
        if level then
            last = select(2, code:find("]" .. level .. "]", first, true)) or #code
        elseif is_comment then
            last = (code:find("[\r\n]", first) or #code + 1) - 1
        elseif sign == '"' or sign == "'" then
            last = first - 1
            repeat
                last = code:find(sign == '"' and '[\\"]' or "[\\']", last + 2) or #code
            until last == #code or code:sub(last, last) == sign
            texts[code:sub(first + 1, math.min(last - 1, first + 20))] = true
        end
        local filler = last and (is_comment and " " or "0"):rep(last - first + 1)
        parts[#parts + 1] = code:sub(at, first - 1) .. (filler or sign)
        at = (last or first) + 1
    end
end

---@param bare string
---@param insert fun(before: integer, text: string)
local function note_keys(bare, insert)
    local at = bare:find("[", 1, true)
    while at do
        local key, after = bare:match("^(%b[])()", at)
        local is_assigned = key and (bare:find("^%s*=[^=]", after) or bare:find("^%s*,[%w_.,%[%] \t]*=[^=]", after))
        if is_assigned and key:find("[%a_{]") then
            insert(at + 1, '("").tickscope_key(')
            insert(after - 1, ")")
        end
        at = bare:find("[", at + 1, true)
    end
end

---@param bare string
---@param from integer just after an equals sign
---@return integer? after the position after the values, if they end the statement and its line
local function end_of_values(bare, from)
    local values = bare:match("^[^\r\n;]*", from):gsub("%s+$", "")
    local after = from + #values
    local goes_on = bare:find("^%s*[-+*/%%^.,=<>~(}]", after) or bare:find("^%s*and%f[^%w_]", after)
        or bare:find("^%s*or%f[^%w_]", after)
    return not goes_on and values ~= "" and loadstring("return " .. values) and after or nil
end

---@param values string
---@return boolean # whether they count up, as in `IDLE, RUN, JUMP = 0, 1, 2`, which nobody would tune
local function is_enumeration(values)
    local first, count = tonumber(values:match("^%s*([01])%s*,")), 0
    for value in values:gmatch("[^,]+") do
        if not first or tonumber(value) ~= first + count then
            return false
        end
        count = count + 1
    end
    return true
end

---@param found Rewritten
---@param prefix string of the keys of its local constants
---@param insert fun(before: integer, text: string)
local function note_constants(found, prefix, insert)
    local bare = found.bare
    -- What looks like an assignment between braces is a field, unless a function is there too.
    local outside = bare:gsub("%b{}", function(inside)
        return not inside:find("%f[%w_]function%f[^%w_]") and ("0"):rep(#inside) or nil
    end)
    for first, name in outside:gmatch("()%f[%w_.:](%u[%u%d_]*)%f[^%w_]") do
        local values = outside:match("^[ \t]*=()[^=]", first + #name) or outside:match("^[ \t]*,[%w_, \t]*=()[^=]", first + #name)
        if values and name:find(CONSTANT) then
            local lead = outside:sub(math.max(1, first - 400), first - 1):reverse():match("^[^\r\n;]*"):reverse()
            local is_inner_local = lead:find("%s+local%s") or lead:find("%f[%w_]for%s")
            local key = found.locals[name] and prefix .. name or name
            if not is_inner_local then
                found.assignments[key] = (found.assignments[key] or 0) + 1
                local starts_line = lead:gsub("^local%s", ""):gsub("[%w_]+%s*,", ""):find("^%s*$")
                local after = starts_line and end_of_values(bare, values)
                if after and not is_enumeration(bare:sub(values, after - 1)) then
                    local call = ';NAME=("").tickscope_constant(%q,NAME,function(value) NAME=value end)'
                    insert(after, call:gsub("NAME", name):format(key))
                end
            end
        end
    end
end

---@param code string
---@param prefix string
---@return Rewritten
return function(code, prefix)
    code = code:gsub("^\239\187\191", "")
    local found = { text = code, texts = {}, locals = {}, assignments = {} }
    found.bare = blank_out(code, found.texts)
    for names in ("\n" .. found.bare):gmatch("\nlocal%s+([%w_, \t]+)") do
        for name in names:gmatch("[%w_]+") do
            found.locals[name] = true
        end
    end

    local additions, positions = {}, {}
    local function insert(before, text)
        positions[#positions + 1] = not additions[before] and before or nil
        additions[before] = (additions[before] or "") .. text
    end
    note_keys(found.bare, insert)
    note_constants(found, prefix, insert)
    table.sort(positions)
    local parts, at = {}, 1
    for index, before in ipairs(positions) do
        parts[index], at = code:sub(at, before - 1) .. additions[before], before
    end
    found.code = table.concat(parts) .. code:sub(at)
    return found
end
