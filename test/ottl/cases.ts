/**
 * OTTL and what it gives on one span and one log record. The unit tests check the values, and the
 * differential test checks that the Go Collector agrees.
 */
import { logsRequest, tracesRequest } from "../support/otlp.js";

const ids = { traceId: "0af7651916cd43dd8448eb211c80319c", spanId: "b7ad6b7169203331" };
const envelope = {
  resource: { "service.name": "shop" },
  scope: { name: "lib", version: "1.2", attributes: { tier: 1 } },
};

export const ATTRIBUTES = {
  s: "Hello World",
  ru: "привет",
  n: 7,
  big: 2n ** 63n - 1n,
  f: 2.5,
  yes: true,
  none: null,
  raw: Buffer.from("hi"),
  list: ["b", "a", "c"],
  mixed: [3, 1.5, 2],
  map: { a: 1, b: { c: "<x>" } },
  json: '{"a":1,"b":[true,null,"x"],"c":{"d":1.5}}',
  url: "https://me:pw@example.com:8443/a%20b/c.txt?q=1#top",
  digits: "42",
};

export const SPAN = {
  ...ids,
  name: "GET /users/123/orders/45",
  kind: 2,
  traceState: "a=1,b=2",
  start: Date.UTC(2026, 2, 8, 14, 5, 9, 250),
  end: Date.UTC(2026, 2, 8, 14, 5, 10, 750),
  status: { code: 2, message: "boom" },
  attributes: ATTRIBUTES,
  events: [
    { name: "retry", timeUnixNano: "5", attributes: { attempt: 1 } },
    { name: "exception", timeUnixNano: "6", attributes: { "exception.message": "no" } },
  ],
  links: [ids],
};
export const spanRequest = tracesRequest([SPAN], envelope);

export const logRequest = logsRequest(
  [
    {
      ...ids,
      timeUnixNano: "1000",
      severityNumber: 17,
      severityText: "ERROR",
      body: { user: { id: 5 }, text: "bad" },
      attributes: { n: 1 },
    },
    { severityNumber: 9, severityText: "INFO", body: "password=abc next", attributes: { n: 2 } },
    { body: '{"level":"warn"}' },
  ],
  envelope,
);

/** `@name` is short for `span.attributes["name"]`. */
export const expand = (text) => text.replace(/@(\w+)/g, 'span.attributes["$1"]');

export const FAILS = undefined;

