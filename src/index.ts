/** The API for components. Those in `processors/` use only this and `agentcol/ottl`, exactly as a plugin does. */
export { z } from "zod";
export { readText, suggest } from "../config/index.js";
export * from "../config/values.js";
export * from "./component/index.js";
export * from "./genai/index.js";
export * from "./otlp/index.js";
