-- The keys and values of tables as they were last sent. Every step compares them all, which is
-- twice as fast with the copies in one list. A copy is known by where it starts.

local copies = {}

local END = {}
local cells, cells_dropped = {}, 0

---@param value any
local function is_nan(value)
    return type(value) == "number" and value ~= value
end

---@param start integer
---@param fields table
---@return boolean
function copies.matches(start, fields)
    for key, value in next, fields do
        local old = cells[start + 1]
        if not (rawequal(cells[start], key) and (rawequal(old, value) or (is_nan(old) and is_nan(value)))) then
            return false
        end
        start = start + 2
    end
    return rawequal(cells[start], END)
end

---@param fields table
---@return integer start
function copies.add(fields)
    local start = #cells + 1
    local at = start
    for key, value in next, fields do
        cells[at], cells[at + 1], at = key, value, at + 2
    end
    cells[at] = END
    return start
end

---@param start integer?
function copies.drop(start)
    while start do
        local is_last = rawequal(cells[start], END)
        cells[start], cells_dropped = false, cells_dropped + 1
        start = not is_last and start + 1 or nil
    end
end

---Closes the gaps, once they are half of the list.
---@param starts integer[] those of all copies, which it changes
function copies.tidy(starts)
    if 2 * cells_dropped <= #cells then
        return
    end
    local kept, count = {}, 0
    for index, at in ipairs(starts) do
        starts[index] = count + 1
        repeat
            kept[count + 1], count, at = cells[at], count + 1, at + 1
        until rawequal(kept[count], END)
    end
    cells, cells_dropped = kept, 0
end

return copies
