import { useLayoutEffect, useState } from 'preact/hooks';
import { count, number, type Status } from '../../render/wording.ts';
import type { Section } from '../content.ts';
import { Explorer } from './charts/explorer.tsx';
import { FaultTable, LoadView } from './charts/load-view.tsx';
import { type Operations, unpackOperations } from './chunks.ts';
import { EpisodeGridView } from './episode-grid.tsx';
import { Headlines } from './headlines.tsx';
import { returnTo } from './place.ts';
import { usePrinting } from './printing.ts';
import { linkTo, type Route } from './route.ts';
import { Heading, LinkProblem, Notes, StatusWord, WhyAccepted } from './verdict.tsx';
import { Again, Violations } from './violations.tsx';

interface RunViewProps {
  run: number;
  section: Section;
  route: Route;
}

/** Above a violation the guarantees take one line, and are spelled out further down. */
function GuaranteeChips({ section }: RunViewProps) {
  const isBroken = ({ status }: { status: Status }) => Number(status === 'broken' || status === 'accepted');
  const brokenFirst = section.guarantees.toSorted((a, b) => isBroken(b) - isBroken(a));
  return (
    <ul class="chips">
      {brokenFirst.map(({ name, status, promise }) => (
        <li class={status} title={promise}>
          {name} <StatusWord status={status} />
        </li>
      ))}
    </ul>
  );
}

function Guarantees({ section }: RunViewProps) {
  return (
    <section>
      <h2>Guarantees</h2>
      <ul class="card guarantees">
        {section.guarantees.map(({ name, status, reason, promise }) => (
          <li>
            <StatusWord status={status} />
            <b>{name}</b>
            <span>
              {promise} {reason && <span class="quiet">Here, {reason}.</span>}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Timings({ section: { timings, ttl } }: RunViewProps) {
  return (
    <section>
      <h2>Timings {ttl && <span class="quiet">with a TTL of {ttl}</span>}</h2>
      <ul class="card timings">
        {timings.map(({ name, meaning, median, worst, samples }) => (
          <li>
            <b>{name}</b> <strong>{worst}</strong>{' '}
            <span class="quiet">{samples === '1' ? 'measured once' : `the worst of ${samples}; median ${median}`}</span>
            <p>{meaning}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Figures({ section: { verdict, figures, provenance, again } }: { section: Section }) {
  return (
    <section>
      <h2>{verdict === 'pass' ? 'What this pass rests on' : 'What was tried'}</h2>
      <div class="card">
        <ul class="figures">
          {figures.map(({ figure, label, detail }) => (
            <li>
              <strong>{figure}</strong> {label}
              <p class="quiet">{detail}</p>
            </li>
          ))}
        </ul>
        {provenance.length > 0 && <p class="footnote provenance">{provenance.join(' ')}</p>}
        {again && verdict !== 'violation' && <Again command={again} />}
      </div>
    </section>
  );
}

function Findings({ run, findings }: { run: number; findings: Section['findings'] }) {
  const printing = usePrinting();
  const items = findings.map(({ explanation, last }) => (
    <li>
      {explanation}{' '}
      {last !== undefined && (
        <a class="hint" href={linkTo({ run, op: last })}>
          Show it
        </a>
      )}
    </li>
  ));
  return (
    <section>
      <h2>
        Findings <span class="quiet">worth knowing, though they break no guarantee</span>
      </h2>
      <div class="card findings">
        <ul>{items.slice(0, 2)}</ul>
        {items.length > 2 && (
          <details open={printing}>
            <summary>{count(items.length - 2, 'more finding')}</summary>
            <ul>{items.slice(2)}</ul>
          </details>
        )}
      </div>
    </section>
  );
}

/** Says so if the address names an operation, a violation or an episode that this history does not have. */
function MissingTarget({ run, section, route, operations }: RunViewProps & { operations?: Operations }) {
  const { op } = route;
  for (const [field, noun, length] of [
    ['violation', 'violation', section.violations.length],
    ['story', 'violation', section.violations.length],
    ['episode', 'episode', section.episodes?.all.length ?? 0],
  ] as const) {
    if ((route[field] ?? -1) < length) continue;
    return (
      <LinkProblem>{`The address has ${field}=${route[field]}, but this history has ${count(length, noun)}, numbered from 0.`}</LinkProblem>
    );
  }
  if (op === undefined || !operations || operations.rowOf(op) >= 0) return null;
  const nearest = operations.call.findLast((call) => call < op) ?? operations.call.at(0);
  return (
    <LinkProblem>
      {section.sampled
        ? `This page holds a sample of the history, and no call in it has the index ${number(op)}. `
        : `No call has the index ${number(op)}. Returns and faults have indexes too, but only a call names an operation. `}
      {nearest !== undefined && <a href={linkTo({ run, op: nearest })}>Show call {number(nearest)}</a>}
    </LinkProblem>
  );
}

export function RunView({ sections, run, route }: Omit<RunViewProps, 'section'> & { sections: Section[] }) {
  const section = sections[run];
  const props = { run, section, route };
  const [operations, setOperations] = useState<Operations>();
  useLayoutEffect(() => void unpackOperations(run, section).then(setOperations), []);
  // The page has its full height only with the timeline.
  useLayoutEffect(() => route.place && returnTo(route.place), [operations]);
  return (
    <>
      <MissingTarget {...props} operations={operations} />
      <Heading {...section} />
      <WhyAccepted {...section} />
      {section.violations.length > 0 && <GuaranteeChips {...props} />}
      <Notes {...section} />
      {section.timings.length > 0 && [<Headlines sections={sections} only={run} />, <Timings {...props} />]}
      {section.violations.length > 0 && <Violations {...props} />}
      {section.episodes && <EpisodeGridView run={run} grid={section.episodes} />}
      <Guarantees {...props} />
      <Figures section={section} />
      {section.findings.length > 0 && <Findings run={run} findings={section.findings} />}
      {!operations && <p class="quiet footnote">Unpacking the timeline…</p>}
      {operations && operations.rows > 0 && <Explorer {...{ run, section, operations, route }} />}
      {operations && section.load && <LoadView section={section} load={section.load} />}
      {operations && !section.load && !section.episodes && section.timed && section.faults.length > 0 && (
        <section>
          <h2>Faults</h2>
          <div class="card">
            <FaultTable faults={section.faults} />
          </div>
        </section>
      )}
    </>
  );
}
