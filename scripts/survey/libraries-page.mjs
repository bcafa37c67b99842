import { duration } from '../../dist/checker/history/duration.js';
import { table } from '../../dist/results/render/markdown.js';
import { usualTtlMs } from '../../dist/runner/libraries/timing.js';

const origins = { library: 'bug', store: 'in the store', design: 'by design' };

const code = (text) => `\`${text}\``;
const time = (ms) => duration(ms * 1e6);
const unique = (items) => [...new Set(items)];
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const faultsOf = ({ faults = [] }) => faults.join('+') || 'none';

const violationsIn = (runs) => runs.flatMap(({ violations }) => violations);

const causeOf = ({ anomaly, faults = [] }, causes) =>
  causes.find(
    (it) =>
      it.anomalies.includes(anomaly) &&
      (it.faults?.some((name) => (faults.length > 0 ? faults : ['none']).includes(name)) ?? true),
  );

/** Each use of a library, with its saved runs and the causes that apply to it. The default comes first. */
const rowsOf = ({ uses, results, causes }) =>
  uses.map((one) => ({
    ...one,
    runs: results[one.flags] ?? [],
    causes: causes.filter((cause) => cause.uses?.includes(one.use) ?? true),
  }));

export const unexplainedIn = (survey) =>
  unique(
    rowsOf(survey).flatMap(({ use, runs, causes }) =>
      violationsIn(runs)
        .filter((violation) => !causeOf(violation, causes))
        .map((violation) => `${code(violation.anomaly)} under ${code(faultsOf(violation))} (${use})`),
    ),
  );

function shortestFault(runs, causes) {
  const [first] = runs.flatMap((run) => run.shortestFault ?? []).sort((a, b) => a.ms - b.ms);
  if (first) {
    const fault = first.faults.length > 0 ? `${faultsOf(first)}, ${time(first.ms)}` : 'no fault';
    return `${fault} (${origins[causeOf(first, causes)?.origin] ?? 'not traced'})`;
  }
  const isHeld = ({ name, status }) => name === 'one-leader' && status === 'held';
  return runs.every(({ reasons, guarantees }) => reasons.length === 0 && guarantees.some(isHeld))
    ? '**not seen**'
    : 'inconclusive';
}

function worstOverlap(runs) {
  const overlaps = violationsIn(runs).flatMap(({ overlap }) => overlap ?? []);
  if (overlaps.length === 0) return '';
  const longest = time(Math.max(...runs.flatMap(({ timings }) => timings.overlap?.worstMs ?? [])));
  return `${longest}, ${overlaps.every(({ bounded }) => bounded) ? 'bounded' : 'unbounded'}`;
}

function worstTakeover(runs) {
  const times = runs.flatMap(({ timings }) => timings?.takeover?.worstMs ?? []);
  return times.length > 0 ? time(Math.max(...times)) : '';
}

const measuredHead = ['TTL', 'Two holders after', 'Worst overlap', 'Takeover'];

function measured({ runs, causes }, { library }) {
  if (runs.length === 0) return ['', 'not run', '', ''];
  const ttl = library.ttl ? time(runs[0].ttlMs) : 'none';
  return [ttl, shortestFault(runs, causes), worstOverlap(runs), worstTakeover(runs)];
}

function summaryRow(survey) {
  const { library, loss, token, change } = survey;
  return [`[${library.name}](#${library.name})`, loss, token, ...measured(rowsOf(survey)[0], survey), change];
}

/** What the runs say of each guarantee but `one-leader`, unless it held as usual or was not tested. */
function otherGuarantees(runs) {
  const told = runs
    .flatMap(({ guarantees }) => guarantees)
    .filter(({ name }) => name !== 'one-leader')
    .flatMap(({ name, status }) =>
      ['broken', 'inconclusive'].includes(status) || (name === 'fenced-effects' && status === 'held')
        ? `${code(name)} ${status}`
        : [],
    );
  return unique(told).join(', ');
}

function useRow(row, survey) {
  const { use, set, runs } = row;
  const sum = (field) => runs.reduce((total, { counts }) => total + counts[field], 0);
  const episodes = runs.length > 0 ? `${sum('broken')} of ${sum('run')} (${sum('planned')})` : '';
  return [set ? `${use}: ${code(set)}` : use, ...measured(row, survey), episodes, otherGuarantees(runs)];
}

