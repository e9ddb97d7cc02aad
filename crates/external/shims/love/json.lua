-- As much of JSON as the protocol needs.

local utf8 = require("utf8")

local json = {}

local UNESCAPED = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

---@param byte string
local function escape(byte)
    return string.format("\\u%04x", byte:byte())
end

---@param value string|number|boolean|nil
---@return string
function json.plain(value)
    if type(value) == "string" then
        return '"' .. value:gsub(utf8.len(value) and '[%c"\\]' or '[%c"\\\128-\255]', escape) .. '"'
    elseif type(value) ~= "number" then
        return value == nil and "null" or tostring(value)
    elseif value == 0 then
        return "0"
    elseif value - value == 0 then
        return string.format("%.17g", value)
    end
    return value > 0 and "Infinity" or value < 0 and "-Infinity" or "NaN"
end

---@param value any a table with the key `json` stands for that text
---@return string
function json.encode(value)
    if type(value) ~= "table" then
        return json.plain(value)
    elseif value.json then
        return value.json
    end
    local parts = {}
    for key, item in pairs(value) do
        parts[#parts + 1] = (value[1] and "" or json.plain(key) .. ":") .. json.encode(item)
    end
    if value[1] then
        return "[" .. table.concat(parts, ",") .. "]"
    end
    table.sort(parts)
    return "{" .. table.concat(parts, ",") .. "}"
end

---@param text string lists of plain values
---@return any[] values all of them in a row, with their number as `count`
function json.plain_values(text)
    local values, at = { count = 0 }, text:find("[^%s,%[%]]")
    text = text:gsub('\\[\\"]', { ["\\\\"] = "\\u005c", ['\\"'] = "\\u0022" })
    while at do
        local word = text:match('^"[^"]*"', at) or text:match("^[^%s,%]]+", at)
        local value = tonumber(word) or ({ ["true"] = true, ["false"] = false })[word]
        if word:find('^"') then
            value = word:sub(2, -2):gsub("\\([^u])", function(letter)
                return UNESCAPED[letter] or letter
            end):gsub("\\u(%x%x%x%x)", function(code)
                return utf8.char(tonumber(code, 16))
            end)
        end
        values.count = values.count + 1
        values[values.count], at = value, text:find("[^%s,%[%]]", at + #word)
    end
    return values
end

return json
