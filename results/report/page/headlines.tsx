import { count, duration, number } from '../../render/wording.ts';
import { newFirst } from '../../render/violation-order.ts';
import type { Evidence, Section } from '../content.ts';
import { linkTo } from './route.ts';
import { Sentence } from './sentence.tsx';
import { StatusWord } from './verdict.tsx';

/** A violation, with its run and its position there. */
type Found = Evidence & { run: number; n: number };

const mostSources = 12;

const under = ({ faults }: Evidence): string =>
  faults === undefined ? '' : faults.length > 0 ? `under ${faults.join(', ')}` : 'without faults';

/** The runs or files in which a kind of violation showed, and the faults under which it did. */
function Sources({ found, sections }: { found: Found[]; sections: readonly Section[] }) {
  const named = found.map((one) => ({ ...one, name: `${sections[one.run].title} ${under(one)}` }));
  const distinct = named.filter(({ name }, at) => named.findIndex((other) => other.name === name) === at);
  return (
    <ul class="sources">
      {distinct.slice(0, mostSources).map(({ run, n, name }) => (
        <li>
          <a href={linkTo({ run, story: n })}>{name}</a>
        </li>
      ))}
      {distinct.length > mostSources && <li class="quiet">… and {number(distinct.length - mostSources)} more</li>}
    </ul>
  );
}

function Headline({ found, sections, alone }: { found: Found[]; sections: readonly Section[]; alone: boolean }) {
  const [{ guarantee, anomaly, headline, status, advice, overlap, run, n }] = found;
  const total = [...new Map(found.map((one) => [one.run, one.total])).values()].reduce((sum, more) => sum + more);
  const runs = new Set(found.map((one) => one.run)).size;
  const faults = [...new Set(found.flatMap((one) => one.faults ?? []))];
  const shortestMs = Math.min(...found.flatMap(({ shortestFaultMs }) => shortestFaultMs ?? []));
  const notes = [
    anomaly,
    total > 1 && `the worst of ${number(total)}${runs > 1 ? `, in ${count(runs, status ? 'run' : 'file')}` : ''}`,
    alone && under({ ...found[0], faults: found[0].faults && faults }),
    overlap && status && (overlap.bounded ? 'it ended by itself' : 'it did not end by itself'),
    shortestMs < Infinity && `a fault of about ${duration(shortestMs * 1e6)} is enough`,
  ];
  return (
    <li>
      <span title={advice?.promise}>
        <StatusWord status={status === 'accepted' ? status : 'broken'} word={guarantee} />
      </span>
      <div>
        <a class="headline" href={linkTo({ run, story: n })}>
          <Sentence text={headline} />
        </a>
        {status && <span class={`badge ${status}`}>{status}</span>}
        <p class="quiet">{notes.filter(Boolean).join(' · ')}</p>
        {!alone && <p class="quiet">{advice?.meaning}</p>}
        {!alone && <Sources found={found} sections={sections} />}
      </div>
    </li>
  );
}

/** Each judge has put its own worst first. This orders those of several. */
const byOverlap = ({ overlap: a }: Evidence, { overlap: b }: Evidence): number =>
  Number(b?.bounded === false) - Number(a?.bounded === false) || (b?.ms ?? -1) - (a?.ms ?? -1);

/** The worst violation of each kind, in all the sections or `only` in one. */
export function Headlines({ sections, only }: { sections: readonly Section[]; only?: number }) {
  const found = sections.flatMap(({ violations }, run) =>
    run === (only ?? run) ? violations.map((one, n): Found => ({ ...one, run, n })) : [],
  );
  const all = newFirst(only === undefined ? found.sort(byOverlap) : found);
  if (all.length === 0) return null;
  const groupOf = (one: Found): string => `${one.kind} ${one.status}`;
  return (
    <section class="went-wrong">
      <h2>{all[0].status === 'accepted' ? 'What is accepted' : 'What went wrong'}</h2>
      <ul class="card runs headlines">
        {[...new Set(all.map(groupOf))].map((group) => (
          <Headline
            found={all.filter((one) => groupOf(one) === group)}
            sections={sections}
            alone={only !== undefined}
          />
        ))}
      </ul>
    </section>
  );
}
