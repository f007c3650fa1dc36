import { hash } from "node:crypto";
import { compare } from "bcryptjs";
import { LRUCache } from "lru-cache";
import { SetupError, sameSecret } from "../../component/index.js";

const BCRYPT = /^\$2[aby]\$/;
const OTHER_HASH = /^(\$\w+\$|\{(?!SHA\})\w+\})/;

/** Users and their passwords: in bcrypt, SHA-1 or plain text. */
export class Htpasswd {
  private readonly stored = new Map<string, string>();
  /** By a digest of the credentials, since bcrypt is too slow to run for every request. */
  private readonly verdicts = new LRUCache<string, Promise<boolean>>({ max: 1000 });

  constructor(text: string) {
    for (const [, user = "", password = ""] of text.matchAll(/^[ \t]*([^#:\s][^:\r\n]*):([^\r\n]+)/gm)) {
      if (OTHER_HASH.test(password) && !BCRYPT.test(password)) {
        throw new SetupError(`the password of ${user} has a hash that agentcol lacks; make it with htpasswd -B`);
      }
      this.stored.set(user, password.trimEnd());
    }
    if (this.stored.size === 0) throw new SetupError("the htpasswd holds no line of the form user:password");
  }

  async accepts(user: string, password: string): Promise<boolean> {
    const stored = this.stored.get(user);
    if (stored === undefined) return false;
    if (!BCRYPT.test(stored))
      return sameSecret(stored.startsWith("{SHA}") ? `{SHA}${hash("sha1", password, "base64")}` : password, stored);
    const key = hash("sha256", `${user}:${password}`);
    const verdict = this.verdicts.get(key) ?? compare(password, stored);
    this.verdicts.set(key, verdict);
    return verdict;
  }
}
