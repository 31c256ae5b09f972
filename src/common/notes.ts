import { isRecord } from "./json.ts";

/** A fact about a result that the result itself does not show, such as a row that was left out. */
export interface Note {
  /** Identifies the kind of note, such as `TOTAL_ROW_OMITTED`. Code matches a note by this, never by its text. */
  code: string;
  /** `warning`: a figure may be wrong or incomplete. `info`: how the figures were derived. */
  severity: "info" | "warning";
  /** For the model. It may name steps, keys and options, and says how to correct the call. */
  modelText: string;
  /** For the reader. It names no step, key, option or other file, and quotes no value of a source. Absent if the note affects nothing displayed. */
  readerText?: string;
  /** The dashboard keys whose values it affects. */
  keys?: string[];
  /** Set if it affects only these columns of its step's result. A cell that uses none of them omits it. */
  columns?: string[];
  /** Set if it affects only this time bucket, such as `2026-03`. A cell that lists only other ones omits it. */
  period?: string;
}

/** Returns the distinct notes, warnings first, so that truncating the list drops a warning last. */
export function sortNotes<Item extends Note>(notes: readonly Item[]): Item[] {
  const distinct = new Map(notes.map((note) => [`${note.code} ${note.modelText}`, note]));
  const getRank = ({ severity }: Note) => (severity === "warning" ? 0 : 1);
  return [...distinct.values()].sort((a, b) => getRank(a) - getRank(b));
}

/** The part of a note that a view stores. */
export type ReaderNote = Required<Pick<Note, "code" | "severity" | "readerText">>;

/** Returns the notes that have a `readerText`, one for each text, without the model's wording. */
export function toReaderNotes(notes: readonly Note[]): ReaderNote[] {
  const byText = new Map<string, ReaderNote>();
  for (const { code, severity, readerText } of sortNotes(notes)) {
    if (readerText && !byText.has(readerText)) byText.set(readerText, { code, severity, readerText });
  }
  return [...byText.values()];
}

/** An error with two wordings: `message` for the model, and `readerText` as in a note. */
export class ExplainedError extends Error {
  readonly readerText: string;

  constructor(message: string, readerText: string, options?: ErrorOptions) {
    super(message, options);
    this.readerText = readerText;
  }
}

function createNote(severity: Note["severity"], code: string, readerText: string, advice?: string): Note {
  return { code, severity, readerText, modelText: advice ? `${readerText} ${advice}` : readerText };
}

/** Reports omitted data, or a result that differs from the requested one. `advice` is for the model only. */
export function createWarning(code: string, readerText: string, advice?: string): Note {
  return createNote("warning", code, readerText, advice);
}

/** Reports how the displayed values were derived. */
export function createInfo(code: string, readerText: string, advice?: string): Note {
  return createNote("info", code, readerText, advice);
}

export function isNote(value: unknown): value is Note {
  if (!isRecord(value) || (value.severity !== "info" && value.severity !== "warning")) return false;
  return [value.code, value.modelText, value.readerText ?? ""].every((text) => typeof text === "string");
}
