import { slot } from '../../checker/slot.ts';
import { stablePeriods, within } from '../runtime/judging/stability.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { runningBefore } from '../runtime/judging/history.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { judgeRecovery } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';
import { type DeployCheck, type DeployEvent, schemas, untested } from './events.ts';

const tookOver = (term: DeployEvent<'active'> | undefined) => term && storyLine(term, 'became the active master');
const started = (start: DeployEvent<'start'> | undefined) => start && storyLine(start, `started ${start.key}`);

const runsOnce: DeployCheck = ({ events }, ledger) => {
  const starts = new Map<string, DeployEvent<'start'>>();
  const deploys = new Map<string, DeployEvent<'deploy'>>();
  for (const event of events) {
    // A restore gives the pipeline up, so the worker may start any of its tasks afresh.
    if (event.f === 'restore') starts.clear();
    if (event.f === 'deploy') deploys.set(event.key, event);
    if (event.f === 'deploy' && starts.has(event.key)) ledger.exercised('runs-once');
    if (event.f !== 'start') continue;
    const [first, deploy] = [slot(starts, event.key, () => event), deploys.get(event.key)];
    if (first === event) continue;
    ledger.broken('runs-once', 'second-copy', event.key, event.calledAt, () => ({
      headline: `the worker started ${event.key} twice`,
      explanation:
        'A new master cannot know whether the last deploy arrived, so it deploys again. The worker must take that ' +
        'as a no-op for a task that it already has.',
      story: inTimeOrder(
        started(first),
        deploy && storyLine(deploy, `deployed ${event.key}`),
        storyLine(event, 'started a second copy'),
      ),
    }));
  }
};

const atMostOneRestore: DeployCheck = ({ events }, ledger) => {
  const starts = new Map<string, DeployEvent<'start'>>();
  /** Kept for each master, because one that has been replaced may go on working for a while. */
  const terms = new Map<
    string,
    { active?: DeployEvent<'active'>; ask?: DeployEvent<'ask'>; restore?: DeployEvent<'restore'> }
  >();
  for (const event of events) {
    if (event.f === 'active') terms.set(event.node, { active: event });
    const term = slot(terms, event.node, () => ({}));
    if (event.f === 'ask') term.ask ??= event;
    if (event.f === 'start') slot(starts, event.key, () => event);
    if (event.f !== 'restore') continue;
    const start = starts.get(event.key);
    const restored = (it: DeployEvent<'restore'>) => storyLine(it, `failed ${it.key} and restored the pipeline`);
    const { active, ask, restore: earlier } = term;
    if (start && start.call < (ask ?? active ?? event).call) {
      ledger.broken('at-most-one-restore', 'needless-restore', event.key, event.calledAt, () => ({
        headline: `the pipeline was restored although the worker had ${event.key}`,
        explanation: `The task was on the worker before the master ${ask ? 'asked' : 'took over'}, so there was nothing to restore.`,
        story: inTimeOrder(
          started(start),
          tookOver(active),
          ask && storyLine(ask, 'asked the worker'),
          restored(event),
        ),
      }));
    } else if (earlier) {
      ledger.broken('at-most-one-restore', 'second-restore', event.key, event.calledAt, () => ({
        headline: 'one failover restored the pipeline twice',
        explanation: 'Tasks are deployed in turn, so one restore makes up for all that a failover can lose.',
        story: inTimeOrder(tookOver(active), restored(earlier), restored(event)),
      }));
    }
    term.restore = event;
    starts.clear();
  }
};

/** Counts the masters that died between storing DEPLOYING and storing RUNNING, on each side of the worker's start. */
const countCrashesInWindow: DeployCheck = ({ events }, ledger) => {
  const stored = new Map<string, DeployEvent<'store'>>();
  const running = new Set<string>();
  const [had, lacked, open]: DeployEvent<'store'>[][] = [[], [], []];
  for (const event of events) {
    if (event.f === 'store' && event.outcome !== 'fail') stored.set(event.node, event);
    if (event.f === 'start') running.add(event.key);
    if (event.f === 'active') for (const store of open.splice(0)) (running.has(store.key) ? had : lacked).push(store);
    if (event.f !== 'down' && event.f !== 'up') continue;
    const last = stored.get(event.node);
    if (last?.state === 'DEPLOYING' && last.outcome === 'ok') open.push(last);
    stored.delete(event.node);
  }
  if (had.length > 0 && lacked.length > 0) ledger.exercised('at-most-one-restore');
  if (had.length + lacked.length === 0) return;
  ledger.found('deploy-window', null, () => ({
    explanation: `Masters that died with a task stored as DEPLOYING: ${had.length} when the worker had it, ${lacked.length} when it had not.`,
    operations: [...had, ...lacked].map(({ call }) => call).sort((a, b) => a - b),
  }));
};

