import { z } from "zod";
import { lacking, secret } from "../../../config/index.js";
import { authenticatorOf, defineExtension } from "../../component/index.js";

const rule = z
  .strictObject({
    key: z.string().min(1).toLowerCase().describe("The header to send."),
    action: z
      .enum(["insert", "update", "upsert", "delete"])
      .default("upsert")
      .describe("What to do, given the rules before."),
    value: secret.optional().describe("A fixed value."),
    from_context: z
      .string()
      .toLowerCase()
      .optional()
      .describe("An incoming header to pass on. It needs `include_metadata`."),
    default_value: secret.optional().describe("For data that came without that header."),
    from_attribute: lacking('use "from_context"'),
    value_file: lacking("write value: ${file:PATH}"),
  })
  .refine(
    ({ action, value, from_context }) => action === "delete" || (value === undefined) !== (from_context === undefined),
    'set either "value" or "from_context"',
  );

export default defineExtension({
  type: "headers_setter",
  config: z.strictObject({
    headers: z.array(rule).min(1).describe("Applied in order."),
    additional_auth: z.string().optional().describe("An authenticator whose headers come first."),
  }),
  references: ({ additional_auth: id }) => (id ? [{ section: "extensions", id, path: ["additional_auth"] }] : []),
  create({ headers: rules, additional_auth }, context) {
    const earlier = authenticatorOf(
      additional_auth ? { authenticator: additional_auth } : undefined,
      "credentials",
      context,
    );
    return {
      credentials: {
        metadataKeys: [...(earlier?.metadataKeys ?? []), ...rules.flatMap((each) => each.from_context ?? [])],
        headers(metadata) {
          const headers = new Map(Object.entries(earlier?.headers(metadata) ?? {}));
          for (const { key, action, value, from_context = "", default_value } of rules) {
            const text = value ?? (metadata?.[from_context]?.join() || default_value);
            if (action === "delete") headers.delete(key);
            else if (text !== undefined && action !== (headers.has(key) ? "insert" : "update")) headers.set(key, text);
          }
          return Object.fromEntries(headers);
        },
      },
    };
  },
});