/** An expression and its value. */
export const EXPRESSIONS = [
  ["span.name", SPAN.name],
  ["span.kind", 2],
  ["span.kind.string", "Server"],
  ["span.kind.deprecated_string", "SPAN_KIND_SERVER"],
  ["span.trace_id.string", ids.traceId],
  ["span.parent_span_id.string", "0000000000000000"],
  ['span.trace_state["b"]', "2"],
  ['span.trace_state["z"]', ""],
  ["span.status.message", "boom"],
  ["span.dropped_events_count", 0],
  ["scope.version", "1.2"],
  ['instrumentation_scope.attributes["tier"]', 1],
  ["resource.attributes", { "service.name": "shop" }],
  ["resource.schema_url", ""],
  ["STATUS_CODE_ERROR", 2],
  ["@missing", null],
  ['@missing["a"]', null],
  ['@map["b"]["c"]', "<x>"],
  ['@map["z"]["c"]', null],
  ["@list[@n - 6]", "a"],
  ["@list[3]", FAILS],
  ['@s["a"]', FAILS],
  ['span.attributes[Concat(["r", "u"], "")]', "привет"],
  ['{"k": [@n, 0x01ff], "m": {"x": nil}}', { k: [7, Buffer.of(1, 255)], m: { x: null } }],
  ['"a\\tb\\"\\u00e9\\\\"', 'a\tb"é\\'],

  ["1 + @n * 2 - -3", 18],
  ["(1 + @n) / 3", 2],
  ["-@n / 2", -3],
  ["@n / 2.0", 3.5],
  ["@f * 2", 5],
  ["@big + 1", -(2n ** 63n)],
  ["@n / (@n - 7)", FAILS],
  ["@s + 1", FAILS],
  ["span.end_time_unix_nano - span.start_time_unix_nano", 1_500_000_000],

  ["Int(@digits)", 42],
  ["Int(@f)", 2],
  ["Int(@yes)", 1],
  ["Int(@s)", FAILS],
  ["Int(@missing)", null],
  ["Double(@n)", 7],
  ["Double(@digits)", 42],
  ["Double(@s)", FAILS],
  ["Bool(@n)", true],
  ["Bool(@s)", FAILS],
  ["String(@f)", "2.5"],
  ["String(Double(@n))", "7"],
  ["String(@raw)", "6869"],
  ["String(@big)", "9223372036854775807"],
  ["String(@map)", '{"a":1,"b":{"c":"\\u003cx\\u003e"}}'],
  ["String(@list)", '["b","a","c"]'],
  [
    "[IsString(@s), IsInt(@n), IsDouble(@n), IsBool(@yes), IsList(@list), IsMap(@map), IsMap(@none)]",
    [true, true, false, true, true, true, false],
  ],
  ['[IsEmpty(@missing), IsEmpty(""), IsEmpty(@list), IsEmpty(@n - 7)]', [true, true, false, true]],
  [
    "[Len(@ru), Len(@list), Len(@map), Len(span.events), Len(span.links), Len(resource.attributes)]",
    [12, 3, 2, 2, 1, 1],
  ],
  ["Len(@n)", FAILS],
  ["Log(@n - 6)", 0],
  ["Coalesce([@missing, @n, @list[9]])", 7],
  ["Keys(@map)", ["a", "b"]],
  ['Values(@map["b"])', ["<x>"]],
  ['[ContainsValue(@list, "a"), ContainsValue(@mixed, 2.0), ContainsValue(@list, 1)]', [true, true, false]],
  ['[Index(@list, "c"), Index(@ru, "и"), Index(@s, "z")]', [2, 4, -1]],
  ["Sort(@list)", ["a", "b", "c"]],
  ['Sort(@mixed, "desc")', [3, 2, 1.5]],
  ['SliceToMap(Values({"x": {"k": "a", "v": @n}}), ["k"], ["v"])', { a: 7 }],
  ["SliceToMap(@list)", { 0: "b", 1: "a", 2: "c" }],
  ["IsRootSpan()", true],
  ["[Len(UUID()), Len(UUIDv7())]", [36, 36]],

  ['Concat([@s, @n, @f, @yes, @missing], "|")', "Hello World|7|2.5|true|<nil>"],
  ['Concat(@list, "")', "bac"],
  ['Concat(@missing, "")', ""],
  ["String(1.0e-7)", "1e-07"],
  [
    'Format("%s has %03d, %.2f%% %v %x %q|%-4d|%+d", [@s, @n, @f, @yes, @s, @digits, @n, @n])',
    'Hello World has 007, 2.50% true 48656c6c6f20576f726c64 "42"|7   |+7',
  ],
  ['Split(span.name, "/")[2]', "123"],
  ['Split(@ru, "")', [..."привет"]],
  ["Substring(@s, 6, 5)", "World"],
  ["Substring(@ru, 1, 6, true)", "ри"],
  ["Substring(@s, 6, 50)", FAILS],
  [
    '[Trim("  a b "), Trim(@s, "Hdl"), TrimPrefix(@s, "Hello "), TrimSuffix(@s, "ld"), Trim("   ")]',
    ["a b", "ello Wor", "World", "Hello Wor", ""],
  ],
  ['[HasPrefix(@s, "He"), HasSuffix(@s, "He")]', [true, false]],
  ['HasPrefix(@missing, "a")', FAILS],
  ['[ToUpperCase(@ru), ToLowerCase(@s), ConvertCase(@s, "snake")]', ["ПРИВЕТ", "hello world", "hello_world"]],
  [
    '[ToSnakeCase("parseHTTPBody2x.v-1"), ToCamelCase("gen_ai.tool2name HTTP")]',
    ["parse_http_body_2_x_v_1", "GenAiTool2NameHttp"],
  ],
  [
    '[IsMatch(@s, "(?i)^hello"), IsMatch(@n, "^7$"), IsMatch(@missing, ".*"), IsMatch(@ru, "^\\\\p{Cyrillic}{6}$")]',
    [true, true, false, true],
  ],
  ['ExtractPatterns(span.name, "/users/(?P<user>\\\\d+)(?P<no>x)?")', { user: "123", no: "" }],
  ['ExtractPatterns(@s, "(?P<n>\\\\d)")', {}],
  ["MD5(@digits)", "a1d0c6e83f027327d8461063f4ac58a6"],
  ["SHA1(@digits)", "92cfceb39d57d914ed8b14d0e37643de0797ae56"],
  ["SHA256(@digits)", "73475cb40a568e8da8a045ced110137e159f890ac4da883b6b17dc651b3a8049"],
  ["Len(SHA512(@digits))", 128],
  ['FNV("a")', -5808556873153909620n],
  ["[Hex(@n), Hex(@f), Hex(@digits), Hex(@yes)]", ["0000000000000007", "4004000000000000", "3432", "01"]],
  ['[Base64Encode("?>?>"), Base64Encode("?>?>", "base64-raw-url")]', ["Pz4/Pg==", "Pz4_Pg"]],
  ['[Decode("aGk=", "base64"), Decode(@raw, "utf-8")]', ["hi", "hi"]],
  ['Decode(@s, "base64")', FAILS],
  ['[IsValidLuhn("4111 1111 1111 1111"), IsValidLuhn(@n)]', [true, false]],
  [
    '[IsInCIDR("10.1.2.3", ["10.0.0.0/8"]), IsInCIDR("::1", ["10.0.0.0/8"]), IsInCIDR(@s, ["::/0"])]',
    [true, false, false],
  ],

  ["ParseJSON(@json)", { a: 1, b: [true, null, "x"], c: { d: 1.5 } }],
  ['IsDouble(ParseJSON(@json)["a"])', true],
  ['ParseJSON(@json)["z"]', FAILS],
  ["ParseJSON(@digits)", FAILS],
  ['[ParseInt(@digits, 16), ParseInt("-0x1f", 0), ParseInt("017", 0)]', [66, -31, 15]],
  ["ParseInt(@s, 10)", FAILS],
  ['ParseKeyValue("a=1  b=\\"x y\\" c=d=e")', { a: "1", b: "x y", c: "d=e" }],
  ['ParseKeyValue("a:1;b:2", pair_delimiter = ";", delimiter = ":")', { a: "1", b: "2" }],
  ['ToKeyValueString({"b": @s, "a": @n}, sort_output = true)', 'a=7 b="Hello World"'],
  [
    '[URL(@url)["url.domain"], String(URL(@url)["url.port"]), URL(@url)["url.path"], URL(@url)["url.query"]]',
    ["example.com", "8443", "/a b/c.txt", "q=1"],
  ],

  ["[Seconds(span.end_time - span.start_time), Milliseconds(span.end_time - span.start_time)]", [1.5, 1500]],
  [
    '[Minutes(Duration("1h30m")), Hours(Duration("-90m")), Microseconds(Duration("1.5ms")), Nanoseconds(Duration("7ns"))]',
    [90, -1.5, 1500, 7],
  ],
  ["[Year(span.start_time), Month(span.start_time), Day(span.start_time), Weekday(span.start_time)]", [2026, 3, 8, 0]],
  [
    "[Hour(span.start_time), Minute(span.start_time), Second(span.start_time), Nanosecond(span.start_time)]",
    [14, 5, 9, 250_000_000],
  ],
  ['UnixMilli(span.start_time + Duration("1s"))', SPAN.start + 1000],
  ['UnixSeconds(TruncateTime(span.start_time, Duration("1h")))', Date.UTC(2026, 2, 8, 14) / 1000],
  ["[UnixMicro(Unix(@n, 5000)), UnixNano(Unix(@n))]", [7_000_005, 7e9]],
  [
    'FormatTime(span.start_time, "%Y-%m-%dT%H:%M:%S.%L %a %b %e %I%p %y %Z")',
    "2026-03-08T14:05:09.25 Sun Mar  8 02PM 26 UTC",
  ],
  ['FormatTime(span.start_time, "%F %T.%f %A %B %z %j")', "2026-03-08 14:05:09.25 Sunday March Z +00:00"],
  ['UnixMilli(Time("2026-03-08T14:05:09.25+0200", "%Y-%m-%dT%H:%M:%S.%f%z"))', SPAN.start - 7_200_000],
  [
    'UnixSeconds(Time("04 Jul 2026 01:00 PM", "%d %b %Y %I:%M %p", "America/New_York"))',
    Date.UTC(2026, 6, 4, 17) / 1000,
  ],
  ['FormatTime(Time("2026-03-08 14:05:09 -0330", "%F %T.%L %z"), "%T.%L%j")', "14:05:09-03:30"],
  ['Time(@s, "%F")', FAILS],
].map(([text, value]) => [expand(text), value]);

