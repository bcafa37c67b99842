import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { proxyForBuild } from './build-proxy.ts';

test("a build gets the proxies of Docker's settings before those of the environment", async () => {
  const DOCKER_CONFIG = scratch();
  expect(await proxyForBuild({ DOCKER_CONFIG })).toEqual({ buildargs: {} });
  writeFileSync(
    join(DOCKER_CONFIG, 'config.json'),
    JSON.stringify({ proxies: { default: { httpsProxy: 'http://a:1' } } }),
  );
  expect(await proxyForBuild({ DOCKER_CONFIG, HTTPS_PROXY: 'http://b:1', no_proxy: 'localhost' })).toEqual({
    buildargs: { https_proxy: 'http://a:1', HTTPS_PROXY: 'http://a:1', no_proxy: 'localhost', NO_PROXY: 'localhost' },
  });
});

test("a proxy on the loopback needs the machine's own network, which only Linux can lend", async () => {
  const { networkmode, buildargs } = await proxyForBuild({
    DOCKER_CONFIG: scratch(),
    http_proxy: 'http://127.0.0.1:3128',
  });
  const onLinux = ['host', 'http://127.0.0.1:3128'];
  expect([networkmode, buildargs.http_proxy]).toEqual(process.platform === 'linux' ? onLinux : [undefined, undefined]);
});
