/**
 * The OpenTelemetry Transformation Language, for components.
 *
 * @example
 * const config = z.strictObject({ when: ottl.conditions("span") });
 * const matches = ottl.anyOf(config.when, "span", "ignore", context);
 * batch.filter((span) => matches(new ottl.Frame(span, batch.metadata)) === true);
 */

export { actions, compileActions } from "./actions.js";
export { MapEntries } from "./entries.js";
export { type ContextName, Frame } from "./frame.js";
export { checkGroup, contextName, contextOf, type OttlSignal, type Source, sources } from "./groups.js";
export { Pattern } from "./pattern.js";
export { checkProperties, PROPERTIES, type Properties, SELECTION, selector } from "./properties.js";
export { anyOf, type ErrorMode, eventFrames, perItem, type Reporter, type Rule, statement } from "./rules.js";
export { conditions, errorMode, regex } from "./schema.js";
