/** The updates of `SharedState` that must be atomic. Each touches one key, so each also runs on Redis Cluster. */
export const SCRIPTS = {
  /** Arguments: ttl, value. */
  claim: `
    local held = redis.call("GET", KEYS[1])
    if held then return held end
    redis.call("SET", KEYS[1], ARGV[2], "PX", ARGV[1])
    return ARGV[2]`,

  /** Arguments: ttl, member, amounts. A hash holds each member's amounts and their sums, as numbers apart by spaces. */
  tally: `
    local function read(field)
      local numbers = {}
      for word in string.gmatch(redis.call("HGET", KEYS[1], field) or "", "%S+") do
        numbers[#numbers + 1] = tonumber(word)
      end
      return numbers
    end
    local function write(field, numbers)
      for index, number in ipairs(numbers) do numbers[index] = string.format("%.17g", number) end
      redis.call("HSET", KEYS[1], field, table.concat(numbers, " "))
    end
    local member = ":" .. ARGV[2]
    local greatest, sums = read(member), read("sums")
    for index = 1, #ARGV - 2 do
      local growth = math.max(0, tonumber(ARGV[index + 2]) - (greatest[index] or 0))
      greatest[index] = (greatest[index] or 0) + growth
      sums[index] = (sums[index] or 0) + growth
    end
    write(member, greatest)
    write("sums", sums)
    redis.call("PEXPIRE", KEYS[1], ARGV[1])
    return sums`,

  /** Arguments: ttl, member, value, size. A list holds each member's digest, followed by its value. */
  sample: `
    local member = redis.sha1hex(ARGV[2])
    local known = false
    for index, entry in ipairs(redis.call("LRANGE", KEYS[1], 0, -1)) do
      if string.sub(entry, 1, #member) == member then
        redis.call("LSET", KEYS[1], index - 1, member .. ARGV[3])
        known = true
      end
    end
    if not known then redis.call("RPUSH", KEYS[1], member .. ARGV[3]) end
    redis.call("LTRIM", KEYS[1], -tonumber(ARGV[4]), -1)
    redis.call("PEXPIRE", KEYS[1], ARGV[1])
    local values = redis.call("LRANGE", KEYS[1], 0, -1)
    for index, entry in ipairs(values) do values[index] = string.sub(entry, #member + 1) end
    return values`,
};

type Script<Reply> = (key: string, ttl: number, ...rest: (string | number)[]) => Promise<Reply>;

/** The methods that a client gains from the scripts. */
export interface Scripts {
  readonly claim: Script<string>;
  readonly tally: Script<string[]>;
  readonly sample: Script<string[]>;
}
