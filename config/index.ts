export { ConfigDocument } from "./document.js";
export { ConfigError, formatProblem, type Path, type Problem, suggest } from "./problems.js";
export type { Environment } from "./substitute.js";
export { type Address, address, duration, headers, httpUrl, oneOrMany, secret } from "./values.js";
