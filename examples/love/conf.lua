function love.conf(settings)
    settings.window.title = "Paddle"
    settings.modules.audio = false
end
