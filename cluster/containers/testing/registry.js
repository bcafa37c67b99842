// A registry on the loopback with one image, `slow/server`, whose only layer is the archive on standard input. It
// spreads that layer over as many seconds as its argument says, and prints its own address.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

const digest = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const describe = (type, bytes) => ({
  mediaType: `application/vnd.docker.${type}`,
  size: bytes.length,
  digest: digest(bytes),
});

const archive = await buffer(process.stdin);
const layer = gzipSync(archive, { level: 1 });
const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
const config = Buffer.from(
  JSON.stringify({
    architecture,
    os: 'linux',
    config: { User: '999' },
    rootfs: { type: 'layers', diff_ids: [digest(archive)] },
  }),
);
const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
const manifest = JSON.stringify({
  schemaVersion: 2,
  mediaType,
  config: describe('container.image.v1+json', config),
  layers: [describe('image.rootfs.diff.tar.gzip', layer)],
});

async function trickle(response) {
  const pieces = 20;
  const size = Math.ceil(layer.length / pieces);
  response.writeHead(200, { 'Content-Length': layer.length });
  for (let piece = 0; piece < pieces; piece++) {
    await sleep((1000 * Number(process.argv[2])) / pieces);
    response.write(layer.subarray(piece * size, (piece + 1) * size));
  }
  response.end();
}

const server = createServer(({ url }, response) => {
  if (url === '/v2/') response.end();
  else if (url.startsWith('/v2/slow/server/manifests/')) {
    const headers = {
      'Content-Type': mediaType,
      'Content-Length': manifest.length,
      'Docker-Content-Digest': digest(manifest),
    };
    response.writeHead(200, headers).end(manifest);
  } else if (url.endsWith(digest(config))) response.end(config);
  else if (url.endsWith(digest(layer))) void trickle(response);
  else {
    const errors = [{ code: 'MANIFEST_UNKNOWN', message: 'manifest unknown' }];
    response.writeHead(404, { 'Content-Type': 'application/json' }).end(JSON.stringify({ errors }));
  }
});
server.listen(0, '127.0.0.1', () => console.log(`127.0.0.1:${server.address().port}`));
