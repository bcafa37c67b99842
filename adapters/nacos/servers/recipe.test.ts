import { afterEach, expect, test, vi } from 'vitest';
import { recipe } from './recipe.ts';

afterEach(() => vi.unstubAllEnvs());

test('the server and its plugins come from the same release, on this machine and in the image', () => {
  vi.stubEnv('NACOS_HOME', '/opt/nacos');
  const nacos = recipe({ namespace: 'fencepost', client: 'http' });
  const node = { name: 'n1', host: '10.0.0.1' };
  const [server] = nacos.servers(node, [node], '/data');
  const from = (home) => expect.arrayContaining([`${home}/target/nacos-server.jar`, `-Dloader.path=${home}/plugins`]);
  expect(server.args).toEqual(from('/opt/nacos'));
  expect(nacos.image.adapt(server).args).toEqual(from('/home/nacos'));
});
