import { readFileSync } from 'node:fs';
import { KubeConfig, KubernetesObjectApi } from '@kubernetes/client-node';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { parseRequest } from '../../bin/testing/parse-request.ts';
import { resolveBackend } from '../../runner/spec/resolve/backend.ts';
import { needsServers, runRequest } from '../../runner/testing/runs.ts';

const [claim, shards, report] = ['shards.yaml', 'report.yaml']
  .flatMap((file) => parseAllDocuments(readFileSync(new URL(file, import.meta.url), 'utf8')))
  .map((document) => document.toJS());

test('the last pod asks for the last shard, in flags that the command takes', async () => {
  const [script] = shards.spec.template.spec.containers[0].args;
  const env = { JOB_COMPLETION_INDEX: String(shards.spec.completions - 1) };
  const { stdout } = await execa('sh', ['-c', script.replace(/^exec \S+ run/, 'printf "%s\\n"')], { env });
  expect(parseRequest(stdout.split('\n'))).toMatchObject({ shard: { index: 3, count: 3 }, out: '/runs/shards/2' });
});

// `kubectl logs` returns at once while a pod is pending, whatever its --pod-running-timeout.
test("the README's commands wait for each Job to end before they go on", async () => {
  const [, commands] = /```sh\n([^]*?)```/.exec(readFileSync(new URL('README.md', import.meta.url), 'utf8'));
  // A Job has ended after one sleep.
  const standIns = `
    sleep() { state=Failed; echo waited; }
    kubectl() { case $1 in apply) state=; echo "$3" ;; get) echo "$state" ;; *) echo "$1" ;; esac; }`;
  const { stdout } = await execa('sh', ['-c', `${standIns}\n${commands}`], { lines: true });
  expect(stdout).toEqual(['shards.yaml', 'waited', 'report.yaml', 'waited', 'logs', 'wait']);
});

test('a real kube-apiserver accepts the Jobs, and refuses a broken one', async (context) => {
  (await needsServers((await resolveBackend('kubernetes', {})).backend))(context);
  const broken = { ...shards, metadata: { name: 'broken' }, spec: { ...shards.spec, completionMode: 'Sharded' } };
  const answers = [];
  // An adapter is told how to log in to the cluster. This one does its work as it starts, and offers no method.
  async function adapter({ endpoints, options: { ca, token } }) {
    const config = new KubeConfig();
    const cluster = { name: 'test', server: `https://${endpoints[0]}`, caData: btoa(ca) };
    config.loadFromClusterAndUser(cluster, { name: 'test', token });
    const api = KubernetesObjectApi.makeApiClient(config);
    for (const object of [claim, shards, report, broken]) {
      answers.push(await api.create(object).catch(({ code }) => code));
    }
    return {};
  }
  await expect(runRequest({ backend: 'kubernetes', adapter, workload: 'cas' })).rejects.toThrow('expected a store');
  expect(answers).toMatchObject([claim, shards, report, 422]);
});
