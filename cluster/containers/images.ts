import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import type { Image } from '../../adapters/backend.ts';
import type { StartupContext } from '../servers/host.ts';
import { proxyForBuild } from './build-proxy.ts';
import { causeOf, type Engine } from './engine.ts';

export const sidecarVariable = 'FENCEPOST_SIDECAR_IMAGE';

/** How often a slow pull leaves a line where there is no spinner, as in a CI log. */
const noteEveryMs = 10_000;

/** One line of the engine's report of a pull or a build. */
interface EngineStep {
  id?: string;
  status?: string;
  progressDetail?: { current?: number; total?: number };
  stream?: string;
  error?: string;
}

/** A program's image has no variable, since its file is the user's own. */
type NamedImage = Pick<Image, 'name'> & Partial<Pick<Image, 'variable'>>;

export const nameOf = ({ name, variable }: NamedImage): string => (variable && process.env[variable]?.trim()) || name;

export function isPresent(engine: Engine, name: string): Promise<boolean> {
  return engine.container.dockerode
    .getImage(name)
    .inspect()
    .then(
      () => true,
      () => false,
    );
}

/** The engine reports a failure as a step like any other, which testcontainers would pass over. */
async function follow(
  report: NodeJS.ReadableStream,
  { interrupted }: StartupContext,
  onStep: (step: EngineStep) => void,
) {
  const input = interrupted ? addAbortSignal(interrupted, report as Readable) : report;
  for await (const line of createInterface({ input })) {
    const step = (line.trim() ? JSON.parse(line) : {}) as EngineStep;
    if (step.error) throw new Error(step.error);
    onStep(step);
  }
}

/** The name under which the engine has the image, or will have it: TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX names a mirror. */
export async function localName(engine: Engine, name: string): Promise<string> {
  if (!process.env.TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX || (await isPresent(engine, name))) return name;
  const { ImageName } = await import('testcontainers/build/container-runtime/index.js');
  return ImageName.fromString(name).string;
}

async function pull(engine: Engine, name: string, startup: StartupContext): Promise<void> {
  if (await isPresent(engine, name)) return;
  startup.note?.(`pulling the image ${name}, which happens only once`);
  const { getAuthConfig, ImageName } = await import('testcontainers/build/container-runtime/index.js');
  const image = ImageName.fromString(name);
  // A broken credential helper must not keep anyone from a public image.
  const authconfig = await getAuthConfig(image.registry ?? engine.info.containerRuntime.indexServerAddress).catch(
    () => {},
  );
  const report = await engine.container.dockerode.pull(image.string, {
    authconfig,
    abortSignal: startup.interrupted,
  });

  const layers = new Map<string | undefined, { current: number; total: number }>();
  const megabytes = (part: 'current' | 'total'): string =>
    ([...layers.values()].reduce((sum, layer) => sum + layer[part], 0) / 1e6).toFixed(1);
  let notedAt = -Infinity;
  await follow(report, startup, ({ id, status, progressDetail: { current = 0, total = 0 } = {} }) => {
    const layer = layers.get(id);
    if (status === 'Downloading') layers.set(id, { current, total });
    else if (status === 'Download complete' && layer) layer.current = layer.total;
    else return;
    const text = `pulling ${name}: ${megabytes('current')} of ${megabytes('total')} MB`;
    startup.progress?.(text);
    if (performance.now() < notedAt + noteEveryMs) return;
    notedAt = performance.now();
    startup.note?.(text);
  });
}

/** Pulls the image, or the one that its variable names, unless the engine has it. Returns its name. */
export async function obtain(engine: Engine, image: NamedImage, startup: StartupContext) {
  const name = await localName(engine, nameOf(image));
  await pull(engine, name, startup).catch((error: unknown) => {
    if (startup.interrupted?.aborted) throw new Error(`the pull of ${name} was interrupted`);
    const remedy = image.variable ? `; ${image.variable} names the image to use` : '';
    throw new Error(`cannot pull the image ${name} (${causeOf(error)})${remedy}`);
  });
  return name;
}

/** Builds the sidecar's image from our Dockerfile, unless the engine has it or the user names another. */
export async function obtainSidecar(engine: Engine, startup: StartupContext): Promise<string> {
  const path = createRequire(import.meta.url).resolve('#sidecar');
  const dockerfile = readFileSync(path, 'utf8');
  const name = `fencepost-sidecar:${createHash('sha256').update(dockerfile).digest('hex').slice(0, 12)}`;
  const image = { name, variable: sidecarVariable };
  if (nameOf(image) !== name || (await isPresent(engine, name))) return obtain(engine, image, startup);

  let firstError = '';
  try {
    // A build would pull its base in silence, and without the user's login.
    const BASE = await localName(engine, /^ARG BASE=(\S+)/m.exec(dockerfile)![1]);
    await pull(engine, BASE, startup);
    startup.note?.(`building the image ${name}, which happens only once`);
    const context = { context: dirname(path), src: ['Dockerfile'] };
    const { buildargs, networkmode } = await proxyForBuild();
    const options = { t: name, forcerm: true, buildargs: { ...buildargs, BASE }, networkmode };
    const report = await engine.container.dockerode.buildImage(context, options);
    await follow(report, startup, ({ stream = '' }) => {
      if (/error|warning/i.test(stream))
        firstError ||= `, after "${stripVTControlCharacters(stream).trim().split('\n')[0]}"`;
    });
    return name;
  } catch (error) {
    throw new Error(
      `cannot build the sidecar from ${path} (${causeOf(error)}${firstError}); set ${sidecarVariable} to an image that has sh and nft`,
    );
  }
}
