import { useEffect, useState } from "preact/hooks";

const TOAST_DURATION_MS = 5000;
let toastListener: ((toast: { text: string }) => void) | undefined;

export function showToast(text: string): void {
  toastListener?.({ text });
}

export function Toasts() {
  const [currentToast, setCurrentToast] = useState<{ text: string } | undefined>(undefined);
  toastListener = setCurrentToast;
  useEffect(() => {
    if (!currentToast) return;
    const timer = setTimeout(() => setCurrentToast(undefined), TOAST_DURATION_MS);
    return () => clearTimeout(timer);
  }, [currentToast]);
  return (
    <div class="toasts" role="status">
      {currentToast && <p>{currentToast.text}</p>}
    </div>
  );
}
