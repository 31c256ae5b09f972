import { distance } from "fastest-levenshtein";

const MAX_EDIT_DISTANCE = 2;

/** Returns the candidate with the smallest case-insensitive edit distance to `name`, up to `MAX_EDIT_DISTANCE`. */
export function findClosestMatch(name: string, candidates: Iterable<string>): string | undefined {
  const lowerCaseName = name.toLowerCase();
  let best: string | undefined;
  let minDistance = MAX_EDIT_DISTANCE + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - lowerCaseName.length) > MAX_EDIT_DISTANCE) continue;
    const edits = distance(lowerCaseName, candidate.toLowerCase());
    if (edits < minDistance) [best, minDistance] = [candidate, edits];
  }
  return best;
}

/** Returns ` Did you mean "…"?`, or `""` if no candidate is close to `name`. */
export function formatSuggestion(name: string, candidates: Iterable<string>): string {
  const suggestion = findClosestMatch(name, candidates);
  return suggestion === undefined ? "" : ` Did you mean "${suggestion}"?`;
}
