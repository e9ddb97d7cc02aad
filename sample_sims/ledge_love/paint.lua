-- Draws Ledge, at twice the size of its world.

local graphics, random = love.graphics, love.math.random
local paint = {}

---@param hex integer such as 0xff8000
local function use(hex)
    graphics.setColor(math.floor(hex / 0x10000) / 255, math.floor(hex / 0x100) % 0x100 / 255, hex % 0x100 / 255)
end

local function fill(hex, x, y, width, height, radius)
    use(hex)
    graphics.rectangle("fill", x, y, width, height, radius)
end

---@param ledges Box[]
---@param flag Box
---@return love.Canvas
function paint.scenery(width, height, ledges, flag)
    local scenery = graphics.newCanvas(width, height)
    scenery:setFilter("nearest")
    graphics.setCanvas(scenery)
    for y = 0, height, 6 do
        local low = y / height
        graphics.setColor(0.15 + 0.79 * low, 0.13 + 0.43 * low, 0.33 + 0.09 * low)
        graphics.rectangle("fill", 0, y, width, 6)
    end
    for _ = 1, 40 do
        fill(0xfaf4e8, random(width), random(70), 1, 1)
    end
    fill(0xffd096, 190, 70, 44, 44, 22)
    for _, ridge in ipairs({ { 0x784e76, 84, 120 }, { 0x4e3862, 116, 148 } }) do
        use(ridge[1])
        local left = random(ridge[2], ridge[3])
        for x = 0, width, 32 do
            local right = random(ridge[2], ridge[3])
            graphics.polygon("fill", x, left, x + 32, right, x + 32, height, x, height)
            left = right
        end
    end
    for _, ledge in ipairs(ledges) do
        fill(0x563a42, ledge.x, ledge.y, ledge.width, ledge.height)
        for _ = 1, 14 do
            fill(0x6a4a4e, random(ledge.x, ledge.x + ledge.width - 5), random(ledge.y + 7, height), 5, 2)
        end
        fill(0x70c868, ledge.x, ledge.y, ledge.width, 4)
    end
    fill(0xfaf4e8, flag.x, flag.y, 1, flag.height)
    use(0xe84854)
    graphics.polygon("fill", flag.x + 1, flag.y, flag.x + flag.width, flag.y + 4, flag.x + 1, flag.y + 8)
    graphics.setCanvas()
    return scenery
end

---@param scenery love.Canvas
---@param coins Box[]
---@param caption string
function paint.frame(scenery, player, coins, sparks, caption)
    graphics.push()
    graphics.scale(2)
    use(0xffffff)
    graphics.draw(scenery)
    for _, coin in ipairs(coins) do
        fill(0xffd65c, coin.x, coin.y, coin.width, coin.height, 3)
    end
    for _, spark in ipairs(sparks) do
        fill(0xffd65c, spark.x, spark.y, 2, 2)
    end
    fill(0xfaf4e8, player.x, player.y, player.width, player.height, 3)
    fill(0xe84854, player.x, player.y + 7, player.width, 2)
    for eye = 3, 6, 3 do
        fill(0x221c34, player.x + eye + player.facing, player.y + 3, 1, 2)
    end
    graphics.pop()
    use(0xfaf4e8)
    graphics.print(caption, 12, 12)
end

return paint
