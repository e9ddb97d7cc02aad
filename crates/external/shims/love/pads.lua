-- Gamepads as the game sees them: one for each seat, laid out as an Xbox pad.

local events = require("events")
local launch = require("launch")
local patch = require("patch")
local saves = require("saves")

local pads = {
    SEATS = 4,
    REACH = 32000,
    ---Each with its action, in the order of their numbers.
    BUTTONS = {
        { "a", "PadSouth" }, { "b", "PadEast" }, { "x", "PadWest" }, { "y", "PadNorth" },
        { "leftshoulder", "PadLeftBumper" }, { "rightshoulder", "PadRightBumper" }, { "back", "PadSelect" },
        { "start", "PadStart" }, { "guide", "PadGuide" }, { "leftstick", "PadLeftStick" }, { "rightstick", "PadRightStick" },
        { "dpup", "PadUp" }, { "dpdown", "PadDown" }, { "dpleft", "PadLeft" }, { "dpright", "PadRight" },
    },
    AXES = {
        { "leftx", "PadLeftX" }, { "lefty", "PadLeftY" }, { "triggerleft", "PadLeftTrigger" },
        { "rightx", "PadRightX" }, { "righty", "PadRightY" }, { "triggerright", "PadRightTrigger" },
    },
}

---Those that are plugged in. `levels` has their buttons and axes by both name and number.
---@type { joystick: userdata, held: table<string|integer, boolean>, levels: table<string|integer, number> }[]
local plugged = {}

local function plug_in()
    local number, held, levels = #plugged + 1, {}, { 0, 0, 0, 0, 0, 0 }
    local function is_down(_, ...)
        for _, button in ipairs(patch.list_of(...)) do
            if held[button] then
                return true
            end
        end
        return false
    end
    local function get_axis(_, axis)
        return levels[axis] or 0
    end
    local yes, no = patch.returning(true), patch.returning(false)
    local joystick = patch.object("Joystick", {
        isDown = is_down, isGamepadDown = is_down, getAxis = get_axis, getGamepadAxis = get_axis,
        getAxes = function()
            return unpack(levels, 1, #pads.AXES)
        end,
        getHat = function()
            local way = (held.dpleft and "l" or held.dpright and "r" or "") .. (held.dpup and "u" or held.dpdown and "d" or "")
            return way == "" and "c" or way
        end,
        getAxisCount = patch.returning(#pads.AXES), getButtonCount = patch.returning(#pads.BUTTONS),
        getHatCount = patch.returning(1), getID = patch.returning(number, number), getName = patch.returning("Gamepad"),
        getGUID = patch.returning(("0"):rep(32)), getDeviceInfo = patch.returning(0, 0, 0), getConnectedIndex = patch.returning(number),
        getGamepadMapping = patch.returning(), getGamepadMappingString = patch.returning(), isConnected = yes, isGamepad = yes,
        isVibrationSupported = no, setVibration = no, getVibration = patch.returning(0, 0),
    })
    plugged[number] = { joystick = joystick, held = held, levels = levels }
    events.push("joystickadded", joystick)
end

---@param controls string[][]
---@param seat integer from 0
---@param action string
---@return table? pad, integer? number, string? name
local function find(controls, seat, action)
    for number, control in ipairs(controls) do
        if control[2] == action and love.joystick then
            while #plugged <= seat do
                plug_in()
            end
            return plugged[seat + 1], number, control[1]
        end
    end
end

---@param seat integer
---@param action string
---@param is_down boolean
function pads.turn(seat, action, is_down)
    local pad, number, name = find(pads.BUTTONS, seat, action)
    if pad then
        pad.held[number], pad.held[name] = is_down, is_down
        if name:find("^dp") then
            events.push("joystickhat", pad.joystick, 1, pad.joystick:getHat(1))
        else
            events.push(is_down and "joystickpressed" or "joystickreleased", pad.joystick, number)
        end
        events.push(is_down and "gamepadpressed" or "gamepadreleased", pad.joystick, name)
    end
end

---@param seat integer
---@param axis string
---@param level number
function pads.push(seat, axis, level)
    local pad, number, name = find(pads.AXES, seat, axis)
    if pad then
        pad.levels[number], pad.levels[name] = level / pads.REACH, level / pads.REACH
        events.push("joystickaxis", pad.joystick, number, level / pads.REACH)
        events.push("gamepadaxis", pad.joystick, name, level / pads.REACH)
    end
end

function pads.install()
    patch.library("love.joystick", function(library, real)
        ---@return userdata[] # the real ones, by seat
        function pads.real()
            local found = {}
            for _, joystick in ipairs(launch.has_window and real.getJoysticks() or {}) do
                found[#found + 1] = #found < pads.SEATS and joystick:isGamepad() and joystick or nil
            end
            return found
        end
        -- Some games look for pads only as they start.
        for _ = 1, tonumber(saves.remember("pads.count", function() return tostring(#pads.real()) end)) or 0 do
            plug_in()
        end
        function library.getJoystickCount()
            return #plugged
        end
        function library.getJoysticks()
            local joysticks = {}
            for number, pad in ipairs(plugged) do
                joysticks[number] = pad.joystick
            end
            return joysticks
        end
    end)
end

return pads
