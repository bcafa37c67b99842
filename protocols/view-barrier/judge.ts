import { slot } from '../../checker/slot.ts';
import { stablePeriods, within } from '../runtime/judging/stability.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { runningBefore } from '../runtime/judging/history.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { judgeRecovery } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';
import { type ViewCheck, type ViewEvent, schemas, untested } from './events.ts';

const calledBack = (callback: ViewEvent<'callback'>) => storyLine(callback, `called back for view ${callback.view}`);
const changed = (change: ViewEvent<'changing'> | undefined) =>
  change && storyLine(change, `began to sync view ${change.view}, of ${change.members.join(', ')}`);

const oneViewAtATime: ViewCheck = ({ events }, ledger) => {
  let newest: ViewEvent<'callback'> | undefined;
  let oldest = Infinity;
  for (const event of events) {
    if (event.f === 'callback' && event.view > (newest?.view ?? -1)) newest = event;
    if (event.f === 'callback' && event.view > oldest) ledger.exercised('one-view-at-a-time');
    if (event.f !== 'work') continue;
    oldest = Math.min(oldest, event.view);
    if (!newest || event.view >= newest.view) continue;
    const callback = newest;
    ledger.broken('one-view-at-a-time', 'work-in-old-view', event.node, event.calledAt, () => ({
      headline: `${event.node} worked in view ${event.view} after view ${callback.view} had begun`,
      explanation:
        `A callback tells ${callback.node} that everybody has stopped working in older views, so that it may take ` +
        `their work over. ${event.node} had not.`,
      story: inTimeOrder(
        changed(
          events.findLast(
            (it): it is ViewEvent<'changing'> =>
              it.f === 'changing' && it.node === callback.node && it.call < callback.call,
          ),
        ),
        calledBack(callback),
        storyLine(event, `worked in view ${event.view}`),
      ),
    }));
  }
};

/** A peer's writes count up to the callback, and those of a departed member up to the start of the sync. */
const seesPriorWrites: ViewCheck = ({ events }, ledger) => {
  const commits = new Map<string, ViewEvent<'commit'>[]>();
  const changes = new Map<string, ViewEvent<'changing'>>();
  for (const event of events) {
    if (event.f === 'commit' && event.outcome === 'ok') slot(commits, event.node, () => []).push(event);
    if (event.f === 'changing') changes.set(`${event.view} ${event.node}`, event);
    if (event.f !== 'callback') continue;
    const change = changes.get(`${event.view} ${event.node}`);
    for (const [writer, ofWriter] of commits) {
      if (!change || writer === event.node) continue;
      const departed = !change.members.includes(writer);
      const prior = ofWriter.findLast((it) => it.view < event.view && it.return < (departed ? change : event).call);
      const seen = event.seen.get(writer) ?? 0;
      if (prior) ledger.exercised('sees-prior-writes');
      if (!prior || seen >= prior.revision!) continue;
      ledger.broken(
        'sees-prior-writes',
        departed ? 'backlog-missed' : 'peer-write-missed',
        writer,
        event.calledAt,
        () => ({
          headline: `${event.node} began view ${event.view} without seeing all that ${writer} had written`,
          explanation:
            `${writer}, ${departed ? 'which had left' : 'a member of the view'}, had written up to revision ` +
            `${prior.revision}, and ${event.node} saw only revision ${seen}. It would take over work from old data.`,
          story: inTimeOrder(
            storyLine(prior, `wrote revision ${prior.revision}, in view ${prior.view}`, prior.returnedAt),
            changed(change),
            storyLine(event, `called back, seeing revision ${seen} of ${writer}`),
          ),
        }),
      );
    }
  }
};

const noStaleCallback: ViewCheck = ({ events }, ledger) => {
  const latest = new Map<string, ViewEvent>();
  const changes = new Map<string, ViewEvent<'changing'>>();
  for (const event of events) {
    if (!['changing', 'cancel', 'callback', 'up', 'down'].includes(event.f)) continue;
    const last = latest.get(event.node);
    if (event.f === 'callback' && !(last?.f === 'changing' && last.view === event.view)) {
      const ended = last?.f === 'cancel' ? 'cancelled the sync' : last?.f === 'up' ? 'came up' : 'went down';
      ledger.broken('no-stale-callback', 'stale-callback', event.node, event.calledAt, () => ({
        headline: `${event.node} called back for view ${event.view}, which it was not syncing`,
        explanation: 'A newer sync or a cancel discards the pending one, and each sync calls back once at most.',
        story: inTimeOrder(
          changed(changes.get(`${event.view} ${event.node}`)),
          last?.f === 'changing'
            ? changed(last)
            : last?.f === 'callback'
              ? calledBack(last)
              : last && storyLine(last, ended),
          calledBack(event),
        ),
      }));
      continue;
    }
    if (last?.f === 'changing' && (event.f === 'changing' || event.f === 'cancel'))
      ledger.exercised('no-stale-callback');
    if (event.f === 'changing') changes.set(`${event.view} ${event.node}`, event);
    latest.set(event.node, event);
  }
};

/** Every running member must come to work in one view, which holds exactly the running members. */
const recovers: ViewCheck = (log, ledger) => {
  const changes = log.events.filter((event) => event.f === 'changing');
  const work = log.events.filter((event) => event.f === 'work');
  judgeRecovery('recovers', 'work', log, stablePeriods(log), ledger, (period) => {
    const running = runningBefore(log, period.to);
    if (running.length === 0) return 'nothing-to-do';
    const recent = within(work, period);
    const whole = within(changes, { from: -Infinity, to: period.to }).filter(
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
      story: [changed(changes.findLast(({ node, calledAt }) => node === idle && calledAt < period.to))],
    };
  });
};

/** Members that agree on a new view before any of them works in it. */
export const viewBarrier = protocolJudge({
  name: 'view-barrier',
  schemas,
  calls: ['commit'],
  untested,
  advice,
  checks: [oneViewAtATime, seesPriorWrites, noStaleCallback, recovers],
});
