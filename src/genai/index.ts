export { type ContentEditor, editContent } from "./content/edit.js";
export { CONTENT_TOPICS, type ContentTopic, topics } from "./content/places.js";
export { setCost } from "./cost.js";
export { BoundedLabel } from "./labels.js";
export { type ModelCall, ModelCalls } from "./model-calls.js";
export { VOCABULARIES, type Vocabulary } from "./names.js";
export { stepOf } from "./reading.js";
export * from "./step.js";
export { type TranslateOptions, translate } from "./translate.js";
