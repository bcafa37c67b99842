/*! Includes Preact (MIT, Jason Miller), uPlot (MIT, Leon Sorokin) and modules of D3 (ISC, Mike Bostock). */
import { render } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { count } from '../../render/wording.ts';
import type { Report, Section } from '../content.ts';
import { OverviewView } from './overview.tsx';
import { unpackJson } from './chunks.ts';
import { returnTo } from './place.ts';
import { overviewLink, type Route, useRoute } from './route.ts';
import { RunView } from './run-view.tsx';
import { LinkProblem } from './verdict.tsx';

const pointsIntoRun = ({ op, violation, episode, story }: Route): boolean =>
  (op ?? violation ?? episode ?? story) !== undefined;

/** What is wrong with an address that leads to no run or file of the report. */
function problemOf({ sections, overview }: Report, route: Route): string | undefined {
  const { run, malformed } = route;
  const noun = overview?.noun ?? 'run';
  if (malformed !== undefined) return `The address has ${malformed}, but that must be a whole number.`;
  if (run !== undefined && run >= sections.length) {
    return `The address has run=${run}, but this report has ${count(sections.length, noun)}, numbered from 0.`;
  }
  if (overview && run === undefined && pointsIntoRun(route)) {
    return `The address does not say which ${noun} it means. Choose one below, or start it with #run=0&.`;
  }
  return undefined;
}

function Page({ report }: { report: Report }) {
  const { sections, overview } = report;
  const route = useRoute();
  const main = useRef<HTMLElement>(null);
  const run = overview ? (route.run ?? -1) : 0;
  const section = sections[run] as Section | undefined;
  const problem = problemOf(report, route);
  useLayoutEffect(() => {
    const { gate, title } = section ?? overview!;
    document.title = `${gate}: ${title} · Fencepost`;
    if (route.place) returnTo(route.place);
    else if (problem || !pointsIntoRun(route)) scrollTo(0, 0);
    // The link that led here is gone, so the keyboard starts again from the top.
    if (document.activeElement === document.body) main.current!.focus({ preventScroll: true });
  }, [route]);
  return (
    <main ref={main} tabIndex={-1}>
      <nav>
        <span class="wordmark">Fencepost</span>
        {overview && section && <a href={overviewLink}>← All results</a>}
      </nav>
      {problem && <LinkProblem>{problem}</LinkProblem>}
      {section ? (
        <RunView key={run} run={run} sections={sections} route={route} />
      ) : (
        <OverviewView overview={overview!} sections={sections} />
      )}
    </main>
  );
}

void unpackJson<Report>('report').then((report) => {
  const root = document.createElement('div');
  document.getElementById('without-scripts')!.replaceWith(root);
  render(<Page report={report} />, root);
});
