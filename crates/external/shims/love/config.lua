-- The game's constants: numbers and bools in upper-case names that its code assigns in one place.

local launch = require("launch")

local config = {
    ---As the source has them.
    ---@type table<string, number|boolean>
    defaults = {},
}

---@type table<string, fun(value: number|boolean)>
local setters = {}
local assignments, changes, has_started = {}, {}, false

---@param key string
local function value_of(key)
    if changes[key] == nil then
        return config.defaults[key]
    end
    return changes[key]
end

---A name that is assigned in a second place is a variable.
---@param counts table<string, integer> those of one file
function config.count(counts)
    for key, count in pairs(counts) do
        assignments[key] = (assignments[key] or 0) + count
        if assignments[key] > 1 then
            config.defaults[key] = nil
        end
    end
end

---Runs right after the assignment, so a change has the effect of an edit of the source.
---@param key string
---@param value any
---@param set fun(value: number|boolean)
---@return any
function config.define(key, value, set)
    local known = config.defaults[key]
    local is_plain = type(value) == "boolean" or (type(value) == "number" and value - value == 0)
    if not is_plain or assignments[key] ~= 1 or (known ~= nil and known ~= value) or (known == nil and has_started) then
        config.count({ [key] = 2 })
        return value
    end
    config.defaults[key], setters[key] = value, set
    return value_of(key)
end

---What is first assigned from now on cannot be in the config, so it belongs to the state.
function config.close()
    has_started = true
end

---@param words string such as `GRAVITY=0.5 player.CAN_FLY=true`
function config.change(words)
    local before = changes
    changes = {}
    for key, text in words:gmatch("(%S+)=(%S+)") do
        changes[key] = tonumber(text) or text == "true"
    end
    for key in pairs(config.defaults) do
        if changes[key] ~= before[key] then
            setters[key](value_of(key))
        end
    end
end

config.change(launch.config)

return config
