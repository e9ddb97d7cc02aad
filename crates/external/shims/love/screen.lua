-- The game's screen is a canvas, of the size that it asked for. So its picture can be read after a
-- step, and the real window, which only shows that canvas, has no effect on play.

local ffi = require("ffi")
local launch = require("launch")
local patch = require("patch")
local sources = require("sources")
local utf8 = require("utf8")

local DESKTOP_WIDTH, DESKTOP_HEIGHT = 1920, 1080

local screen = { width = 0, height = 0 }

---LÖVE's own functions.
local graphics, window
local canvas, thumbnail
local flags = { fullscreen = false, fullscreentype = "desktop", vsync = 1, msaa = 0, stencil = true, depth = 0, resizable = false,
    borderless = false, centered = true, display = 1, minwidth = 1, minheight = 1, highdpi = false, usedpiscale = true,
    refreshrate = 60, x = 0, y = 0 }
local DEFAULT_FLAGS = patch.copy(flags)
local is_on_screen, draws_screen, has_drawn = true, launch.draws, false

local function is_text(text)
    return type(text) == "string" and utf8.len(text) or type(text) == "number" or type(text) == "table"
end

local function is_drawable(drawable)
    return type(drawable) == "userdata"
end

local function is_round(mode, x, y, radius)
    return mode and x and y and radius
end

---The calls that can be skipped, each with a test of its arguments. A call that fails the test is
---made anyway, so that the game has the same error in every worker.
local DRAWING = {
    draw = is_drawable, drawInstanced = is_drawable, drawLayer = is_drawable, print = is_text, printf = is_text,
    circle = is_round, ellipse = is_round, arc = is_round, clear = patch.returning(true),
    rectangle = function(mode, x, y, width, height)
        return is_round(mode, x, y, width) and height
    end,
    polygon = function(mode, points)
        return mode and points
    end,
    line = function(x, y, to_x, to_y)
        return type(x) == "table" and #x >= 4 or (x and y and to_x and to_y)
    end,
    points = function(points)
        return points
    end,
}

local function aim_at_screen()
    graphics.setCanvas({ canvas, stencil = true, depth = flags.depth > 0 })
    is_on_screen = true
end

---@return number scale, number left, number top
local function place_in_window()
    local width, height = graphics.getDimensions()
    local scale = math.min(width / screen.width, height / screen.height)
    return scale, math.floor((width - screen.width * scale) / 2), math.floor((height - screen.height * scale) / 2)
end

---@return number x, number y
function screen.to_window(x, y)
    local scale, left, top = place_in_window()
    return left + x * scale, top + y * scale
end

---@return number x, number y
function screen.from_window(x, y)
    local scale, left, top = place_in_window()
    return (x - left) / scale, (y - top) / scale
end

---Calls `action` only if a person is playing in the window.
---@param action function
function screen.when_playing(action, ...)
    if launch.is_playing then
        action(...)
    end
end

---Calls `action` with the graphics as they are by default, and then puts the game's settings back.
---@param action function
local function aside(action)
    graphics.push("all")
    graphics.reset()
    graphics.setBlendMode("replace", "premultiplied")
    action()
    graphics.pop()
end

local function present()
    aside(function()
        if launch.has_window then
            local scale, left, top = place_in_window()
            local filter = scale % 1 == 0 and "nearest" or "linear"
            canvas:setFilter(filter, filter)
            graphics.clear(0, 0, 0, 1)
            graphics.setColorMask(true, true, true, false)
            graphics.draw(canvas, left, top, 0, scale)
        end
        graphics.present()
    end)
    has_drawn = false
end

---@param pump function LÖVE's own, which refuses to run while a canvas is drawn to
function screen.pump(pump)
    if not canvas then
        return pump()
    end
    aside(pump)
    -- The window of a paused game may have been covered or resized.
    if not launch.is_playing then
        present()
    end
end

---@param may_be_seen boolean
function screen.begin_step(may_be_seen)
    draws_screen = launch.draws and may_be_seen
end

---Answers the request `picture`.
---@param request string
function screen.picture(request)
    if not (canvas and launch.draws) then
        return {}
    end
    local widest, path = request:match("^(%d+) (.*)")
    local width = math.min(tonumber(widest), screen.width)
    local height = math.max(1, math.floor(screen.height * width / screen.width + 0.5))
    if not thumbnail or thumbnail:getWidth() ~= width or thumbnail:getHeight() ~= height then
        thumbnail = graphics.newCanvas(width, height, { dpiscale = 1 })
    end
    local image
    aside(function()
        graphics.setCanvas(thumbnail)
        canvas:setFilter("linear", "linear")
        graphics.draw(canvas, 0, 0, 0, width / screen.width, height / screen.height)
        graphics.setCanvas()
        image = thumbnail:newImageData()
    end)
    local rgba, rgb = ffi.cast("uint8_t *", image:getPointer()), ffi.new("uint8_t[?]", 3 * width * height)
    for pixel = 0, width * height - 1 do
        rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2] = rgba[4 * pixel], rgba[4 * pixel + 1], rgba[4 * pixel + 2]
    end
    image:release()
    local file = assert(io.open(path, "wb"))
    assert(file:write(ffi.string(rgb, 3 * width * height)))
    file:close()
    return { size = { width, height }, screen = { screen.width, screen.height } }
end

local function get_size()
    return screen.width, screen.height
end

