import { duration } from '../../dist/checker/history/duration.js';
import { table } from '../../dist/results/render/markdown.js';

const signs = { held: '✓', broken: '**✗**', inconclusive: '?', untested: '○', unsupported: '–' };
const origins = { library: 'In the library', store: 'In the store', design: 'By design' };
const timingNames = ['takeover', 'handover', 'notice', 'overlap'];

const code = (text) => `\`${text}\``;

/** A row's cells that have been run, each with its run. */
const runsOf = ({ cells }, results) =>
  cells.flatMap((cell) =>
    (results[cell.flags] ?? []).filter(({ seed }) => seed === 1).map((run) => ({ ...cell, run })),
  );

/** Each anomaly of each broken cell of a library, with the entry that explains it. */
function breaksOf({ rows, results, causes }) {
  return rows
    .flatMap((row) => runsOf(row, results))
    .flatMap(({ fault, flags, run }) =>
      run.guarantees.flatMap(({ anomalies = [] }) =>
        anomalies.map((anomaly) => {
          const cause = causes.find((it) => it.anomalies.includes(anomaly) && (it.faults?.includes(fault) ?? true));
          return { anomaly, command: `fencepost run ${flags} --seed 1`, cause };
        }),
      ),
    );
}

export const unexplainedIn = (survey) =>
  breaksOf(survey).flatMap(({ anomaly, command, cause }) => (cause ? [] : `${anomaly} in ${command}`));

function overviewRow({ library, rows: [usual], results }) {
  const runs = runsOf(usual, results);
  const faultsWhere = (wanted) => runs.filter(({ run }) => run.guarantees.some(wanted)).map(({ fault }) => fault);
  const others = new Set(
    runs.flatMap(({ run }) => run.guarantees.filter(({ status }) => status === 'broken').map(({ name }) => name)),
  );
  others.delete('one-leader');
  return [
    `[${library.name}](#${library.name}) ${library.version}`,
    library.language,
    library.run.backend,
    faultsWhere(({ name, status }) => name === 'one-leader' && status === 'broken')
      .map((fault) => (fault === 'none' ? 'no fault at all' : fault))
      .join(', ') || 'not seen',
    [...others].join(', '),
    `${faultsWhere(({ name, status }) => name === 'one-leader' && ['held', 'broken'].includes(status)).length} of ${usual.cells.length}`,
  ];
}

/** Guarantees against faults. Those that broke come first, and those that no run tested are left out. */
function matrixOf(runs) {
  const rows = runs[0].run.guarantees
    .map(({ name }, at) => ({ name, statuses: runs.map(({ run }) => run.guarantees[at].status) }))
    .filter(({ statuses }) => statuses.some((status) => status !== 'unsupported' && status !== 'untested'))
    .toSorted((a, b) => b.statuses.includes('broken') - a.statuses.includes('broken'))
    .map(({ name, statuses }) => [code(name), ...statuses.map((status) => signs[status])]);
  return table([['', ...runs.map(({ fault }) => fault)], ...rows]);
}

/** Each timing from the run that measured it most often, and the worst of all runs. */
function timingsOf(runs) {
  const measured = timingNames.flatMap((name) => {
    const all = runs.flatMap(({ run }) => run.timings?.[name] ?? []).toSorted((a, b) => b.samples - a.samples);
    const worst = Math.max(...all.map(({ worstMs }) => worstMs));
    return all.length > 0 ? `${name} ${duration(all[0].medianMs * 1e6)} (worst ${duration(worst * 1e6)})` : [];
  });
  const { server, nodes, ttlMs } = runs[0].run;
  const store = `${server}, ${nodes} ${nodes === 1 ? 'node' : 'nodes'}`;
  return `${store}, with a TTL of ${duration(ttlMs * 1e6)}.${measured.length > 0 ? ` Timings: ${measured.join(', ')}.` : ''}`;
}

function causeText(cause, breaks) {
  const commands = new Set(breaks.filter((it) => it.cause === cause).map(({ command }) => command));
  if (commands.size === 0) return [];
  const text = [
    `**${cause.anomalies.map(code).join(', ')}.** ${origins[cause.origin]}: ${cause.why.trim()}`,
    cause.remedy?.trim(),
  ];
  return `${text.filter(Boolean).join(' ')}\n\n\`\`\`sh\n${[...commands].join('\n')}\n\`\`\``;
}

function sectionOf(survey) {
  const { library, rows, results, disclaimer, causes } = survey;
  const tables = rows.flatMap((row) => {
    const runs = runsOf(row, results);
    if (runs.length === 0) return [];
    return [...(row.about ? [`With ${code(row.flags)}: ${row.about.trim()}`] : []), matrixOf(runs), timingsOf(runs)];
  });
  const breaks = breaksOf(survey);
  return [
    `## ${library.name}`,
    `Version ${library.version}: ${library.description}. [The adapter](../libraries/${library.name}).`,
    ...tables,
    ...(disclaimer ? [`**What its docs disclaim.** ${disclaimer.trim()}`] : []),
    ...causes.flatMap((cause) => causeText(cause, breaks)),
    ...unexplainedIn(survey).map((cell) => `The cause of ${code(cell)} has not been traced.`),
  ].join('\n\n');
}

export function librariesPage(all) {
  const surveys = all.filter(({ rows, results }) => runsOf(rows[0], results).length > 0);
  const head = ['Library', 'Language', 'Store', 'Two leaders under', 'Also broken', 'Runs that tested `one-leader`'];
  return `# Which lock can you trust?

Each library ran the [\`election\`](elections.md) workload, unmodified and as its own docs recommend, once under each fault.
[Testing a library](testing-a-library.md) says how to run one yourself, in any version, and how \`npm run survey\` writes this page.
[Bugs in lock libraries](library-bugs.md) has a command for each known bug.

${table([head, ...surveys.map(overviewRow)])}

One run is evidence, and not proof. No lease protects against a leader that is frozen and then wakes, so that case does not count
as two leaders. The explanations below were written by a model, from the runs and the libraries' source.

In the tables, ✓ is held, **✗** is broken, ○ is untested, ? is inconclusive and – is not supported. A [timing](elections.md#timings) is
the median in the run that measured it most often. The runs shared two cores with other work, so the worst times are generous.

${surveys.map(sectionOf).join('\n\n')}
`;
}
