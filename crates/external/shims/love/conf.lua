-- Makes an unchanged LÖVE 11 game a Tickscope worker: `love THIS_FOLDER GAME ARGUMENT…`.
-- LÖVE runs this file before it opens a window, and it never returns.

-- The shim has globals of its own, so that it sees neither its own patches nor what the game
-- redefines. In its files, `_G` is the game's table of globals.
local globals, loaded = {}, {}
for name, value in pairs(_G) do
    globals[name] = value
end
for _, library in ipairs({ "coroutine", "debug", "io", "math", "os", "string", "table" }) do
    globals[library] = {}
    for name, value in pairs(_G[library]) do
        globals[library][name] = value
    end
end

---@param name string a file of the shim, or a library
function globals.require(name)
    if not loaded[name] then
        local is_own = not package.loaded[name] and not package.preload[name]
        -- The name of a chunk tells the shim's code from the game's.
        local chunk = is_own and assert(loadstring(love.filesystem.read(name .. ".lua"), "=tickscope/" .. name))
        loaded[name] = chunk and setfenv(chunk, globals)() or require(name)
    end
    return loaded[name]
end

return globals.require("worker").run()
