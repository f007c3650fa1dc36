/** Russian names by their form. Patronymics, initials and common first names are sure signs, whatever the model knows. */

const FIRST_NAMES = `Александр Алексе Алён Ален Алин Алис Алл Анастаси Анатоли Ангелин Андре Анн Антон Антонин Арин Аркади
  Арсени Артём Артем Артур Богдан Борис Вадим Валентин Валери Варвар Васили Вениамин Вероник Виктор Виктори Витали Владимир
  Владислав Всеволод Вячеслав Галин Геннади Георги Глеб Григори Давид Дани Даниил Данил Дарь Денис Диан Дмитри Евгени Егор
  Екатерин Елен Елизавет Жанн Захар Зинаид Зо Иван Игор Иль Ильдар Инн Иосиф Ирин Карин Кирилл Константин Кристин Ксени
  Ларис Леонид Лиди Лили Людмил Макар Максим Маргарит Мари Марин Марат Матве Михаил Натали Наталь Никит Никола Нин Оксан
  Олег Олес Ольг Павел Павл Пётр Петр Полин Раис Ринат Родион Роман Руслан Рустам Светлан Семён Семен Серге Софи Софь
  Станислав Степан Тамар Тарас Татьян Тимофе Тимур Ульян Фёдор Федор Филипп Эдуард Эльвир Юли Юри Яков Ян Ярослав
  Ан Ван Вас Вов Даш Дим Жен Кат Кол Лен Маш Миш Наст Наташ Ол Паш Саш Тан Юл`;

const ENDING = "(?:[аяйьеиыую]|[ое][йм])?";
const FIRST_NAME = new RegExp(`^(?:${FIRST_NAMES.split(/\s+/).join("|")})${ENDING}$`);
const PATRONYMIC = new RegExp(`.{2}(?:[ое]вич|ьич|[ое]вн|ичн)${ENDING}$`);
const SURNAME = /.{2}(?:(?:[оеё]в|[иы]н)(?:[ауе]|ым|ой)?|енко|[ую]к|швили|дзе|ян)$/;
/** These are also adjectives and names of places, so they count only beside another sign. */
const LONG_SURNAME = /(?:[сц]к|ов)(?:ий|ого|ому|им|ая|ой|ую)$/;

const ADJECTIVE = /(?:[ыио]й|[ое]го|[ое]му|[ыи][мхе]|ая|ую|ое|ом)$/;

const PART = "(?:[А-ЯЁ]\\.|[А-ЯЁ](?:[а-яё]+|[А-ЯЁ]{3,})(?:-[А-ЯЁ][а-яё]+)?(?![а-яёА-ЯЁ]))";
const CAPITALISED_RUN = new RegExp(`(?<![а-яёА-ЯЁ])${PART}(?:(?:[ +]|(?<=\\.))${PART}){0,4}`, "g");
const INTRODUCED = /(?:зовут|на имя) $/;
const STARTS_SENTENCE = /(?:^|[.!?:\n«"*—-])\s*$/;

export function russianNames(passage: string): { start: number; end: number }[] {
  return [...passage.matchAll(CAPITALISED_RUN)].flatMap(({ 0: run, index }) => {
    const parts = [...run.matchAll(/[^ +.]+\.?/g)].map(({ 0: text, index: offset }) => {
      const word = text.charAt(0) + text.slice(1).toLowerCase();
      const sure =
        FIRST_NAME.test(word) || PATRONYMIC.test(word) || INTRODUCED.test(passage.slice(Math.max(0, index - 8), index));
      const surname = SURNAME.test(word);
      return {
        start: index + offset,
        end: index + offset + text.length,
        sure,
        surname,
        initial: text.endsWith("."),
        word,
      };
    });
    const first = parts.findIndex(({ sure, initial }) => sure || initial);
    const opening = STARTS_SENTENCE.test(passage.slice(Math.max(0, index - 4), index));
    if (first < 0) {
      // Russian capitalises little, so two such words within a sentence are a foreign name, unless one describes the other.
      const inner = parts.slice(opening ? 1 : 0);
      if (inner[0] && inner.length > 1 && !ADJECTIVE.test(inner[0].word) && /[а-я]$/.test(run))
        return [{ start: inner[0].start, end: index + run.length }];
      const last = parts.findLast(({ surname }, at) => surname && (at > 0 || !opening));
      return last && /[оеё]в|енко/.test(last.word.slice(-5)) ? [{ start: last.start, end: last.end }] : [];
    }
    if (parts.every(({ initial }) => initial)) return [];
    // The word before a first name is the surname only if it looks like one, or the name would otherwise lack it.
    const before = parts[first - 1];
    const leads =
      before && (before.surname || LONG_SURNAME.test(before.word) || (parts[first]?.initial && parts.at(-1)?.initial));
    return [{ start: (leads ? before : parts[first])?.start ?? index, end: index + run.length }];
  });
}
