import { suggest } from "../../../config/index.js";
import { OttlError } from "../errors.js";
import { DATA_CONVERTERS } from "./data.js";
import type { Definition, Library } from "./define.js";
import { EDITORS } from "./editors.js";
import { PARSERS } from "./parsers.js";
import { TEXT_CONVERTERS } from "./text.js";
import { TIME_CONVERTERS } from "./time.js";

export const FUNCTIONS = {
  editor: EDITORS,
  converter: { ...DATA_CONVERTERS, ...TEXT_CONVERTERS, ...PARSERS, ...TIME_CONVERTERS },
} satisfies Record<string, Library>;

/** Functions of the Go Collector that we lack. */
const UNSUPPORTED =
  /XML$|^(CommunityID|ExtractGrokPatterns|Murmur3Hash(128)?|ParseCSV|ParseSeverity|ProfileID|ToValidUTF8|UserAgent|XXH(3|128)|set_semconv_span_name)$/;

export function findFunction(kind: keyof typeof FUNCTIONS, name: string): Definition {
  const library: Library = FUNCTIONS[kind];
  if (Object.hasOwn(library, name)) return library[name] as Definition;
  if (UNSUPPORTED.test(name)) throw new OttlError(`the function ${name} is not supported`);
  if (Object.hasOwn(EDITORS, name)) throw new OttlError(`${name} is an editor, which can only start a statement`);
  if (Object.hasOwn(FUNCTIONS.converter, name))
    throw new OttlError(`${name} only returns a value; use it within an editor, such as set`);
  throw new OttlError(`unknown ${kind} ${name}; ${suggest(name, Object.keys(library).sort())}`);
}
