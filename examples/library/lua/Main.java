import demo.Lua;
import ferry.runtime.Sandbox;
import java.math.BigInteger;
import java.time.Duration;

/** Runs a Lua script for at most ten seconds, and gives it a function that is written in Java. */
public final class Main {
  public static void main(String[] args) {
    try (var lua = Lua.create(new Sandbox().output(System.out).timeLimit(Duration.ofSeconds(10)))) {
      Lua.LuaState state = lua.luaL_newstate();
      lua.luaL_openlibs(state);
      lua.lua_pushcclosure(
          state,
          caller -> {
            // A bad argument makes Lua jump from this call, through Java, to the script's pcall.
            BigInteger base = BigInteger.valueOf(lua.luaL_checkinteger(caller, 1));
            lua.lua_pushstring(caller, base.pow((int) lua.luaL_checkinteger(caller, 2)).toString());
            return 1;
          },
          0);
      lua.lua_setglobal(state, "power");
      if (lua.luaL_loadstring(state, args[0]) != Lua.LUA_OK
          || lua.lua_pcallk(state, 0, 0, 0) != Lua.LUA_OK) {
        throw new IllegalArgumentException(lua.lua_tolstring(state, -1));
      }
      lua.lua_close(state);
    }
  }
}
