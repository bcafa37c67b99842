// No image can be pulled where the tests run. These have the names, layout and habits of the official ones, and the
// machine's own binaries.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { etcd } from '../../../adapters/etcd/backend.ts';
import { nacos } from '../../../adapters/nacos/backend.ts';
import { searchPath } from '../../../adapters/programs.ts';
import { redis } from '../../../adapters/redis/backend.ts';

const imageOf = (backend) => backend.recipe(backend.options.parse({}), 1).image.name;

/**
 * A file system as a tar archive. `programs` maps a path in it to a program here, which brings its libraries, and
 * `folders` to a folder here, which brings those of the libraries in it.
 */
export async function archive({ programs = {}, folders = {}, scripts = {}, applets = [] }) {
  const root = mkdtempSync(join(tmpdir(), 'fencepost-image-'));
  const place = (path) => (mkdirSync(dirname(join(root, path)), { recursive: true }), join(root, path));
  async function copyLibrariesOf(binaries) {
    const { stdout } = await execa('ldd', binaries, { reject: false });
    const libraries = new Set(stdout.match(/\/\S+(?= \(0x)/g));
    // A Nacos cluster unpacks RocksDB from a jar, and that needs these parts of the C library too.
    const libc = [...libraries].find((library) => library.endsWith('/libc.so.6'));
    if (libc)
      for (const part of ['libpthread.so.0', 'librt.so.1', 'libdl.so.2']) libraries.add(join(dirname(libc), part));
    for (const library of libraries) cpSync(library, place(library), { dereference: true });
  }
  try {
    for (const [path, program] of Object.entries(programs)) {
      const { stdout: source } = await execa('which', [program], { env: { PATH: searchPath() } });
      cpSync(source, place(path), { dereference: true });
      await copyLibrariesOf([source]);
    }
    for (const [path, source] of Object.entries(folders)) {
      cpSync(source, place(path), { recursive: true, dereference: true, filter: (file) => existsSync(file) });
      const libraries = readdirSync(source, { recursive: true }).filter((file) => file.endsWith('.so'));
      await copyLibrariesOf(libraries.map((file) => join(source, file)));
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
    name: /^ARG BASE=(\S+)/m.exec(readFileSync(new URL('../Dockerfile', import.meta.url), 'utf8'))[1],
    programs: { '/bin/busybox': 'busybox', '/packages/nft': 'nft' },
    applets: ['sh', 'cat', 'chmod', 'cp', 'mkdir', 'mv', 'rm'],
    scripts: { '/sbin/apk': '#!/bin/sh\n[ "$*" = "add --no-cache nftables" ] && mv /packages/nft /sbin/nft' },
    changes: ['CMD ["/bin/sh"]'],
  },
};

/** The Nacos in `home`, on this machine's Java. */
export async function nacosStandIn(home) {
  const java = join(realpathSync((await execa('which', ['java'])).stdout), '../..');
  const runtime = ['bin', 'conf', 'lib'].map((folder) => [`/opt/java/${folder}`, join(java, folder)]);
  return {
    name: imageOf(nacos),
    folders: { ...Object.fromEntries(runtime), '/home/nacos/target': join(home, 'target') },
    changes: ['ENV PATH=/opt/java/bin', 'WORKDIR /home/nacos', 'EXPOSE 8848', 'ENTRYPOINT ["bin/docker-startup.sh"]'],
  };
}

export async function importImage(engine, { name, changes = [], ...contents }) {
  const input = await archive(contents);
  await engine.docker(['import', ...changes.flatMap((change) => ['--change', change]), '-', name], { input });
}
