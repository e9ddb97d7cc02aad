-- Reads and sets the game's state. It runs none of the game's code, not even a metamethod.

local bodies = require("bodies")
local copies = require("copies")
local json = require("json")
local order = require("order")
local roots = require("roots")

local state = {}

---@class Sent
---@field number integer
---@field keys any[]? in order, if they were all names

---@type (table|userdata)[], table<table|userdata, Sent>
local sent, sent_by_object, last_number = {}, {}, 0
---For each of `sent`, where its copy starts.
---@type integer[]
local starts = {}

---@param key any
---@return string? name none if the key is an object
local function name_of(key)
    if type(key) == "string" then
        return (tonumber(key) or key == "true" or key == "false" or key:find("^#")) and '"' .. key .. '"' or key
    elseif type(key) == "number" or type(key) == "boolean" then
        return tonumber(tostring(key)) == key and tostring(key) or json.plain(key)
    end
end

---@param value any
---@return table? fields, string? opaque_name neither, if it is a plain value
local function look_into(value)
    local kind = type(value)
    if kind == "table" then
        local metatable = debug.getmetatable(value)
        -- What a weak table holds depends on when garbage was collected.
        if metatable and rawget(metatable, "__mode") then
            return nil, "weak table"
        end
        return not roots.libraries[value] and value or nil, "library"
    elseif kind == "userdata" then
        return bodies.view(value), bodies.type_of(value)
    elseif kind == "function" or kind == "thread" or kind == "cdata" then
        return nil, kind
    end
end

---@param key any
---@param value any
local function is_shown(key, value)
    return type(value) ~= "function" and not (type(key) == "string" and key:sub(1, 2) == "__")
end

---@param value any
---@return string
local function encode(value)
    local fields, opaque_name = look_into(value)
    if not fields then
        return opaque_name and '{"@opaque":' .. json.plain(opaque_name) .. "}" or json.plain(value)
    elseif not sent_by_object[value] then
        last_number = last_number + 1
        sent[#sent + 1], sent_by_object[value] = value, { number = last_number }
    end
    return '{"@":' .. sent_by_object[value].number .. "}"
end

---@param fields table
---@param keys any[]
local function has_just(fields, keys)
    local key
    for _, expected in ipairs(keys) do
        key = next(fields, key)
        if rawget(fields, expected) == nil then
            return false
        end
    end
    return next(fields, key) == nil
end

---The JSON before the value of each key that is a name.
local labels = setmetatable({}, { __mode = "v" })
local root = {}

---A list is a map, so that it keeps the keys that it has in Lua. Keys that are objects are `#1`, `#2`…
---@param fields table
---@param record Sent
---@return string
local function encode_fields(fields, record)
    local parts, is_map, objects = {}, false, 0
    local keys = record.keys and has_just(fields, record.keys) and record.keys or order.keys(fields)
    for _, key in ipairs(keys) do
        local value = rawget(fields, key)
        if is_shown(key, value) then
            local label, text = labels[key], encode(value)
            if not label then
                local name = name_of(key)
                if not name then
                    objects = objects + 1
                    local is_member = value == true or rawequal(key, value)
                    name, text = "#" .. objects, is_member and encode(key) or '{"key":' .. encode(key) .. ',"value":' .. text .. "}"
                end
                label = json.plain(name) .. ":"
                if name == key and name:find("^[%a_][%w_]*$") then
                    labels[key] = label
                else
                    is_map = true
                end
            end
            parts[#parts + 1] = label .. text
        end
    end
    local text = "{" .. table.concat(parts, ",") .. "}"
    record.keys = not is_map and keys or nil
    return (is_map or not parts[1]) and record ~= root and '{"@map":' .. text .. "}" or text
end

---@param numbers string those of the objects that Tickscope has forgotten
local function forget(numbers)
    local is_forgotten, kept, kept_starts = {}, {}, {}
    for number in numbers:gmatch("%d+") do
        is_forgotten[tonumber(number)] = true
    end
    for index, object in ipairs(sent) do
        if is_forgotten[sent_by_object[object].number] then
            sent_by_object[object] = nil
            copies.drop(starts[index])
        else
            kept[#kept + 1], kept_starts[#kept + 1] = object, starts[index]
        end
    end
    sent, starts = kept, kept_starts
end

---@param forgotten string
function state.read(forgotten)
    if forgotten ~= "" then
        forget(forgotten)
    end
    local top, changed = encode_fields((roots.read()), root), {}
    -- The list grows as new objects are met.
    for index, object in ipairs(sent) do
        local fields, start = type(object) == "table" and object or bodies.view(object), starts[index]
        if not (start and copies.matches(start, fields)) then
            local record = sent_by_object[object]
            copies.drop(start)
            starts[index], changed[#changed + 1] = copies.add(fields), '"' .. record.number .. '":' .. encode_fields(fields, record)
        end
    end
    copies.tidy(starts)
    return { state = { json = top }, objects = { json = "{" .. table.concat(changed, ",") .. "}" } }
end

---@param fields table
---@param name string
---@return any value, any key no key if that is an object
local function child_of(fields, name)
    if not name:find("^#") then
        local key = name:match('^"(.*)"$') or tonumber(name) or name
        if name == "true" or name == "false" then
            key = name == "true"
        end
        local value = rawget(fields, key)
        if is_shown(key, value) then
            return value, key
        end
        return nil
    end
    local objects = 0
    for _, key in ipairs(order.keys(fields)) do
        local value = rawget(fields, key)
        objects = objects + (is_shown(key, value) and not name_of(key) and 1 or 0)
        if "#" .. objects == name then
            return (value == true or rawequal(key, value)) and key or { key = key, value = value }
        end
    end
end

---@param top table
---@param path (string|integer)[]
---@param length integer
---@return any value, any holder, any key
local function follow(top, path, length)
    local value, holder, key = top, nil, nil
    for index = 1, length do
        holder = value
        local fields = look_into(holder)
        if not fields then
            return nil
        end
        value, key = child_of(fields, tostring(path[index]))
    end
    return value, holder, key
end

---Stands for any value that is not a number, a bool or a text.
local HAS_PARTS = {}

---@param request string a path
---@return fun(): any read it gives what is there now, without a new search for the path's first name
function state.reader(request)
    local path = json.plain_values(request)
    local name, top = path[1], {}
    local read_root = roots.reader(name)
    return function()
        top[name or 0] = read_root()
        local value = follow(top, path, path.count)
        return select(2, look_into(value)) and HAS_PARTS or value
    end
end

---@param value any from a reader
---@return table answer
function state.answer_for(value)
    return value == nil and { missing = true } or value == HAS_PARTS and {} or { value = value }
end

---@param request string
function state.get(request)
    return state.answer_for(state.reader(request)())
end

---@param request string
function state.set(request)
    local path = json.plain_values(request)
    local value, length = path[path.count], path.count - 1
    local old, holder, key = follow((roots.read()), path, length)
    if old == nil or key == nil then
        return { refused = "the game has no such value" }
    elseif select(2, look_into(old)) then
        return { refused = "it is not a number, a bool or a text" }
    elseif type(holder) == "userdata" and type(value) ~= "number" then
        return { refused = "it must be a number" }
    end
    local found = length == 1 and select(2, roots.read())[key]
    if found then
        debug.setupvalue(found.owner, found.index, value)
    elseif type(holder) == "userdata" then
        bodies.set(holder, key, value)
    else
        rawset(length == 1 and _G or holder, key, value)
    end
    return {}
end

return state
