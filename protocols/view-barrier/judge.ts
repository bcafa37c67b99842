import type { Ledger } from '../../checker/guarantees/ledger.ts';
import { slot } from '../../checker/slot.ts';
import { calmOf } from '../runtime/judging/calm.ts';
import { amount, amounts, answer, type Entry, name, names } from '../runtime/judging/format.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { lifecycle, type Log, runningBefore, said, told } from '../runtime/judging/log.ts';
import { judgeRecovery, within } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';

const inView = { node: name, view: amount };

const kinds = {
  ...lifecycle,
  changing: { ...inView, members: names },
  cancel: { node: name },
  callback: { ...inView, seen: amounts },
  work: inView,
  commit: { ...inView, revision: answer(amount) },
};

const untested = {
  'one-view-at-a-time': 'no member called back for a view after work in an older one',
  'sees-prior-writes': "no member called back after another's write in an older view",
  'no-stale-callback': 'no pending sync was discarded',
  recovers: 'the history has no calm of four TTLs',
};

type Of<F extends keyof typeof kinds> = Entry<typeof kinds, F>;
type Check = (log: Log<typeof kinds>, ledger: Ledger<keyof typeof untested>) => void;

const calledBack = (callback: Of<'callback'>) => said(callback, `called back for view ${callback.view}`);
const changed = (change: Of<'changing'> | undefined) =>
  change && said(change, `began to sync view ${change.view}, of ${change.members.join(', ')}`);

const oneViewAtATime: Check = ({ entries }, ledger) => {
  let [newest, oldest]: [Of<'callback'> | undefined, number] = [undefined, Infinity];
  for (const entry of entries) {
    if (entry.f === 'callback' && entry.view > (newest?.view ?? -1)) newest = entry;
    if (entry.f === 'callback' && entry.view > oldest) ledger.exercised('one-view-at-a-time');
    if (entry.f !== 'work') continue;
    oldest = Math.min(oldest, entry.view);
    if (!newest || entry.view >= newest.view) continue;
    const callback = newest;
    ledger.broken('one-view-at-a-time', 'work-in-old-view', entry.node, () => ({
      headline: `${entry.node} worked in view ${entry.view} after view ${callback.view} had begun`,
      explanation:
        `A callback tells ${callback.node} that everybody has stopped working in older views, so that it may take ` +
        `their work over. ${entry.node} had not.`,
      story: told(
        changed(
          entries.findLast(
            (it): it is Of<'changing'> => it.f === 'changing' && it.node === callback.node && it.call < callback.call,
          ),
        ),
        calledBack(callback),
        said(entry, `worked in view ${entry.view}`),
      ),
    }));
  }
};

/** A peer's writes count up to the callback, and those of a departed member up to the start of the sync. */
const seesPriorWrites: Check = ({ entries }, ledger) => {
  const commits = new Map<string, Of<'commit'>[]>();
  const changes = new Map<string, Of<'changing'>>();
  for (const entry of entries) {
    if (entry.f === 'commit' && entry.outcome === 'ok') slot(commits, entry.node, () => []).push(entry);
    if (entry.f === 'changing') changes.set(`${entry.view} ${entry.node}`, entry);
    if (entry.f !== 'callback') continue;
    const change = changes.get(`${entry.view} ${entry.node}`);
    for (const [writer, ofWriter] of commits) {
      if (!change || writer === entry.node) continue;
      const departed = !change.members.includes(writer);
      const prior = ofWriter.findLast((it) => it.view < entry.view && it.return < (departed ? change : entry).call);
      const seen = entry.seen.get(writer) ?? 0;
      if (prior) ledger.exercised('sees-prior-writes');
      if (!prior || seen >= prior.revision!) continue;
      ledger.broken('sees-prior-writes', departed ? 'backlog-missed' : 'peer-write-missed', writer, () => ({
        headline: `${entry.node} began view ${entry.view} without seeing all that ${writer} had written`,
        explanation:
          `${writer}, ${departed ? 'which had left' : 'a member of the view'}, had written up to revision ` +
          `${prior.revision}, and ${entry.node} saw only revision ${seen}. It would take over work from old data.`,
        story: told(
          said(prior, `wrote revision ${prior.revision}, in view ${prior.view}`, prior.returnedAt),
          changed(change),
          said(entry, `called back, seeing revision ${seen} of ${writer}`),
        ),
      }));
    }
  }
};

const noStaleCallback: Check = ({ entries }, ledger) => {
  const latest = new Map<string, Entry<typeof kinds>>();
  const changes = new Map<string, Of<'changing'>>();
  for (const entry of entries) {
    if (!['changing', 'cancel', 'callback', 'up', 'down'].includes(entry.f)) continue;
    const last = latest.get(entry.node);
    if (entry.f === 'callback' && !(last?.f === 'changing' && last.view === entry.view)) {
      const ended = last?.f === 'cancel' ? 'cancelled the sync' : last?.f === 'up' ? 'came up' : 'went down';
      ledger.broken('no-stale-callback', 'stale-callback', entry.node, () => ({
        headline: `${entry.node} called back for view ${entry.view}, which it was not syncing`,
        explanation: 'A newer sync or a cancel discards the pending one, and each sync calls back once at most.',
        story: told(
          changed(changes.get(`${entry.view} ${entry.node}`)),
          last?.f === 'changing'
            ? changed(last)
            : last?.f === 'callback'
              ? calledBack(last)
              : last && said(last, ended),
          calledBack(entry),
        ),
      }));
      continue;
    }
    if (last?.f === 'changing' && (entry.f === 'changing' || entry.f === 'cancel'))
      ledger.exercised('no-stale-callback');
    if (entry.f === 'changing') changes.set(`${entry.view} ${entry.node}`, entry);
    latest.set(entry.node, entry);
  }
};

/** Every running member must come to work in one view, which holds exactly the running members. */
const recovers: Check = (log, ledger) => {
  const changes = log.entries.filter((entry) => entry.f === 'changing');
  const work = log.entries.filter((entry) => entry.f === 'work');
  judgeRecovery('recovers', 'work', log, calmOf(log), ledger, (stretch) => {
    const running = runningBefore(log, stretch.to);
    if (running.length === 0) return 'moot';
    const recent = within(work, stretch);
    const whole = within(changes, { from: -Infinity, to: stretch.to }).filter(
      ({ members }) => members.toSorted().join() === running.join(),
    );
    const idleIn = (view?: number) =>
      running.find((node) => !recent.some((it) => it.node === node && it.view === view));
    if (whole.some(({ view }) => idleIn(view) === undefined)) return 'met';
    const idle = idleIn(whole.at(-1)?.view)!;
    return {
      anomaly: 'no-common-view',
      key: idle,
      headline: `${idle} was not working in a view of all the members`,
      explanation: `${running.join(', ')} were running, and should all have been working in one view.`,
      story: [changed(changes.findLast(({ node, calledAt }) => node === idle && calledAt < stretch.to))],
    };
  });
};

/** Members that agree on a new view before any of them works in it. */
export const viewBarrier = protocolJudge({
  name: 'view-barrier',
  kinds,
  calls: ['commit'],
  untested,
  advice,
  checks: [oneViewAtATime, seesPriorWrites, noStaleCallback, recovers],
});
