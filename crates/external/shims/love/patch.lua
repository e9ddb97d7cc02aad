-- Ways to change what the game sees of LÖVE.

local patch = {}

---@param original table
---@return table
function patch.copy(original)
    local copy = {}
    for key, value in pairs(original) do
        copy[key] = value
    end
    return copy
end

---Calls `change` when a library is loaded, which the game's conf.lua may prevent.
---@param name string such as `love.audio`
---@param change fun(library: table, real: table) `real` has its functions as they were
function patch.library(name, change)
    local open = package.preload[name]
    package.preload[name] = open and function(...)
        local library = open(...)
        if type(library) == "table" then
            change(library, patch.copy(library))
        end
        return library
    end
end

---@return function always one that returns these values
function patch.returning(...)
    local values = { ... }
    return function()
        return unpack(values)
    end
end

---A stand-in for an object of LÖVE.
---@param name string its type
---@param methods table<string, function>
---@return userdata
function patch.object(name, methods)
    local object = newproxy(true)
    getmetatable(object).__index = methods
    methods.type, methods.release = patch.returning(name), patch.returning(true)
    function methods.typeOf(_, other)
        return other == name or other == "Object"
    end
    return object
end

---Many functions of LÖVE take either several values or a list of them.
---@return any[]
function patch.list_of(...)
    return type((...)) == "table" and ... or { ... }
end

return patch
