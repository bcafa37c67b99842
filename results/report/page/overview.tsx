import type { Verdict } from '../../../checker/judgement.ts';
import type { Cell, Matrix } from '../../gate/matrix.ts';
import { firstOfEach } from '../../render/violation-order.ts';
import { statusOf } from '../../render/wording.ts';
import type { Overview, Section } from '../content.ts';
import { usePrinting } from './printing.ts';
import { linkTo } from './route.ts';
import { Heading, Notes, StatusWord, WhyAccepted } from './verdict.tsx';
import { Violations } from './violations.tsx';

interface OverviewViewProps {
  sections: Section[];
}

/** A link to the first violation of a guarantee in a run, or to the top of the run if the guarantee has none. */
function linkToGuarantee(sections: Section[], run: number, name: string): string {
  const { guarantees, violations } = sections[run];
  if (!violations.some(({ guarantee }) => guarantee === name)) return linkTo({ run });
  return linkTo({ run, guarantee: guarantees.findIndex((result) => result.name === name) });
}

function GuaranteeTable({ matrix: { store, faults, rows }, sections }: OverviewViewProps & { matrix: Matrix }) {
  const columns = faults.map((fault) => (fault === 'none' ? 'no faults' : fault));
  const promiseOf = (guarantee: string, cells: (Cell | undefined)[]): string | undefined =>
    sections[cells.find(Boolean)?.run ?? -1]?.guarantees.find(({ name }) => name === guarantee)?.promise;
  return (
    <section>
      <h2>{store}</h2>
      <div class="card scrolls">
        <table class="matrix">
          <thead>
            <tr>
              <th>Workload</th>
              <th>Guarantee</th>
              {columns.map((column) => (
                <th class="cell">{column}</th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.map(({ workload, guarantee, cells }, i) => (
              <tr class={workload === rows[i - 1]?.workload ? 'continues' : ''}>
                <td class="quiet workload">{workload !== rows[i - 1]?.workload && workload}</td>
                <th scope="row" title={promiseOf(guarantee, cells)}>
                  {guarantee}
                </th>
                {cells.map((cell, column) => (
                  <td class="cell" title={cell?.reason} data-fault={columns[column]}>
                    {cell && (
                      <a
                        class={cell.status}
                        href={cell.run === undefined ? undefined : linkToGuarantee(sections, cell.run, guarantee)}
                      >
                        <StatusWord status={cell.status} />
                      </a>
                    )}
                  </td>
                ))}
                <td class="quiet promise" title={promiseOf(guarantee, cells)}>
                  {promiseOf(guarantee, cells)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

/** The first violation of each guarantee, whichever run it is in. */
function Headlines({ sections }: OverviewViewProps) {
  const firsts = firstOfEach(sections.flatMap(({ violations }, run) => violations.map((one) => ({ ...one, run }))));
  if (firsts.length === 0) return null;
  return (
    <section>
      <h2>{firsts[0].status === 'accepted' ? 'What is accepted' : 'What went wrong'}</h2>
      <ul class="card runs headlines">
        {firsts.map(({ guarantee, headline, status, advice, run }) => (
          <li>
            <span title={advice?.promise}>
              <StatusWord status={status === 'accepted' ? status : 'broken'} word={guarantee} />
            </span>
            <div>
              <a href={linkToGuarantee(sections, run, guarantee)}>{headline}</a>
              {status && <span class={`badge ${status}`}>{status}</span>}
              <p class="quiet">{advice?.meaning}</p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

const worstFirst: Verdict[] = ['violation', 'inconclusive', 'pass'];

const rank = ({ gate, violations }: Section): number => 2 * worstFirst.indexOf(gate) + Number(violations.length === 0);

function SectionLine({ run, section }: { run: number; section: Section }) {
  const { gate, title, subtitle, violations, caveats } = section;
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
      </div>
    </li>
  );
}

/** The front of a page that holds several runs or files. On paper, where links lead nowhere, their violations follow. */
export function OverviewView({ overview, sections }: OverviewViewProps & { overview: Overview }) {
  const { gate, matrices, noun, omission } = overview;
  const listed = [...sections.entries()].sort(([, a], [, b]) => rank(a) - rank(b));
  const printed = usePrinting() ? listed.filter(([, { violations }]) => violations.length > 0) : [];
  return (
    <>
      <Heading {...overview} />
      <WhyAccepted gate={gate} violations={sections.flatMap(({ violations }) => violations)} />
      <Notes {...overview} />
      <Headlines sections={sections} />
      {matrices.map((matrix) => (
        <GuaranteeTable matrix={matrix} sections={sections} />
      ))}
      {listed.length > 0 && (
        <section>
          <h2>{noun === 'run' ? 'Runs' : 'Files'}</h2>
          {omission && <p class="omission">{omission}</p>}
          <ul class="card runs">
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
          <Violations run={run} section={section} route={{}} printing />
        </section>
      ))}
    </>
  );
}
