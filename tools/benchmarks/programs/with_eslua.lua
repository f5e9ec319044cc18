-- usage: eslua run with_eslua.lua WORKLOAD ROWS COUNT
local readings = require("readings")

local name, size, count = arg[1], math.tointeger(arg[2]), math.tointeger(arg[3])
assert(size and count)

-- Each builds its input, and returns the work to be timed.
local workloads = {}

function workloads.point()
    local keys = readings.keys(count, size)
    return function()
        local rows = {}
        for position, key in ipairs(keys) do
            rows[position] = DBS_READ("reading", key)
        end
        return rows
    end
end

function workloads.scan()
    return function() return SQL_SELECT("main", readings.SELECT) end
end

function workloads.stream()
    return function()
        local sum = 0
        for row in SQL_ROWS("main", readings.SELECT .. " where id <= ?", { count }) do
            sum = sum + readings.digest(row, row.taken:epoch())
        end
        return sum
    end
end

function workloads.lookup()
    local keys = readings.keys(count, size)
    return function()
        local rows = {}
        local function collect(results)
            for _, result in ipairs(results) do
                rows[result.context] = result[1]
            end
        end
        local lookup =
            sqlBulkPrepareStatement("main", readings.SELECT, nil, "id = ?", readings.BUNDLE)
        for position, key in ipairs(keys) do
            collect(sqlBulkExecuteQuery(lookup, position, key))
        end
        collect(sqlBulkDrain(lookup))
        sqlBulkClose(lookup)
        return rows
    end
end

function workloads.insert()
    local rows = readings.list(count, TIME)
    return function() DBS_INSERT("sink", rows) end
end

function workloads.upsert()
    local rows = readings.list(count, TIME, true)
    return function() DBS_INSUPD("sink", rows) end
end

function workloads.crowd()
    -- Nobody's time includes connecting, and a transaction reserves a connection.
    local openers = {}
    for number = 1, 4 do
        openers[number] = DB_TRANS_OPEN("main")
    end
    for _, opener in ipairs(openers) do
        DB_TRANS_CLOSE(opener)
    end
    return function()
        local readers, sum = {}, 0
        for number = 1, readings.CROWD do
            readers[number] = OPENEVENT("reader", number, size, count)
        end
        for _, reader in ipairs(readers) do
            sum = sum + WAITEVENT(reader)
        end
        return sum
    end
end

function workloads.idle()
    return function()
        local sleepers, sum = {}, 0
        for number = 1, count do
            sleepers[number] = OPENEVENT("sleeper", number, size)
        end
        for _, sleeper in ipairs(sleepers) do
            sum = sum + CALL(sleeper, "digest")
        end
        local status = DB_STATUS("main")
        print("held=" .. status.connections - status.idle)
        return sum
    end
end

SQL_VALUE("main", "select 1") -- Nobody's time includes connecting.
readings.measure(workloads[name](), function(taken) return taken:epoch() end)
