import type { Ledger } from '../../checker/guarantees/ledger.ts';
import { slot } from '../../checker/slot.ts';
import { calmOf } from '../runtime/judging/calm.ts';
import { type Entry, name, names, oneOf } from '../runtime/judging/format.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { lifecycle, type Log, runningBefore, said, told } from '../runtime/judging/log.ts';
import { judgeRecovery, within } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';

const task = { key: name, node: name };

const kinds = {
  ...lifecycle,
  submit: { node: name, tasks: names },
  active: { node: name },
  store: { ...task, state: oneOf('DEPLOYING', 'RUNNING') },
  ask: { node: name },
  deploy: task,
  restore: task,
  status: { node: name, status: oneOf('RUNNING', 'FAILING', 'FAILED', 'FINISHED') },
  start: task,
  output: task,
};

const untested = {
  'runs-once': 'no task that the worker had was deployed again',
  'at-most-one-restore': 'masters did not die on both sides of the window, before and after the worker had the task',
  'no-visible-failure': 'no master took over from another',
  'job-finishes': 'the history ends before the job does',
};

type Of<F extends keyof typeof kinds> = Entry<typeof kinds, F>;
type Check = (log: Log<typeof kinds>, ledger: Ledger<keyof typeof untested>) => void;

const tookOver = (term: Of<'active'> | undefined) => term && said(term, 'became the active master');
const started = (start: Of<'start'> | undefined) => start && said(start, `started ${start.key}`);

const runsOnce: Check = ({ entries }, ledger) => {
  const starts = new Map<string, Of<'start'>>();
  const deploys = new Map<string, Of<'deploy'>>();
  for (const entry of entries) {
    // A restore gives the pipeline up, so the worker may start any of its tasks afresh.
    if (entry.f === 'restore') starts.clear();
    if (entry.f === 'deploy') deploys.set(entry.key, entry);
    if (entry.f === 'deploy' && starts.has(entry.key)) ledger.exercised('runs-once');
    if (entry.f !== 'start') continue;
    const [first, deploy] = [slot(starts, entry.key, () => entry), deploys.get(entry.key)];
    if (first === entry) continue;
    ledger.broken('runs-once', 'second-copy', entry.key, () => ({
      headline: `the worker started ${entry.key} twice`,
      explanation:
        'A new master cannot know whether the last deploy arrived, so it deploys again. The worker must take that ' +
        'as a no-op for a task that it already has.',
      story: told(
        started(first),
        deploy && said(deploy, `deployed ${entry.key}`),
        said(entry, 'started a second copy'),
      ),
    }));
  }
};

const atMostOneRestore: Check = ({ entries }, ledger) => {
  const starts = new Map<string, Of<'start'>>();
  /** Each master's own, since one that was deposed may go on for a while. */
  const terms = new Map<string, { active?: Of<'active'>; ask?: Of<'ask'>; restore?: Of<'restore'> }>();
  for (const entry of entries) {
    if (entry.f === 'active') terms.set(entry.node, { active: entry });
    const term = slot(terms, entry.node, () => ({}));
    if (entry.f === 'ask') term.ask ??= entry;
    if (entry.f === 'start') slot(starts, entry.key, () => entry);
    if (entry.f !== 'restore') continue;
    const start = starts.get(entry.key);
    const restored = (it: Of<'restore'>) => said(it, `failed ${it.key} and restored the pipeline`);
    const { active, ask, restore: earlier } = term;
    if (start && start.call < (ask ?? active ?? entry).call) {
      ledger.broken('at-most-one-restore', 'needless-restore', entry.key, () => ({
        headline: `the pipeline was restored although the worker had ${entry.key}`,
        explanation: `The task was on the worker before the master ${ask ? 'asked' : 'took over'}, so there was nothing to restore.`,
        story: told(started(start), tookOver(active), ask && said(ask, 'asked the worker'), restored(entry)),
      }));
    } else if (earlier) {
      ledger.broken('at-most-one-restore', 'second-restore', entry.key, () => ({
        headline: 'one failover restored the pipeline twice',
        explanation: 'Tasks are deployed in turn, so one restore makes up for all that a failover can lose.',
        story: told(tookOver(active), restored(earlier), restored(entry)),
      }));
    }
    term.restore = entry;
    starts.clear();
  }
};

