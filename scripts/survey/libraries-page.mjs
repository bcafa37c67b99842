import { duration } from '../../dist/checker/history/duration.js';
import { table } from '../../dist/results/render/markdown.js';
import { usualTtlMs } from '../../dist/runner/libraries/timing.js';
import { sampleFlags } from './data.mjs';

const origins = { library: 'bug', store: 'in the store', design: 'by design' };

const code = (text) => `\`${text}\``;
const time = (ms) => duration(ms * 1e6);
const unique = (items) => [...new Set(items)];
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const faultsOf = ({ faults = [] }) => faults.join('+') || 'none';

const causeOf = ({ anomaly, faults = [] }, causes) =>
  causes.find(
    (it) =>
      it.anomalies.includes(anomaly) &&
      (it.faults?.some((name) => (faults.length > 0 ? faults : ['none']).includes(name)) ?? true),
  );

/** The sample and each use of a library, with their saved runs. */
const rowsOf = ({ sample, uses, results }) =>
  [{ ...sample, use: 'sample' }, ...uses].map((row) => ({ ...row, runs: results[row.flags] ?? [] }));

export const unexplainedIn = (survey) =>
  rowsOf(survey).flatMap(({ flags, runs }) =>
    runs
      .flatMap(({ violations }) => violations)
      .filter((violation) => !causeOf(violation, survey.causes))
      .map((violation) => `${violation.anomaly} under ${faultsOf(violation)} in ${flags}`),
  );

const overlapsIn = (runs) => runs.flatMap(({ violations }) => violations).filter(({ overlap }) => overlap);

/** The shortest fault that gave two holders. One whose length was not looked for comes after those whose length was. */
function shortestFault({ use, runs }, causes) {
  const lengthOf = ({ faults = [], shortestFaultMs = Number.MAX_VALUE }) => (faults.length === 0 ? 0 : shortestFaultMs);
  const [first] = overlapsIn(runs).toSorted((a, b) => lengthOf(a) - lengthOf(b));
  if (!first) {
    const held = runs.every(
      (run) =>
        run.reasons.length === 0 &&
        run.guarantees.some(({ name, status }) => name === 'one-leader' && status === 'held'),
    );
    if (!held) return 'inconclusive';
    return use === 'sample' ? 'not in the sample' : 'not seen';
  }
  const length = first.shortestFaultMs ? ` of ${time(first.shortestFaultMs)}` : '';
  const fault = faultsOf(first) === 'none' ? 'no fault' : faultsOf(first);
  return `${fault}${length} (${origins[causeOf(first, causes)?.origin] ?? 'not traced'})`;
}

function worstOverlap(runs) {
  const overlaps = overlapsIn(runs).map(({ overlap }) => overlap);
  if (overlaps.length === 0) return '';
  const longest = time(Math.max(...overlaps.map(({ ms }) => ms)));
  return `${longest}, ${overlaps.every(({ bounded }) => bounded) ? 'bounded' : 'unbounded'}`;
}

function worstTakeover(runs) {
  const times = runs.flatMap(({ timings }) => timings?.takeover?.worstMs ?? []);
  return times.length > 0 ? time(Math.max(...times)) : '';
}

const measured = (row, causes) =>
  row.runs.length > 0 ? [shortestFault(row, causes), worstOverlap(row.runs), worstTakeover(row.runs)] : ['', '', ''];
const measuredHead = ['Two holders after', 'Worst overlap', 'Takeover'];

/** The default use's full runs or, until there is one, the sample. */
function summaryRow(survey) {
  const { library, loss, token, change, causes } = survey;
  const [sample, usual] = rowsOf(survey);
  const row = usual.runs.length > 0 ? usual : sample;
  const { runs } = row;
  const basis = runs.length === 0 ? 'not run' : row === sample ? 'sample' : `full, TTL ${time(runs[0].ttlMs)}`;
  return [`[${library.name}](#${library.name})`, loss, token, change, basis, ...measured(row, causes)];
}

