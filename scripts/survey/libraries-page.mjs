import { duration } from '../../dist/checker/history/duration.js';
import { table } from '../../dist/results/render/markdown.js';
import { anomaliesOf } from './data.mjs';

/** Where the runs of a cell differ, the status that comes first here is shown. */
const signs = { broken: '**✗**', inconclusive: '?', held: '✓', untested: '○', unsupported: '–' };
const origins = { library: 'In the library', store: 'In the store', design: 'By design' };
const timingNames = ['takeover', 'handover', 'notice', 'overlap'];

const code = (text) => `\`${text}\``;

/** The cells of a row that have been run, each with its runs in the order of their seeds. */
const cellsOf = ({ cells }, results) =>
  cells.flatMap((cell) => (results[cell.flags] ? { ...cell, runs: results[cell.flags] } : []));

const statusIn = (run, guarantee) => run.guarantees.find(({ name }) => name === guarantee).status;

/** A guarantee's status over the runs of a cell. */
const statusOf = ({ runs }, guarantee) =>
  Object.keys(signs).find((status) => runs.some((run) => statusIn(run, guarantee) === status));

const guaranteesOf = (cells) => cells[0].runs[0].guarantees.map(({ name }) => name);

/** Each anomaly of each broken cell of a library, with the first seed that showed it and the entry that explains it. */
function breaksOf({ rows, results, causes }) {
  return rows
    .flatMap((row) => cellsOf(row, results))
    .flatMap(({ fault, flags, runs }) =>
      [...new Set(runs.flatMap(anomaliesOf))].map((anomaly) => {
        const { seed } = runs.find((run) => anomaliesOf(run).includes(anomaly));
        const cause = causes.find((it) => it.anomalies.includes(anomaly) && (it.faults?.includes(fault) ?? true));
        return { anomaly, command: `fencepost run ${flags} --seed ${seed}`, cause };
      }),
    );
}

export const unexplainedIn = (survey) =>
  breaksOf(survey).flatMap(({ anomaly, command, cause }) => (cause ? [] : `${anomaly} in ${command}`));

function overviewRow({ library, rows, results, rarely }) {
  const usual = { cells: rows.filter(({ flags }) => flags === '').flatMap(({ cells }) => cells) };
  const cells = cellsOf(usual, results);
  const runs = cells.flatMap(({ runs }) => runs);
  const notRun = usual.cells.length - cells.length;
  const brokenUnder = (guarantee) => cells.filter((cell) => statusOf(cell, guarantee) === 'broken');
  const twoLeaders = new Set(brokenUnder('one-leader').map(({ fault }) => fault));
  const rare = Object.keys(rarely).flatMap((fault) => (twoLeaders.has(fault) ? [] : `${fault} (rarely)`));
  return [
    `[${library.name}](#${library.name}) ${library.version}`,
    library.language,
    library.run.backend,
    twoLeaders.has('none') ? 'no fault at all' : [...twoLeaders, ...rare].join(', ') || 'not seen',
    guaranteesOf(cells)
      .filter((name) => name !== 'one-leader' && brokenUnder(name).length > 0)
      .join(', '),
    `${runs.filter((run) => ['held', 'broken'].includes(statusIn(run, 'one-leader'))).length} of ${runs.length + notRun}`,
  ];
}

/** The sign of a cell and, if it broke in only some of its runs, in how many. */
function signOf(cell, guarantee) {
  const broken = cell.runs.filter((run) => statusIn(run, guarantee) === 'broken').length;
  const share = broken > 0 && broken < cell.runs.length ? ` ${broken} of ${cell.runs.length}` : '';
  return signs[statusOf(cell, guarantee)] + share;
}

/** Guarantees against faults. Those that broke come first, and those that no run tested are left out. */
function matrixOf(cells) {
  const has = (name, ...statuses) => cells.some((cell) => statuses.includes(statusOf(cell, name)));
  const rows = guaranteesOf(cells)
    .filter((name) => has(name, 'broken', 'inconclusive', 'held'))
    .toSorted((a, b) => has(b, 'broken') - has(a, 'broken'))
    .map((name) => [code(name), ...cells.map((cell) => signOf(cell, name))]);
  const counts = ['Runs', ...cells.map(({ runs }) => String(runs.length))];
  return table([['', ...cells.map(({ fault }) => fault)], ...rows, counts]);
}

