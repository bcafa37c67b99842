import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { redis } from './adapters/redis/backend.ts';
import { needsServers } from './runner/testing/runs.ts';
import { scratch } from './testing/cli.ts';
import { brokenLinksOf, pagesIn } from './testing/links.ts';

const checkout = fileURLToPath(new URL('.', import.meta.url));
const project = scratch(afterAll);
const needsRedis = await needsServers(redis);

// A user's shell has none of the variables that npm and vitest set for this test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST)/.test(name)));
const shell = (script) =>
  execa('bash', ['-ec', script], { cwd: project, env, extendEnv: false, reject: false, all: true });

/** The blocks of code in one section of a page. */
function blocksOf(page, heading) {
  const sections = readFileSync(join(checkout, 'docs', page), 'utf8').split('\n## ');
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  return [...section.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, code]) => ({ language, code }));
}

const [install] = blocksOf('tutorial.md', 'Install');

beforeAll(async () => {
  const { stdout } = await execa('npm', ['pack', '--ignore-scripts', '--pack-destination', project], { cwd: checkout });
  env.FENCEPOST = join(project, stdout.split('\n').at(-1));
  const { exitCode, all } = await shell(install.code);
  expect(exitCode, all).toBe(0);
}, 300_000);

test('the packed command runs', async () => {
  const { stdout } = await shell('npx fencepost run --workload ownership --seed 1 --json');
  expect(JSON.parse(stdout)).toMatchObject({ backend: 'memory', verdict: 'pass' });
});

test('every link of the installed docs leads to something that is installed', () => {
  const pages = pagesIn(join(project, 'node_modules/fencepost'));
  expect(pages).toContainEqual(expect.stringMatching(/docs.tutorial\.md$/));
  expect(pages.flatMap((page) => brokenLinksOf(page).map((link) => `${page}: ${link}`))).toEqual([]);
});

/** Saves a tutorial's files and runs its commands. Answers what each command printed. */
async function follow(steps) {
  const outputs = [];
  for (const { language, code } of steps) {
    if (language === 'ts') {
      writeFileSync(join(project, /^\/\/ (\S+)/.exec(code)[1]), code);
      continue;
    }
    const { exitCode, all } = await shell(code);
    expect(exitCode, all).toBe(Number(/# exits with (\d)/.exec(code)?.[1] ?? 0));
    outputs.push(all);
  }
  return outputs;
}

test('the tutorial on a lock leads to a red gate, and then to a green one', { timeout: 300_000 }, async (context) => {
  needsRedis(context);
  // The most telling episode is enough, and needs only a few processes.
  const briefly = (step) => ({ ...step, code: step.code.replace(' # exits', ' --duration 1 --set keys=2 # exits') });
  const [red, green] = await follow(blocksOf('tutorial.md', 'A lock').map(briefly));
  expect(red).toMatch(/one-leader +broken[^]*Again +npx fencepost run/);
  expect(green).toMatch(/one-leader +held/);
});

test('the tutorial on a store leads to a red gate, and then to a green one', { timeout: 300_000 }, async (context) => {
  needsRedis(context);
  const briefly = (step) => ({ ...step, code: step.code.replace(' # exits', ' --workload cas # exits') });
  const [red, green, tests] = await follow(blocksOf('tutorial.md', 'A store with compare-and-set').map(briefly));
  expect(red).toMatch(/linearizable +broken/);
  expect(green).toMatch(/linearizable +held/);
  expect(tests).toMatch(/1 passed/);
});

test('--library works from the installed package, and fetches only once', { timeout: 300_000 }, async (context) => {
  needsRedis(context);
  const command =
    'FENCEPOST_CACHE=cache npx fencepost run --library redis-semaphore --set ttl-ms=1000 --nemesis none --duration 1 --set keys=1 --seed 1';
  const [first, second] = [await shell(command), await shell(command)];
  expect(first.all).toMatch(/fetching[^]*library=redis-semaphore@/);
  expect(second.all).toMatch(/^(?![^]*fetching)[^]*library=redis-semaphore@/);
});

test('the imports work, and their types check under strict', async () => {
  const example = blocksOf('gates.md', 'From JavaScript')[0].code;
  const misuse = `
    import { type MetaStore, NotApplied, check, casRegister, historyOf } from 'fencepost';
    // @ts-expect-error
    const wrong: MetaStore['get'] = async () => 42;
    console.log((await check(historyOf([]), casRegister)).verdict, new NotApplied().name);`;
  writeFileSync(join(project, 'example.ts'), example + misuse);
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    rewriteRelativeImportExtensions: true,
    outDir: 'out',
    types: ['node'],
    typeRoots: [join(checkout, 'node_modules/@types')],
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, include: ['*.ts'] }));
  const { all } = await shell(`'${checkout}/node_modules/.bin/tsc' && node out/example.js`);
  expect(all).toMatch(/^violation .+\ninconclusive NotApplied$/);
});

test('under vitest, a broken guarantee fails its own test with the story, and an untested one is skipped', async () => {
  const options = { workload: 'ownership', nemesis: ['client-pause'], set: { tokens: 'off' }, seed: 1 };
  const source = `import { testGuarantees } from 'fencepost/vitest'; testGuarantees(${JSON.stringify(options)});`;
  writeFileSync(join(project, 'tokenless.test.js'), source);
  const { stdout } = await shell('npx vitest run tokenless --reporter=json');
  const results = JSON.parse(stdout).testResults[0].assertionResults;
  expect(results.map(({ title, status }) => `${title} ${status}`)).toEqual([
    'ownership: exclusive-grants passed',
    'ownership: rising-tokens skipped',
    'ownership: fenced-effects failed',
    'ownership: recovers passed',
  ]);
  expect(results[2].failureMessages[0]).toMatch(/froze[^]*Again +npx fencepost run/);
});
