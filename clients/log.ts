/** In characters, for each client. */
export const longestLog = 50 * 2 ** 20;

/** An adapter may print without end. This joins what comes together into one write, and stops before the disk is full. */
export function boundedLog(write: (text: string) => void): (text: string) => void {
  let [pending, room] = ['', longestLog];
  function flush(): void {
    write(room > 0 ? pending : `${pending}\nThe rest is left out, since this log is full.\n`);
    pending = '';
  }
  return (text) => {
    if (room <= 0 || text === '') return;
    if (pending === '') queueMicrotask(flush);
    pending += text.slice(0, room);
    room -= text.length;
  };
}
