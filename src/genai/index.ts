export { VOCABULARIES, type Vocabulary } from "./names.js";
export { stepOf } from "./reading.js";
export * from "./step.js";
export { type TranslateOptions, translate } from "./translate.js";
