import {
  ensureChromium,
  ensurePdftotext,
  MISSING_CHROMIUM_MESSAGE,
} from "../../../scripts/system-packages.js";

export function setup() {
  if (!ensureChromium()) throw new Error(MISSING_CHROMIUM_MESSAGE);
  if (!ensurePdftotext())
    console.error("pdftotext is not installed, so the PDF tests will fail. Install Poppler.");
}
