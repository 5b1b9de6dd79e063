-- A tour of Lua whose output doesn't depend on addresses, hash order, the clock or the word size.
print(#arg, ...)

print(math.maxinteger + 1 == math.mininteger, 7 // -2, -7 % 3, 7.5 // 2, 2 ^ 53, 1 << 62, -1 >> 1, 5 / 0, 10 // 0.0)
print(math.mininteger // -1, math.ult(1, -1), math.tointeger(2 ^ 40), 0x7fffffffffffffff * 3, 1e15 // 1, 3 | 4.0)
for _, x in ipairs({ 0.1, -2.5, 1e-310, 123456.789, 1e100 }) do
  print(("%g %.17g %a %10.3f %q"):format(x, x, x, x % 1000, x), math.floor(x), math.sqrt(math.abs(x)))
  print(("%.12g %.12g %.12g %.12g"):format(math.sin(x), math.exp(-math.abs(x)), math.log(math.abs(x)), math.atan(x, 2)))
end
math.randomseed(42)
print(math.random(1000000), math.random(), tonumber("0x1p-3"), tonumber("zz", 36), tonumber("1e"))

-- Errors and yields leave C frames through longjmp.
print(pcall(error, "plain"))
print(select(2, pcall(function() return 1 // 0 end)))
print(select(2, pcall(string.rep)))
print(xpcall(function() local t = nil; return t.field end, function(message) return "handled: " .. message end))
print(load("return 1 +"))
local function forever(n) return 1 + forever(n + 1) end
print(select(2, pcall(forever, 1)):match("stack overflow"))
local function through_c(n) return (("x"):gsub(".", function() return through_c(n + 1) end)) end
print(select(2, pcall(through_c, 1)):match("stack overflow"))

local function permutations(items, n)
  if n <= 1 then return coroutine.yield(items) end
  for i = 1, n do
    items[n], items[i] = items[i], items[n]
    assert(pcall(permutations, items, n - 1))
    items[n], items[i] = items[i], items[n]
  end
end
local count, last = 0, nil
for items in coroutine.wrap(function() permutations({ 1, 2, 3, 4, 5, 6, 7, 8 }, 8) end) do
  count, last = count + 1, table.concat(items)
end
print(count, last)

do
  local guard <close> = setmetatable({}, { __close = function() print("closed") end })
  setmetatable({}, { __gc = function() print("collected") end })
end
collectgarbage()

local words = {}
for i = 1, 50000 do words[i] = ("%x-%s"):format(i * 2654435761 % 1000003, ("ab"):rep(i % 4)) end
table.sort(words)
local text = table.concat(words, " ")
print(#text, words[1], words[25000], text:find("fff", 1, true), select(2, text:gsub("%f[%w]%d+%-", "%0")))
print(string.unpack("<i8 d s2 z", string.pack("<i8 d s2 z", -2, math.pi, "sized", "ended")))
print(utf8.char(72, 228, 8364, 128512), utf8.len("häßlich"), ("MiXed"):upper():reverse())
print(load(string.dump(function(a, b) return a * b + 0.5 end, true))(6, 7))
print(os.date("!%Y-%m-%d %H:%M:%S %A", 1234567890))

local file = assert(io.open("draft.txt", "w+b"))
assert(file:write(text, "\n", 12.5, " ", 0x10, "\n\0\255"))
print(file:seek("set", #text), file:read("l", "n", "n"))
print(file:seek("end"), file:close(), os.rename("draft.txt", "words.txt"))
print(io.open("draft.txt"))
print(os.remove("missing.txt"))