function useRow(row, causes) {
  const { use, set, runs } = row;
  const name = set ? `${use}: ${code(set)}` : use;
  if (runs.length === 0) return [name, 'not run', '', '', '', ''];
  const sum = (field) => runs.reduce((total, { counts }) => total + counts[field], 0);
  const others = runs
    .flatMap(({ guarantees }) => guarantees)
    .filter(({ name: guarantee, status }) => status === 'broken' && guarantee !== 'one-leader');
  const [{ server, ttlMs }] = runs;
  const episodes = `${sum('run')} of ${sum('planned')} episodes on ${server}, TTL ${time(ttlMs)}`;
  return [name, episodes, ...measured(row, causes), unique(others.map((it) => code(it.name))).join(', ')];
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

function causeText(cause, seen) {
  const head = `**${capitalized(origins[cause.origin])}: ${cause.anomalies.map(code).join(', ')}.**`;
  const unseen = !seen.includes(cause) && 'No run in this table shows it.';
  return `- ${[head, cause.why.trim(), cause.remedy?.trim(), unseen].filter(Boolean).join(' ')}`;
}

function sectionOf(survey) {
  const { library, note, disclaimer, causes } = survey;
  const rows = rowsOf(survey);
  const seen = rows.flatMap(({ runs }) =>
    runs.flatMap(({ violations }) => violations.map((it) => causeOf(it, causes))),
  );
  const adapter = `[${code(`--library ${library.name}@${library.version}`)}](../../libraries/${library.name})`;
  const reasons = [
    ...causes.map((cause) => causeText(cause, seen)),
    ...unexplainedIn(survey).map((violation) => `- The cause of ${code(violation)} has not been traced.`),
  ];
  return [
    `## ${library.name}`,
    [`${adapter}: ${library.description}.`, ...timingOf(library), note].filter(Boolean).join(' '),
    table([['Use', 'What ran', ...measuredHead, 'Also broken'], ...rows.map((row) => useRow(row, causes))]),
    disclaimer?.trim(),
    reasons.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Says which rows lack a full run, if any do. */
function gapOf(surveys) {
  const lacking = surveys.filter((survey) => rowsOf(survey)[1].runs.length === 0).map(({ library }) => library.name);
  if (lacking.length === 0) return '';
  const which =
    lacking.length === surveys.length
      ? 'No library has'
      : `Of these, ${lacking.join(', ')} ${lacking.length === 1 ? 'has' : 'have'} not`;
  return `**${which} had a full run of the [episodes](../elections.md#episodes) yet.** A *sample* is only two episodes without faults and three
with, at a TTL of 4 s: a leader is cut off for four leases, the reply to a campaign's first request is late, and a leader crashes. It can show
that a lock fails, but not that it is safe, and it does not look for the shortest fault.

`;
}

export function librariesPage(surveys) {
  const head = ['Library', 'How a holder learns of a loss', 'Fencing token', 'What to change', 'Run', ...measuredHead];
  return `# Which lock can you trust?

Each library is used as its own docs show, and a full run has its own timings. The first three answers come from its docs and its source,
and the last three from the run. [Bugs in lock libraries](library-bugs.md) has a command for each known bug.

${gapOf(surveys)}${table([head, ...surveys.map(summaryRow)])}

- **Two holders after** is the shortest [fault](../faults.md) that gave two holders at once. We call it *by design* if the library
  does what its docs say, and a *bug* if it promises to tell the holder and does so too late, or frees another's lock.
- **An overlap** is *bounded* if the former holder stopped by itself. An *unbounded* one ended only with our fault or with the work,
  so its length is ours, and not the library's.
- **Takeover** is the longest time from a holder's crash to the next win.

A run is evidence, and not proof. No lease protects against a holder that is frozen and then wakes, so the first TTL after it wakes
does not count as two holders. A model wrote the explanations, from the libraries' docs and source. The runs shared two cores with
other work. [\`npm run survey\`](../../libraries/README.md#the-survey) makes them and writes this page. To repeat one:

\`\`\`sh
fencepost run --library redisson --seed 1                      # a full run of the default use
fencepost run --library redisson --set recipe=fenced --seed 1  # of a variant, with the flags in its row
fencepost run --library redisson ${sampleFlags} --seed 1
\`\`\`

${surveys.map(sectionOf).join('\n\n')}
`;
}