/** Counts the masters that died between storing DEPLOYING and storing RUNNING, on each side of the worker's start. */
const windows: Check = ({ entries }, ledger) => {
  const stored = new Map<string, Of<'store'>>();
  const running = new Set<string>();
  const [had, lacked, open]: Of<'store'>[][] = [[], [], []];
  for (const entry of entries) {
    if (entry.f === 'store' && entry.outcome !== 'fail') stored.set(entry.node, entry);
    if (entry.f === 'start') running.add(entry.key);
    if (entry.f === 'active') for (const store of open.splice(0)) (running.has(store.key) ? had : lacked).push(store);
    if (entry.f !== 'down' && entry.f !== 'up') continue;
    const last = stored.get(entry.node);
    if (last?.state === 'DEPLOYING' && last.outcome === 'ok') open.push(last);
    stored.delete(entry.node);
  }
  if (had.length > 0 && lacked.length > 0) ledger.exercised('at-most-one-restore');
  if (had.length + lacked.length === 0) return;
  ledger.found('deploy-window', null, () => ({
    explanation: `Masters that died with a task stored as DEPLOYING: ${had.length} when the worker had it, ${lacked.length} when it had not.`,
    operations: [...had, ...lacked].map(({ call }) => call).sort((a, b) => a - b),
  }));
};

const noVisibleFailure: Check = ({ entries }, ledger) => {
  let [term, refused]: [Of<'active'>?, Of<'deploy'>?] = [];
  for (const entry of entries) {
    if (entry.f === 'active' && term) ledger.exercised('no-visible-failure');
    if (entry.f === 'active') [term, refused] = [entry, undefined];
    if (entry.f === 'deploy' && entry.outcome === 'fail') refused = entry;
    if (entry.f !== 'status' || !entry.status.startsWith('FAIL')) continue;
    ledger.broken('no-visible-failure', 'job-failed', null, () => ({
      headline: `the job showed as ${entry.status}`,
      explanation: 'A change of master must not reach the user as a failure of the job.',
      story: told(
        tookOver(term),
        refused && said(refused, `had its deploy of ${refused.key} rejected`),
        said(entry, `reported the job as ${entry.status}`),
      ),
    }));
  }
};

const jobFinishes: Check = (log, ledger) => {
  const submit = log.entries.find((entry) => entry.f === 'submit');
  if (!submit) return ledger.unproven('job-finishes', 'untested', 'no job was submitted');
  const finish = log.entries.find(
    (entry): entry is Of<'status'> => entry.f === 'status' && entry.status === 'FINISHED',
  );
  const progress = log.entries.filter((entry) => entry.f === 'start' || entry.f === 'output');
  const noMasters = new Set([submit, ...progress].map(({ node }) => node));
  for (const { f, node } of log.entries) if (f === 'active') noMasters.delete(node);
  judgeRecovery('job-finishes', 'start', log, calmOf(log, [submit, ...progress]), ledger, (stretch) => {
    const idle = stretch.from < submit.calledAt || runningBefore(log, stretch.to).every((node) => noMasters.has(node));
    if (idle || (finish && finish.calledAt < stretch.to) || within(progress, stretch).length > 0) return 'moot';
    const latest = new Map(within(progress, { from: -Infinity, to: stretch.to }).map(({ key, f }) => [key, f]));
    // Once every task is deployed, it is up to them how long they run.
    if (submit.tasks.every((key) => latest.has(key)) && [...latest.values()].includes('start')) return 'moot';
    return {
      anomaly: 'stuck-job',
      key: null,
      headline: 'the job made no progress',
      explanation: 'No task started or gave its output, and the job did not finish.',
      story: [started(progress.findLast((it): it is Of<'start'> => it.f === 'start' && it.calledAt < stretch.to))],
    };
  });
  if (!finish) return;

  ledger.exercised('job-finishes');
  const delivered = new Set(
    progress.filter(({ f, call }) => f === 'output' && call < finish.call).map(({ key }) => key),
  );
  const missing = submit.tasks.filter((key) => !delivered.has(key));
  if (missing.length === 0) return;
  ledger.broken('job-finishes', 'missing-output', missing[0], () => ({
    headline: `the job finished without the output of ${missing[0]}`,
    explanation: `Of its ${submit.tasks.length} tasks, ${missing.length} had given no output by then.`,
    story: [said(submit, 'submitted the job'), said(finish, 'reported the job as FINISHED')],
  }));
};

/** Idempotent deploys across a change of master. */
export const deployFailover = protocolJudge({
  name: 'deploy-failover',
  kinds,
  calls: ['store', 'ask', 'deploy'],
  untested,
  advice,
  checks: [runsOnce, atMostOneRestore, windows, noVisibleFailure, jobFinishes],
});
