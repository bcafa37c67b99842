import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Each variable, with its field under `proxies.default` in the Docker client's config.json. */
const fields = { http_proxy: 'httpProxy', https_proxy: 'httpsProxy', no_proxy: 'noProxy' };

const onLoopback = /(^|\/\/|@)(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/;

async function configuredProxies({ DOCKER_CONFIG }: NodeJS.ProcessEnv): Promise<Record<string, string | undefined>> {
  try {
    const text = await readFile(join(DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json'), 'utf8');
    return (JSON.parse(text) as { proxies?: { default?: Record<string, string> } }).proxies?.default ?? {};
  } catch {
    return {};
  }
}

/** The options that take a build through the user's proxy. The Docker client adds them itself, but the engine does not. */
export async function proxyForBuild(env = process.env) {
  const configured = await configuredProxies(env);
  const buildargs: Record<string, string> = {};
  let networkmode: string | undefined;
  for (const [variable, field] of Object.entries(fields)) {
    const value = configured[field] || env[variable] || env[variable.toUpperCase()];
    if (!value) continue;
    if (variable !== 'no_proxy' && onLoopback.test(value)) {
      // Elsewhere the engine runs in a virtual machine, which cannot reach this machine's loopback.
      if (process.platform !== 'linux') continue;
      networkmode = 'host';
    }
    buildargs[variable] = buildargs[variable.toUpperCase()] = value;
  }
  return { buildargs, networkmode };
}
