-- What Lua programs do: calls, objects, tables, strings, patterns, sorting, arithmetic, compiling and garbage.
-- No errors or coroutines, which need the longjmp that the peer lacks. Results don't depend on hash order.
local seed = 12345
local function random(n)
  seed = (seed * 1103515245 + 12345) & 0x7fffffff
  return (seed >> 8) % n + 1
end

local function calls()
  local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
  local function counter(step)
    local total = 0
    return function(...) total = total + step * select("#", ...); return total end
  end
  local total = fib(26)
  for i = 1, 20000 do
    local count = counter(i)
    total = total + count(1, 2) + count(table.unpack({ i, i, i }))
  end
  return total
end

local function objects()
  local Vector = {}
  Vector.__index = Vector
  local function new(x, y) return setmetatable({ x = x, y = y }, Vector) end
  Vector.__add = function(a, b) return new(a.x + b.x, a.y + b.y) end
  function Vector:scaled(k) return new(self.x * k, self.y * k) end
  function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end
  local position, velocity = new(1.0, 0.0), new(0.0, 1.1)
  for _ = 1, 12000 do
    local r = position:length()
    velocity = velocity + position:scaled(-0.001 / (r * r * r))
    position = position + velocity:scaled(0.001)
  end
  return ("%.9f %.9f"):format(position.x, position.y)
end

local function trees()
  local function grow(depth) return depth == 0 and {} or { grow(depth - 1), grow(depth - 1) } end
  local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end
  local kept, total = grow(12), 0
  for _ = 1, 60 do total = total + size(grow(9)) end
  return total + size(kept)
end

local function arrays()
  local composite, primes = {}, 0
  for i = 1, 150000 do composite[i] = false end
  for i = 2, #composite do
    if not composite[i] then
      primes = primes + 1
      for j = i * i, #composite, i do composite[j] = true end
    end
  end
  local n, a, trace = 70, {}, 0.0
  for i = 1, n do
    a[i] = {}
    for j = 1, n do a[i][j] = (i - j) / (i + j) end
  end
  for i = 1, n do
    for j = 1, n do
      local row, sum = a[i], 0.0
      for k = 1, n do sum = sum + row[k] * a[k][j] end
      trace = trace + sum
    end
  end
  return primes .. ("%.6f"):format(trace)
end

local function words()
  local syllables, parts, counts, distinct = { "ka", "lo", "mi", "ren", "tu", "vas", "e", "shi", "or" }, {}, {}, {}
  for i = 1, 20000 do
    local word = ""
    for _ = 1, random(4) do word = word .. syllables[random(#syllables)] end
    parts[i] = i % 11 == 0 and word .. "." or word
  end
  local text = table.concat(parts, " "):gsub("%. (%l)", function(letter) return ". " .. letter:upper() end)
  for word in text:gmatch("%a+") do counts[word:lower()] = (counts[word:lower()] or 0) + 1 end
  for word in pairs(counts) do distinct[#distinct + 1] = word end
  table.sort(distinct, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
  return #text .. table.concat(distinct, ",", 1, 20)
end

local function serialising()
  local function write(value)
    if type(value) ~= "table" then return ("%q"):format(value) end
    local fields = {}
    for key, item in pairs(value) do table.insert(fields, "[" .. write(key) .. "]=" .. write(item)) end
    table.sort(fields)
    return "{" .. table.concat(fields, ",") .. "}"
  end
  local records, total = {}, 0
  for i = 1, 1200 do records[i] = { id = i, name = "item " .. random(9999), tags = { i % 7, i % 3 == 0 }, price = random(999) } end
  local source = "return " .. write(records)
  for _ = 1, 3 do
    for _, record in ipairs(load(source)()) do total = total + record.price + tonumber(record.name:match("%d+")) end
  end
  return #source + total
end

local function paths()
  local width, cost, distance, heap = 90, {}, { 0 }, { 1 }
  for cell = 1, width * width do cost[cell] = random(9) end
  local function push(entry)
    local i = #heap + 1
    while i > 1 and heap[i // 2] > entry do heap[i], i = heap[i // 2], i // 2 end
    heap[i] = entry
  end
  local function pop()
    local top, last, i = heap[1], table.remove(heap), 1
    while 2 * i <= #heap do
      local child = 2 * i < #heap and heap[2 * i + 1] < heap[2 * i] and 2 * i + 1 or 2 * i
      if heap[child] >= last then break end
      heap[i], i = heap[child], child
    end
    if #heap > 0 then heap[i] = last end
    return top >> 16, top & 0xffff
  end
  local steps = { 1, -1, width, -width }
  while #heap > 0 do
    local so_far, cell = pop()
    for _, step in ipairs(steps) do
      local to = cell + step
      if cost[to] and so_far + cost[to] < (distance[to] or math.huge) then
        distance[to] = so_far + cost[to]
        push(distance[to] << 16 | to)
      end
    end
  end
  return distance[width * width // 2]
end

return table.concat({ calls(), objects(), trees(), arrays(), words(), serialising(), paths() }, "\n")
