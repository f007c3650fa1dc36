export { stepOf } from "./reading.js";
export * from "./step.js";
export { translate, VOCABULARIES, type Vocabulary } from "./translate.js";
