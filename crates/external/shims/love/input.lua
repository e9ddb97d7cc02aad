-- Input as the protocol's words: from the game's window to Tickscope, and from a step to the game.

local events = require("events")
local keyboard = require("keyboard")
local mouse = require("mouse")
local pads = require("pads")
local screen = require("screen")
local sources = require("sources")

local input = {}

---The actions that are down for the game, and in its window.
local held_in_game, held_in_window = {}, {}
local is_out_of_line = false
---The pointer's axes as Tickscope has them.
local told_x, told_y = 0, 0

---@param words string those of a step
function input.apply(words)
    -- A click is where the pointer has moved to, in whatever order the words come.
    local x, y = (" " .. words):match(" MouseX=(%S+)"), (" " .. words):match(" MouseY=(%S+)")
    if words:find("pointer=", 1, true) then
        x, y = words:match("pointer=(%-?%d+),(%-?%d+)")
    end
    if x or y then
        mouse.move(x and tonumber(x), y and tonumber(y))
    end
    for word in words:gmatch("%S+") do
        local sign, seat, name, value = word:match("^([+-]?)([1-3]):([^=]+)=?(.*)")
        if not sign then
            seat, sign, name, value = 0, word:match("^([+-]?)([^=]*)=?(.*)")
        end
        if sign ~= "" then
            held_in_game[word:sub(2)] = sign == "+" or nil
            keyboard.turn(name, sign == "+")
            mouse.turn(name, sign == "+")
            pads.turn(tonumber(seat), name, sign == "+")
        elseif name == "text" then
            events.push("textinput", (value:gsub("%%(%x%x)", function(code)
                return string.char(tonumber(code, 16))
            end)))
        elseif name == "repeat" then
            keyboard.repeat_key(value)
        elseif name == "move" and value:find("^%-?%d+,%-?%d+$") then
            mouse.move(nil, nil, tonumber(value:match("^[^,]+")), tonumber(value:match("[^,]+$")))
        elseif tonumber(value) then
            pads.push(tonumber(seat), name, tonumber(value))
        end
    end
end

---@param controls string[][]
---@param joystick userdata
---@param name string
---@return string? action with its seat
local function pad_action(controls, joystick, name)
    for seat, pad in ipairs(pads.real()) do
        for _, control in ipairs(controls) do
            if pad == joystick and control[1] == name then
                return (seat > 1 and seat - 1 .. ":" or "") .. control[2]
            end
        end
    end
end

---Answers the request `input`.
function input.read_window()
    local words, is_closed, x, y = {}, nil, nil, nil
    local function say(format, ...)
        words[#words + 1] = string.format(format, ...)
    end
    local function turn(action, is_down)
        if action and is_down ~= (held_in_window[action] or false) then
            held_in_window[action] = is_down or nil
            say("%s%s", is_down and "+" or "-", action)
        end
    end

    screen.pump(events.real.pump)
    for name, a, b, c, d in events.real.poll_i do
        if name == "quit" then
            is_closed = true
        elseif name == "keypressed" and c then
            say("repeat=%s", keyboard.actions[b] or "")
        elseif name == "keypressed" or name == "keyreleased" then
            turn(keyboard.actions[b], name == "keypressed")
        elseif name == "textinput" and sources.mentions.textinput then
            say("text=%s", a:gsub("%W", function(byte)
                return string.format("%%%02X", byte:byte())
            end))
        elseif name == "mousemoved" and mouse.is_relative then
            say("move=%d,%d", c, d)
        elseif name == "mousemoved" and sources.mentions.mouse then
            x, y = screen.from_window(a, b)
            x, y = math.floor(x), math.floor(y)
            say("MouseX=%d", x)
            say("MouseY=%d", y)
        elseif name == "mousepressed" or name == "mousereleased" then
            turn(mouse.BUTTONS[c], name == "mousepressed")
        elseif name == "wheelmoved" and (a ~= 0 or b ~= 0) then
            local way = b > 0 and "Up" or b < 0 and "Down" or a < 0 and "Left" or "Right"
            turn("MouseWheel" .. way, true)
            turn("MouseWheel" .. way, false)
        elseif name == "gamepadpressed" or name == "gamepadreleased" then
            turn(pad_action(pads.BUTTONS, a, b), name == "gamepadpressed")
        elseif name == "gamepadaxis" and pad_action(pads.AXES, a, b) then
            say("%s=%d", pad_action(pads.AXES, a, b), c * pads.REACH)
        end
    end
    if x then
        -- A game may put the pointer back after each move. The same move again then changes no axis.
        local game_x, game_y = mouse.position()
        if (x == told_x and x ~= game_x) or (y == told_y and y ~= game_y) then
            say("pointer=%d,%d", x, y)
        end
        told_x, told_y = x, y
    end

    if is_out_of_line then
        is_out_of_line = false
        for index = #words, 1, -1 do
            if words[index]:find("^[+-]") then
                table.remove(words, index)
            end
        end
        for action in pairs(held_in_game) do
            words[#words + 1] = not held_in_window[action] and "-" .. action or nil
        end
        for action in pairs(held_in_window) do
            words[#words + 1] = not held_in_game[action] and "+" .. action or nil
        end
    end
    return { input = words[1] and words, closed = is_closed }
end

---After a pause, the keys that the game holds may not be those that the person holds.
function input.resume()
    is_out_of_line = true
end

---@return string[] # the actions and axes that the game's code names
function input.names_read()
    local names = {}
    local function add(is_read, ...)
        for _, name in ipairs(is_read and { ... } or {}) do
            names[#names + 1] = name
        end
    end
    for scancode, action in pairs(keyboard.actions) do
        add(sources.texts[scancode] and #scancode > 1, action)
    end
    table.sort(names)
    add(sources.mentions.mouse, "MouseLeft", "MouseRight", "MouseX", "MouseY")
    add(sources.mentions.wheelmoved, "MouseWheelUp", "MouseWheelDown")
    -- A string of one letter is less surely a key, so these get the lanes that are left.
    for byte = 126, 33, -1 do
        add(sources.texts[string.char(byte)], keyboard.actions[string.char(byte)])
    end
    for _, controls in ipairs({ pads.BUTTONS, pads.AXES }) do
        for _, control in ipairs(controls) do
            add((sources.mentions.gamepad or sources.mentions.Gamepad) and sources.texts[control[1]], control[2])
        end
    end
    add(sources.mentions.joystickpressed and not sources.mentions.gamepad, "PadSouth", "PadEast")
    return names
end

function input.install()
    keyboard.install()
    mouse.install()
    pads.install()
end

return input
