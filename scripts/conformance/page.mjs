import { adviceFor } from '../../dist/results/report/evidence.js';
import { plain, table } from '../../dist/results/render/markdown.js';
import { statuses } from '../../dist/results/render/wording.js';
import { workloads } from '../../dist/runner/catalogue.js';
import { remedies } from './remedies.mjs';

const introduction = `# Conformance

What each store guaranteed, under each fault. [Guarantees](../stores.md#what-is-checked-of-a-store) defines the rows.

- **held 15 s** says for how long the guarantee was tried under that fault. It is evidence, not proof.
- **broken** has a command below its table. Real servers keep their own time, so add \`--runs 5\` if one run passes.
- **untested** means that the run never put the guarantee to the test, and **not supported** that the client lacks a
  method for it or the store refused the request.
- **inconclusive** means that the run could not tell, for example because the machine was too busy. It had two cores, and
  ran up to four stores at a time.

\`election\` runs Fencepost's own elector, which is sound, on the store's compare-and-set.

\`ETCD_3_6=FOLDER npm run conformance\` regenerates this page and [its data](conformance.json) from fresh runs, where
FOLDER holds an etcd 3.6 binary. Names after \`--\`, such as \`npm run conformance -- redlock\`, choose tables.`;

function cellText(cell) {
  if (!cell) return '';
  if (cell.status === 'held') return `held ${Math.max(1, cell.seconds)} s`;
  return cell.status === 'broken' ? '**broken**' : statuses[cell.status].word;
}

function remedyFor(id, workload, guarantee, [anomaly]) {
  const own = remedies.find((remedy) => remedy.stores.test(id) && remedy.rows.test(`${workload} ${guarantee}`));
  const { judge } = workloads.find(({ name }) => name === workload.split(' ')[0]);
  return own?.text ?? adviceFor(judge, { guarantee, anomaly })?.remedy ?? '';
}

/** Broken cells that call for the same remedy stand under one paragraph. */
function brokenCells({ id, rows }) {
  const byRemedy = new Map();
  for (const { workload, guarantee, cells } of rows) {
    for (const { anomalies, command } of cells.filter(({ status }) => status === 'broken')) {
      const remedy = remedyFor(id, workload, guarantee, anomalies);
      if (!byRemedy.has(remedy)) byRemedy.set(remedy, new Map());
      const commands = byRemedy.get(remedy);
      commands.set(command, [...(commands.get(command) ?? []), `${guarantee} (${anomalies.join(', ')})`]);
    }
  }
  return [...byRemedy].flatMap(([remedy, commands]) => [
    remedy,
    ['```sh', ...[...commands].flatMap(([command, shown]) => [`# ${shown.join(', ')}`, command]), '```'].join('\n'),
  ]);
}

const isBroken = ({ cells }) => cells.some(({ status }) => status === 'broken');
const isUnsupported = ({ cells }) => cells.every(({ status }) => status === 'unsupported');

/** The rows that broke come first. Those that are not supported under any fault are only named, below the table. */
function section(measured, { title, note }) {
  const { id, server, nodes, date, faults } = measured;
  const rows = measured.rows.filter((row) => !isUnsupported(row)).sort((a, b) => isBroken(b) - isBroken(a));
  const unsupported = new Set(measured.rows.filter(isUnsupported).map(({ guarantee }) => plain(guarantee)));
  const lines = rows.map(({ workload, guarantee, cells }, at) => [
    workload === rows[at - 1]?.workload ? '' : plain(workload),
    plain(guarantee),
    ...faults.map((fault) => cellText(cells.find((cell) => cell.fault === fault))),
  ]);
  return [
    `## ${title}`,
    `${plain(server)}, ${nodes} ${nodes === 1 ? 'node' : 'nodes'}, on ${date} (\`${id}\`).${note ? ` ${note}` : ''}`,
    table([['workload', 'guarantee', ...faults], ...lines]),
    ...(unsupported.size > 0 ? [`Not supported: ${[...unsupported].join(', ')}.`] : []),
    ...brokenCells(measured),
  ];
}

function overview(tables, storeOf) {
  const brokenFirst = tables.toSorted((a, b) => b.rows.some(isBroken) - a.rows.some(isBroken));
  const lines = brokenFirst.map((measured) => {
    const broken = measured.rows.filter(isBroken);
    const { title } = storeOf(measured);
    const anchor = title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
    return [`[${title}](#${anchor})`, [...new Set(broken.map(({ guarantee }) => guarantee))].join(', ') || 'nothing'];
  });
  return table([['Store', 'What broke'], ...lines]);
}

export function page(tables, stores) {
  const storeOf = ({ id }) => stores.find((store) => store.id === id);
  const sections = tables.flatMap((measured) => section(measured, storeOf(measured)));
  return `${[introduction, overview(tables, storeOf), ...sections].join('\n\n')}\n`;
}
