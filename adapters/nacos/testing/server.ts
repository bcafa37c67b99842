import { afterAll, beforeAll, beforeEach, onTestFinished, vi } from 'vitest';
import { LiveCluster } from '../../../cluster/servers/cluster.ts';
import { namespaces } from '../../../cluster/namespaces/host.ts';
import { prepareNodes } from '../../../cluster/servers/node-data.ts';
import { nacos } from '../backend.ts';
import { link } from '../http.ts';

/** So patient that no test meets a timeout by accident. */
const timeoutMs = 30_000;

/**
 * Keeps a real Nacos running through the current `describe`. `settings` and `files(node)` go into each node's folder, and
 * `adapt` changes the rest of the recipe.
 */
export function useNacos(build, { nodes = 1, settings = {}, files = () => ({}), adapt = (recipe) => recipe } = {}) {
  const running = {
    cluster: undefined,
    version: '',
    /** Whether the server is at least this release. */
    since: (release) => running.version.localeCompare(`Nacos ${release}`, 'en', { numeric: true }) >= 0,
    /** A connection to a node, with the proxy `link` that faults strike. */
    async connect(node = 0) {
      const opened = await running.cluster.connect(node);
      onTestFinished(() => opened.close());
      return opened;
    },
    async store(options = {}, { node = 0, ...changes } = {}) {
      const opened = await running.connect(node);
      const store = await nacos.connect({ ...opened.connection, ...changes }, nacos.options.parse(options));
      onTestFinished(() => store.close());
      return Object.assign(store, { link: opened.link });
    },
    /** Bare HTTP, with nothing of the adapter's in between. */
    async http(node = 0) {
      const { connection } = await running.connect(node);
      const bare = link(connection, connection.endpoints[0]);
      onTestFinished(() => bare.close());
      return (method, path, form, headers) => bare.send({ method, path, form, headers });
    },
  };

  beforeEach(build.needed);
  if (!build.present) return running;

  const options = nacos.options.parse({});
  const plain = nacos.recipe(options, nodes);
  const recipe = adapt({
    ...plain,
    servers(...where) {
      const [server] = plain.servers(...where);
      server.files['conf/application.properties'] += Object.entries(settings)
        .map((setting) => `${setting.join('=')}\n`)
        .join('');
      return [{ ...server, files: { ...server.files, ...files(where[0]) } }];
    },
  });
  beforeAll(async () => {
    vi.stubEnv('NACOS_HOME', build.home);
    const timing = { ...nacos.timing(options, nodes), timeoutMs };
    const machines = await namespaces.open(recipe, nodes);
    const { signal } = new AbortController();
    running.cluster = new LiveCluster(machines, recipe, timing);
    await prepareNodes(machines, recipe, () => {}, signal);
    running.version = await running.cluster.start(() => {}, signal);
  }, recipe.startupMs + timeoutMs);
  afterAll(async () => {
    vi.unstubAllEnvs();
    await running.cluster?.close();
  });
  return running;
}