---@param on_open function called when the first window has opened
local function patch_window(library, on_open)
    local windowed_size
    function library.setMode(width, height, wanted)
        flags = patch.copy(DEFAULT_FLAGS)
        for name, value in pairs(wanted or {}) do
            flags[name] = value
        end
        windowed_size = { width, height }
        local fills_desktop = flags.fullscreen and flags.fullscreentype == "desktop"
        screen.width = math.floor((fills_desktop or width == 0) and DESKTOP_WIDTH or width)
        screen.height = math.floor((fills_desktop or height == 0) and DESKTOP_HEIGHT or height)
        if graphics and canvas then
            graphics.setCanvas()
        end
        local is_first = not window.isOpen()
        if launch.has_window then
            local room_x, room_y = window.getDesktopDimensions()
            local scale = math.min(1, room_x / screen.width, room_y / screen.height)
            -- Tickscope keeps the pace, and its own window must stay in reach.
            assert(window.setMode(screen.width * scale, screen.height * scale, { vsync = 0, resizable = true, usedpiscale = false }))
        elseif is_first then
            assert(window.setMode(1, 1, { vsync = 0, borderless = true, x = -100, y = -100 }))
        end
        if graphics then
            canvas = graphics.newCanvas(screen.width, screen.height, { dpiscale = 1, msaa = flags.msaa })
            aim_at_screen()
        end
        if is_first then
            on_open()
        elseif screen.width ~= width or screen.height ~= height then
            love.event.push("resize", get_size())
        end
        return true
    end
    function library.updateMode(width, height, wanted)
        if type(width) == "table" then
            width, height, wanted = windowed_size[1], windowed_size[2], width
        end
        local merged = patch.copy(flags)
        for name, value in pairs(wanted or {}) do
            merged[name] = value
        end
        return library.setMode(width, height, merged)
    end
    function library.setFullscreen(is_fullscreen, kind)
        return library.updateMode({ fullscreen = is_fullscreen, fullscreentype = kind })
    end
    function library.getMode()
        return screen.width, screen.height, patch.copy(flags)
    end
    function library.getFullscreen()
        return flags.fullscreen, flags.fullscreentype
    end
    function library.getFullscreenModes()
        return { { width = DESKTOP_WIDTH, height = DESKTOP_HEIGHT }, { width = 1280, height = 720 }, { width = 800, height = 600 } }
    end
    function library.getSafeArea()
        return 0, 0, get_size()
    end
    function library.showMessageBox(title, message, buttons)
        io.stdout:write(title, ": ", message, "\n")
        return type(buttons) == "table" and (buttons.enterbutton or 1) or true
    end
    for name, answer in pairs({
        getDesktopDimensions = { DESKTOP_WIDTH, DESKTOP_HEIGHT }, getDisplayCount = { 1 }, getDisplayName = { "Display" },
        getPosition = { 0, 0, 1 }, getVSync = { 1 }, hasFocus = { true }, hasMouseFocus = { true }, isVisible = { true },
        isMaximized = { false }, isMinimized = { false }, setVSync = {}, setPosition = {}, maximize = {}, minimize = {},
    }) do
        library[name] = patch.returning(unpack(answer))
    end
end

local function patch_graphics(library)
    for name, looks_right in pairs(DRAWING) do
        local draw = graphics[name]
        library[name] = function(...)
            -- A canvas may be drawn once and shown for ever, or be read by the game.
            local is_needed = draws_screen or (not is_on_screen and (launch.draws or sources.mentions[":newImageData"]))
            if is_needed or not looks_right(...) then
                has_drawn = true
                return draw(...)
            end
        end
    end
    function library.present()
        if has_drawn then
            present()
        end
    end

    function library.setCanvas(target, ...)
        if target == nil and canvas then
            return aim_at_screen()
        end
        is_on_screen = false
        return graphics.setCanvas(target, ...)
    end
    function library.getCanvas()
        if is_on_screen then
            return nil
        end
        return graphics.getCanvas()
    end
    local targets = {}
    function library.push(kind, ...)
        targets[#targets + 1] = kind == "all" and (is_on_screen and "screen" or "canvas")
        return graphics.push(kind, ...)
    end
    function library.pop()
        local target = table.remove(targets)
        if target then
            is_on_screen = target == "screen"
        end
        return graphics.pop()
    end
    function library.reset()
        graphics.reset()
        library.setCanvas()
    end
    debug.getregistry().Canvas.renderTo = function(target, ...)
        local before, slice = { library.getCanvas() }, type((...)) == "number" and ... or nil
        library.setCanvas(target, slice)
        select(slice and 2 or 1, ...)(select(slice and 3 or 2, ...))
        library.setCanvas(unpack(before))
    end
    function library.newCanvas(width, height, ...)
        return graphics.newCanvas(width or screen.width, height or screen.height, ...)
    end
    function library.captureScreenshot(receiver)
        if type(receiver) == "function" then
            local image
            aside(function()
                image = canvas:newImageData()
            end)
            receiver(image)
        end
    end

    library.getDimensions, library.getPixelDimensions = get_size, get_size
    function library.getWidth()
        return screen.width
    end
    function library.getHeight()
        return screen.height
    end
    library.getPixelWidth, library.getPixelHeight = library.getWidth, library.getHeight
    function library.getStats(...)
        local counts = graphics.getStats(...)
        for name in pairs(counts) do
            counts[name] = 0
        end
        return counts
    end
end

---@param on_open function
function screen.install(on_open)
    patch.library("love.window", function(library, real)
        window = real
        patch_window(library, on_open)
    end)
    patch.library("love.graphics", function(library, real)
        graphics = real
        patch_graphics(library)
    end)
end

return screen
