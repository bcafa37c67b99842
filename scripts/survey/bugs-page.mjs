import { table } from '../../dist/results/render/markdown.js';
import { anomaliesOf } from './data.mjs';

function sideOf({ flags }, symptom, results) {
  const runs = results[flags] ?? [];
  const shows = (run) => anomaliesOf(run).some((anomaly) => symptom.includes(anomaly));
  return {
    command: `fencepost run ${flags}`,
    score: runs.length > 0 ? `${runs.filter(shows).length} of ${runs.length}` : 'not run',
  };
}

export function bugsPage(surveys) {
  const bugs = surveys.flatMap(({ library, bugs, results }) =>
    bugs.map((bug) => ({ ...bug, library, sides: bug.sides.map((side) => sideOf(side, bug.symptom, results)) })),
  );
  const rows = bugs.map(({ library, title, report, symptom, sides: [shows, fixed] }) => [
    library.name,
    title,
    report,
    symptom.map((anomaly) => `\`${anomaly}\``).join(', '),
    shows.score,
    fixed?.score ?? '',
  ]);
  const commands = bugs.map(({ library, title, note, sides: [shows, fixed] }) => {
    const lines = [shows.command, ...(fixed ? [`${fixed.command}  # the other side`] : [])];
    return [`### ${library.name}: ${title}`, note?.trim(), `\`\`\`sh\n${lines.join('\n')}\n\`\`\``]
      .filter(Boolean)
      .join('\n\n');
  });
  const missed = surveys.flatMap((survey) =>
    survey['not-reproduced'].map(({ title, report, why }) => [survey.library.name, title, report, why.trim()]),
  );
  return `# Bugs in lock libraries

\`npm run survey\` writes this page. Each bug is one command, which was run with the seeds 1, 2, 3 and so on. The table counts the
runs that showed the bug's *symptom*, an [anomaly](elections.md#guarantees). The *other side* is a release or a setting
without the bug. It may still break in other ways, as [the table of libraries](libraries.md) shows.
[Findings](findings.md) describes the bugs for which we found no earlier report.

${table([['Library', 'Bug', 'Report', 'Symptom', 'Runs that show it', 'On the other side'], ...rows])}

## Not reproduced

${table([['Library', 'Bug', 'Report', 'Why not'], ...missed])}

## Commands

${commands.join('\n\n')}
`;
}
