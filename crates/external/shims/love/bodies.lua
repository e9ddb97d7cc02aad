-- What the state shows of Box2D's objects.

local bodies = {}

local VIEWS = {}

function VIEWS.Body(body)
    local x, y = body:getPosition()
    local vx, vy = body:getLinearVelocity()
    return { x = x, y = y, vx = vx, vy = vy, angle = body:getAngle(), spin = body:getAngularVelocity() }
end

function VIEWS.Fixture(fixture)
    return { body = fixture:getBody() }
end

function VIEWS.World(world)
    -- Box2D lists the newest first, which would renumber them all at each new one.
    local listed, oldest_first = world:getBodies(), {}
    for index, body in ipairs(listed) do
        oldest_first[#listed + 1 - index] = body
    end
    return oldest_first
end

---@param object userdata
---@return string
function bodies.type_of(object)
    local methods = debug.getmetatable(object)
    methods = methods and rawget(methods, "__index")
    local name_of = type(methods) == "table" and rawget(methods, "typeOf") and rawget(methods, "type")
    return name_of and name_of(object) or "userdata"
end

---@param object userdata
---@return table? fields none if it is of another type
function bodies.view(object)
    local view = VIEWS[bodies.type_of(object)]
    if view then
        local is_alive, fields = pcall(view, object)
        return is_alive and fields or { destroyed = true }
    end
end

---@param body userdata
---@param field string
---@param value number
function bodies.set(body, field, value)
    local fields = VIEWS.Body(body)
    fields[field] = value
    if field == "vx" or field == "vy" then
        body:setLinearVelocity(fields.vx, fields.vy)
    else
        body[({ x = "setX", y = "setY", angle = "setAngle", spin = "setAngularVelocity" })[field]](body, value)
    end
    body:setAwake(true)
end

return bodies
