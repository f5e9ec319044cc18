local api = require("spec.support.api")

describe("eslua_heap_bytes", function()
    it("rises while a script holds memory, and falls when it has ended", function()
        local SIZE = 20 << 20
        local server <close> = api.prepare { procedures = "hoard: {lua: hoard.lua}" }
        server.site:script("hoard", ([[return function()
            local text = ("x"):rep(%d) note("held") hold("gate") return #text end]]):format(SIZE))
        server:start()
        local before = server:metric("eslua_heap_bytes")
        local function is_high() return server:metric("eslua_heap_bytes") > before + SIZE / 2 end
        local _ <close> = server:begin("reader", "hoard", "{}")
        server.site:await_note("held")
        assert.is_true(is_high())
        server.site:write("gate")
        server.site:eventually(function() return not is_high() end, "the fall")
    end)
end)