const noVisibleFailure: DeployCheck = ({ events }, ledger) => {
  let term: DeployEvent<'active'> | undefined;
  let refused: DeployEvent<'deploy'> | undefined;
  for (const event of events) {
    if (event.f === 'active' && term) ledger.exercised('no-visible-failure');
    if (event.f === 'active') [term, refused] = [event, undefined];
    if (event.f === 'deploy' && event.outcome === 'fail') refused = event;
    if (event.f !== 'status' || !event.status.startsWith('FAIL')) continue;
    ledger.broken('no-visible-failure', 'job-failed', null, event.calledAt, () => ({
      headline: `the job showed as ${event.status}`,
      explanation: 'A change of master must not reach the user as a failure of the job.',
      story: inTimeOrder(
        tookOver(term),
        refused && storyLine(refused, `had its deploy of ${refused.key} rejected`),
        storyLine(event, `reported the job as ${event.status}`),
      ),
    }));
  }
};

const jobFinishes: DeployCheck = (log, ledger) => {
  const submit = log.events.find((event) => event.f === 'submit');
  if (!submit) return ledger.unproven('job-finishes', 'untested', 'no job was submitted');
  const finish = log.events.find(
    (event): event is DeployEvent<'status'> => event.f === 'status' && event.status === 'FINISHED',
  );
  const progress = log.events.filter((event) => event.f === 'start' || event.f === 'output');
  const otherNodes = new Set([submit, ...progress].map(({ node }) => node));
  for (const { f, node } of log.events) if (f === 'active') otherNodes.delete(node);
  judgeRecovery('job-finishes', 'start', log, stablePeriods(log, [submit, ...progress]), ledger, (period) => {
    const idle = period.from < submit.calledAt || runningBefore(log, period.to).every((node) => otherNodes.has(node));
    if (idle || (finish && finish.calledAt < period.to) || within(progress, period).length > 0) return 'nothing-to-do';
    const latest = new Map(within(progress, { from: -Infinity, to: period.to }).map(({ key, f }) => [key, f]));
    // Once every task is deployed, it is up to them how long they run.
    if (submit.tasks.every((key) => latest.has(key)) && [...latest.values()].includes('start')) return 'nothing-to-do';
    return {
      anomaly: 'stuck-job',
      key: null,
      headline: 'the job made no progress',
      explanation: 'No task started or gave its output, and the job did not finish.',
      story: [
        started(progress.findLast((it): it is DeployEvent<'start'> => it.f === 'start' && it.calledAt < period.to)),
      ],
    };
  });
  if (!finish) return;

  ledger.exercised('job-finishes');
  const delivered = new Set(
    progress.filter(({ f, call }) => f === 'output' && call < finish.call).map(({ key }) => key),
  );
  const missing = submit.tasks.filter((key) => !delivered.has(key));
  if (missing.length === 0) return;
  ledger.broken('job-finishes', 'missing-output', missing[0], finish.calledAt, () => ({
    headline: `the job finished without the output of ${missing[0]}`,
    explanation: `Of its ${submit.tasks.length} tasks, ${missing.length} had given no output by then.`,
    story: [storyLine(submit, 'submitted the job'), storyLine(finish, 'reported the job as FINISHED')],
  }));
};

/** Idempotent deploys across a change of master. */
export const deployFailover = protocolJudge({
  name: 'deploy-failover',
  schemas,
  calls: ['store', 'ask', 'deploy'],
  untested,
  advice,
  checks: [runsOnce, atMostOneRestore, countCrashesInWindow, noVisibleFailure, jobFinishes],
});
