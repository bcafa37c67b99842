import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { needs } from '../../../testing/needs.ts';

const cache = fileURLToPath(new URL('../../../.cache/', import.meta.url));

function build(name, home, what) {
  const present = existsSync(`${home}/target/nacos-server.jar`);
  return { name, home, present, needed: needs(what, present) };
}

const fetched = (line) => build(`Nacos ${line}`, `${cache}nacos-${line}`, `scripts/fetch-nacos.sh ${line}`);

export const [nacos2, nacos3] = ['2', '3'].map(fetched);

/** These builds, or else the one release that `NACOS_UNDER_TEST` points at. */
export function builds(...usual) {
  const home = process.env.NACOS_UNDER_TEST;
  return home ? [build(home, resolve(home), 'a release in NACOS_UNDER_TEST')] : usual;
}