/** Each timing from the run that measured it most often, and the worst of all runs. */
function timingsOf(cells) {
  const runs = cells.flatMap(({ runs }) => runs);
  const measured = timingNames.flatMap((name) => {
    const all = runs.flatMap((run) => run.timings?.[name] ?? []).toSorted((a, b) => b.samples - a.samples);
    const worst = Math.max(...all.map(({ worstMs }) => worstMs));
    return all.length > 0 ? `${name} ${duration(all[0].medianMs * 1e6)} (worst ${duration(worst * 1e6)})` : [];
  });
  const { server, nodes, ttlMs } = runs[0];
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
  const { library, rows, results, disclaimer, causes, rarely } = survey;
  const tables = rows.flatMap((row) => {
    const cells = cellsOf(row, results);
    if (cells.length === 0) return [];
    return [...(row.about ? [row.about] : []), matrixOf(cells), timingsOf(cells)];
  });
  const breaks = breaksOf(survey);
  return [
    `## ${library.name}`,
    `Version ${library.version}: ${library.description}. [The adapter](../../libraries/${library.name}).`,
    ...tables,
    ...(disclaimer ? [`**What its docs disclaim.** ${disclaimer.trim()}`] : []),
    ...causes.flatMap((cause) => causeText(cause, breaks)),
    ...Object.entries(rarely).map(([fault, text]) => `**Rarely, two leaders under ${code(fault)}.** ${text.trim()}`),
    ...unexplainedIn(survey).map((cell) => `The cause of ${code(cell)} has not been traced.`),
  ].join('\n\n');
}

export function librariesPage(all) {
  const surveys = all.filter(({ rows, results }) => cellsOf(rows[0], results).length > 0);
  const head = ['Library', 'Language', 'Store', 'Two leaders under', 'Also broken', 'Runs that tested `one-leader`'];
  const runs = surveys
    .flatMap(({ rows, results }) => rows.flatMap((row) => cellsOf(row, results)))
    .flatMap((cell) => cell.runs);
  const plain = runs.filter(({ episodes }) => !episodes).length;
  const method = `- **${plain === runs.length ? 'All' : `${plain} of the`} ${runs.length} runs were without [episodes](../elections.md#episodes).** Each was one history of at most 50 TTLs, whose few faults were aimed
  at clients and not at each request, and its judge excused more than today's. The same commands now run episodes, and may find more.
`;
  return `# Which lock can you trust?

Each library's default [recipe](../libraries.md#recipes) ran the [\`election\`](../elections.md) workload, unmodified, at least once under each
fault.
[Testing a library](../libraries.md) says how to run one yourself, in any version, and how \`npm run survey\` writes this page.
[Bugs in lock libraries](library-bugs.md) has a command for each known bug.

${table([head, ...surveys.map(overviewRow)])}

Before you choose a lock by this table, know how it was measured:

${plain > 0 ? method : ''}- **The TTLs were a few seconds,** far below most libraries' defaults. Each section gives its own.
- **"Not seen" can be the adapter's doing.** Those of redisson, redis-py, python-redis-lock, spring-integration, postgres-advisory
  and redsync check the lock before each step of work. An application that only locks, works and unlocks has no such protection.
- **A cross can be our setting's doing.** Nacos's lock cannot be renewed, and was held past its expiry. ShedLock is meant for a
  \`lockAtMostFor\` far above the length of the task. client-go ran without a request timeout.
- **A cell does not say how long an overlap lasted.** The timings below each table do.

A few runs are evidence, and not proof. No lease protects against a leader that is frozen and then wakes, so the first TTL after it
wakes does not count as two leaders. The explanations below were written by a model, from the runs and the libraries' source.

In the tables, ✓ is held, **✗** is broken, ○ is untested, ? is inconclusive and – is not supported. A cell with several
runs has the seeds 1, 2 and so on. It is broken if any of them broke, and says how many did unless all did. A [timing](../elections.md#timings) is
the median in the run that measured it most often. The runs shared two cores with other work, so the worst times are generous.

${surveys.map(sectionOf).join('\n\n')}
`;
}
