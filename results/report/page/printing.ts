import { useLayoutEffect, useState } from 'preact/hooks';

const paper = matchMedia('print');
const listeners = new Set<(printing: boolean) => void>();
let inPrintJob = false;

/** Chromium turns the print styles off and on while it counts the pages, so only `afterprint` ends a print job. */
const isPrinting = (): boolean => inPrintJob || paper.matches;

function update(inJob: boolean): void {
  inPrintJob = inJob;
  // A canvas is drawn before the print styles apply, so the light colours must be in force already.
  document.documentElement.classList.toggle('printing', isPrinting());
  for (const listener of listeners) listener(isPrinting());
}

addEventListener('beforeprint', () => update(true));
addEventListener('afterprint', () => update(false));
paper.addEventListener('change', () => update(inPrintJob));

/** Whether the page is being printed, when it is light and has everything open. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(isPrinting);
  useLayoutEffect(() => {
    listeners.add(setPrinting);
    return () => void listeners.delete(setPrinting);
  }, []);
  return printing;
}
