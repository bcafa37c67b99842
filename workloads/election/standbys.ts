// A program's copy may be a healthy standby that never leads, so no step may depend on the win of one particular copy.
import type { Candidate } from './candidate.ts';
import type { Election } from './election.ts';

/**
 * Waits for the condition for as long as copies start, win or leave, and `patience` leases more. If it does not come,
 * every copy is started again, as a supervisor would start it. Returns whether it came.
 */
export async function waitOrRecall(election: Election, holds: () => boolean, patience: number): Promise<boolean> {
  const { candidates } = election;
  const lastChange = (): number => Math.max(...candidates.map(({ since }) => since));
  let activeAt = election.now;
  for (let turns = 0; turns < 2 * candidates.length && election.since(activeAt) < patience; turns++) {
    await election.started(candidates, holds);
    if (await election.until(holds, patience)) return true;
    activeAt = election.over.aborted ? -Infinity : lastChange();
  }
  for (const candidate of candidates) candidate.compete();
  await election.started(candidates, holds);
  return false;
}

/** The leader resigns, and any one waiter that is known to be able to lead takes over. `waitFor` waits for that. */
export async function handOver(election: Election, waitFor: (holds: () => boolean) => Promise<boolean>): Promise<void> {
  const { candidates } = election;
  const waiters = candidates.filter(({ state, member }) => state === 'campaigning' && member.hasLed);
  const others = candidates.filter(({ state }) => state !== 'campaigning');
  for (const candidate of others) candidate.finish();
  await waitFor(() => waiters.length === 0 || waiters.some(({ leads }) => leads));
  // What a leader still does after SIGTERM shows only inside another's term.
  await election.until(() => others.every(({ state }) => state === 'idle' || state === 'campaigning'), 2);
}

/** Stops the copies that are left, which takes each at most a TTL. */
export async function stopAll(election: Election, candidates: readonly Candidate[]): Promise<void> {
  for (const candidate of candidates) candidate.cancel();
  await election.until(() => candidates.every(({ isIdle }) => isIdle), 3);
}
