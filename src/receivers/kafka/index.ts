import { defineReceiver } from "../../component/index.js";
import { config } from "./config.js";
import { Consumer } from "./consumer.js";

export default defineReceiver({ type: "kafka", config, create: (config, context) => new Consumer(config, context) });
