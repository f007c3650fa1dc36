/** The API for components. Those in `processors/` use nothing else, exactly as a plugin does. */
export { z } from "zod";
export { readText, suggest } from "../config/index.js";
export * from "../config/values.js";
export * from "./component/index.js";
export * from "./genai/index.js";
export * from "./otlp/index.js";
export * as ottl from "./ottl/index.js";
