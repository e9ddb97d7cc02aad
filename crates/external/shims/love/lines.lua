-- Answers `lines` and `watch`: notes each line of the game's that the next step runs.

local json = require("json")
local sources = require("sources")
local state = require("state")

local MOST_LINES, LINES_AROUND = 500000, 3
---The depth at which a coroutine counts as starting, which is below whatever resumed it.
local COROUTINE_DEPTH = 1000
---The level of the game's running function, as seen from a function that the hook calls.
local GAME_LEVEL = 3
local IS_PLAIN = { ["nil"] = true, boolean = true, number = true, string = true }

local lines = {}

---@type { watches: table[], is_stop: table<integer, true>, numbers: table<string, integer>, [string]: any }?
local trace

---@param text string
---@param number integer
---@return integer first, integer last the positions of that line, which are past the end if there is none
local function span_of_line(text, number)
    local first = 1
    for _ = 2, number do
        first = (text:find("\n", first, true) or #text) + 1
    end
    return first, (text:find("\n", first, true) or #text + 1) - 1
end

---@param file Rewritten
---@param line integer
---@return string[] # the variables and fields that it names, such as `self.keys[i].down`
local function names_in(file, line)
    local first, last = span_of_line(file.text, line)
    local bare, names = file.bare:sub(first, last), {}
    for start, after in bare:gmatch("()%f[%w_.:][%a_][%w_]*()") do
        local further = after
        while further do
            after = further
            further = bare:match("^%.[%a_][%w_]*()", after) or bare:match("^%[[^][()]*%]()", after)
        end
        local name = file.text:sub(first + start - 1, first + after - 2)
        names[#names + 1] = name ~= "true" and name ~= "false" and name ~= "nil" and name or nil
    end
    return names
end

---Only the hook may call it.
---@param file Rewritten
---@param line integer
local function describe_stop(file, line)
    local running, scope = debug.getinfo(GAME_LEVEL, "f").func, {}
    for _, variable_at in ipairs({ debug.getupvalue, debug.getlocal }) do
        for index = 1, math.huge do
            local name, value = variable_at(variable_at == debug.getlocal and GAME_LEVEL or running, index)
            if not name then
                break
            end
            scope[name] = { value }
        end
    end
    local globals = setmetatable({}, { __index = function(_, name)
        return (scope[name] or { getfenv(running)[name] })[1]
    end })
    local values, stack, source, is_done = {}, {}, {}, {}
    for _, name in ipairs(names_in(file, line)) do
        local read = loadstring("return " .. name)
        local is_read, value = pcall(read and setfenv(read, globals))
        if is_read and not is_done[name] and IS_PLAIN[type(value)] then
            is_done[name], values[#values + 1] = true, json.plain(name) .. ":" .. json.plain(value)
        end
    end
    for level = GAME_LEVEL, 200 do
        local frame = debug.getinfo(level, "Sln")
        if frame and sources.files[frame.source] then
            stack[#stack + 1] = { file = frame.source:sub(2), line = frame.currentline, ["function"] = frame.name }
        end
    end
    local first = math.max(1, line - LINES_AROUND)
    for number = first, line + LINES_AROUND do
        local from, to = span_of_line(file.text, number)
        source[#source + 1] = from <= #file.text and file.text:sub(from, to):gsub("%s+$", "") or nil
    end
    return { stack = stack, values = { json = "{" .. table.concat(values, ",") .. "}" }, first = first, source = source }
end

local function look_for_changes()
    for number, watch in ipairs(trace.watches) do
        local value = watch.read()
        if value ~= watch.value and (value == value or watch.value == watch.value) then
            local change = state.answer_for(value)
            watch.value, change.line, change.path = value, #trace.lines / 3 - 1, number - 1
            trace.changes[#trace.changes + 1] = trace.lines[1] and change or nil
        end
    end
end

---LuaJIT also calls it for the rest of a line, when a function that the line called has returned.
---@param line integer
local function on_line(_, line)
    local chunk, run = debug.getinfo(2, "S").source, trace.lines
    if not sources.files[chunk] or #run >= 3 * MOST_LINES then
        return
    end
    look_for_changes()
    while debug.getinfo(trace.level + 1, "") do
        trace.level = trace.level + 1
    end
    while not debug.getinfo(trace.level, "") do
        trace.level = trace.level - 1
    end
    if not trace.numbers[chunk] then
        trace.numbers[chunk], trace.files[#trace.files + 1] = #trace.files, chunk:sub(2)
    end
    local count, file, depth = #run, trace.numbers[chunk], trace.level + (coroutine.running() and COROUTINE_DEPTH or 0)
    if run[count - 2] ~= file or run[count - 1] ~= line or run[count] ~= depth then
        run[count + 1], run[count + 2], run[count + 3] = file, line, depth
        if trace.is_stop[count / 3] then
            trace.stops[#trace.stops + 1] = describe_stop(sources.files[chunk], line)
        end
    end
end

---@param stops string
function lines.prepare(stops)
    trace = { watches = {}, is_stop = {}, numbers = {}, level = 1, files = {}, lines = {}, changes = {}, stops = {} }
    for number in stops:gmatch("%d+") do
        trace.is_stop[tonumber(number)] = true
    end
end

---@param path string
function lines.watch(path)
    local read = state.reader(path)
    trace.watches[#trace.watches + 1] = { read = read, value = read() }
end

function lines.begin_step()
    if trace then
        -- Compiled code calls no hook.
        jit.off()
        jit.flush()
        debug.sethook(on_line, "l")
    end
end

---@param answer table that of the step
function lines.end_step(answer)
    if trace then
        debug.sethook()
        look_for_changes()
        for _, key in ipairs(#trace.lines < 3 * MOST_LINES and { "files", "lines", "changes", "stops" } or {}) do
            answer[key] = trace[key][1] and trace[key] or { json = "[]" }
        end
        trace = nil
    end
end

return lines
