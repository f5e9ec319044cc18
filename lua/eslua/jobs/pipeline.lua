-- The body of a job with `pipeline`. A bad row fails the job, since nobody is there to mend it.
local status = require("eslua.pipeline.status")
local text = require("eslua.text")

---@param name string
---@param ... any the job's `args`
return function(name, ...)
    local pipeline = PIPELINE(name)
    pipeline:start(...)
    LOG.info(("pipeline %s: %s written"):format(name, text.count(pipeline.rows_written, "row")))
    if pipeline.rows_in_error > 0 then
        local first, count = pipeline.errors[1].error, text.count(pipeline.rows_in_error, "bad row")
        local cause = first.for_log or first.message
        error(("pipeline %s: %s; the first, at %s: %s: %s")
            :format(name, count, status.place(first), first.code, cause), 0)
    end
end
