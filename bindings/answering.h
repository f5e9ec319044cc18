// Runs the function of a `lua` procedure.
#pragma once

#include "bindings/host.h"
#include "requests/request.h"

// The request that this state is answering, or NULL.
Request *request_at_hand(lua_State *L);

// An Asker's `run_here`, whose state is a lua_State in an action. It cannot raise.
bool answer_here(Work *work, void *state, Error *error);
