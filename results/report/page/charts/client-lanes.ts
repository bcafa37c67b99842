import { count } from '../../../render/wording.ts';
import { RowPacker } from '../../charts/rows.ts';
import type { Operations } from '../chunks.ts';
import type { Lane } from './track.tsx';

export interface ClientLanes {
  lanes: Lane[];
  laneHeight: number;
  laneOf(this: void, row: number): number;
}

const [tallestLane, tallestChart, mostApart] = [28, 560, 40];

/** Each client takes a lane that another has left. Returns the clients of each lane. */
function shared({ rows, client, start, end }: Operations, clients: readonly number[]): number[][] {
  const [wanted, lifetimes] = [new Set(clients), new Map<number, [from: number, to: number]>()];
  for (let row = 0; row < rows; row++) {
    const lifetime = lifetimes.get(client[row]);
    if (lifetime) lifetime[1] = Math.max(lifetime[1], end[row]);
    else if (wanted.has(client[row])) lifetimes.set(client[row], [start[row], end[row]]);
  }
  const [packer, lanes] = [new RowPacker(Infinity), [] as number[][]];
  for (const [one, [from, to]] of lifetimes) (lanes[packer.place(from, to)] ??= []).push(one);
  return lanes.sort((a, b) => a[0] - b[0]);
}

/** A lane for each of these clients. Too many share lanes, and a shared lane bears no one's name. */
export function lanesOfClients(operations: Operations, clients: readonly number[]): ClientLanes {
  const members = clients.length > mostApart ? shared(operations, clients) : clients.map((client) => [client]);
  const laneHeight = Math.min(tallestLane, tallestChart / members.length);
  const laneOfClient = new Uint32Array(operations.clients.length);
  const lanes = members.map((sharing, lane): Lane => {
    for (const client of sharing) laneOfClient[client] = lane;
    const place = { top: lane * laneHeight, height: laneHeight };
    if (sharing.length > 1) return { ...place, name: count(sharing.length, 'client') };
    return { ...place, name: operations.clients[sharing[0]], client: operations.owners[sharing[0]] };
  });
  return { lanes, laneHeight, laneOf: (row) => laneOfClient[operations.client[row]] };
}
