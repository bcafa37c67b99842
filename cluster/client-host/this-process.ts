import { Socket } from 'node:net';

/** The nodes of each running cluster whose addresses lead off this machine. */
const forbidden = new Set<readonly string[]>();
let installed = false;

function install(): void {
  installed = true;
  Socket.prototype.connect = new Proxy(Reflect.get(Socket.prototype, 'connect'), {
    apply(connect, socket: Socket, args: unknown[]) {
      // `net.connect` passes its arguments as one array.
      const [first, second] = args.flat();
      const host = String((first as { host?: string } | undefined)?.host ?? second).replace(/^::ffff:/i, '');
      if (![...forbidden].some((hosts) => hosts.includes(host))) return Reflect.apply(connect, socket, args);
      const error = new Error(
        `${host} is an address inside the cluster. An adapter given as a function has no network of its own, ` +
          'so give the path of its module, or give its client context.routes as an address map',
      );
      process.nextTick(() => socket.destroy(error));
      return Object.assign(socket, { connecting: true });
    },
  });
}

/**
 * An adapter that is a function runs in this process, on this machine's network. This fails its connections to the hosts
 * before any packet is sent, until the function that it returns is called.
 */
export function forbidHosts(hosts: readonly string[]): () => void {
  if (hosts.length > 0 && !installed) install();
  forbidden.add(hosts);
  return () => forbidden.delete(hosts);
}
