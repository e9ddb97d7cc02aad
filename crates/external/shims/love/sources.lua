-- Loads the game's code, and remembers what it says.

local config = require("config")
local order = require("order")
local rewrite = require("rewrite")

local TOPICS = { ":newImageData", ".mount", "mouse", "wheelmoved", "textinput", "gamepad", "Gamepad", "joystickpressed" }

local sources = {
    ---Those that have been loaded, by the names of their chunks.
    ---@type table<string, Rewritten>
    files = {},
    count = 0,
    ---@type table<string, true>
    texts = {},
    ---Which of the topics come up in the code.
    ---@type table<string, boolean>
    mentions = {},
}

local real_load, read, get_info

---@param path string
---@return string # what stands before the name of a local of this file, such as `lib.timer.`
function sources.prefix_of(path)
    return path == "main.lua" and "" or path:gsub("%.lua$", ""):gsub("[^%w_/]", "_"):gsub("/", ".") .. "."
end

---As love.filesystem.load.
---@param path string
---@return function?, string?
function sources.load(path)
    local code = type(path) == "string" and read(path)
    if not code or code:find("^\27") then
        return real_load(path)
    end
    local found = rewrite(code, sources.prefix_of(path))
    if not sources.files["@" .. path] then
        sources.files["@" .. path], sources.count = found, sources.count + 1
        config.count(found.assignments)
        for text in pairs(found.texts) do
            sources.texts[text] = true
        end
        for _, topic in ipairs(TOPICS) do
            sources.mentions[topic] = sources.mentions[topic] or found.bare:find(topic, 1, true) ~= nil
        end
    end
    -- LÖVE has the words for a syntax error.
    return loadstring(found.code, "@" .. path) or real_load(path)
end

---@param name string a module
---@return function|string # its code, or why there is none
function sources.find(name)
    for pattern in love.filesystem.getRequirePath():gmatch("[^;]+") do
        local path = pattern:gsub("%?", { ["?"] = name:gsub("%.", "/") })
        if get_info(path) and get_info(path).type ~= "directory" then
            return assert(sources.load(path))
        end
    end
    return string.format("\n\tno '%s' in LOVE game directories.", name)
end

---@return string[] # the game's Lua files, loaded or not, if it is a folder
function sources.on_disk()
    local root, found = love.filesystem.getSource(), {}
    local function search(folder, depth)
        for _, name in ipairs(love.filesystem.getDirectoryItems(folder)) do
            if name:find("%.lua$") then
                found[#found + 1] = root .. "/" .. folder .. name
            elseif depth < 4 and not name:find(".", 1, true) then
                search(folder .. name .. "/", depth + 1)
            end
        end
    end
    search("", 0)
    return found
end

function sources.install()
    real_load, read, get_info = love.filesystem.load, love.filesystem.read, love.filesystem.getInfo
    love.filesystem.load, package.loaders[2] = sources.load, sources.find
    setmetatable(_G.string, { __index = { tickscope_key = order.note, tickscope_constant = config.define } })
end

return sources
