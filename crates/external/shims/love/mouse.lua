-- The mouse as the game sees it.

local clock = require("clock")
local events = require("events")
local patch = require("patch")
local screen = require("screen")

local DOUBLE_CLICK_SECONDS = 0.5
local WHEEL = { MouseWheelUp = { 0, 1 }, MouseWheelDown = { 0, -1 }, MouseWheelLeft = { -1, 0 }, MouseWheelRight = { 1, 0 } }

local mouse = {
    BUTTONS = { "MouseLeft", "MouseRight", "MouseMiddle", "MouseBack", "MouseForward" },
    is_relative = false,
}
local x, y, held = 0, 0, {}
local last_click = { time = 0, count = 0 }

---@return number x, number y
function mouse.position()
    return x, y
end

---@param to_x number?
---@param to_y number?
---@param dx number? how far it moved, if the pointer is held in place
---@param dy number?
function mouse.move(to_x, to_y, dx, dy)
    to_x, to_y = to_x or x, to_y or y
    events.push("mousemoved", to_x, to_y, dx or to_x - x, dy or to_y - y, false)
    x, y = to_x, to_y
end

---@param action string
---@param is_down boolean
function mouse.turn(action, is_down)
    if WHEEL[action] and is_down then
        events.push("wheelmoved", unpack(WHEEL[action]))
    end
    for button, name in ipairs(mouse.BUTTONS) do
        if name == action then
            if is_down then
                local is_again = last_click.button == button and clock.now - last_click.time <= DOUBLE_CLICK_SECONDS
                last_click = { button = button, time = clock.now, count = is_again and last_click.count + 1 or 1 }
            end
            held[button] = is_down
            events.push(is_down and "mousepressed" or "mousereleased", x, y, button, false, last_click.count)
        end
    end
end

function mouse.install()
    patch.library("love.mouse", function(library, real)
        library.getPosition = mouse.position
        function library.getX()
            return x
        end
        function library.getY()
            return y
        end
        function library.setPosition(to_x, to_y)
            x, y = math.floor(to_x), math.floor(to_y)
            screen.when_playing(real.setPosition, screen.to_window(x, y))
        end
        function library.setX(to_x)
            library.setPosition(to_x, y)
        end
        function library.setY(to_y)
            library.setPosition(x, to_y)
        end
        function library.isDown(...)
            for _, button in ipairs(patch.list_of(...)) do
                if held[button] then
                    return true
                end
            end
            return false
        end

        -- A paused game lets go of the pointer, so that it can reach Tickscope's window.
        local is_visible, is_grabbed, cursor = true, false, nil
        function mouse.show(is_playing)
            real.setVisible(is_visible or not is_playing)
            real.setGrabbed(is_grabbed and is_playing)
            real.setRelativeMode(mouse.is_relative and is_playing)
        end
        function library.setVisible(value)
            is_visible = not not value
            screen.when_playing(mouse.show, true)
        end
        function library.setGrabbed(value)
            is_grabbed = not not value
            screen.when_playing(mouse.show, true)
        end
        function library.setRelativeMode(value)
            mouse.is_relative = not not value
            screen.when_playing(mouse.show, true)
            return true
        end
        function library.isVisible()
            return is_visible
        end
        function library.isGrabbed()
            return is_grabbed
        end
        function library.getRelativeMode()
            return mouse.is_relative
        end

        -- With no display there are no cursors, so the game gets stand-ins in every worker.
        local real_cursors = setmetatable({}, { __mode = "k" })
        for _, name in ipairs({ "newCursor", "getSystemCursor" }) do
            library[name] = function(...)
                local stand_in = patch.object("Cursor", { getType = patch.returning(name == "newCursor" and "image" or ...) })
                local is_made, made = pcall(real[name], ...)
                real_cursors[stand_in] = is_made and made or nil
                return stand_in
            end
        end
        function library.setCursor(chosen)
            cursor = chosen
            real.setCursor(real_cursors[chosen])
        end
        function library.getCursor()
            return cursor
        end
        library.isCursorSupported = patch.returning(true)
    end)
end

return mouse
