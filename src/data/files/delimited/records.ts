// Splits delimited text into rows. It accepts any mix of line ends, padded quotes and spreadsheets' guards.
import { isValue, type Row } from "../tabular/rows.ts";

/** The separator of a file with one column. No cell holds it. */
export const NO_SEPARATOR = "\0";

const LINE_END = /\r\n?|\n/g;
const UNCLOSED_CELL = / *=?"[^"]*(?:""[^"]*)*$/y;
const FORMULA_GUARD = /^="([^"]*)"$/;

export interface ParsedRow extends Row {
  /** A quoted cell is never closed, or continues after its closing quote. */
  isMisquoted: boolean;
}

/** Removes padding, and the `="0012"` or `'-3` with which an export stops a spreadsheet from evaluating a cell. */
function cleanCell(raw: string): string {
  const cell = (raw.includes("\0") ? raw.replaceAll("\0", "") : raw).trim();
  if (cell[0] === "=") return FORMULA_GUARD.exec(cell)?.[1]?.trim() ?? cell;
  if (cell[0] !== "'" || cell.endsWith("'")) return cell;
  return /^'[-+=@]/.test(cell) || isValue(cell.slice(1)) ? cell.slice(1).trim() : cell;
}

/** A cursor over text that ends at the end of a line or of the file. */
export class RecordParser {
  text = "";
  offset = 0;
  /** The line at `offset`. */
  line = 1;
  /** Whether the file ends with `text`. */
  isFinal = true;
  readonly #separator: string;
  readonly #quotedCell: RegExp;
  readonly #plainCell: RegExp;

  constructor(separator: string) {
    const delimiter = RegExp.escape(separator);
    const padding = separator === " " ? "" : " *";
    this.#separator = separator;
    this.#quotedCell = new RegExp(
      `${padding}=?"([^"]*(?:""[^"]*)*)"${padding}(?=[${delimiter}\\r\\n]|$)`,
      "y",
    );
    this.#plainCell = new RegExp(separator === NO_SEPARATOR ? "[^\\r\\n]*" : `[^${delimiter}\\r\\n]*`, "y");
  }

  /** Returns the next row, unless the text is used up or the row continues beyond it. */
  parseRow(): ParsedRow | undefined {
    const { text, offset, line } = this;
    if (offset >= text.length) return undefined;
    LINE_END.lastIndex = offset;
    const lineEnd = LINE_END.exec(text);
    const content = text.slice(offset, lineEnd?.index);
    if (content.includes('"')) return this.#parseQuotedRow();
    this.offset = lineEnd ? LINE_END.lastIndex : text.length;
    this.line++;
    const cells = this.#separator === NO_SEPARATOR ? [content] : content.split(this.#separator);
    return { cells: cells.map(cleanCell), line, isMisquoted: false };
  }

  #parseQuotedRow(): ParsedRow | undefined {
    const { text } = this;
    const row: ParsedRow = { cells: [], line: this.line, isMisquoted: false };
    let { offset, line } = this;
    const matchAtOffset = (pattern: RegExp) => {
      pattern.lastIndex = offset;
      return pattern.exec(text);
    };
    do {
      const quoted = matchAtOffset(this.#quotedCell);
      if (!quoted && !this.isFinal && matchAtOffset(UNCLOSED_CELL)) return undefined;
      const [raw = "", content] = quoted ?? matchAtOffset(this.#plainCell) ?? [];
      row.isMisquoted ||= !quoted && raw[0] === '"';
      const unescaped = content?.replaceAll('""', '"').replace(LINE_END, () => {
        line++;
        return "\n";
      });
      row.cells.push(cleanCell(unescaped ?? raw));
      offset += raw.length + 1;
    } while (text[offset - 1] === this.#separator);
    this.offset = text.startsWith("\r\n", offset - 1) ? offset + 1 : offset;
    this.line = line + 1;
    return row;
  }
}

/** Returns the rows of `text`, which is the start of a file. */
export function* parseRows(text: string, separator: string): Generator<ParsedRow> {
  const parser = Object.assign(new RecordParser(separator), { text });
  for (let row = parser.parseRow(); row; row = parser.parseRow()) yield row;
}
