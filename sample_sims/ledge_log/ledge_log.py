"""Ledge with no window. It runs right, jumps late, and prints one JSON line for each step."""

import json

LEDGES = [(0, 100), (144, 212)]
GRAVITY = 0.3
JUMP_SPEED = 5.0
# For how many frames after running off a ledge a jump still counts.
COYOTE_FRAMES = 0

x, y, rise = 25, 0.0, 0.0
frames_in_air = deaths = 0

for step in range(1, 79):
    events = []
    jump = step == 43
    if jump and frames_in_air <= COYOTE_FRAMES:
        rise = JUMP_SPEED
        events.append("Jumped")

    x += 2
    rise -= GRAVITY
    y += rise
    frames_in_air += 1
    if rise <= y <= 0 and any(left - 5 < x < right + 5 for left, right in LEDGES):
        y, rise, frames_in_air = 0.0, 0.0, 0
    if y < -50:
        x, y, rise, deaths = 25, 0.0, 0.0, deaths + 1
        events.append("Fell")

    state = {"player": {"x": x, "y": round(y, 1), "frames_in_air": frames_in_air}, "deaths": deaths}
    scene = [{"rect": [(left + right) / 2, -25, right - left, 50], "color": "solid"} for left, right in LEDGES]
    scene.append({"rect": [x, y + 7, 10, 14], "color": "player"})
    print(json.dumps({"step": step, "state": state, "input": {"Jump": jump}, "events": events, "scene": scene}))
