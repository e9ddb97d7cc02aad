-- The game reads and writes a private copy of its save folder, as that was when the run began.

local launch = require("launch")
local link = require("link")
local patch = require("patch")

---Beyond this, files are copied from the player's folder without becoming part of the run.
local MOST_BYTES = 8 * 2 ^ 20
local PROGRAM = love.arg.getLow(arg)

local open_filesystem = package.preload["love.filesystem"]
local saves = {}
---LÖVE's own functions.
local real

---@param path string
---@return string?
function saves.read(path)
    local file = io.open(path, "rb")
    if not file then
        return nil
    end
    local content = file:read("*a")
    file:close()
    return content
end

---@param path string
---@param content string
function saves.write(path, content)
    local file = assert(io.open(path, "wb"))
    assert(file:write(content))
    assert(file:close())
end

---@param path string
---@return string name of a file, with no folder
function saves.flat(path)
    return (path:gsub("[^%w_. -]", function(byte)
        return string.format("%%%02X", byte:byte())
    end))
end

---The content of a save, which is made if no worker of this run has made it.
---@param name string
---@param make fun(): string
---@return string
function saves.remember(name, make)
    name = saves.flat(name)
    local path = launch.saves .. "/" .. name
    if not saves.read(path) then
        -- Other workers must never see half of it.
        local draft = launch.saves .. "/.draft" .. saves.flat(launch.folder:sub(-40))
        saves.write(draft, make())
        os.rename(draft, path)
    end
    link.new_saves[#link.new_saves + 1] = name
    return assert(saves.read(path))
end

---@param path string?
---@param from string
---@param to string
---@return string? path below `to`, if it was below `from`
local function moved(path, from, to)
    if path and path:sub(1, #from) == from and not path:find("^[^/\\]", #from + 1) then
        return to .. path:sub(#from + 1)
    end
end

---@param path string
---@return string? # where this worker has it, if it is in the save folder
function saves.own_path(path)
    return moved(path, love.filesystem.getSaveDirectory(), real.getSaveDirectory())
end

---LÖVE lists only the folders that it has mounted, so this one becomes the save folder for a moment.
---@param folder string
---@return string lines each a kind and a path
local function list(folder)
    local way_up = ("../"):rep(2 * select(2, real.getSaveDirectory():gsub("[/\\]", "")))
    real.setIdentity(way_up .. folder:gsub("^%a:", ""))
    local mounted, files, lines = real.getSaveDirectory(), {}, {}
    local function search(prefix)
        for _, name in ipairs(real.getDirectoryItems(prefix)) do
            local info = real.getRealDirectory(prefix .. name) == mounted and real.getInfo(prefix .. name) or {}
            if info.type == "directory" then
                lines[#lines + 1] = "folder " .. prefix .. name
                search(prefix .. name .. "/")
            elseif info.type then
                files[#files + 1] = { path = prefix .. name, size = info.size or 0 }
            end
        end
    end
    search("")
    table.sort(files, function(a, b)
        return a.size < b.size
    end)
    local total = 0
    for _, file in ipairs(files) do
        total = total + file.size
        lines[#lines + 1] = (total <= MOST_BYTES and "file " or "large ") .. file.path
    end
    return table.concat(lines, "\n")
end

local copied, searches_saves_last = {}, false

---@param identity string
---@param is_searched_last boolean?
local function set_identity(identity, is_searched_last)
    searches_saves_last = is_searched_last
    real.setIdentity(identity, is_searched_last)
    local folder = moved(real.getSaveDirectory(), launch.own_data, launch.player_data)
    if copied[identity] then
        return
    end
    copied[identity] = true
    real.createDirectory("")
    local listing = saves.remember(identity .. ".listing", function() return list(folder) end)
    real.setIdentity(identity, is_searched_last)
    for kind, path in listing:gmatch("(%a+) ([^\n]+)") do
        local function read()
            return saves.read(folder .. "/" .. path) or ""
        end
        if kind == "folder" then
            assert(real.createDirectory(path))
        else
            assert(real.write(path, kind == "file" and saves.remember(identity .. "/" .. path, read) or read()))
        end
    end
end

---@param folder string a fork's own, with a copy of its original's files
function saves.move_to(folder)
    local patched, source, identity, is_fused = love.filesystem, real.getSource(), real.getIdentity(), real.isFused()
    local lua_path, c_path, loaders = real.getRequirePath(), real.getCRequirePath(), patch.copy(package.loaders)
    launch.folder = folder
    launch.replace_filesystem(function()
        open_filesystem()
        real.init(PROGRAM)
        real.setFused(is_fused)
        real.setSource(source)
        real.setIdentity(identity, searches_saves_last)
        real.setRequirePath(lua_path)
        real.setCRequirePath(c_path)
    end)
    love.filesystem = patched
    for index = #package.loaders, 1, -1 do
        package.loaders[index] = loaders[index]
    end
end

function saves.install()
    local filesystem = love.filesystem
    real, filesystem.setIdentity = patch.copy(filesystem), set_identity
    -- A game may keep these paths, so they must not differ from worker to worker.
    for _, name in ipairs({ "getSaveDirectory", "getAppdataDirectory", "getRealDirectory" }) do
        filesystem[name] = function(...)
            local path = real[name](...)
            return moved(path, launch.own_data, launch.player_data) or path
        end
    end
    function filesystem.getInfo(path, ...)
        local info = real.getInfo(path, ...)
        if info then
            info.modtime = 0
        end
        return info
    end
end

return saves