/** A condition and whether it holds. */
export const CONDITIONS = [
  ['@s == "Hello World" and @n != 8', true],
  ["@n == 7.0", true],
  ['@n == "7"', false],
  ['@n != "7"', true],
  ['@n < "8" or @n >= "8"', false],
  ["@f > 2 and @f <= 2.5", true],
  ["@big > 9223372036854775806", true],
  ['@s < "a" and @ru > @s', true],
  ["@missing == nil and @none == nil and nil != @s", true],
  ["@missing > 1 or @missing < 1", false],
  ["@missing >= nil", true],
  ["@yes == true and false < true", true],
  ["@raw == 0x6869", true],
  ['@list == ["b", "a", "c"]', true],
  ['@map["b"] == {"c": "<x>"}', true],
  ["@mixed == [3.0, 1.5, 2]", false],
  ["true or false and false", true],
  ["(true or false) and false", false],
  ['not IsMatch(@s, "x") and not (@n == 1)', true],
  ["(@n + 1) * 2 == 16", true],
  ["span.kind == SPAN_KIND_SERVER and span.status.code == STATUS_CODE_ERROR", true],
  ['span.end_time - span.start_time > Duration("1s")', true],
  ['span.start_time > Time("2020-01-01", "%F") and Now() > Unix(0)', true],
  [`span.trace_id == TraceID(0x${ids.traceId}) and span.span_id == SpanID("${ids.spanId}")`, true],
  ["span.parent_span_id == SpanID(0x0000000000000000)", true],
  ['not HasPrefix(@missing, "a")', false],
].map(([text, holds]) => [expand(text), holds]);

