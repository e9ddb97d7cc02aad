-- Answers `fork`. A copy has only the main thread, so an unseen worker must need no other: it
-- draws in software, and its sound device stands still.

local ffi = require("ffi")
local json = require("json")
local launch = require("launch")
local link = require("link")
local saves = require("saves")
local sources = require("sources")

local fork = {}

local AF_UNIX, SOCK_STREAM, WNOHANG = 1, 1, 1
local EGL_EXTENSIONS, EGL_DRAW, MOST_DEVICES, MOST_DESCRIPTORS = 0x3055, 0x3059, 8, 64

-- The game may declare the same functions with other types, so these are not declared.
ffi.cdef('void *tickscope_dlsym(void *library, const char *name) __asm__("dlsym");')

local functions, may_fork = {}, false

---@param signature string such as `int(*)(int)`
---@param name string
local function call(signature, name, ...)
    -- Each cast makes a type, and LuaJIT has room for only so many.
    functions[name] = functions[name] or ffi.cast(signature, ffi.C.tickscope_dlsym(nil, name))
    return functions[name](...)
end

---@return integer? index that of Mesa's software renderer among EGL's devices
local function software_device()
    local list = call("void *(*)(const char *)", "eglGetProcAddress", "eglQueryDevicesEXT")
    local describe = call("void *(*)(const char *)", "eglGetProcAddress", "eglQueryDeviceStringEXT")
    local devices, count = ffi.new("void *[?]", MOST_DEVICES), ffi.new("int[1]")
    if list ~= nil and describe ~= nil then
        ffi.cast("int(*)(int, void **, int *)", list)(MOST_DEVICES, devices, count)
    end
    for index = 0, count[0] - 1 do
        local extensions = ffi.cast("const char *(*)(void *, int)", describe)(devices[index], EGL_EXTENSIONS)
        if extensions ~= nil and ffi.string(extensions):find("EGL_MESA_device_software") then
            return index
        end
    end
end

---Call it before the game boots.
function fork.prepare()
    if ffi.os == "Linux" and not launch.has_window then
        -- The library would be unloaded if nothing referred to it.
        may_fork, fork.egl = pcall(ffi.load, "libEGL.so.1", true)
    end
    if may_fork then
        launch.set_variable("LP_NUM_THREADS", "0")
        launch.set_variable("MESA_SHADER_CACHE_DISABLE", "true")
        local device = not launch.draws and software_device()
        if device then
            launch.set_variable("SDL_HINT_EGL_DEVICE", tostring(device))
        end
    end
end

---@return boolean
function fork.is_possible()
    local has_renderer = love.graphics and love.graphics.isCreated()
    return may_fork and (not has_renderer or select(4, love.graphics.getRendererInfo()):find("^llvmpipe") ~= nil)
        and (not love.audio or ffi.C.tickscope_dlsym(nil, "alcDevicePauseSOFT") ~= nil)
end

---A copy would share the file's offset with its original.
---@return boolean
local function has_open_file()
    local buffer = ffi.new("char[4096]")
    for descriptor = 3, MOST_DESCRIPTORS do
        local length = call("long(*)(const char *, char *, size_t)", "readlink", "/proc/self/fd/" .. descriptor, buffer, 4096)
        local path = ffi.string(buffer, math.max(0, tonumber(length)))
        if path:find("^/") and not (path:find("^/dev/") or path:find("^/memfd:") or path:find("%.love$")) then
            return true
        end
    end
    return false
end

---@param path string
local function quoted(path)
    return "'" .. path:gsub("'", "'\\''") .. "'"
end

---@param request string
---@return table? answer none in the copy
function fork.fork(request)
    local address, folder = unpack(json.plain_values(request))
    if not fork.is_possible() or sources.mentions[".mount"] or has_open_file()
        or os.execute("cp -a " .. quoted(launch.folder .. "/.") .. " " .. quoted(folder)) ~= 0 then
        return { refused = "this worker cannot be copied" }
    elseif love.audio then
        local device = call("void *(*)(void *)", "alcGetContextsDevice", call("void *(*)()", "alcGetCurrentContext"))
        call("void(*)(void *)", "alcDevicePauseSOFT", device)
    end
    repeat
        local ended_copy = call("int(*)(int, void *, int)", "waitpid", -1, nil, WNOHANG)
    until ended_copy <= 0

    local display, context = call("void *(*)()", "eglGetCurrentDisplay"), call("void *(*)()", "eglGetCurrentContext")
    local surface = call("void *(*)(int)", "eglGetCurrentSurface", EGL_DRAW)
    local socket = call("int(*)(int, int, int)", "socket", AF_UNIX, SOCK_STREAM, 0)
    local name = ffi.string(ffi.new("short[1]", AF_UNIX), 2) .. address
    local pid = call("int(*)(int, const char *, int)", "connect", socket, name, #name) == 0 and call("int(*)()", "fork") or -1
    if pid == 0 then
        for stream = 0, 2 do
            call("int(*)(int, int)", "dup2", socket, stream)
        end
        -- EGL notices a fork, and lets go of the context.
        call("int(*)(void *, void *, void *, void *)", "eglMakeCurrent", display, surface, surface, context)
        link.forget_requests()
        saves.move_to(folder)
    elseif pid > 0 then
        local greeting = ('@tickscope {"pid":%d}\n'):format(pid)
        call("long(*)(int, const char *, size_t)", "write", socket, greeting, #greeting)
    end
    call("int(*)(int)", "close", socket)
    return pid > 0 and {} or pid < 0 and { refused = "the system made no copy" } or nil
end

return fork
