-- The names at the top of the state: the game's globals, and the locals that its functions share.

local config = require("config")
local order = require("order")
local patch = require("patch")
local sources = require("sources")

---How far below a global, a module or a local a function is looked for.
local TABLE_DEPTH = 3

local roots = {
    ---The tables of Lua and LÖVE, which hold no state of the game.
    ---@type table<table, true>
    libraries = {},
}

---@class Local
---@field owner function it is an upvalue of this
---@field index integer
---@field name string
---@field key string the name after its file's, as in the config

---@type Local[]
local locals = {}
local built_in, searched = {}, {}

---@param library any
local function note_library(library)
    if type(library) == "table" then
        roots.libraries[library] = true
    end
end

---@param main_loop function? what love.run returned
local function search(main_loop)
    local depths, cells, tables = {}, {}, {}
    local visit
    local function visit_function(owner, is_callback)
        local chunk = debug.getinfo(owner, "S").source
        for index = 1, sources.files[chunk] and debug.getinfo(owner, "u").nups or 0 do
            local name, value = debug.getupvalue(owner, index)
            local cell = debug.upvalueid(owner, index)
            -- Many files have the same module under the same name.
            local is_repeat = cells[cell] or (type(value) == "table" and rawequal(tables[name], value))
            if (is_callback or sources.files[chunk].locals[name]) and not is_repeat then
                cells[cell], tables[name] = true, tables[name] or value
                local key = sources.prefix_of(chunk:sub(2)) .. name
                locals[#locals + 1] = { owner = owner, index = index, name = name, key = key }
            end
            visit(value, TABLE_DEPTH)
        end
    end
    function visit(value, depth)
        if type(value) == "function" and not depths[value] then
            depths[value] = depth
            visit_function(value, false)
        elseif type(value) == "table" and depth > (depths[value] or 0) and not roots.libraries[value] then
            depths[value] = depth
            for _, key in ipairs(order.keys(value)) do
                visit(rawget(value, key), depth - 1)
            end
            visit(debug.getmetatable(value), depth)
        end
    end

    locals = {}
    for _, name in ipairs(order.keys(love)) do
        if type(love[name]) == "function" then
            visit_function(love[name], true)
        end
    end
    if main_loop then
        visit_function(main_loop, true)
    end
    for _, holder in ipairs({ _G, package.loaded }) do
        for _, name in ipairs(order.keys(holder)) do
            visit(rawget(holder, name), TABLE_DEPTH)
        end
    end
    -- The locals of main.lua have the first claim to their names.
    local ranks = {}
    for rank, found in ipairs(locals) do
        ranks[found] = found.key == found.name and rank - #locals or rank
    end
    table.sort(locals, function(a, b)
        return ranks[a] < ranks[b]
    end)
end

---Runs after each step, read or not, so that all workers find the same locals.
---@param main_loop function?
function roots.refresh(main_loop)
    if searched.files ~= sources.count or searched.update ~= love.update then
        searched = { files = sources.count, update = love.update }
        search(main_loop)
    end
end

---@param key string as in the config
---@param value any
local function is_state(key, value)
    return type(value) ~= "function" and not roots.libraries[value] and config.defaults[key] == nil
end

---@return table<string, any> values, table<string, Local> locals those of them that are not globals
function roots.read()
    local values, places = {}, {}
    for name, value in next, _G do
        if is_state(name, value) and not rawequal(built_in[name], value) then
            values[name] = value
        end
    end
    for _, found in ipairs(locals) do
        local _, value = debug.getupvalue(found.owner, found.index)
        local is_taken = values[found.name] ~= nil or places[found.name]
        local is_alias = type(value) == "table" and rawequal(values[found.name], value)
        if is_state(found.key, value) and not is_alias then
            local name = found.name
            if is_taken then
                name = found.key == name and "main_" .. name or found.key:gsub("%.", "_")
            end
            values[name], places[name] = value, found
        end
    end
    return values, places
end

---@param name string?
---@return fun(): any read it gives the value that has this name at the top of the state
function roots.reader(name)
    -- A trial asks after each step, and a global has the first claim to its name.
    local global = name and rawget(_G, name)
    local found = not (global ~= nil and is_state(name, global) and built_in[name] == nil) and select(2, roots.read())[name]
    return function()
        if found then
            return (select(2, debug.getupvalue(found.owner, found.index)))
        end
        local value = name and rawget(_G, name)
        if is_state(name, value) and not rawequal(built_in[name], value) then
            return value
        end
    end
end

function roots.install()
    for name, value in pairs(_G) do
        built_in[name] = value
        note_library(value)
    end
    for _, library in pairs(package.loaded) do
        note_library(library)
    end
    for name in pairs(package.preload) do
        patch.library(name, note_library)
    end
end

return roots
