-- Ledge: run right, jump the gaps and reach the flag. Left, Right and Space.

local paint = require("paint")

local WIDTH, HEIGHT = 320, 180
local RUN_SPEED = 2
local GRAVITY = 0.3
local JUMP_SPEED = 5.0
local MAX_FALL_SPEED = 6.0
-- For how many frames after running off a ledge a jump still counts.
local COYOTE_FRAMES = 0

---@alias Box { x: number, y: number, width: number, height: number }

---@return Box
local function box(x, y, width, height)
    return { x = x, y = y, width = width, height = height }
end

local ledges = { box(0, 140, 100, 40), box(144, 140, 68, 40), box(248, 124, 72, 56) }
local flag = box(304, 100, 12, 24)
local player, coins, scenery
local sparks, score, deaths, best = {}, 0, 0, 0

---@param a Box
---@param b Box
---@param drop number? how far below its place to imagine `a`
local function overlaps(a, b, drop)
    local top = a.y + (drop or 0)
    return a.x < b.x + b.width and b.x < a.x + a.width and top < b.y + b.height and b.y < top + a.height
end

local function start_over()
    player = { x = 20, y = 126, width = 10, height = 14, fall_speed = 0, facing = 1, on_ground = true, frames_in_air = 0 }
    coins = {}
    for index, ledge in ipairs(ledges) do
        coins[index] = box(love.math.random(ledge.x + 30, ledge.x + ledge.width - 24), ledge.y - 12, 6, 8)
    end
end

---@param direction integer
local function move_player(direction)
    player.facing = direction ~= 0 and direction or player.facing
    player.x = math.max(0, math.min(player.x + direction * RUN_SPEED, WIDTH - player.width))
    for _, ledge in ipairs(ledges) do
        if overlaps(player, ledge) then
            player.x = direction > 0 and ledge.x - player.width or ledge.x + ledge.width
        end
    end

    player.fall_speed = math.min(player.fall_speed + GRAVITY, MAX_FALL_SPEED)
    player.y = player.y + math.floor(player.fall_speed + 0.5)
    player.on_ground = false
    for _, ledge in ipairs(ledges) do
        if player.fall_speed >= 0 and overlaps(player, ledge, 1) then
            player.y, player.fall_speed, player.on_ground = ledge.y - player.height, 0, true
        end
    end
    player.frames_in_air = player.on_ground and 0 or player.frames_in_air + 1
end

local function collect_coins()
    for index, coin in ipairs(coins) do
        if overlaps(player, coin) then
            for _ = 1, 8 do
                local speed, angle = 0.4 + love.math.random(), 2 * math.pi * love.math.random()
                local vx, vy = speed * math.cos(angle), speed * math.sin(angle)
                table.insert(sparks, { x = coin.x + 3, y = coin.y + 4, vx = vx, vy = vy, life = love.math.random(12, 24) })
            end
            table.remove(coins, index)
            score = score + 1
            break
        end
    end
    for index = #sparks, 1, -1 do
        local spark = sparks[index]
        spark.x, spark.y, spark.life = spark.x + spark.vx, spark.y + spark.vy, spark.life - 1
        if spark.life == 0 then
            table.remove(sparks, index)
        end
    end
end

function love.load()
    best = tonumber((love.filesystem.read("best.txt"))) or 0
    scenery = paint.scenery(WIDTH, HEIGHT, ledges, flag)
    start_over()
end

---@param key string
function love.keypressed(key)
    local can_jump = player.on_ground or (player.frames_in_air <= COYOTE_FRAMES and player.fall_speed >= 0)
    if key == "space" and can_jump then
        player.fall_speed = -JUMP_SPEED
    end
end

function love.update()
    move_player((love.keyboard.isDown("right") and 1 or 0) - (love.keyboard.isDown("left") and 1 or 0))
    collect_coins()
    if player.y > HEIGHT then
        print(("Fell at x = %d with a score of %d"):format(player.x, score))
        deaths, score = deaths + 1, 0
        start_over()
    elseif overlaps(player, flag) then
        score = score + 5
        start_over()
    end
    if score > best then
        best = score
        love.filesystem.write("best.txt", tostring(best))
    end
end

function love.draw()
    paint.frame(scenery, player, coins, sparks, ("Score %d    Best %d"):format(score, best))
end
