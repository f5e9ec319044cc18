// What `eslua check` asks of MUMPS databases, as a function of eslua.core.
#include "mumps/mumps.h"
#include "bindings/actions.h"
#include "bindings/arguments.h"
#include "bindings/errors.h"
#include "bindings/families.h"

// core.probe_mumps(database): true. Raises unless a channel can be opened.
static int core_probe_mumps(lua_State *L) {
    Session *session = action_begin(L, 1);
    Error error;
    const Database *database = session_database(session, check_text(L, 1, "the database"), &error);
    if (!database || !mumps_probe(database, &error))
        raise_error(L, &error);
    lua_pushboolean(L, true);
    return 1;
}

void open_mumps(lua_State *L) {
    static const luaL_Reg core[] = {{"probe_mumps", core_probe_mumps}, {0}};
    add_core_actions(L, core);
}