/** Statements, and the attributes that differ after them. `undefined` is an attribute that is gone. */
export const EDITS = [
  [['set(@x["a"][1]["b"], @n)'], { x: { a: [null, { b: 7 }] } }],
  [
    ['set(@map["b"]["d"], 1.0)', "set(@list[0], nil)"],
    { map: { a: 1, b: { c: "<x>", d: 1 } }, list: [null, "a", "c"] },
  ],
  [
    ['set(span.cache["j"], ParseJSON(@json))', 'set(@x, span.cache["j"]["c"])', 'set(span.cache["j"]["c"]["d"], 0)'],
    { x: { d: 1.5 } },
  ],
  [
    ['append(@list, "d")', "append(@n, values = [8, 9])", "append(@x, 1)"],
    { list: ["b", "a", "c", "d"], n: [7, 8, 9], x: [1] },
  ],
  [["delete_index(@list, 1)", "delete_index(@mixed, 0, 2)"], { list: ["b", "c"], mixed: [2] }],
  [["clear(@s)", "clear(@list)", "clear(@f)"], { s: "", list: [], f: 0 }],
  [['delete_key(span.attributes, "s")', 'delete_key(@map, "b")'], { s: undefined, map: { a: 1 } }],
  [['delete_matching_keys(span.attributes, "^r")'], { ru: undefined, raw: undefined }],
  [['keep_keys(@map, ["a", "z"])'], { map: { a: 1 } }],
  [['keep_matching_keys(@map, "b")'], { map: { b: { c: "<x>" } } }],
  [['limit(@map, 1, ["b"])'], { map: { b: { c: "<x>" } } }],
  [["limit(span.attributes, 12, [])"], { url: undefined, digits: undefined }],
  [['merge_maps(span.attributes, {"s": 1, "x": 2}, "insert")'], { x: 2 }],
  [['merge_maps(span.attributes, {"s": 1, "x": 2}, "update")'], { s: 1 }],
  [['merge_maps(@map, resource.attributes, "upsert")'], { map: { ...ATTRIBUTES.map, "service.name": "shop" } }],
  [
    ["set(@x, ParseJSON(@json))", 'flatten(@x, "p")'],
    { x: { "p.a": 1, "p.b.0": true, "p.b.1": null, "p.b.2": "x", "p.c.d": 1.5 } },
  ],
  [
    ['set(@x, {"a": {"b": {"c": 1}}, "l": [1, 2]})', "flatten(@x, depth = 1, resolve_conflicts = true)"],
    { x: { "a.b": { c: 1 }, l: 1, "l.0": 2 } },
  ],
  [
    ['set(@x, {"m": @map, "r": @raw, "f": @f, "e": nil})', "stringify_all(@x)"],
    { x: { m: '{"a":1,"b":{"c":"<x>"}}', r: "aGk=", f: "2.5", e: "" } },
  ],
  [["truncate_all(span.attributes, 5)"], { s: "Hello", ru: "пр", json: '{"a":', url: "https" }],
  [
    ['truncate_all(span.attributes, 11, truncation_marker = "…")'],
    { ru: "прив…", json: '{"a":1,"…', url: "https://…" },
  ],
  [
    ['replace_match(@s, "H?llo *", "x")', 'replace_match(@ru, "{a,b}*", "y")', 'replace_match(@n, "*", "z")'],
    { s: "x" },
  ],
  [
    ['replace_all_matches(span.attributes, "[0-9][!a]", "n", MD5, "<%s>")'],
    { digits: "<7b8b965ad4bca0e41ab51de7b31363a1>" },
  ],
  [['replace_pattern(@s, "(?P<a>\\\\w+) (\\\\w+)", "$2 ${a}! $1x$$")'], { s: "World Hello! $" }],
  [
    ['replace_pattern(@ru, "и*", "-")', 'replace_pattern(@s, "^.|\\\\bo", "_")'],
    { ru: "-п-р-в-е-т-", s: "_ello World" },
  ],
  [
    ['replace_pattern(@s, "o (W)", "$1", ToLowerCase, "[%s]")', 'replace_pattern(@missing, "a", "b")'],
    { s: "Hell[w]orld" },
  ],
  [
    ['replace_all_patterns(span.attributes, "key", "^(s|n)$", "my.$1")'],
    { s: undefined, n: undefined, "my.s": "Hello World", "my.n": 7 },
  ],
  [['replace_all_patterns(span.attributes, "value", "//[^/]*/.*|4", "#")'], { url: "https:#", digits: "#2" }],
];

/** A config is read with `$$` as `$`. */
export const escaped = (statement) => expand(statement).replaceAll("$", "$$$$");
