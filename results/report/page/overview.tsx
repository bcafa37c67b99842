import type { Verdict } from '../../../checker/judgement.ts';
import type { Cell, Matrix } from '../../gate/matrix.ts';
import { statusOf } from '../../render/wording.ts';
import type { Overview, Section } from '../content.ts';
import { ComparisonView } from './comparison-view.tsx';
import { CrossTable } from './cross-table.tsx';
import { Headlines } from './headlines.tsx';
import { usePrinting } from './printing.ts';
import { linkTo } from './route.ts';
import { Heading, Notes, StatusWord, WhyAccepted } from './verdict.tsx';
import { Violations } from './violations.tsx';

interface OverviewViewProps {
  sections: Section[];
}

/** A link to the worst violation of a guarantee in a run, or to the top of the run if the guarantee has none. */
function linkToGuarantee(sections: Section[], run: number, name: string): string {
  const story = sections[run].violations.findIndex(({ guarantee }) => guarantee === name);
  return linkTo(story < 0 ? { run } : { run, story });
}

function GuaranteeTable({ matrix: { store, faults, rows }, sections }: OverviewViewProps & { matrix: Matrix }) {
  const promiseOf = (guarantee: string, cells: (Cell | undefined)[]): string | undefined =>
    sections[cells.find(Boolean)?.run ?? -1]?.guarantees.find(({ name }) => name === guarantee)?.promise;
  const linkOf = ({ status, reason, run }: Cell, guarantee: string) => (
    <a class={status} title={reason} href={run === undefined ? undefined : linkToGuarantee(sections, run, guarantee)}>
      <StatusWord status={status} />
    </a>
  );
  return (
    <section>
      <h2>{store}</h2>
      <div class="card">
        <CrossTable
          name="matrix"
          corner="Guarantee"
          faults={faults}
          narrowest={68}
          rows={rows.map(({ workload, guarantee, cells }) => ({
            group: workload,
            label: guarantee,
            title: promiseOf(guarantee, cells),
            cells: cells.map((cell) => cell && linkOf(cell, guarantee)),
          }))}
        />
      </div>
    </section>
  );
}

const worstFirst: Verdict[] = ['violation', 'inconclusive', 'pass'];

const rank = ({ gate, violations }: Section): number => 2 * worstFirst.indexOf(gate) + Number(violations.length === 0);

function SectionLine({ run, section }: { run: number; section: Section }) {
  const { gate, title, subtitle, violations, caveats, timings, ttl } = section;
  const worst = timings.map((timing) => `${timing.name} ${timing.worst}`).join(', ');
  const detail = gate === 'inconclusive' ? caveats[0] : violations[0]?.headline;
  return (
    <li>
      {gate === 'pass' && violations.length > 0 ? (
        <StatusWord status="accepted" />
      ) : (
        <StatusWord status={statusOf[gate]} word={gate} />
      )}
      <div>
        <a href={linkTo({ run })}>{title}</a> <span class="quiet">{subtitle}</span>
        {detail && <p>{detail}</p>}
        {worst && (
          <p class="quiet">
            At worst{ttl && `, with a TTL of ${ttl}`}: {worst}
          </p>
        )}
      </div>
    </li>
  );
}

/** The front of a page that holds several runs or files. On paper, where links lead nowhere, their violations follow. */
export function OverviewView({ overview, sections }: OverviewViewProps & { overview: Overview }) {
  const { gate, matrices, noun, omission, unread, comparison } = overview;
  const listed = [...sections.entries()].sort(([, a], [, b]) => rank(a) - rank(b));
  const printed = usePrinting() ? listed.filter(([, { violations }]) => violations.length > 0) : [];
  return (
    <>
      <Heading {...overview} word={comparison && gate === 'violation' ? 'worse' : gate} />
      {!comparison && <WhyAccepted gate={gate} violations={sections.flatMap(({ violations }) => violations)} />}
      <Notes {...overview} />
      {comparison && <ComparisonView comparison={comparison} />}
      <Headlines sections={sections} />
      {matrices.map((matrix) => (
        <GuaranteeTable matrix={matrix} sections={sections} />
      ))}
      {listed.length + unread.length > 0 && (
        <section>
          <h2>{noun === 'run' ? 'Runs' : 'Files'}</h2>
          {omission && <p class="omission">{omission}</p>}
          <ul class="card runs">
            {unread.map(({ file, problem }) => (
              <li>
                <StatusWord status="inconclusive" word="not read" />
                <div>
                  {file}
                  <p>{problem}</p>
                </div>
              </li>
            ))}
            {listed.map(([run, section]) => (
              <SectionLine run={run} section={section} />
            ))}
          </ul>
        </section>
      )}
      {printed.map(([run, section]) => (
        <section>
          <h2>
            {section.title} <span class="quiet">{section.subtitle}</span>
          </h2>
          <Violations run={run} section={section} route={{}} />
        </section>
      ))}
    </>
  );
}
