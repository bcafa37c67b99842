import { useLayoutEffect, useState } from 'preact/hooks';
import { arriveAt, type Place, savedPlace, savePlace, savePlaceSoon } from './place.ts';

const fields = ['run', 'op', 'violation', 'episode', 'story'] as const;

/**
 * Where an address's fragment points, by number: a run, and in its timeline an operation, a violation or an episode, or
 * else the story of a violation.
 */
export type PageLocation = Partial<Record<(typeof fields)[number], number>>;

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

function current(place?: Place): Route {
  arriveAt(place);
  const route: Route = { place };
  const given = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    const text = given.get(field);
    if (text !== null && /^\d+$/.test(text)) route[field] = Number(text);
    else if (text !== null) route.malformed = `${field}=${text}`;
  }
  return route;
}

/** Gives a new object each time that a link is followed, even to where the page already points. */
export function useRoute(): Route {
  const [route, setRoute] = useState(() => current(savedPlace()));
  useLayoutEffect(() => {
    // The browser would restore the scroll before the page has changed back.
    history.scrollRestoration = 'manual';
    let inOverview: Place | undefined;
    addEventListener('hashchange', () =>
      setRoute(current(savedPlace() ?? (location.hash === overviewLink ? inOverview : undefined))),
    );
    addEventListener('click', ({ target }) => {
      const link = (target as Element).closest('a');
      if (!link?.hash) return;
      if (link.hash === location.hash) return setRoute(current());
      const place = savePlace(link);
      if (!location.hash.includes('run=')) inOverview = place;
    });
    addEventListener('scroll', savePlaceSoon);
    addEventListener('beforeunload', () => savePlace());
  }, []);
  return route;
}
