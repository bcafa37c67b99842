// The reader's place is kept in the browser's history, so that Back, Forward and a reload return to it.
import { useState } from 'preact/hooks';

export interface Place {
  scrollY: number;
  /** The position of the link that had the focus, among the page's links. */
  link: number;
  /** What the reader opened, chose and zoomed to, by name. */
  choices: Record<string, unknown>;
}

let choices: Place['choices'] = {};
let saving: number | undefined;
/** The address that the page shows. The browser's changes a moment before it. */
let shown: string | undefined;

export const savedPlace = (): Place | undefined => (history.state as Place | null) ?? undefined;

export function savePlace(focused = document.activeElement): Place {
  clearTimeout(saving);
  const place = { scrollY, link: [...document.links].findIndex((link) => link === focused), choices };
  if (location.href === shown) history.replaceState(place, '');
  return place;
}

/** Browsers limit how often a page may write to their history. */
export function savePlaceSoon(): void {
  clearTimeout(saving);
  saving = setTimeout(() => savePlace(), 100);
}

/** Call it when the address has changed, with the place that the reader had there. */
export function arriveAt(place: Place | undefined): void {
  clearTimeout(saving);
  shown = location.href;
  if (place) choices = place.choices;
}

export function returnTo({ scrollY, link }: Place): void {
  // The focus also scrolls a wide table sideways.
  document.links[link]?.focus();
  scrollTo(0, scrollY);
}

/** Like `useState`, for a choice that belongs to the reader's place. */
export function useChoice<Choice>(name: string, initial: Choice): [Choice, (choice: Choice) => void] {
  const [, redraw] = useState({});
  const choose = (choice: Choice): void => {
    choices = { ...choices, [name]: choice };
    savePlaceSoon();
    redraw({});
  };
  return [name in choices ? (choices[name] as Choice) : initial, choose];
}
