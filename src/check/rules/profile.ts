import { createFinding, type Finding } from "../findings.ts";
import type { ProfileName } from "../options.ts";
import { profiles } from "../profiles.ts";
import type { Evaluation } from "../render/verdict.ts";
import type { CheckResult } from "../result.ts";

export type ProfileVerdict = NonNullable<CheckResult["profiles"]>[number];

const getWords = (text: string) => new Set(text.match(/[\p{L}\p{N}]+/gu));

/** A widget can lose its data in a profile without any error, so its text is compared with the main render's. */
function checkContentLoss(mainText: string, text: string): Finding[] {
  const words = getWords(text);
  const mainWords = [...getWords(mainText)];
  if (mainWords.filter((word) => words.has(word)).length >= mainWords.length / 2) return [];
  const fix = "Show the same content, or say what is missing.";
  return [createFinding("content-lost", "Most of the text of the main render is missing.", fix)];
}

/** Sets `profile` on the findings that the main render lacks, and appends the profile's advice to the first. */
export function createProfileVerdict(
  profile: ProfileName,
  main: Evaluation,
  { verdict, text }: Evaluation,
): ProfileVerdict {
  const { status, ok, size, screenshot } = verdict;
  // A narrow layout may omit content on purpose.
  const allFindings = [
    ...verdict.findings,
    ...(ok && profile !== "narrow" ? checkContentLoss(main.text, text) : []),
  ];
  const profileFindings = allFindings.filter(
    (finding) => !main.verdict.findings.some(({ message }) => message === finding.message),
  );
  const findings = allFindings.map((finding) => {
    const fix = finding === profileFindings[0] ? `${finding.fix} ${profiles[profile].advice}` : finding.fix;
    return profileFindings.includes(finding) ? { ...finding, fix, profile } : finding;
  });
  return { profile, status, ok, findings, size, screenshot };
}
