---@meta

-- Errors
--
-- An action that fails raises an error object, which `pcall` catches. Each code is a global whose
-- value is its own name, and means the same on every driver.

---It prints, and joins with `..`, as one line with the script's position.
---@class Error
---@field code string one of the `_ERR_` codes
---@field message string names the cause, and no row's values unless it has `for_log`
---@field for_log? string what logs get, if a trigger or a routine may have worded the message
---@field position? string the script and its line, such as "bill.lua:12"
---@field sqlstate? string the database's own code
---@field database? string
---@field table? string as the script named it
---@field column? string
---@field row? integer its place in the list that was written
---@field sql? string the statement
---@field contexts? any[] those of the lookups that a bulk statement did not answer

---A key that had to find a row found none.
_ERR_NO_DATA = "_ERR_NO_DATA"

---A result has more rows than `max_rows`, or `SQL_VALUE` found a second one.
_ERR_DATABASE_ROWS_LIMIT = "_ERR_DATABASE_ROWS_LIMIT"

---Another row has that key, or those values in unique columns.
_ERR_DUPLICATE_KEY = "_ERR_DUPLICATE_KEY"

---A column that must have a value has none.
_ERR_NOT_NULL = "_ERR_NOT_NULL"

---A foreign key or a check refused the change.
_ERR_CONSTRAINT = "_ERR_CONSTRAINT"

---A column cannot hold the value, or text cannot be read as what it should be.
_ERR_BAD_VALUE = "_ERR_BAD_VALUE"

---The call itself is wrong: an argument, an option, a key or a placeholder.
_ERR_BAD_ARGUMENT = "_ERR_BAD_ARGUMENT"

---There is no such database, table, column, routine or file.
_ERR_NOT_FOUND = "_ERR_NOT_FOUND"

---The configured `access`, or the database's own rights, forbid it.
_ERR_ACCESS = "_ERR_ACCESS"

---The handle was closed. Closing it again is harmless.
_ERR_CLOSED = "_ERR_CLOSED"

---A statement, or the wait for a connection, took too long.
_ERR_TIMEOUT = "_ERR_TIMEOUT"

---The work was stopped from outside, as by Ctrl-C.
_ERR_CANCELLED = "_ERR_CANCELLED"

---Something is too large or nested too deeply, or the disk is full.
_ERR_LIMIT = "_ERR_LIMIT"

---A deadlock, a serialisation failure, or a wait that only the waiter could end.
_ERR_DEADLOCK = "_ERR_DEADLOCK"

---The database cannot be reached, or the link broke. Nothing was committed.
_ERR_CONNECTION = "_ERR_CONNECTION"

---The link broke around a commit, so the work may have happened. It is never sent again.
_ERR_OUTCOME_UNKNOWN = "_ERR_OUTCOME_UNKNOWN"

---Anything else that the database refused, and any action in a doomed transaction.
_ERR_DATABASE = "_ERR_DATABASE"
