export { ConfigDocument } from "./document.js";
export { ConfigError, formatProblem, type Path, type Problem, suggest } from "./problems.js";
export { readText } from "./read-text.js";
export { fileOf, readSource, type Source, sourceOfSetting } from "./sources.js";
export type { Environment } from "./substitute.js";
export type { Tree } from "./tree.js";
export * from "./values.js";
