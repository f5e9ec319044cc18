-- The long soak, as tools/soak runs it.
local socket = require("socket")
local Soak = require("spec.soak.soak")
local Vitals = require("spec.soak.vitals")

local minutes, state, keep = tonumber((...)), select(2, ...)
local rounds = math.max(math.floor(minutes), 6)

local function run(soak)
    local vitals = Vitals.new(soak.console, soak.state)
    for round = 1, rounds do
        local progress = (round - 0.5) / rounds
        function soak.on_turn() vitals:sample_process(progress) end
        soak:round(minutes * 60 / rounds)
        vitals:sample_tables(progress)
        io.stderr:write(".")
    end
    function soak.on_turn() end
    print("\n" .. vitals:table(minutes))

    local findings, tally = soak:finish()
    print(("%d restarts and %d reloads; of the postings %d acknowledged, %d refused, %d unknown")
        :format(soak.restarts, soak.reloads, tally.acknowledged, tally.refused, tally.unknown))
    local growth = vitals:findings()
    return table.move(findings, 1, #findings, #growth + 1, growth)
end

local started = socket.gettime()
local soak <close> = Soak.start(state)
local ended, findings = pcall(run, soak)
findings = ended and findings or { tostring(findings) }
EXEC { "cp", "-a", soak.site.folder.path, keep }
for i = 1, math.min(#findings, 20) do
    print("FAILED: " .. findings[i])
end
print(("%d findings in %.0f s. The server's folder, with its log, is %s")
    :format(#findings, socket.gettime() - started, keep))
assert(#findings == 0, "the soak failed")
