import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const folder = process.env.AGENTCOL_TRAFFIC ?? join(import.meta.dirname, "../fixtures/traffic");

const read = (file) =>
  file.endsWith(".gz") ? gunzipSync(readFileSync(join(folder, file))) : readFileSync(join(folder, file));

function load({ pb, json, pb_request_bytes }) {
  const whole = read(pb);
  let offset = 0;
  const requests = pb_request_bytes.map((length) => {
    offset += length;
    return whole.subarray(offset - length, offset);
  });
  return { whole, requests, json: json && read(json) };
}

/** What real instrumentation libraries sent, with the truth about each run. */
export const captures = JSON.parse(read("manifest.json").toString()).files.map((file) => ({
  ...file,
  name: `${file.library}/${file.scenario}`,
  traces: load(file),
  logs: file.logs && load(file.logs),
}));
