-- LuaJIT walks a table in an order that differs between processes. Here it is always the same:
-- numbers, strings, bools, and then objects in the order in which they first became keys.

local order = {}

local RANKS = { number = 1, string = 2, boolean = 3 }
local OBJECTS = 4
local STEPS_TO_REMEMBER = 120

local serials, last_serial = setmetatable({}, { __mode = "k" }), 0
---The sorted keys of tables that were walked lately. A list has the set of its keys as `has`.
local sorted, age = {}, 0
---Tables on which `next` has begun again, so that their keys may have changed.
local restarted = {}

---Gives an object its place in the order.
---@generic Key
---@param key Key
---@return Key
function order.note(key)
    if not RANKS[type(key)] and key ~= nil and not serials[key] then
        last_serial = last_serial + 1
        serials[key] = last_serial
    end
    return key
end

---@return boolean
function order.is_before(a, b)
    local rank, other_rank = RANKS[type(a)] or OBJECTS, RANKS[type(b)] or OBJECTS
    if rank ~= other_rank then
        return rank < other_rank
    elseif rank == OBJECTS then
        return (serials[a] or math.huge) < (serials[b] or math.huge)
    elseif rank == RANKS.boolean then
        return b and not a
    end
    return a < b
end

---Changes nothing that the game could notice.
---@param subject table
---@return any[]
function order.keys(subject)
    local keys, count, kind, is_mixed = {}, 0, nil, false
    for key in next, subject do
        count, kind = count + 1, kind or type(key)
        keys[count], is_mixed = key, is_mixed or type(key) ~= kind
    end
    table.sort(keys, (is_mixed or (kind ~= "string" and kind ~= "number")) and order.is_before or nil)
    return keys
end

---@param subject table
---@return any[] keys all that it has, and perhaps some that it had
local function current_keys(subject)
    local keys = sorted[subject]
    local has, count = keys and keys.has, 0
    for key in next, subject do
        has, count = has and has[key] and has, count + 1
        order.note(key)
    end
    if not has or count ~= #keys then
        keys = order.keys(subject)
        keys.has, sorted[subject] = {}, keys
        for _, key in ipairs(keys) do
            keys.has[key] = true
        end
    end
    return keys
end

---@param subject table
---@return integer? length if its keys are 1, 2, 3…
local function length_of_list(subject)
    local length, count = #subject, 0
    for key in next, subject do
        if type(key) ~= "number" or key < 1 or key > length or key % 1 ~= 0 then
            return nil
        end
        count = count + 1
    end
    return count == length and length or nil
end

---@param name string
local function check_table(subject, name)
    if type(subject) ~= "table" then
        error(string.format("bad argument #1 to '%s' (table expected, got %s)", name, type(subject)), 3)
    end
end

---@param walk { subject: table, keys: any[]|false, length: integer, index: integer }
local function next_of_walk(walk)
    local subject, keys, index = walk.subject, walk.keys, walk.index + 1
    local key = index
    if keys then
        key = keys[index]
    end
    local value = rawget(subject, key)
    walk.index = index
    -- As in LuaJIT, a walk along a list reaches what is added to it meanwhile.
    if value ~= nil then
        return key, value
    elseif index < walk.length then
        return next_of_walk(walk)
    end
end

---It makes no closure, which LuaJIT could not compile.
local function ordered_pairs(subject)
    check_table(subject, "pairs")
    local length = length_of_list(subject)
    local keys = not length and current_keys(subject)
    return next_of_walk, { subject = subject, keys = keys, length = length or #keys, index = 0 }, nil
end

local function ordered_next(subject, previous)
    check_table(subject, "next")
    if previous == nil then
        -- Most such calls only ask whether it is empty, which needs no sorting.
        local first
        for key in next, subject do
            order.note(key)
            if first == nil or order.is_before(key, first) then
                first = key
            end
        end
        if first == nil then
            return nil
        end
        restarted[subject] = true
        return first, rawget(subject, first)
    end
    local keys = not restarted[subject] and sorted[subject] or current_keys(subject)
    restarted[subject] = nil
    local low, high = 1, #keys + 1
    while low < high do
        local middle = math.floor((low + high) / 2)
        if order.is_before(previous, keys[middle]) then
            high = middle
        else
            low = middle + 1
        end
    end
    for index = low, #keys do
        if rawget(subject, keys[index]) ~= nil then
            return keys[index], rawget(subject, keys[index])
        end
    end
    return nil
end

---Games use this text as a name or a key, so it has a serial in place of an address.
local function steady_tostring(value)
    local text = tostring(value)
    local kind = not RANKS[type(value)] and type(text) == "string" and text:match("^(%w+): 0x%x+$")
    return kind and string.format("%s: 0x%08x", kind, serials[order.note(value)]) or text
end

function order.begin_step()
    age = age + 1
    if age % STEPS_TO_REMEMBER == 0 then
        sorted, restarted = {}, {}
    end
end

function order.install()
    _G.pairs, _G.next, _G.tostring = ordered_pairs, ordered_next, steady_tostring
    function _G.rawset(subject, key, value)
        return rawset(subject, order.note(key), value)
    end
end

return order
