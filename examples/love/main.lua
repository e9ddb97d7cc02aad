-- Keep the ball up with the Left and Right keys.
--
--     love examples/love > paddle.jsonl
--     tickscope paddle.jsonl
--
-- To pause and step it from the window:
--
--     tickscope --listen    # prints the address
--     TICKSCOPE_LINK=tcp://127.0.0.1:7467/TOKEN love examples/love
--
-- With --demo the paddle plays by itself, and the game quits after 300 steps.

local tickscope = require("tickscope")

local STEPS_PER_SECOND, DEMO_STEPS = 60, 300
local STEP = 1 / STEPS_PER_SECOND
local WIDTH, HEIGHT, PIXELS_PER_UNIT = 16, 12, 50

local state = { ball = { x = 3, y = 6, vx = 5, vy = 0 }, paddle = { x = 8, y = 1 }, bounces = 0 }
local step, owed_seconds, is_demo = 0, 0, false

local function read_input()
    if is_demo then
        local gap = state.ball.x - state.paddle.x
        return { Left = gap < -0.3, Right = gap > 0.3 }
    end
    return { Left = love.keyboard.isDown("left"), Right = love.keyboard.isDown("right") }
end

local function run_step(input)
    local ball, paddle, events = state.ball, state.paddle, {}
    paddle.x = paddle.x + ((input.Right and 1 or 0) - (input.Left and 1 or 0)) * 9 * STEP
    ball.vy = ball.vy - 14 * STEP
    ball.x, ball.y = ball.x + ball.vx * STEP, ball.y + ball.vy * STEP
    if ball.x < 0 or ball.x > WIDTH then ball.vx = -ball.vx end
    if ball.vy < 0 and math.abs(ball.y - paddle.y) < 0.4 and math.abs(ball.x - paddle.x) < 1.5 then
        ball.vy, state.bounces = 14, state.bounces + 1
        table.insert(events, "Bounced")
    elseif ball.y < 0 then
        ball.y, ball.vy, state.bounces = 9, 0, 0
        table.insert(events, "Missed")
    end
    return events
end

-- The log has no scene, so Tickscope draws the ball and the paddle as dots.
function love.load(arguments)
    is_demo = arguments[1] == "--demo"
    tickscope.start("paddle", STEPS_PER_SECOND)
    tickscope.write({ step = step, state = state })
end

function love.update(seconds)
    local request, speed = tickscope.request()
    if request == "run" then owed_seconds = owed_seconds + math.min(seconds, 0.25) * speed end
    if request == "step" then owed_seconds = STEP end
    local frame_ms = seconds * 1000
    while owed_seconds >= STEP do
        local input = read_input()
        local events = run_step(input)
        step, owed_seconds = step + 1, owed_seconds - STEP
        tickscope.write({ step = step, state = state, input = input, events = events, frame_ms = frame_ms })
        -- Any more steps belong to the same frame.
        frame_ms = 0
        if is_demo and step == DEMO_STEPS then return love.event.quit() end
    end
end

function love.quit()
    tickscope.finish()
end

function love.draw()
    love.graphics.print("Bounces: " .. state.bounces, 10, 10)
    love.graphics.scale(PIXELS_PER_UNIT, -PIXELS_PER_UNIT)
    love.graphics.translate(0, -HEIGHT)
    love.graphics.circle("fill", state.ball.x, state.ball.y, 0.25, 24)
    love.graphics.rectangle("fill", state.paddle.x - 1.5, state.paddle.y - 0.5, 3, 0.25)
end
