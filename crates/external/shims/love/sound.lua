-- Sources play by the game's clock, so that they end on the same step in every worker. The real
-- ones follow only while a person is playing.

local clock = require("clock")
local launch = require("launch")
local order = require("order")
local patch = require("patch")

local sound = {}

---@class Playback
---@field name string that of its file
---@field length number in seconds, or -1 if that is unknown
---@field rate number? samples in a second
---@field kind string
---@field position number in seconds, at the time `since`
---@field since number? none unless it is playing
---@field asked integer? the step of the last `play`

---@type table<userdata, Playback>
local playbacks = setmetatable({}, { __mode = "k" })
local names = setmetatable({}, { __mode = "k" })
local playing, played = {}, {}
---LÖVE's own methods of a Source.
local real

---@param data any a path, or what was made from one
---@return string
local function name_of(data)
    local path = type(data) == "string" and data or names[data] or (data.getFilename and data:getFilename())
    return path and path:match("[^/]*$") or "sound"
end

---@param source userdata
---@return Playback
local function playback_of(source)
    if not playbacks[source] then
        real.getPitch(source)
        playbacks[source] = { name = "sound", length = -1, kind = real.getType(source), position = 0 }
    end
    return playbacks[source]
end

---@param source userdata
---@return Playback # brought up to now
local function advance(source)
    local playback = playback_of(source)
    if playback.since and playback.since < clock.now then
        playback.position, playback.since = playback.position + (clock.now - playback.since) * real.getPitch(source), clock.now
        local length = playback.length
        if length > 0 and playback.position >= length and real.isLooping(source) then
            playback.position = playback.position % length
        elseif length >= 0 and playback.position >= length then
            playback.position, playback.since, playing[source] = 0, nil, nil
        end
    end
    return playback
end

---@param source userdata
local function sound_out(source)
    if launch.is_playing and playbacks[source].kind ~= "queue" then
        real.stop(source)
        real.seek(source, playbacks[source].position)
    end
    if launch.is_playing then
        real.play(source)
    end
end

local Source = {}

function Source.play(source)
    local playback = advance(source)
    -- Some games ask for their music in every step.
    local is_kept_going = playback.since and (real.isLooping(source) or playback.asked >= clock.steps - 1)
    played[#played + 1] = not is_kept_going and playback.name or nil
    playback.asked = clock.steps
    if not playback.since then
        playback.since, playing[order.note(source)] = clock.now, true
        sound_out(source)
    end
    return true
end

function Source.pause(source)
    advance(source).since, playing[source] = nil, nil
    -- These calls take a lock of another thread, which a fork may find held for ever.
    if launch.has_window then
        real.pause(source)
    end
end

function Source.stop(source)
    Source.pause(source)
    playbacks[source].position = 0
    if launch.has_window then
        real.stop(source)
    end
end

function Source.isPlaying(source)
    return advance(source).since ~= nil
end

---@param unit string?
local function units_in_a_second(source, unit)
    return unit == "samples" and playback_of(source).rate or 1
end

function Source.tell(source, unit)
    return advance(source).position * units_in_a_second(source, unit)
end

function Source.seek(source, position, unit)
    advance(source).position = position / units_in_a_second(source, unit)
    if playing[source] then
        sound_out(source)
    end
end

function Source.getDuration(source, unit)
    return playback_of(source).length * units_in_a_second(source, unit)
end

function Source.getType(source)
    return playback_of(source).kind
end

function Source.clone(source)
    local clone, playback = real.clone(source), patch.copy(playback_of(source))
    playbacks[clone], playback.position, playback.since = playback, 0, nil
    return clone
end

function Source.release(source)
    playing[source] = nil
    return real.release(source)
end

---@return string[] # the sounds that were started since the last call
function sound.take_events()
    local events = played
    played = {}
    return events
end

function sound.begin_step()
    for source in pairs(playing) do
        advance(source)
    end
end

---Call it when `launch.is_playing` has changed.
function sound.follow()
    for source in pairs(launch.has_window and playing or {}) do
        real.pause(source)
        sound_out(source)
    end
end

local function patch_audio(audio, real_audio, new_decoder)
    local methods = debug.getregistry().Source
    real = patch.copy(methods)
    for name, method in pairs(Source) do
        methods[name] = method
    end
    for _, name in ipairs({ "play", "pause", "stop" }) do
        audio[name] = function(...)
            local chosen = select("#", ...) == 0 and name ~= "play" and order.keys(playing) or patch.list_of(...)
            for _, source in ipairs(chosen) do
                Source[name](source)
            end
            return name == "play" or name == "pause" and chosen or nil
        end
    end
    function audio.getActiveSourceCount()
        return #order.keys(playing)
    end
    function audio.newSource(data, kind)
        local is_decoded = type(data) == "userdata" and data:typeOf("SoundData")
        -- A static source is decoded at once, which is most of the start of some games.
        local source = real_audio.newSource(data, kind == "static" and not launch.has_window and "stream" or kind)
        local sampled = (is_decoded or type(data) == "userdata" and data:typeOf("Decoder")) and data or new_decoder(data)
        playbacks[source] = {
            name = name_of(data), kind = is_decoded and "static" or kind or "stream", position = 0,
            length = sampled:getDuration(), rate = sampled:getSampleRate(),
        }
        return source
    end
end

function sound.install()
    local new_decoder
    patch.library("love.sound", function(library, real_library)
        new_decoder = real_library.newDecoder
        for _, name in ipairs({ "newDecoder", "newSoundData" }) do
            library[name] = function(data, ...)
                local made = real_library[name](data, ...)
                names[made] = type(data) ~= "number" and name_of(data) or nil
                return made
            end
        end
    end)
    patch.library("love.audio", function(audio, real_audio)
        patch_audio(audio, real_audio, new_decoder)
    end)
end

return sound
