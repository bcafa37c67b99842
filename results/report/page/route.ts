import { useLayoutEffect, useState } from 'preact/hooks';

/** Where the address's fragment points: a run, and in it an operation or a violation. */
export interface Route {
  run?: number;
  op?: number;
  violation?: number;
}

export function linkTo(route: Route): string {
  return `#${Object.entries(route)
    .map(([name, n]) => `${name}=${n}`)
    .join('&')}`;
}

function current(): Route {
  const parts = [...location.hash.matchAll(/\b(run|op|violation)=(\d+)/g)];
  return Object.fromEntries(parts.map(([, name, n]) => [name, Number(n)]));
}

/** Gives a new object each time that a link is followed, even to where the page already points. */
export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(current());
    addEventListener('hashchange', follow);
    addEventListener('click', ({ target }) => {
      if ((target as Element).closest('a')?.hash === location.hash) follow();
    });
  }, []);
  return route;
}
