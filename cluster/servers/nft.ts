/** Runs `nft` in one network, and returns what it printed. */
export type Nft = (script: string) => Promise<string>;

/** More could overflow the socket to the kernel, which only root may enlarge. */
const mostInBatch = 25;

/**
 * An `nft` starts over whenever another has changed the rules of its network, so a hundred at once take minutes. This runs
 * one at a time, with the different scripts of one verb that have waited for it. Each caller gets what the whole batch printed.
 */
export function inBatches(nft: Nft): Nft {
  const waiting = new Map<string, { scripts: Set<string>; output: Promise<string> }>();
  let last: Promise<unknown> = Promise.resolve();
  return (asked) => {
    const [verb] = asked.split(' ', 1);
    // One `nft` cannot list two tables by name.
    const script = verb === 'list' ? 'list ruleset' : asked;
    const open = waiting.get(verb);
    if (open && open.scripts.size < mostInBatch) {
      open.scripts.add(script);
      return open.output;
    }
    const scripts = new Set([script]);
    const output = last.then(() => {
      if (waiting.get(verb)?.scripts === scripts) waiting.delete(verb);
      return nft([...scripts].join('\n'));
    });
    waiting.set(verb, { scripts, output });
    last = output.catch(() => {});
    return output;
  };
}
