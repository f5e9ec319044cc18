#include "bindings/parcels.h"

#include "bindings/owners.h"
#include "bindings/trees.h"

static void let_go(void *owner) {
    g_clear_pointer((Parcel **)owner, parcel_unref);
}

Parcel **push_parcel_owner(lua_State *L) {
    static const OwnerType type = {"parcel", sizeof(Parcel *), .release = let_go};
    return push_local_owner(L, &type);
}

Parcel *check_parcel(lua_State *L, int first) {
    int count = MAX(lua_gettop(L) - first + 1, 0);
    Parcel **owner = push_parcel_owner(L);
    *owner = parcel_new();
    fill_parcel(L, first, count, *owner);
    return *owner;
}

int push_parcel(lua_State *L, const Parcel *parcel) {
    size_t count = parcel_count(parcel);
    for (size_t i = 0; i < count; i++)
        push_exact_tree(L, &parcel->values.items[i], parcel);
    return (int)count;
}
