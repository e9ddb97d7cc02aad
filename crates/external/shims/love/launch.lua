-- What Tickscope has told this worker, and the move from the shim's folder to the game's.

local ffi = require("ffi")

ffi.cdef([[
    int tickscope_setenv(const char *name, const char *value, int overwrite) __asm__("setenv");
    int tickscope_putenv(const char *name, const char *value) __asm__("_putenv_s");
]])

local mode = os.getenv("TICKSCOPE_WORKER")
local launch = {
    has_window = mode ~= "unseen",
    -- Only then may the game be heard, or reach anything outside.
    is_playing = mode == "live",
    draws = os.getenv("TICKSCOPE_DRAWS") ~= "0",
    seed = 0,
    config = os.getenv("TICKSCOPE_CONFIG") or "",
    folder = os.getenv("TICKSCOPE_FOLDER"),
    saves = os.getenv("TICKSCOPE_SAVES"),
    player_data = love.filesystem.getAppdataDirectory():gsub("[/\\]+$", ""),
}
-- A Lua number cannot hold 64 bits.
for digit in (os.getenv("TICKSCOPE_SEED") or ""):gmatch("%d") do
    launch.seed = (launch.seed * 10 + digit) % 2 ^ 48
end

---@param name string
---@param value string
function launch.set_variable(name, value)
    if ffi.os == "Windows" then
        ffi.C.tickscope_putenv(name, value)
    else
        ffi.C.tickscope_setenv(name, value, 1)
    end
end

---Replaces LÖVE's filesystem, which takes its source and its data folder only once.
---@param start function makes the new one, which finds this worker's folder in place of the player's data
function launch.replace_filesystem(start)
    local filesystem = love._modules.filesystem
    getmetatable(filesystem).__gc(filesystem)
    local variable = ({ Windows = "APPDATA", OSX = "HOME" })[ffi.os] or "XDG_DATA_HOME"
    local before = os.getenv(variable)
    launch.set_variable(variable, launch.folder)
    start()
    launch.own_data = love.filesystem.getAppdataDirectory():gsub("[/\\]+$", "")
    launch.set_variable(variable, before or launch.player_data)
end

---Boots LÖVE again, on the game.
function launch.boot_game()
    launch.set_variable("TZ", "UTC")
    if not launch.has_window then
        launch.set_variable("ALSOFT_DRIVERS", "null")
        if ffi.os == "Linux" then
            launch.set_variable("SDL_VIDEODRIVER", "offscreen")
        end
    end
    love.filesystem, package.loaded["love.filesystem"], package.loaded.conf = nil, nil, nil
    table.remove(package.loaders, 2)
    table.remove(package.loaders, 2)
    table.remove(arg, 1)
    love.arg.options.game.set = false
    launch.replace_filesystem(love.boot)
    if not love.filesystem.getInfo("main.lua") then
        error("it has no main.lua at its top level", 0)
    end
end

return launch
