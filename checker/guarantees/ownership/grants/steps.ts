import { BadHistory, type Operation } from '../../../history/history.ts';
import { slot } from '../../../slot.ts';
import { canonical, equal, fieldsOf, shown } from '../../../history/values.ts';
import { parseToken, spellToken, type TokenParts } from './token.ts';

/** An operation of an ownership history, validated. A call that never ended returns at infinity. */
export interface Step extends Pick<Operation, 'call' | 'line' | 'key' | 'outcome'> {
  f: 'acquire' | 'heartbeat' | 'release' | 'act';
  return: number;
  calledAt: number;
  returnedAt: number;
  owner: string;
  ttlMs?: number;
  token?: TokenParts;
}

/** For histories in which leases are only a part. */
export const isLeaseCall = ({ f }: Operation): boolean => /^(acquire|heartbeat|release|act)$/.test(f);

export function stepOf(operation: Operation): Step {
  const { f, call, line, key, calledAt } = operation;
  // A call that answers false, as a tryLock does, was refused. An owner that asks to release has let go either way.
  const refused = operation.outcome === 'ok' && operation.output === false && f !== 'release';
  const outcome = refused ? 'fail' : operation.outcome;
  if (f !== 'acquire' && f !== 'heartbeat' && f !== 'release' && f !== 'act') {
    throw new BadHistory(`the model ownership knows acquire, heartbeat, release and act, but not ${shown(f)}`, line);
  }
  const bad = (problem: string) => new BadHistory(`this ${f} ${problem}`, line);

  const returnedAt = operation.return === undefined ? Infinity : operation.returnedAt;
  if (calledAt === undefined || returnedAt === undefined) {
    throw bad('lacks a "time" on its call or its return; leases need one on every event, in nanoseconds');
  }

  const asked = fieldsOf(operation.input);
  const answered = fieldsOf(operation.output);
  const owner = asked.owner ?? answered.owner ?? '';
  if (owner === '' || typeof owner === 'object' || typeof owner === 'boolean') {
    throw bad('names no owner; its value must be like {"owner": "a", "ttlMs": 3000}');
  }
  if (!equal(answered.owner ?? owner, owner)) throw bad('names one owner at its call, another at its return');

  let ttlMs: number | undefined;
  for (const given of [asked.ttlMs ?? null, answered.ttlMs ?? null]) {
    if (given === null) continue;
    if ((typeof given !== 'number' && typeof given !== 'bigint') || !(given >= 0)) {
      throw bad(`has the ttlMs ${shown(given)}, which is no number of milliseconds`);
    }
    ttlMs = Math.min(ttlMs ?? Infinity, Number(given));
  }

  // An acquire's token is the store's answer. One in its call can only be left over from an earlier grant.
  const given = (f === 'acquire' ? answered.token : (asked.token ?? answered.token)) ?? null;
  const token = parseToken(given);
  if (given !== null && !token) {
    throw bad(`has the token ${shown(given)}; a token is an exact integer or "epoch:counter"`);
  }
  const end = operation.return ?? Infinity;
  return { f, call, return: end, calledAt, returnedAt, line, key, outcome, owner: `${owner}`, ttlMs, token };
}

/** Each key's steps, in the order of their calls. */
export function stepsByKey(steps: readonly Step[]): Step[][] {
  const groups = new Map<string, Step[]>();
  for (const step of steps) slot(groups, canonical(step.key), () => []).push(step);
  for (const group of groups.values()) refuseMixedTokens(group);
  return [...groups.values()];
}

function refuseMixedTokens(steps: readonly Step[]): void {
  const [first, ...rest] = steps.filter(({ token, outcome }) => token && outcome === 'ok');
  const odd = rest.find(({ token }) => token!.length !== first.token!.length);
  if (!odd) return;
  const tokens = `the token ${spellToken(odd.token!)} has no order with ${spellToken(first.token!)} of line ${first.line}`;
  throw new BadHistory(`${tokens}; give one key either integers or "epoch:counter"`, odd.line);
}

/** Whether the step asks the store for the lease. */
export function claims({ f }: Step): boolean {
  return f === 'acquire' || f === 'heartbeat';
}

/** A step's key, for a sentence. */
export function keyName({ key }: Step): string {
  return key === null ? 'the lease' : shown(key);
}
