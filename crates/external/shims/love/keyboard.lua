-- The keyboard as the game sees it. An action is a key's position, which LÖVE calls its scancode.

local events = require("events")
local launch = require("launch")
local patch = require("patch")
local saves = require("saves")

local keyboard = {
    ---The actions of docs/reference/input.md, by their scancodes.
    ---@type table<string, string>
    actions = {
        ["return"] = "Enter", ["-"] = "Minus", ["="] = "Equals", ["["] = "OpenBracket", ["]"] = "CloseBracket",
        ["\\"] = "Backslash", [";"] = "Semicolon", ["'"] = "Quote", ["`"] = "Backtick", [","] = "Comma", ["."] = "Period",
        ["/"] = "Slash", lctrl = "ControlLeft", lshift = "ShiftLeft", lalt = "AltLeft", lgui = "SuperLeft",
        rctrl = "ControlRight", rshift = "ShiftRight", ralt = "AltRight", rgui = "SuperRight", kpenter = "KeypadEnter",
        ["kp/"] = "KeypadDivide", ["kp*"] = "KeypadMultiply", ["kp-"] = "KeypadMinus", ["kp+"] = "KeypadPlus",
        ["kp."] = "KeypadPeriod", nonusbackslash = "IntlBackslash", application = "Menu",
    },
}
for name in ("Escape Backspace Tab Space Delete Insert Home End PageUp PageDown Left Right Up Down CapsLock NumLock "
    .. "ScrollLock PrintScreen Pause A B C D E F G H I J K L M N O P Q R S T U V W X Y Z"):gmatch("%S+") do
    keyboard.actions[name:lower()] = name
end
for number = 0, 9 do
    keyboard.actions[tostring(number)], keyboard.actions["kp" .. number] = tostring(number), "Keypad" .. number
end
for number = 1, 24 do
    keyboard.actions["f" .. number] = "F" .. number
end

local scancodes_by_action = {}
for scancode, action in pairs(keyboard.actions) do
    scancodes_by_action[action] = scancode
end

local held, real = {}, nil
---The keys of the run's layout that differ from their scancodes.
local keys = {}

---@param scancode string
local function key_at(scancode)
    return keys[scancode] or scancode
end

---@return string # lines of a scancode and its key
local function read_layout()
    local lines = {}
    for scancode in pairs(launch.has_window and real and keyboard.actions or {}) do
        local key = real.getKeyFromScancode(scancode)
        lines[#lines + 1] = #scancode == 1 and key ~= scancode and scancode .. " " .. key .. "\n" or nil
    end
    table.sort(lines)
    return table.concat(lines)
end

---LÖVE knows the layout once it has a window.
function keyboard.note_layout()
    for scancode, key in saves.remember("keyboard.layout", read_layout):gmatch("(%S+) (%S+)") do
        keys[scancode] = key
    end
end

---@param action string
---@param is_down boolean
function keyboard.turn(action, is_down)
    local scancode = scancodes_by_action[action]
    if scancode then
        held[scancode] = is_down or nil
        if is_down then
            events.push("keypressed", key_at(scancode), scancode, false)
        else
            events.push("keyreleased", key_at(scancode), scancode)
        end
    end
end

---@param action string
function keyboard.repeat_key(action)
    local scancode = scancodes_by_action[action]
    if held[scancode] and real and real.hasKeyRepeat() then
        events.push("keypressed", key_at(scancode), scancode, true)
    end
end

function keyboard.install()
    patch.library("love.keyboard", function(library, real_library)
        real, library.getKeyFromScancode = real_library, key_at
        -- The real functions are called for their errors, as at a misspelt key.
        function library.isScancodeDown(...)
            real.isScancodeDown(...)
            for _, scancode in ipairs(patch.list_of(...)) do
                if held[scancode] then
                    return true
                end
            end
            return false
        end
        function library.isDown(...)
            real.isDown(...)
            for _, key in ipairs(patch.list_of(...)) do
                for scancode in pairs(held) do
                    if key_at(scancode) == tostring(key) then
                        return true
                    end
                end
            end
            return false
        end
        function library.getScancodeFromKey(wanted)
            local found = keyboard.actions[wanted] and key_at(wanted) == wanted and wanted or "unknown"
            for scancode, key in pairs(keys) do
                found = key == wanted and scancode or found
            end
            return found
        end
    end)
end

return keyboard
