-- Keeps the game from the player's files, and from other programs and machines unless a person is playing.

local launch = require("launch")
local patch = require("patch")
local saves = require("saves")

local REFUSAL = "Tickscope allows this only in live play"
local SAVE_NAMES = { "save", "score", "setting", "pref", "progress", "record", "option", "profile", "config" }
local LARGEST_SAVE = 2 ^ 20

local outside = {}

---The paths whose private copy stands for them, even if there is no such copy.
local is_private = {}

---@param path string
---@return string? content as it was when the run first read it, if the file is named like a save
local function remembered(path)
    local name = path:match("[^/\\]*$"):lower()
    for _, word in ipairs(SAVE_NAMES) do
        if name:find(word) and not name:find("%.lua$") and #(saves.read(path) or "") <= LARGEST_SAVE then
            -- The first byte tells an empty file from none.
            return saves.remember("io/" .. name, function()
                return saves.read(path) and "+" .. saves.read(path) or "-"
            end)
        end
    end
end

---@param path any
---@param is_written boolean?
---@return any path the one to use in its place
local function redirect(path, is_written)
    if type(path) ~= "string" then
        return path
    elseif saves.own_path(path) then
        return saves.own_path(path)
    end
    path = path:gsub("^%./", "")
    local copy = launch.folder .. "/" .. saves.flat(path):sub(-200)
    if not is_private[path] then
        local kept = remembered(path)
        if not kept and not is_written then
            return path
        end
        local content = kept and kept:match("^%+(.*)") or not kept and saves.read(path)
        is_private[path] = true
        if content then
            saves.write(copy, content)
        end
    end
    return copy
end

---Errors name the path that the game gave, since it may keep them.
local function with_path(path, result, failure, ...)
    if result or not failure then
        return result
    end
    return result, path .. ": " .. failure:match("[^:]*$"):gsub("^ ", ""), ...
end

local function patch_files()
    function _G.io.open(path, mode)
        return with_path(path, io.open(redirect(path, mode and mode:find("[wa+]")), mode))
    end
    function _G.os.remove(path)
        return with_path(path, os.remove(redirect(path, true)))
    end
    function _G.os.rename(from, to)
        return with_path(from, os.rename(redirect(from, true), redirect(to, true)))
    end
    for _, place in ipairs({ { _G.io, "lines" }, { _G.io, "input" }, { _G.io, "output", true }, { _G, "dofile" }, { _G, "loadfile" } }) do
        local library, name, is_written = unpack(place)
        local real = library[name]
        library[name] = function(...)
            if select("#", ...) == 0 then
                return real()
            end
            return real(redirect(..., is_written), select(2, ...))
        end
    end
    local names = 0
    function _G.os.tmpname()
        names = names + 1
        return "temporary" .. names
    end
end

---@param library table
---@param names string those of its functions that are to fail unless a person is playing
local function guard(library, names)
    for name in names:gmatch("%S+") do
        local real = library[name]
        library[name] = real and function(...)
            if launch.is_playing then
                return real(...)
            end
            return nil, REFUSAL
        end
    end
end

function outside.install()
    patch_files()
    guard(_G.os, "execute")
    guard(_G.io, "popen")
    patch.library("love.system", function(system)
        guard(system, "openURL")
        local clipboard = ""
        function system.setClipboardText(text)
            clipboard = text
        end
        function system.getClipboardText()
            return clipboard
        end
        system.getPowerInfo, system.getProcessorCount = patch.returning("nobattery"), patch.returning(4)
    end)
    patch.library("socket.core", function(socket)
        guard(socket, "connect")
        guard(socket.dns, "toip tohostname getaddrinfo getnameinfo")
        for _, class in ipairs({ "tcp{master}", "tcp{client}", "udp{unconnected}", "udp{connected}" }) do
            guard(debug.getregistry()[class].__index, "connect bind listen send sendto setpeername setsockname")
        end
    end)
    patch.library("enet", function(enet)
        guard(enet, "host_create")
    end)
end

return outside
