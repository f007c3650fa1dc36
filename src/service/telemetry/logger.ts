import { type DestinationStream, destination, type Logger, pino } from "pino";
import type { TelemetryConfig } from "./config.js";

const DESCRIPTORS: Readonly<Record<string, number>> = { stdout: 1, stderr: 2 };

export function createLogger({ logs }: TelemetryConfig): Logger {
  const outputs = logs.output_paths.map((path) =>
    destination({ dest: DESCRIPTORS[path] ?? path, sync: true, mkdir: true }),
  );
  const readable = (logs.encoding ?? (process.stderr.isTTY ? "console" : "json")) === "console";
  const stream: DestinationStream = {
    write(json) {
      const line = readable ? toConsoleLine(json) : json;
      for (const output of outputs) output.write(line);
    },
  };
  const formatters = { level: (level: string) => ({ level }) };
  return pino(
    { base: logs.initial_fields, timestamp: pino.stdTimeFunctions.isoTime, formatters, level: logs.level },
    stream,
  );
}

/** Fields stay JSON, so that no value can start a line of its own. */
function toConsoleLine(json: string): string {
  const { time, level, msg, ...fields } = JSON.parse(json) as Record<string, unknown>;
  const rest = Object.keys(fields).length > 0 ? `\t${JSON.stringify(fields)}` : "";
  return `${time}\t${level}\t${msg}${rest}\n`;
}
