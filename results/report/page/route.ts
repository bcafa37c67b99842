import { useLayoutEffect, useState } from 'preact/hooks';

const fields = ['run', 'op', 'violation', 'guarantee'] as const;

/** Where an address's fragment points: a run, and in it an operation, a violation or a guarantee, each by its number. */
export type PageLocation = Partial<Record<(typeof fields)[number], number>>;

/** Where the reader was when they followed a link: how far down, and on which of the page's links. */
export interface Place {
  scrollY: number;
  link: number;
}

export interface Route extends PageLocation {
  /** A part of the fragment that should be a number and is not, such as `op=abc`. */
  malformed?: string;
  /** Set when the reader came back to this address. */
  place?: Place;
}

export const overviewLink = '#all';

export function linkTo(address: PageLocation): string {
  return `#${Object.entries(address)
    .map(([name, n]) => `${name}=${n}`)
    .join('&')}`;
}

function current(): Route {
  const route: Route = { place: (history.state as Place | null) ?? undefined };
  const given = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    const text = given.get(field);
    if (text !== null && /^\d+$/.test(text)) route[field] = Number(text);
    else if (text !== null) route.malformed = `${field}=${text}`;
  }
  return route;
}

export function returnTo({ scrollY, link }: Place): void {
  document.links[link]?.focus({ preventScroll: true });
  scrollTo(0, scrollY);
}

/** Gives a new object each time that a link is followed, even to where the page already points. */
export function useRoute(): Route {
  const [route, setRoute] = useState<Route>(() => ({ ...current(), place: undefined }));
  useLayoutEffect(() => {
    // The browser would restore the scroll before the page has changed back.
    history.scrollRestoration = 'manual';
    let inOverview: Place | undefined;
    addEventListener('hashchange', () => {
      const next = current();
      setRoute(location.hash === overviewLink ? { place: next.place ?? inOverview } : next);
    });
    addEventListener('click', ({ target }) => {
      const link = (target as Element).closest('a');
      if (!link?.hash) return;
      if (link.hash === location.hash) return setRoute({ ...current(), place: undefined });
      const place = { scrollY, link: [...document.links].indexOf(link) };
      history.replaceState(place, '');
      if (current().run === undefined) inOverview = place;
    });
  }, []);
  return route;
}
