function love.conf(settings)
    settings.identity = "ledge"
    settings.window.title = "Ledge"
    settings.window.width, settings.window.height = 640, 360
end
