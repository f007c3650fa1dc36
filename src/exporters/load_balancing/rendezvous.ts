/**
 * Rendezvous hashing: a key goes to the name that scores highest with it. Shares are even, the order
 * of the names does not matter, and a name that comes or goes moves only its own keys.
 */
export function chooser(names: readonly string[]): (key: string) => string {
  const seeded = [...names].sort().map((name) => ({ name, seed: hash(name) }));
  return (key) => {
    const keyHash = hash(key);
    let best = "";
    let highest = -1;
    for (const { name, seed } of seeded) {
      const score = mix(keyHash ^ seed);
      if (score <= highest) continue;
      best = name;
      highest = score;
    }
    return best;
  };
}

/** FNV-1a, mixed. Balancers of different versions must agree, so it may never change. */
function hash(text: string): number {
  let state = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  return mix(state);
}

/** MurmurHash3's finalizer. */
function mix(value: number): number {
  let state = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  state = Math.imul(state ^ (state >>> 13), 0xc2b2ae35);
  return (state ^ (state >>> 16)) >>> 0;
}
