-- Sends lines to `tickscope --listen` and reads its requests. It never waits for the window.

local socket = require("socket")

local MAX_BYTES_WAITING, RETRY_SECONDS, MAX_SILENCE_SECONDS = 1024 * 1024, 0.5, 5
local MAX_WAIT_AT_END_SECONDS = 1

---@class Link
local Link = {}
Link.__index = Link

---@param host string
---@param port string
---@param header string The first line of each connection.
---@return Link
function Link.new(host, port, header)
    local link = setmetatable({ host = host, port = port, header = header }, Link)
    link:close()
    -- The lines wait for a window.
    link.lines, link.heard_at = "", -math.huge
    return link
end

function Link:connect()
    self:close()
    self.socket, self.unsent = socket.tcp(), self.header
    self.socket:settimeout(0)
    self.socket:connect(self.host, self.port)
    self.socket:setoption("tcp-nodelay", true)
end

-- This also lets a paused game go.
function Link:close()
    if self.socket then self.socket:close() end
    self.socket, self.heard_at, self.unsent, self.unread = nil, socket.gettime(), "", ""
    self.is_paused, self.speed, self.steps_due = false, 1, 0
end

-- Call this at the end. To close a socket with requests unread would drop the last lines.
function Link:finish()
    local deadline = socket.gettime() + MAX_WAIT_AT_END_SECONDS
    self:update()
    while self.socket and socket.gettime() < deadline do
        if self.unsent == "" and self.lines == "" then self.socket:shutdown("send") end
        socket.sleep(0.001)
        self:exchange()
    end
    self:close()
end

-- A line that is left out shows as a gap, if each line has its step.
---@param line string
function Link:write(line)
    if #self.lines < MAX_BYTES_WAITING then self.lines = self.lines .. line end
    self:update()
end

---@return "run"|"step"|"pause" request
---@return number speed
function Link:request()
    self:update()
    if self.steps_due > 0 then
        self.steps_due = self.steps_due - 1
        return "step", self.speed
    end
    return self.is_paused and "pause" or "run", self.speed
end

function Link:update()
    -- Read first: after a long frame, it is the game that has been silent and not the window.
    if self.socket then self:exchange() end
    local silence = socket.gettime() - self.heard_at
    if silence > (self.socket and MAX_SILENCE_SECONDS or RETRY_SECONDS) then
        self:connect()
        self:exchange()
    end
end

function Link:exchange()
    local readable, writable = socket.select({ self.socket }, { self.socket }, 0)
    while #readable > 0 do
        local line, problem, start = self.socket:receive("*l", self.unread)
        self.unread = start or ""
        if problem == "timeout" then break end
        if problem then return self:close() end
        self:take(line)
    end
    while #writable > 0 and #self.unsent + #self.lines > 0 do
        if self.unsent == "" then self.unsent, self.lines = self.lines, "" end
        local sent, problem, sent_in_part = self.socket:send(self.unsent)
        if problem and problem ~= "timeout" then return self:close() end
        self.unsent = self.unsent:sub((sent or sent_in_part) + 1)
        if problem then break end
    end
end

-- The window writes each request as flat JSON with no spaces, so patterns can read it.
---@param line string
function Link:take(line)
    local request = line:match('"request":"(%a+)"')
    self.heard_at = socket.gettime()
    if request == "refused" then
        io.stderr:write("Not linked: ", line:match('"reason":"(.*)"') or "", "\n")
    elseif request == "run" or request == "pause" or request == "step" then
        self.is_paused = request ~= "run"
        self.speed = tonumber(line:match('"speed":([%d.]+)')) or self.speed
        self.steps_due = request == "step" and self.steps_due + 1 or 0
    end
end

return Link
