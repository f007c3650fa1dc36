/** Respells words for a model that would not know them as they are. Findings map back word by word. */

const CYRILLIC = [..."абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїє"];
const LATIN = "a,b,v,g,d,e,yo,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya,i,yi,ye".split(",");
const ROMANISED = new Map(CYRILLIC.map((letter, index) => [letter, LATIN[index] as string]));

/** A Russian word in lower case, an abbreviation, or one that merely opens a sentence. */
const UNTELLING =
  /[а-яё]|[А-ЯЁ]{1,5}(?![А-ЯЁа-яё])|(?<=(?:^|[.!?:\n])[^\p{L}]{0,4})[А-ЯЁ][а-яё]+,? (?![А-ЯЁ][а-яё.])/uy;

const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();

export class Speller {
  private readonly cased: boolean;
  private readonly readsCyrillic: boolean;

  /** `pieces` is the tokenizer's vocabulary. */
  constructor(private readonly pieces: ReadonlySet<string>) {
    this.cased = this.knows("The") || this.knows("Это");
    // The second is the same word in a byte-level vocabulary.
    this.readsCyrillic = this.knows("что") || this.knows("ÑĩÑĤÐ¾");
  }

  /** How to show each word of `passage`. */
  for(passage: string): (word: string) => string {
    const uncapitalised = !/\p{Lu}/u.test(passage.slice(1));
    return (word) => {
      const lower = word.toLowerCase();
      if (/[а-я]/.test(lower)) {
        const shown = this.readsCyrillic
          ? lower
          : [...lower].map((letter) => ROMANISED.get(letter) ?? letter).join("") || word;
        return word === lower ? shown : this.readsCyrillic && word !== word.toUpperCase() ? word : capitalised(shown);
      }
      // A model that leans on capitals misses the names in a chat typed without any.
      const mayBeName = this.cased && uncapitalised && /^\p{Ll}{3,}$/u.test(word) && !this.knows(word);
      return mayBeName ? capitalised(word) : word;
    };
  }

  /** A model that reads Russian only in Latin letters takes any odd word for a name, so only a telling capital backs it. */
  isCredible(passage: string, start: number): boolean {
    UNTELLING.lastIndex = start;
    return this.readsCyrillic || !UNTELLING.test(passage);
  }

  /** Whether the word is one piece, in WordPiece, byte-level or SentencePiece form. */
  private knows(word: string): boolean {
    return this.pieces.has(word) || this.pieces.has(`Ġ${word}`) || this.pieces.has(`▁${word}`);
  }
}
