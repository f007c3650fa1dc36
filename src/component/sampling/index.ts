export * from "./threshold.js";
export * from "./trace-state.js";
