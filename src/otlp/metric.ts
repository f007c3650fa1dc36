import { Item } from "./envelope.js";
import { type MessageType, TYPES } from "./schema.js";
import { asText } from "./view.js";

/** A metric's data points stay bytes. */
export class Metric extends Item {
  protected get type(): MessageType {
    return TYPES.Metric;
  }

  get name(): string {
    return this.read(1, "", asText);
  }
}
