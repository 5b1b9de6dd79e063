// Runs the input as a Lua chunk in a new state, and sums the string that it returns.
#include "harness.h"

#include <lauxlib.h>
#include <lualib.h>

uint32_t bench_job(const unsigned char *input, size_t size) {
    // Not io and os, which need more than WASI has.
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},
        {LUA_TABLIBNAME, luaopen_table},
        {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math},
    };
    lua_State *state = luaL_newstate();
    bench_require(state != NULL, "start");
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(state, libraries[i].name, libraries[i].func, 1);
    }
    int failed = luaL_loadbuffer(state, (const char *)input, size, "=input") || lua_pcall(state, 0, 1, 0);
    size_t length = 0;
    const char *result = luaL_tolstring(state, -1, &length);
    bench_require(!failed, result);
    uint32_t sum = bench_checksum(0, result, length);
    lua_close(state);
    return sum;
}