function timingOf(library) {
  const { ttl, 'in-ttls': inTtls } = library;
  if (!ttl) return ['The lock has no TTL, so `ttl-ms` only sets the pace of a run.'];
  const scaled = usualTtlMs(library) < ttl.ms ? ` It is scaled down to ${time(usualTtlMs(library))}.` : '';
  const work = inTtls['work-ms'];
  return [
    `Its TTL is ${time(ttl.ms)}, from ${ttl.from}.${scaled}`,
    ttl.scales ? `These keep their proportion to it: ${ttl.scales}.` : [],
    work ? `A holder that does not renew works for at most ${100 * work.ttls}% of the TTL.` : [],
  ].flat();
}

function causeText(cause, rows) {
  const fitting = ({ runs, causes }) => violationsIn(runs).filter((violation) => causeOf(violation, causes) === cause);
  const anomalies = unique(rows.flatMap(fitting).map(({ anomaly }) => code(anomaly)));
  if (anomalies.length === 0) return [];
  const uses = rows.filter((row) => fitting(row).length > 0).map(({ use }) => use);
  const where = rows.length > 1 ? ` (${uses.join('; ')})` : '';
  const head = `**${capitalized(origins[cause.origin])}:** ${anomalies.join(', ')}${where}.`;
  return `- ${head} ${cause.why.trim()}`;
}

function sectionOf(survey) {
  const { library, note, disclaimer, causes } = survey;
  const rows = rowsOf(survey);
  const adapter = `[${code(`--library ${library.name}@${library.version}`)}](../../libraries/${library.name})`;
  const server = rows[0].runs.map((run) => `, on ${run.server}`).at(0) ?? '';
  const reasons = [
    ...causes.flatMap((cause) => causeText(cause, rows)),
    ...unexplainedIn(survey).map((violation) => `- **Not traced:** ${violation}.`),
  ];
  const head = ['Use', ...measuredHead, 'Episodes broken, of those run (planned)', 'Other guarantees'];
  return [
    `## ${library.name}`,
    [`${adapter}: ${library.description}${server}.`, ...timingOf(library), note].filter(Boolean).join(' '),
    table([head, ...rows.map((row) => useRow(row, survey))]),
    disclaimer?.trim(),
    reasons.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function librariesPage(surveys) {
  const byStore = surveys.toSorted((a, b) => a.library.run.backend.localeCompare(b.library.run.backend));
  const head = ['Library', 'A holder learns of a loss', 'Token', ...measuredHead, 'What to change'];
  return `# Which lock can you trust?

Each result is from one full run of the [episodes](../elections.md#episodes), with the library used as its own docs show, at its own
timings. A TTL above 15 s is scaled down to 15 s. The libraries of one store stand together, and each name leads to the
details and to more careful uses.

${table([head, ...byStore.map(summaryRow)])}

- **Token** says whether the library offers a fencing token, with which a resource can refuse a former holder.
- **Two holders after** is the shortest [fault](../faults.md) that gave two holders at once. It is *by design* if the library
  does what its docs say. It is a *bug* if the library stops renewing, tells the holder too late although it promises to
  tell it, or frees another's lock. Lengths come from three halvings at most, so a somewhat shorter fault may do it too. That of
  a \`clock-jump\` is for how long the clock was off.
- **An overlap** is *bounded* if the former holder stopped by itself. An *unbounded* one ended only with our fault or with the work,
  so its length is ours, and a longer outage or task makes it longer.
- **Takeover** is the longest time from a holder's crash to the next win.
- **What to change** is advice. It has been tested only where the details have a result for that use.

A run is evidence, and not proof. No lease protects against a holder that is frozen and then wakes, so the first TTL after it wakes
does not count as two holders. An episode counts as run only if its fault landed. These runs move the wall clock only of the
libraries for Node, since [other languages need libfaketime](../faults.md) and \`--nemesis clock-jump\`. The columns on losses,
tokens and changes, and the explanations, were written by a model from the runs and from the libraries' docs and source.
[Bugs in lock libraries](library-bugs.md) has a command for each known bug.

[\`npm run survey\`](../../libraries/README.md#the-survey) makes the runs and writes this page. It made three to eight at a time on two
busy cores. That widened some timings, and episodes that stalls left in doubt were repeated.
To repeat one:

\`\`\`sh
fencepost run --library redisson --seed 1                                        # the default use
fencepost run --library redisson --set recipe=fenced --set ttl-ms=5000 --seed 1  # another, with the flags in its row
\`\`\`

${byStore.map(sectionOf).join('\n\n')}
`;
}
