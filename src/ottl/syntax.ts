import type { Value } from "../otlp/index.js";
import { OttlError } from "./errors.js";
import { type Token, tokenize, unquote } from "./tokens.js";
import { double, int } from "./values.js";

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="] as const;
export type Comparison = (typeof COMPARISONS)[number];
export type Arithmetic = "+" | "-" | "*" | "/";

export interface Call {
  readonly type: "call";
  readonly name: string;
  readonly args: readonly { readonly name: string | undefined; readonly value: Node }[];
  readonly keys: readonly Node[];
}

export type Node =
  | Call
  | { readonly type: "literal"; readonly value: Value }
  /** An enum, or a converter passed by name. */
  | { readonly type: "symbol"; readonly name: string }
  | { readonly type: "path"; readonly name: string; readonly keys: readonly Node[] }
  | { readonly type: "list"; readonly elements: readonly Node[] }
  | { readonly type: "map"; readonly entries: readonly (readonly [string, Node])[] }
  | { readonly type: "not"; readonly operand: Node }
  | Binary<"logic", "and" | "or">
  | Binary<"comparison", Comparison>
  | Binary<"arithmetic", Arithmetic>;

interface Binary<Type, Operator> {
  readonly type: Type;
  readonly operator: Operator;
  readonly left: Node;
  readonly right: Node;
}

export interface StatementSyntax {
  readonly editor: Call;
  readonly where: Node | undefined;
}

export function parseCondition(source: string): Node {
  const parser = new Parser(source);
  return parser.whole(parser.expression());
}

export function parseStatement(source: string): StatementSyntax {
  const parser = new Parser(source);
  const editor = parser.expression();
  if (editor.type !== "call" || editor.keys.length > 0)
    throw new OttlError(
      'a statement is a call of an editor, such as set(span.name, "chat"), and then an optional "where"',
    );
  return parser.whole({ editor, where: parser.take("where") && parser.expression() });
}

const CONSTANTS = new Map<string, Value>([
  ["nil", null],
  ["true", true],
  ["false", false],
]);

const literal = (value: Value): Node => ({ type: "literal", value });

/** Recursive descent, with a method for each level of precedence, loosest first. */
class Parser {
  private readonly tokens: Token[];
  private position = 0;

  constructor(source: string) {
    this.tokens = tokenize(source);
  }

  /** Returns `result` if nothing is left to read. */
  whole<T>(result: T): T {
    return this.peek().kind === "end" ? result : this.unexpected("the end");
  }

  take<T extends string>(...texts: readonly T[]): T | undefined {
    const taken = texts.find((text) => text === this.peek().text);
    if (taken) this.position++;
    return taken;
  }

  expression(): Node {
    return this.chain("logic", ["or"], () => this.chain("logic", ["and"], () => this.negation()));
  }

  private negation(): Node {
    if (this.take("not")) return { type: "not", operand: this.negation() };
    const left = this.sum();
    const operator = this.take(...COMPARISONS);
    return operator ? { type: "comparison", operator, left, right: this.sum() } : left;
  }

  private sum(): Node {
    return this.chain("arithmetic", ["+", "-"], () => this.chain("arithmetic", ["*", "/"], () => this.signed()));
  }

  private signed(): Node {
    if (this.take("+", "-") !== "-") return this.primary();
    return { type: "arithmetic", operator: "*", left: literal(-1), right: this.primary() };
  }

  private primary(): Node {
    if (this.take("[")) return { type: "list", elements: this.separated("]", () => this.expression()) };
    if (this.take("{")) return { type: "map", entries: this.separated("}", () => this.entry()) };
    if (this.take("(")) return this.closedBy(")");
    const token = this.peek();
    if (token.kind === "symbol" || token.kind === "end") return this.unexpected("a value");
    this.position++;
    switch (token.kind) {
      case "string":
        return literal(unquote(token));
      case "double":
        return literal(double(Number(token.text)));
      case "int":
        if (BigInt(token.text) >= 2n ** 63n) throw new OttlError(`column ${token.column}: the integer is too large`);
        return literal(int(BigInt(token.text)));
      case "bytes":
        if (token.text.length % 2) throw new OttlError(`column ${token.column}: bytes take two hex digits each`);
        return literal(Buffer.from(token.text.slice(2), "hex"));
      case "word":
        return this.named(token.text);
    }
  }

  private named(word: string): Node {
    const constant = CONSTANTS.get(word);
    if (constant !== undefined) return literal(constant);
    if (this.take("("))
      return { type: "call", name: word, args: this.separated(")", () => this.argument()), keys: this.keys() };
    if (/^[A-Z]/.test(word)) return { type: "symbol", name: word };
    let name = word;
    while (this.take(".")) name += `.${this.expect("word", "a field's name").text}`;
    return { type: "path", name, keys: this.keys() };
  }

  private argument(): Call["args"][number] {
    const name = this.peek().kind === "word" && this.peek(1).text === "=" ? this.peek().text : undefined;
    if (name) this.position += 2;
    return { name, value: this.expression() };
  }

  private entry(): [string, Node] {
    const key = unquote(this.expect("string", "a key in double quotes"));
    return this.take(":") ? [key, this.expression()] : this.unexpected('":"');
  }

  private keys(): Node[] {
    const keys = [];
    while (this.take("[")) keys.push(this.closedBy("]"));
    return keys;
  }

  private closedBy(close: string): Node {
    const inner = this.expression();
    return this.take(close) ? inner : this.unexpected(`"${close}"`);
  }

  private separated<T>(close: string, element: () => T): T[] {
    const elements = [];
    while (!this.take(close)) {
      elements.push(element());
      if (!this.take(",") && this.peek().text !== close) this.unexpected(`"," or "${close}"`);
    }
    return elements;
  }

  private chain(type: "logic" | "arithmetic", operators: readonly string[], operand: () => Node): Node {
    let left = operand();
    for (let operator = this.take(...operators); operator; operator = this.take(...operators)) {
      left = { type, operator, left, right: operand() } as Node;
    }
    return left;
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] as Token;
  }

  private expect(kind: Token["kind"], description: string): Token {
    if (this.peek().kind !== kind) this.unexpected(description);
    this.position++;
    return this.peek(-1);
  }

  private unexpected(expected: string): never {
    const { kind, text, column } = this.peek();
    let problem = `expected ${expected}`;
    if (text === "=") problem = 'compare with "=="';
    else if (text === "=>") problem = "lambdas are not supported";
    else if (/^(AND|OR|WHERE)$/.test(text)) problem = `write "${text.toLowerCase()}" in lower case`;
    else if (kind === "end") problem += ", but the text ends";
    throw new OttlError(`column ${column}: ${problem}`);
  }
}

/** Every node of a tree. */
export function* walk(node: Node): Iterable<Node> {
  yield node;
  for (const child of childrenOf(node)) yield* walk(child);
}

function childrenOf(node: Node): readonly Node[] {
  switch (node.type) {
    case "literal":
    case "symbol":
      return [];
    case "call":
      return [...node.args.map(({ value }) => value), ...node.keys];
    case "path":
      return node.keys;
    case "list":
      return node.elements;
    case "map":
      return node.entries.map(([, value]) => value);
    case "not":
      return [node.operand];
    default:
      return [node.left, node.right];
  }
}
