import { table } from '../../dist/results/render/markdown.js';
import { anomaliesOf } from './data.mjs';

const code = (text) => `\`${text}\``;

/** The anomalies of each of a run's episodes in which the bug could show. */
const trialsIn = ({ episodes }, { in: { phase, variant } }) =>
  episodes
    .filter(([, itsPhase, itsVariant]) => (phase ?? itsPhase) === itsPhase && (variant ?? itsVariant) === itsVariant)
    .map((episode) => episode.slice(3));

/** How often a command showed the symptom: in how many episodes or, for a scenario, in how many runs. */
function sideOf({ typed, flags }, bug, results) {
  const runs = results[flags] ?? [];
  const trials = bug.needs ? runs.map(anomaliesOf) : runs.flatMap((run) => trialsIn(run, bug));
  const shown = trials.filter((anomalies) => anomalies.some((anomaly) => bug.symptom.includes(anomaly))).length;
  const doubt = shown === 0 && runs.some(({ reasons }) => reasons.length > 0) ? ', inconclusive' : '';
  const score = runs.length > 0 ? `${shown} of ${trials.length}${bug.needs ? ' runs' : ''}${doubt}` : 'not run';
  return { command: `fencepost run ${typed}`, shown, score };
}

function symptomOf({ symptom, in: { phase, variant } }) {
  const where = [phase && `victim ${phase}`, variant && `"${variant}"`];
  return [symptom.map(code).join(' or '), ...where].filter(Boolean).join(', ');
}

function commandsOf({ library, title, note, needs, sides: [shows, fixed] }) {
  const lines = [shows.command, ...(fixed ? [`${fixed.command}  # the other side`] : [])];
  const lack = needs && `It takes a scenario, with ${needs.trim()}.`;
  const parts = [`### ${library.name}: ${title}`, note?.trim(), lack, `\`\`\`sh\n${lines.join('\n')}\n\`\`\``];
  return parts.filter(Boolean).join('\n\n');
}

export function bugsPage(surveys) {
  const bugs = surveys.flatMap(({ library, bugs, results }) =>
    bugs.map((bug) => ({ ...bug, library, sides: bug.sides.map((side) => sideOf(side, bug, results)) })),
  );
  const rows = bugs.map((bug) => [
    bug.library.name,
    bug.title,
    bug.report,
    symptomOf(bug),
    bug.sides[0].score,
    bug.sides[1]?.score ?? '',
  ]);
  const unaided = bugs.filter(({ needs, sides }) => !needs && sides[0].shown > 0);
  const lacks = bugs.flatMap(({ library, title, needs }) => (needs ? [[library.name, title, needs.trim()]] : []));
  const missed = surveys.flatMap((survey) =>
    survey['not-reproduced'].map(({ title, report, why }) => [survey.library.name, title, report, why.trim()]),
  );
  return `# Bugs in lock libraries

The [episodes](../elections.md#episodes) show ${unaided.length} of these ${bugs.length} bugs without a scenario. Each bug is [one command](#commands), and the table
counts the episodes of that command which showed the bug's *symptom*, an [anomaly](../elections.md#guarantees). The *other
side* is a release or a setting without the bug. It may still break in other ways, so some symptoms name the episodes that count.

The commands save time with \`--nemesis\`, which leaves out the default run's episodes of other faults. Where a
symptom names the victim's phase, \`--shard\` narrowed our runs further, to that phase, and some had a \`--duration\`.
The whole default runs were not made.
The \`--set\` flags give the use of the library that has the bug, and a short TTL that saves time. The runs shared two cores with other work.
\`npm run survey\` writes this page, and [Findings](findings.md) describes the bugs for which we found no earlier report.

${table([['Library', 'Bug', 'Report', 'Symptom', 'Shown in', 'On the other side'], ...rows])}

## Bugs that keep a scenario

${table([['Library', 'Bug', 'Its scenario has'], ...lacks])}

## Not reproduced

${table([['Library', 'Bug', 'Report', 'Why not'], ...missed])}

## Commands

${bugs.map(commandsOf).join('\n\n')}
`;
}
