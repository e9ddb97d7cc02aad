-- Added to a game's main.lua, it plays with no Tickscope, and draws nothing, as in a trial.
-- `BENCH_WORDS` names a file with the words of a step on each line.

function love.run()
    local held = {}
    function love.keyboard.isDown(key)
        return held[key] or false
    end
    love.load({})
    for name in ("draw print printf circle rectangle line polygon points clear"):gmatch("%a+") do
        love.graphics[name] = function() end
    end
    for words in io.lines(os.getenv("BENCH_WORDS")) do
        for sign, name in words:gmatch("([+-])(%S+)") do
            local key = name == "Enter" and "return" or name:lower()
            held[key] = sign == "+"
            love.handlers[held[key] and "keypressed" or "keyreleased"](key, key)
        end
        love.update(1 / 60)
        love.graphics.origin()
        love.draw()
    end
    os.exit(0)
end
