import {
  type Batch,
  CONTENT_TOPICS,
  type ContentEditor,
  defineProcessor,
  editContent,
  HIDDEN,
  type Processor,
  topics,
} from "agentcol";
import { type Config, config } from "./config.js";
import { Offloader } from "./offloader.js";
import { folderStore, s3Store } from "./stores.js";

export default defineProcessor({
  type: "content",
  config,
  async create(config, context) {
    if (config.mode === "keep") return {};
    if (config.mode === "drop") {
      const editor = dropping(config);
      return forContent((batch) => {
        for (const item of batch) editContent(item, editor);
        return batch;
      });
    }
    const store = await (config.s3 ? s3Store(config.s3) : folderStore(config.directory ?? "./agentcol-content"));
    const offloader = new Offloader(store, config.min_bytes ?? 0, context);
    return forContent((batch) => offloader.process(batch));
  },
});

type Handler = <S extends "traces" | "logs">(batch: Batch<S>) => Batch<S> | Promise<Batch<S>>;

const forContent = (handler: Handler): Processor => ({ traces: handler, logs: handler });

/** With no switch on, all is hidden but what is switched off. Otherwise just what is switched on is. */
function dropping(config: Config): ContentEditor {
  const setTo = (state: boolean) => topics(...CONTENT_TOPICS.filter((topic) => config[`hide_${topic}`] === state));
  const [hidden, spared] = [setTo(true), setTo(false)];
  return {
    wants: ({ is, mayHold }) => (hidden ? ((is | mayHold) & hidden) !== 0 : (is & spared) === 0),
    replace: () => HIDDEN,
  };
}
