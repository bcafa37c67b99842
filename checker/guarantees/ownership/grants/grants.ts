import { BadHistory, type Value } from '../../../history/history.ts';
import { slot } from '../../../slot.ts';
import { claims, type Step } from './steps.ts';
import { callOf, returnOf, type Moment, type Timeline } from './timeline.ts';
import { spellToken } from './token.ts';

export interface Interval {
  from: Moment;
  until: Moment;
}

/** An acquire that did not fail, and that the store confirmed: by its answer, or by that of a later heartbeat. */
export interface Grant {
  key: Value;
  owner: string;
  token?: string;
  /** The smallest that it asked for. */
  ttlMs: number;
  acquire: Step;
  /** Its `ok` acquire and heartbeats, in the order of their calls. */
  confirmations: Step[];
  /** Its owner's heartbeats and acts, whatever came of them. */
  work: Step[];
  /** Its owner's next release that did not fail. */
  release?: Step;
  /** When no correct store could have given the key to another. Absent if there was no such time. */
  certain?: Interval;
  /** When its owner behaved as the holder: until it let go, was refused, or fell silent and the lease ran out. */
  believed: Interval;
}

export type HeldGrant = Grant & { certain: Interval };

/** The earliest end of the lease that a step confirmed. It takes 1% off the TTL, for the drift of the store's clock. */
export function leaseEnd(confirmation: Pick<Step, 'calledAt'>, ttlMs: number): number {
  return confirmation.calledAt + ttlMs * 990_000;
}

interface GrantDraft extends Pick<Grant, 'acquire' | 'work' | 'release'> {
  /** An earlier release by the same owner may land at any moment of this grant, and end it. */
  undermined: boolean;
}

export function grantsOfKey(steps: readonly Step[], timeline: Timeline): Grant[] {
  const drafts: GrantDraft[] = [];
  const owners = new Map<string, { latest?: GrantDraft; unreleased: GrantDraft[]; releasesSettle: number }>();
  for (const step of steps) {
    const owner = slot(owners, step.owner, () => ({ unreleased: [], releasesSettle: -1 }));
    if (step.f === 'heartbeat' || step.f === 'act') {
      owner.latest?.work.push(step);
    } else if (step.outcome === 'fail') {
      continue;
    } else if (step.f === 'acquire') {
      owner.latest = { acquire: step, work: [], undermined: owner.releasesSettle > step.call };
      owner.unreleased.push(owner.latest);
      drafts.push(owner.latest);
    } else {
      for (const draft of owner.unreleased.splice(0)) draft.release = step;
      owner.releasesSettle = Math.max(owner.releasesSettle, step.outcome === 'ok' ? step.return : Infinity);
    }
  }
  return drafts
    .flatMap((draft) => grantOf(draft, timeline) ?? [])
    .sort((a, b) => a.believed.from.position - b.believed.from.position);
}

function grantOf({ acquire, work, release, undermined }: GrantDraft, timeline: Timeline): Grant | undefined {
  const asked = [acquire, ...work].filter(claims);
  const confirmations = asked.filter(({ outcome }) => outcome === 'ok');
  if (confirmations.length === 0) return undefined;
  if (acquire.ttlMs === undefined) {
    throw new BadHistory('this acquire has no "ttlMs"; for a lock that never expires, use --model mutex', acquire.line);
  }
  const ttlMs = asked.reduce((least, step) => Math.min(least, step.ttlMs ?? least), acquire.ttlMs);
  const from = returnOf(confirmations.reduce((first, step) => (step.return < first.return ? step : first)));
  const expiry = timeline(leaseEnd(confirmations.at(-1)!, ttlMs));
  const until = release && release.call < expiry.position ? callOf(release) : expiry;

  const last = work.at(-1) ?? acquire;
  const lastSign = last.outcome === 'info' ? callOf(last) : returnOf(last);
  const gaveUp = last.outcome === 'fail' ? lastSign : release ? callOf(release) : later(expiry, lastSign);
  return {
    key: acquire.key,
    owner: acquire.owner,
    token: acquire.outcome === 'ok' && acquire.token ? spellToken(acquire.token) : undefined,
    ttlMs,
    acquire,
    confirmations,
    work,
    release,
    certain: !undermined && from.position < until.position ? { from, until } : undefined,
    believed: { from, until: later(from, gaveUp) },
  };
}

function later(a: Moment, b: Moment): Moment {
  return a.position > b.position ? a : b;
}
