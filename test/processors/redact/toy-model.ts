/** A real ONNX token classifier that only looks each word up in a table, so that tests need no download. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs/minimal.js";
import { scratchFolder } from "../../support/binary.js";

const LABELS = ["O", "B-PER", "E-PER", "S-LOC", "S-ORG"];
const WORDS = {
  "[UNK]": "O",
  "[CLS]": "O",
  "[SEP]": "O",
  Harriet: "B-PER",
  Quill: "E-PER",
  "##feather": "O",
  Leeds: "S-LOC",
  Acme: "S-ORG",
};
/** Its id is past the table's end, which makes inference fail. */
export const POISON = "Poison";

/** A protobuf message from `[field number, value]` pairs. */
function message(...fields) {
  const writer = protobuf.Writer.create();
  for (const [number, value] of fields) {
    if (typeof value === "number") writer.uint32(number << 3).int64(value);
    else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
  }
  return writer.finish();
}

export function toyModelFiles() {
  const table = Float32Array.from(
    Object.values(WORDS).flatMap((own) => LABELS.map((label) => (label === own ? 9 : 0))),
  );
  const tensor = (name, type, ...dims) =>
    message(
      [1, name],
      [2, message([1, message([1, type], [2, message(...dims.map((dim) => [1, message([2, dim])]))])])],
    );
  const graph = message(
    [1, message([1, "table"], [1, "input_ids"], [2, "logits"], [4, "Gather"])],
    [2, "toy"],
    [5, message([1, Object.keys(WORDS).length], [1, LABELS.length], [2, 1], [8, "table"], [9, table.buffer])],
    [11, tensor("input_ids", 7, "batch", "sequence")],
    [12, tensor("logits", 1, "batch", "sequence", "labels")],
  );
  const vocab = Object.fromEntries([...Object.keys(WORDS), POISON].map((word, id) => [word, id]));
  return {
    "model.onnx": Buffer.from(message([1, 8], [7, graph], [8, message([2, 13])])),
    "config.json": JSON.stringify({ id2label: { ...LABELS }, max_position_embeddings: 36 }),
    "tokenizer.json": JSON.stringify({
      version: "1.0",
      pre_tokenizer: { type: "BertPreTokenizer" },
      post_processor: { type: "BertProcessing", cls: ["[CLS]", 1], sep: ["[SEP]", 2] },
      model: {
        type: "WordPiece",
        vocab,
        unk_token: "[UNK]",
        continuing_subword_prefix: "##",
        max_input_chars_per_word: 99,
      },
    }),
  };
}

export function folderWith(files = {}) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
