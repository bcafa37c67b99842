// Histories of the shape that the cas workload records under partitions: unique values, deletes, races to create,
// mismatches, and bursts of unknown outcomes, some of which take effect late.
import { randomSource } from './make-history.mjs';

/**
 * `bug` plants a violation nine tenths of the way in. With `stale-read` a client reads a value that was replaced long
 * ago; with `split-brain` a third of the clients work on a copy of the store for a while, and their work is lost.
 */
export function* makeCasHistory({ ops, keys = 4, clients = 9, bug }, seed) {
  const random = randomSource(seed);
  const below = (n) => Math.floor(random() * n);
  const store = Array.from({ length: keys }, () => null);
  const slots = Array.from({ length: clients }, (_, process) => ({ process, op: null, seen: [...store] }));
  const late = [];
  let [started, open, index] = [0, 0, 0];
  let copy;

  const event = (process, { type, f, key, value, error }) => ({
    index,
    time: 100_000 * index++,
    process,
    type,
    f,
    key: `p${key}`,
    value,
    error,
  });

  function choose({ seen }) {
    const [key, fresh] = [below(keys), `v${started}`];
    const [f, value] = [
      ...Array.from({ length: 3 }, () => ['read', null]),
      ...Array.from({ length: 3 }, () => ['cas', [seen[key], fresh]]),
      ...Array.from({ length: 2 }, () => ['write', fresh]),
      ['cas', [null, fresh]],
      ['write', null],
    ][below(10)];
    return { type: 'invoke', f, key, value };
  }

  function apply(op, registers) {
    if (op.f === 'read') return { ...op, type: 'ok', value: registers[op.key] };
    if (op.f === 'cas' && registers[op.key] !== op.value[0]) return { ...op, type: 'fail', error: 'mismatch' };
    registers[op.key] = op.f === 'cas' ? op.value[1] : op.value;
    return { ...op, type: 'ok' };
  }

  while (started < ops || open > 0) {
    const progress = started / ops;
    const partitioned = Math.floor(progress * 20) % 4 === 1;
    if (!partitioned && late.length > 0 && random() < 0.05) apply(late.splice(below(late.length), 1)[0], store);
    if (bug && progress >= 0.9) copy ??= [...store];
    const nth = below(clients);
    const slot = slots[nth];
    const cutOff = nth % 3 === 0;
    if (slot.op === null) {
      if (started === ops) continue;
      slot.op = choose(slot);
      started++;
      open++;
      yield event(slot.process, slot.op);
    } else if (slot.op.type === 'invoke') {
      const astray = copy && cutOff && progress < 0.95 && (bug === 'split-brain' || slot.op.f === 'read');
      if (partitioned && cutOff && random() < 0.25) {
        const fate = random();
        if (fate < 0.3) apply(slot.op, store);
        else if (fate < 0.5) late.push(slot.op);
        slot.op = { ...slot.op, type: 'info' };
      } else {
        slot.op = apply(slot.op, astray ? copy : store);
      }
    } else {
      const { type, f, key, value } = slot.op;
      yield event(slot.process, slot.op);
      if (type === 'ok') slot.seen[key] = f === 'cas' ? value[1] : value;
      if (type === 'info') slot.process += clients;
      slot.op = null;
      open--;
    }
  }
}
