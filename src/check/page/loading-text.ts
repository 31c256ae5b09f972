const LOADING_WORDS =
  "loading|please wait|waiting|fetching|connecting|initiali[sz]ing|preparing|rendering|one moment|" +
  "just a (?:moment|second)|cargando|carregando|caricamento|chargement|laden|lädt|wird geladen|загрузка|" +
  "(?:正在)?加载中?|読み込み中|로딩 중";
const LOADING_OBJECTS =
  "(?:(?:for|to|the|your) )*(?:app|chart|content|data|host|results?|server|tool|view|widget|\\d+|\\s)*";

const GENERIC_LOADING_TEXT = new RegExp(
  `^\\P{L}*(?:(?:${LOADING_WORDS})[\\s,.]*)+${LOADING_OBJECTS}\\P{L}*$`,
  "iu",
);
const LOADING_PREFIX = new RegExp(`^\\P{L}*(?:${LOADING_WORDS})(?![a-z]).{0,60}$`, "iu");

/** Without other words, these may be the status of an order or a job. */
const STATUS_WORD = /^(?:waiting|preparing|rendering)$/i;
const DATA_SUFFIX = /\s(?:data|results|content)\.?$/i;

/**
 * Whether `line` is only a loading message. "Loading orders" could be a title, like "Loading dock", so it counts
 * only with an ellipsis, a spinner or a final word such as "data".
 */
export function isLoadingText(line: string, hasSpinner = false): boolean {
  if (line.length > 80) return false;
  if (GENERIC_LOADING_TEXT.test(line) && !STATUS_WORD.test(line)) return true;
  return LOADING_PREFIX.test(line) && (hasSpinner || /(…|\.\.)$/.test(line) || DATA_SUFFIX.test(line));
}
