import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Node, Recipe, Server } from '../../backend.ts';
import { unmet } from '../../programs.ts';
import { image } from './image.ts';

export const port = 8848;
/** Java clients speak gRPC, on the port that they were given plus this. */
export const grpcOffset = 1000;

const inRelease = (path: string): string => resolve(process.env.NACOS_HOME ?? '', path);

/** An official release and `scripts/fetch-nacos.sh` both put the server here. */
const serverJar = (): string => inRelease('target/nacos-server.jar');

/** Nacos 2 also starts on Java 11. Nacos 3 needs 17, and says so itself. */
const java = {
  program: 'java',
  versionFlag: '-version',
  versionPattern: /version "(?:1\.)?(\d+)/,
  oldest: '11',
  packages: {
    apt: 'default-jre-headless',
    dnf: 'java-21-openjdk-headless',
    apk: 'openjdk21-jre-headless',
    conda: 'openjdk',
  },
};

/** A quick start and a small heap matter more than peak speed: three servers share one machine for a minute. */
const jvmFlags = [
  '-Xmx512m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:-UsePerfData',
  // An older Java, such as that of the 2.x images, crashes when it reads the cgroups of Linux 6.12 or later.
  '-XX:-UseContainerSupport',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
  ...['lang', 'lang.reflect', 'util'].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`),
];

/** Nacos 3 refuses to start without a key and an identity. They guard nothing in a cluster that only the run reaches. */
const settings = {
  'nacos.core.auth.system.type': 'nacos',
  'nacos.core.auth.admin.enabled': false,
  'nacos.core.auth.console.enabled': false,
  'nacos.core.auth.server.identity.key': 'fencepost',
  'nacos.core.auth.server.identity.value': 'fencepost',
  'nacos.core.auth.plugin.nacos.token.secret.key': btoa('A key for throwaway Fencepost clusters only.'),
  // As in a release's own settings. With the built-in 3 s, a node on a busy machine gives up while it starts.
  'db.pool.config.connectionTimeout': 30_000,
  // Nacos 3 queries its database as it starts, and by default exits after 4 s: too soon for a cluster to have a leader.
  'nacos.namespace.migrate.retry.times': 120,
  'server.error.include-message': 'always',
  // Nacos ships these exporters switched on; Spring Boot 2 and 3 name them differently.
  'management.metrics.export.elastic.enabled': false,
  'management.metrics.export.influx.enabled': false,
  'management.elastic.metrics.export.enabled': false,
  'management.influx.metrics.export.enabled': false,
};

const lines = (items: string[]): string => items.map((item) => `${item}\n`).join('');

function server(node: Node, nodes: readonly Node[], directory: string): Server {
  return {
    name: 'nacos',
    command: 'java',
    args: [
      ...jvmFlags,
      nodes.length === 1 ? '-Dnacos.standalone=true' : '-DembeddedStorage=true',
      // Writes and deletes of one key can deadlock Derby, and all keys then wait until it notices: by default, 20 s.
      '-Dderby.locks.deadlockTimeout=0',
      '-Dnacos.deployment.type=server',
      `-Dnacos.server.ip=${node.host}`,
      // As in a release's own start script. The plugins of the database may lie outside the jar.
      `-Dloader.path=${inRelease('plugins')}`,
      // Nothing is written to NACOS_HOME.
      ...['nacos.home', 'user.home', 'java.io.tmpdir', 'derby.system.home'].map((name) => `-D${name}=${directory}`),
      '-jar',
      serverJar(),
      `--spring.config.additional-location=file:${directory}/conf/`,
    ],
    // A follower exits if its first read reaches a new leader that has committed nothing yet.
    restartsAtBoot: nodes.length === 1 ? 0 : 5,
    files: {
      'conf/application.properties': lines(Object.entries(settings).map((setting) => setting.join('='))),
      'conf/cluster.conf': lines(nodes.map(({ host }) => `${host}:${port}`)),
    },
  };
}

export function recipe({ namespace, client }: { namespace: string; client: string }): Recipe {
  const status = () => import('./status.ts');
  return {
    async missing() {
      const missing = await unmet(java);
      if (process.env.NACOS_HOME && existsSync(serverJar())) return missing;
      const script = fileURLToPath(new URL('../../../../scripts/fetch-nacos.sh', import.meta.url));
      const what = process.env.NACOS_HOME ? `the Nacos server ${serverJar()}` : 'a Nacos release in NACOS_HOME';
      return [...missing, { what, install: `export NACOS_HOME=$(${script} 2)` }];
    },
    image,
    ports: [port, port + grpcOffset],
    announces: false,
    servers: (node, nodes, directory) => [server(node, nodes, directory)],
    startupMs: 180_000,
    ready: async (cluster) => (await status()).ready(cluster, namespace),
    leader: async (cluster) => (await status()).leader(cluster),
    async version(cluster) {
      if (client === 'sdk') await (await status()).requireV1(cluster, namespace);
      return (await status()).version(cluster);
    },
  };
}
