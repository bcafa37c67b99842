// Clients campaign for a few keys. A leader is asked many times a second whether it still leads, and works after each
// yes. The history thus records what the application believes, whatever the library does in the background.
import { setMaxListeners } from 'node:events';
import fc from 'fast-check';
import { z } from 'zod';
import { election as judge } from '../../checker/guarantees/election/judge.ts';
import { Resource } from '../resource.ts';
import type { Workload, WorkloadContext } from '../workload.ts';
import { Candidate, type PlannedBid } from './candidate.ts';
import { Contest } from './contest.ts';
import { soundElector } from './elector.ts';
import { electionFaults, usualDurationMs } from './schedule.ts';

const options = z.object({
  keys: z.coerce.number().int().min(1).max(1000).default(3).describe('how many keys the clients campaign for'),
  'takeover-ms': z.coerce
    .number()
    .int()
    .min(100)
    .max(3_600_000)
    .optional()
    .describe("how long the store may keep a dead holder's lock; by default the backend's, or the TTL"),
  identity: z
    .enum(['fresh', 'stable'])
    .default('fresh')
    .describe('whether a client takes a new name for each campaign, or keeps one across terms and restarts'),
  'resign-after-loss': z
    .enum(['on', 'off'])
    .default('on')
    .describe('whether a client resigns after it has lost the lead'),
});

/** A client that reaches the end of its plan starts over. */
const bidsPerClient = 60;

const plannedBid: fc.Arbitrary<PlannedBid> = fc.record({
  wanders: fc.boolean(),
  patience: fc.oneof({ arbitrary: fc.constant(null), weight: 4 }, fc.integer({ min: 5, max: 60 })),
  hold: fc.integer({ min: 8, max: 30 }),
  long: fc.nat(11).map((draw) => draw === 11),
  rest: fc.integer({ min: 2, max: 10 }),
  askEveryMs: fc.integer({ min: 10, max: 18 }),
});

/** Resolves when the final round has gone on for the whole bound with nobody leading, or the run must end sooner. */
async function runEnds({ clock, healed, stopNow }: WorkloadContext, contest: Contest, over: AbortSignal) {
  const stop = AbortSignal.any([over, stopNow]);
  let beganAt = Infinity;
  while (!stop.aborted && contest.runningTime < Math.max(beganAt, contest.activeAt) + contest.patienceMs) {
    await clock.sleep(200, stop);
    if (contest.isDeadlocked()) return;
    if (healed.aborted) beganAt = Math.min(beganAt, contest.runningTime);
  }
}

export const election: Workload<z.infer<typeof options>, PlannedBid[][]> = {
  name: 'election',
  judge,
  options,
  clients: {
    count: { usual: 5, least: 2, most: 100 },
    can: ['crash', 'move-clock'],
    elector: ({ store, clock }) => soundElector(store, clock),
  },
  faults: { draw: (request, { keys }) => electionFaults(request, keys) },
  unsupported({ campaign, leads, resign }) {
    if (!campaign || !resign) return [...judge.guarantees];
    return leads ? [] : ['loss-noticed', 'keeps-lead'];
  },
  pace(chosen, { timing: ofStore, time, faults, clients }) {
    const timing = { ...ofStore, takeoverMs: chosen['takeover-ms'] ?? ofStore.takeoverMs };
    return {
      timing,
      durationSeconds: Math.ceil(usualDurationMs(faults, timing, time) / 1000),
      callsPerSecond: 140 * Math.min(chosen.keys, 2) + (30_000 * clients) / timing.ttlMs,
    };
  },
  plan(clients) {
    const bids = fc.array(plannedBid, { minLength: bidsPerClient, maxLength: bidsPerClient });
    return fc.array(bids, { minLength: clients, maxLength: clients });
  },
  simpler: (plan) => fc.tuple(...plan.map((bids) => fc.subarray(bids, { minLength: 1 }))),
  async run(plan, context, chosen) {
    const { clients, recoveryMs, timing, stopNow } = context;
    const started = await Promise.all(clients.map((client) => client.startElector(stopNow)));
    const processes = started.filter((process) => process !== undefined);
    if (processes.length < clients.length) return processes.forEach((process) => process.abandon());

    const over = new AbortController();
    setMaxListeners(0, over.signal);
    const keys = Array.from({ length: chosen.keys }, (_, number) => `k${number}`);
    const contest = new Contest(
      context,
      keys,
      processes.every(({ elector }) => elector.leads !== undefined),
    );
    const shared = { context, contest, resource: new Resource(), over: over.signal };
    const habits = { identity: chosen.identity, resignsAfterLoss: chosen['resign-after-loss'] === 'on' };
    const candidates = clients.map((client, at) => new Candidate(client, processes[at], shared, habits));

    const { takeoverMs } = timing;
    clients[0].log({ f: 'bounds', key: keys[0], value: { recoveryMs, ...(takeoverMs && { takeoverMs }) } });
    const running = Promise.all(candidates.map((candidate, at) => candidate.run(plan[at])));
    try {
      await Promise.race([running, runEnds(context, contest, over.signal)]);
    } finally {
      clients[0].log({ f: 'end', key: keys[0], value: null });
      over.abort();
      for (const candidate of candidates) candidate.abandon();
    }
    await running;
  },
};
