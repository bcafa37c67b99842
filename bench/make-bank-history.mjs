// Histories of a real bank, whose reads see all balances at one instant.
import { randomSource } from './make-history.mjs';

const illegal = Symbol.for('fencepost.illegal');

/** The model as a user would write it. */
export default {
  initial: Array(5).fill(100),
  readOnly: ({ f }) => f === 'read',
  step(balances, { f, input, output }) {
    if (f === 'read') return balances.every((balance, at) => balance === output[at]) ? balances : illegal;
    return balances
      .with(input.from, balances[input.from] - input.amount)
      .with(input.to, balances[input.to] + input.amount);
  },
};

/** `unknown` transfers get no answer, and about half of them happen. `torn` gives one late read a wrong total. */
export function* makeBankHistory({ ops, unknown, torn = false, accounts = 5, amounts = [5] }, seed) {
  const random = randomSource(Math.imul(seed, 0x9e3779b1));
  const below = (count) => Math.floor(random() * count);
  const balances = Array(accounts).fill(100);
  const clients = Array.from({ length: 5 }, (_, process) => ({ process }));
  let [called, lost] = [0, 0];
  while (called < ops || clients.some(({ call }) => call)) {
    const client = clients[below(clients.length)];
    const { process, call, end } = client;
    if (end) {
      yield end;
      client.call = client.end = undefined;
      if (end.type === 'info') client.process += clients.length;
    } else if (call?.f === 'read') {
      client.end = { ...call, type: 'ok', value: [...balances] };
      if (torn && called > 0.95 * ops) [client.end.value[0], torn] = [balances[0] - 5, false];
    } else if (call) {
      const isLost = lost < unknown && called > (0.9 * ops * lost) / unknown;
      if (isLost) lost++;
      client.end = { ...call, type: isLost ? 'info' : 'ok' };
      if (isLost && random() < 0.5) continue;
      balances[call.value.from] -= call.value.amount;
      balances[call.value.to] += call.value.amount;
    } else if (called++ < ops) {
      const from = below(accounts);
      const value = { from, to: (from + 1 + below(accounts - 1)) % accounts, amount: amounts[below(amounts.length)] };
      yield (client.call = {
        process,
        type: 'invoke',
        ...(below(2) ? { f: 'read', value: null } : { f: 'transfer', value }),
      });
    }
  }
}
