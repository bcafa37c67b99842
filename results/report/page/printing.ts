import { useLayoutEffect, useState } from 'preact/hooks';

const paper = matchMedia('print');

/** Whether the page is being printed, when it is light and has every violation open. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(paper.matches);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const set = (now: boolean): void => {
      // A canvas is drawn before the print styles apply, so the light colours must be in force already.
      document.documentElement.classList.toggle('printing', now);
      setPrinting(now);
    };
    addEventListener('beforeprint', () => set(true), listening);
    addEventListener('afterprint', () => set(false), listening);
    paper.addEventListener('change', () => set(paper.matches), listening);
    return () => listening.abort();
  }, []);
  return printing;
}
