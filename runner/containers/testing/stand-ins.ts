// No image can be pulled where the tests run. These have the names, layout and habits of the official ones, and the
// machine's own binaries.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { etcd } from '../../../adapters/etcd/backend.ts';
import { searchPath } from '../../../adapters/programs.ts';
import { redis } from '../../../adapters/redis/backend.ts';

const imageOf = (backend) => backend.recipe(backend.options.parse({}), 1).image.name;

/** A file system as a tar archive. `programs` maps a path in it to a program here, which brings its libraries. */
export async function archive({ programs, scripts = {}, applets = [] }) {
  const root = mkdtempSync(join(tmpdir(), 'fencepost-image-'));
  const place = (path) => (mkdirSync(dirname(join(root, path)), { recursive: true }), join(root, path));
  try {
    for (const [path, program] of Object.entries(programs)) {
      const { stdout: source } = await execa('which', [program], { env: { PATH: searchPath() } });
      cpSync(source, place(path), { dereference: true });
      const { stdout } = await execa('ldd', [source], { reject: false });
      for (const [library] of stdout.matchAll(/\/\S+/g)) cpSync(library, place(library), { dereference: true });
    }
    for (const [path, text] of Object.entries(scripts)) writeFileSync(place(path), text, { mode: 0o755 });
    for (const applet of applets) symlinkSync('busybox', place(join('/bin', applet)));
    const options = { encoding: 'buffer', maxBuffer: 2 ** 30, stripFinalNewline: false };
    return (await execa('tar', ['-C', root, '--mode=a+rX', '-c', '.'], options)).stdout;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export const standIns = {
  etcd: {
    name: imageOf(etcd),
    programs: { '/usr/local/bin/etcd': 'etcd' },
    changes: ['WORKDIR /var/lib/etcd', 'EXPOSE 2379 2380', 'CMD ["/usr/local/bin/etcd"]'],
  },
  redis: {
    name: imageOf(redis),
    programs: { '/usr/local/bin/redis-server': 'redis-server' },
    changes: [
      'VOLUME /data',
      'WORKDIR /data',
      'EXPOSE 6379',
      'ENTRYPOINT ["docker-entrypoint.sh"]',
      'CMD ["redis-server"]',
    ],
  },
  // The base of the sidecar, with a package manager that knows one package.
  alpine: {
    name: /^FROM (\S+)/m.exec(readFileSync(new URL('../Dockerfile', import.meta.url), 'utf8'))[1],
    programs: { '/bin/busybox': 'busybox', '/packages/nft': 'nft' },
    applets: ['sh', 'cat', 'chmod', 'mkdir', 'mv'],
    scripts: { '/sbin/apk': '#!/bin/sh\n[ "$*" = "add --no-cache nftables" ] && mv /packages/nft /sbin/nft' },
    changes: ['CMD ["/bin/sh"]'],
  },
};

export async function importImage(engine, { name, changes = [], ...contents }) {
  const input = await archive(contents);
  await engine.docker(['import', ...changes.flatMap((change) => ['--change', change]), '-', name], { input });
}
