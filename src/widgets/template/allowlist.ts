// The allowlist of template tags and attributes. None runs code, and only an image causes a request.
const splitList = (list: string) => list.trim().split(/\s+/);

const SVG_TAGS = new Set(splitList("svg g path circle ellipse line polyline polygon rect text tspan"));
export const CONTROL_TAGS = new Set(splitList("input select textarea"));
export const VOID_TAGS = new Set(splitList("br col hr img input wbr"));

export const TAGS = new Set([
  ...splitList(`a abbr address article aside b bdi bdo blockquote button caption cite code colgroup data dd del
    details dfn div dl dt em fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup i ins kbd
    label legend li main mark meter nav ol optgroup option output p pre progress q rp rt ruby s samp section
    small span strong sub summary sup table tbody td tfoot th thead time tr u ul var datalist`),
  ...CONTROL_TAGS,
  ...VOID_TAGS,
  ...SVG_TAGS,
]);

export const COMMON_ATTRIBUTES = splitList("class id style title lang dir hidden role tabindex translate");

const CONTROL_ATTRIBUTES = "name disabled required autocomplete";
const TEXT_INPUT_ATTRIBUTES = `${CONTROL_ATTRIBUTES} placeholder readonly minlength maxlength inputmode spellcheck`;
const CELL_ATTRIBUTES = "colspan rowspan headers align valign width";

export const TAG_ATTRIBUTES: Record<string, string[]> = {
  a: splitList("href target rel"),
  img: splitList("src alt width height loading decoding"),
  button: splitList("type disabled value"),
  input: splitList(`${TEXT_INPUT_ATTRIBUTES} type value checked min max step pattern size list`),
  textarea: splitList(`${TEXT_INPUT_ATTRIBUTES} rows cols wrap`),
  select: splitList(`${CONTROL_ATTRIBUTES} multiple size value`),
  option: splitList("value selected disabled label"),
  optgroup: splitList("label disabled"),
  form: splitList("autocomplete novalidate"),
  fieldset: ["disabled"],
  label: ["for"],
  output: ["for"],
  details: ["open"],
  table: ["width"],
  td: splitList(CELL_ATTRIBUTES),
  th: splitList(`${CELL_ATTRIBUTES} scope abbr`),
  col: splitList("span width"),
  colgroup: splitList("span width"),
  ol: splitList("start reversed type"),
  li: ["value"],
  data: ["value"],
  time: ["datetime"],
  del: ["datetime"],
  ins: ["datetime"],
  meter: splitList("value min max low high optimum"),
  progress: splitList("value max"),
};

export const SVG_ATTRIBUTES =
  splitList(`viewBox preserveAspectRatio xmlns width height x y x1 y1 x2 y2 cx cy r rx ry
  dx dy d points pathLength transform opacity fill fill-opacity fill-rule clip-rule stroke stroke-width
  stroke-opacity stroke-linecap stroke-linejoin stroke-dasharray stroke-dashoffset vector-effect text-anchor
  dominant-baseline font-size font-weight focusable`);

/** A bound `false` omits these attributes. */
export const BOOLEAN_ATTRIBUTES = new Set(
  splitList("checked disabled hidden multiple novalidate open readonly required reversed selected"),
);

/** Excludes `password`, `file`, and `image`, which causes a request. */
export const INPUT_TYPES =
  splitList(`text search email tel url number range date time datetime-local month week
  color checkbox radio hidden submit reset button`);

/** A control's name or id hides the property of that name on its form, and the frame needs these. */
export const RESERVED_NAMES =
  /^(elements|attributes|closest|matches|contains|dataset|localName|namespaceURI|insertBefore|ownerDocument|parent(Node|Element)|node(Type|Name)|childNodes|\w+(Child|Sibling|Attribute|EventListener|Validity)|querySelector(All)?|requestSubmit)$/;

/** Returns the canonical spelling of `name` if `tag` allows that attribute. */
export function resolveAllowedAttribute(tag: string, name: string): string | undefined {
  const lower = name.toLowerCase();
  if (/^(aria|data(?!-wg(-|$)))-[a-z][a-z0-9-]*$/.test(lower)) return lower;
  return getAllowedAttributes(tag).find((known) => known.toLowerCase() === lower);
}

export function getAllowedAttributes(tag: string): string[] {
  return [...(SVG_TAGS.has(tag) ? SVG_ATTRIBUTES : (TAG_ATTRIBUTES[tag] ?? [])), ...COMMON_ATTRIBUTES];
}
