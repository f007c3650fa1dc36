import { destination, type Logger, pino } from "pino";
import type { ServiceSettings } from "./settings.js";

export function createLogger({ telemetry }: ServiceSettings): Logger {
  const options = {
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level: string) => ({ level }) },
  };
  return pino({ ...options, level: telemetry.logs.level }, destination({ fd: 2, sync: true }));
}
