import type { Verdict } from '../../../checker/judgement.ts';
import { cellWord, type Matrix } from '../../gate/matrix.ts';
import { count, statusOf } from '../../render/wording.ts';
import type { Report } from '../content.ts';
import { linkTo } from './route.ts';
import { Heading, StatusWord } from './verdict.tsx';

const worstFirst: Verdict[] = ['violation', 'inconclusive', 'pass'];

export function overallVerdict({ sections, gaps }: Report): Verdict {
  const verdicts = new Set(sections.map(({ verdict }) => verdict));
  if (gaps.length > 0) verdicts.add('inconclusive');
  return worstFirst.find((verdict) => verdicts.has(verdict)) ?? 'inconclusive';
}

function GuaranteeTable({ matrix: { store, faults, rows }, report }: { matrix: Matrix; report: Report }) {
  return (
    <section>
      <h2>{store}</h2>
      <div class="card scrolls">
        <table class="matrix">
          <thead>
            <tr>
              <th>Workload</th>
              <th>Guarantee</th>
              {faults.map((fault) => (
                <th class="cell">{fault === 'none' ? 'no faults' : fault}</th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.map(({ workload, guarantee, cells }, i) => (
              <tr class={workload === rows[i - 1]?.workload ? 'continues' : ''}>
                <td class="quiet">{workload !== rows[i - 1]?.workload && workload}</td>
                <th scope="row" title={report.promises[guarantee]}>
                  {guarantee}
                </th>
                {cells.map((cell) => (
                  <td class="cell" title={cell?.reason}>
                    {cell && (
                      <a
                        class={`${cell.status} ${cell.accepted ? 'accepted' : ''}`}
                        href={cell.run === undefined ? undefined : linkTo({ run: cell.run })}
                      >
                        <StatusWord status={cell.status} word={cellWord(cell)} />
                      </a>
                    )}
                  </td>
                ))}
                <td class="quiet promise" title={report.promises[guarantee]}>
                  {report.promises[guarantee]}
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
function Headlines({ sections, promises }: Report) {
  const all = sections.flatMap(({ violations }, run) => violations.map((violation) => ({ ...violation, run })));
  all.sort((a, b) => Number(a.standing === 'accepted') - Number(b.standing === 'accepted'));
  const firsts = [...new Set(all.map(({ guarantee }) => guarantee))].map((name) =>
    all.find(({ guarantee }) => guarantee === name)!,
  );
  return (
    <section>
      <h2>What went wrong</h2>
      <ul class="card runs headlines">
        {firsts.map(({ guarantee, headline, standing, advice, run }) => (
          <li>
            <span title={promises[guarantee]}>
              <StatusWord status="broken" word={guarantee} />
            </span>
            <div>
              <a href={linkTo({ run })}>{headline}</a>
              {standing && <span class={`standing ${standing}`}>{standing}</span>}
              <p class="quiet">{advice?.meaning}</p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** The front of a page that holds several runs or files. */
export function Overview({ report }: { report: Report }) {
  const { sections, matrices, gaps, runsLeftOut } = report;
  const noun = matrices.length > 0 ? 'run' : 'file';
  const [broken, doubtful, passed] = worstFirst.map((verdict) =>
    [...sections.entries()].filter(([, section]) => section.verdict === verdict),
  );
  const of = `of ${count(sections.length, noun)}`;
  const title =
    broken.length > 0
      ? `${broken.length} ${of} broke a guarantee`
      : doubtful.length > 0
        ? `${doubtful.length} ${of} proved nothing`
        : `${passed.length} ${of} passed`;
  const subtitle = `${passed.length} passed · ${broken.length} with a violation · ${doubtful.length} inconclusive`;
  return (
    <>
      <Heading verdict={overallVerdict(report)} title={title} subtitle={subtitle} />
      {gaps.map((gap) => (
        <p class="caveat">Incomplete: {gap}</p>
      ))}
      {broken.length > 0 && <Headlines {...report} />}
      {matrices.map((matrix) => (
        <GuaranteeTable matrix={matrix} report={report} />
      ))}
      <section>
        <h2>{noun === 'run' ? 'Runs' : 'Files'}</h2>
        {runsLeftOut > 0 && (
          <p class="omission">
            {count(runsLeftOut, 'more run')} decided no cell of the table. They are not shown or counted here.
          </p>
        )}
        <ul class="card runs">
          {[...broken, ...doubtful, ...passed].map(([run, section]) => (
            <li>
              <StatusWord status={statusOf[section.verdict]} word={section.verdict} />
              <div>
                <a href={linkTo({ run })}>{section.title}</a> <span class="quiet">{section.subtitle}</span>
                {section.verdict !== 'pass' && <p>{section.violations[0]?.headline ?? section.caveats[0]}</p>}
              </div>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}
