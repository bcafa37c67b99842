/*! Includes Preact (MIT, Jason Miller), uPlot (MIT, Leon Sorokin) and modules of D3 (ISC, Mike Bostock). */
import { render } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Report } from '../content.ts';
import { Overview, overallVerdict } from './overview.tsx';
import { unpackJson } from './parcels.ts';
import { useRoute } from './route.ts';
import { RunView } from './run-view.tsx';

function Page({ report }: { report: Report }) {
  const route = useRoute();
  const several = report.sections.length !== 1 || report.matrices.length > 0;
  const run = several ? (route.run ?? -1) : 0;
  const section = report.sections[run];
  useLayoutEffect(() => {
    document.title = `${section ? `${section.verdict}: ${section.title}` : overallVerdict(report)} · Fencepost`;
    scrollTo(0, 0);
  }, [section]);
  return (
    <main>
      <nav>
        <span class="wordmark">Fencepost</span>
        {several && section && <a href="#all">← All results</a>}
      </nav>
      {section ? (
        <RunView key={run} run={run} section={section} route={route} promises={report.promises} />
      ) : (
        <Overview report={report} />
      )}
    </main>
  );
}

void unpackJson<Report>('report').then((report) => {
  const root = document.createElement('div');
  document.getElementById('without-scripts')!.replaceWith(root);
  render(<Page report={report} />, root);
});
