import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { secretsInEnvironment, variablesIn, withoutSecrets, withSecrets } from './placeholders.ts';

const secretsIn = (data, environment?) => Object.values(withoutSecrets(data, environment).secrets);

test.each(
  `password passwd pass pwd db.password dbPass PGPASSWORD password2 password-of-admin secret client_secret secretKey token
  auth-token authToken api-key apiKey access_key auth requirepass masterauth credentials passphrase
  passcode creds adminpass redispass rootpw`.split(/\s+/),
)('the value of %s is a secret', (key) => {
  expect(secretsIn({ [key]: 'two words' })).toEqual(['two words']);
  expect(secretsIn(['--set', `${key}=two words`])).toEqual(['two words']);
});

test.each(
  `keys=3 key=orders tokens=off tokens=counter token=7 fencing-token=revision bypass=cache passes=3 auth=trust
  auth=scram-sha-256 use-password=false password-file=/run/password token-ttl=100000 secret-name=orders author=me
  url=postgres://app@db/orders url=http://host:8080/users?mail=a@b.c image=redis:7@sha256:0a library=redlock@4.0.0
  tls-key=client.pem`.split(/\s+/),
)('%s is harmless', (pair) => {
  const [, key, value] = /^(.*?)=(.*)/.exec(pair);
  expect(secretsIn({ [key]: value })).toEqual([]);
});

test.each([
  ['postgres://app:«Zq7/hush#@,?:x»@db:5432/orders'],
  ['redis://:«1»@a,redis://:«2»@b'],
  ['rediss://«hush»@host'],
  ['postgres://app:«123/ab»@db'],
  ['amqp://app:«two words»@host'],
  ['Uid=app;Pwd=«{a;b}»;Port=1'],
  ['./adapter --dsn app:«hush»@db/orders'],
  ['jdbc:postgresql://db/orders?user=app&password=«a%20b»&ssl=true'],
  ['Server=db;User Id=app;Password=«two words»;Pooling=false'],
  ['host:6379,password=«a,b»,ssl=true'],
  ["host=db password='«two words»' user=app"],
  ['app:«hush»@tcp(db:3306)/orders'],
  ['jdbc:oracle:thin:app/«hush»@db:1521/orders'],
  ['{"user":"app","password":"«a\\"b»"}'],
  ['PGPASSWORD=«hush» TOKEN="«a b»" ./adapter --keys 3 --api-key «k3y» --password=«a\\ b»; exit'],
  ["java -Dstore.password='«it'\\''s»' -jar adapter.jar --secret '«$ecret»'"],
  ['./adapter \\\n  --password \\\n  «hush» \\\n  --verbose'],
  ['sh -c "./adapter --password \\"«a b»\\" --token «hush»"'],
  ['./adapter --password "${PASSWORD:-«hush»}"'],
  [`'./adapter' '--password' '«hush»' "--token" "«t0ken»" '--secret=«a b»' '--keys=3'`],
  ['curl -H "Authorization: token «t0ken»" -H "Authorization: ApiKey «k3y»" host'],
  ['redis-server --port 1 --requirepass «hush»'],
  ['cat > conf <<END\nrequirepass «hush»\n  password: «other»\nEND'],
  ['redis-cli -h host -a «hush» ping'],
  ['mysql -u root -p«hush» orders'],
  [`psql -c "create user app password '«hush»'"`],
  ['curl -u admin:«hush» -H "Authorization: Bearer «t0ken»" host'],
  ['./adapter --password "$PASSWORD" --token $(cat token) --url redis://:$PW@host --password-file secret'],
  ['./adapter --no-password ./config --ask-password --verbose'],
])('in %j the secrets are those marked', (marked) => {
  const text = marked.replace(/[«»]/g, '');
  const { data, secrets } = withoutSecrets(text);
  expect(data.replace(/\$\{(FENCEPOST_\w+)\}/g, (_, variable) => `«${secrets[variable]}»`)).toBe(marked);
  expect(withoutSecrets(data)).toEqual({ data, secrets: {} });
});

test('a placeholder is named after what it hides, and equal secrets share one', () => {
  const settings = { password: 'one', url: 'redis://:two@host' };
  expect(withoutSecrets({ settings, source: 'run --password one --password three' }).data).toEqual({
    settings: { password: '${FENCEPOST_SECRET_PASSWORD}', url: 'redis://:${FENCEPOST_SECRET_URL}@host' },
    source: 'run --password ${FENCEPOST_SECRET_PASSWORD} --password ${FENCEPOST_SECRET_PASSWORD_2}',
  });
});

test('a distinct secret is replaced wherever it is, and a common one only where it is given', () => {
  expect(
    withoutSecrets({ password: 'hunter2', source: 'run hunter2 S3cond!' }, { PGPASSWORD: 'S3cond!' }).data.source,
  ).toBe('run ${FENCEPOST_SECRET_PASSWORD} ${FENCEPOST_SECRET_PGPASSWORD}');
  for (const password of ['1', 'ok', 'redis', 'postgres']) {
    const rest = { backend: password, source: `./${password}-adapter ${password}` };
    expect(withoutSecrets({ password, ...rest }).data).toMatchObject(rest);
  }
});

test('a path or a switch in the environment is no secret, whatever its name', () => {
  const folder = '/home/me/orders';
  const environment = { HOST_PWD: folder, APP_CREDENTIALS: folder, ALLOW_EMPTY_PASSWORD: '1', DB_PASS: '/Zq7/hush' };
  expect(secretsInEnvironment(environment)).toEqual([['DB_PASS', '/Zq7/hush']]);
});

test("a backend file's secrets are found, and the shipped files have none", () => {
  const file = { options: { password: { default: 'a', description: 'b' } }, adapter: { token: { file: 'token' } } };
  expect(secretsIn(file)).toEqual(['a']);
  const folder = join(import.meta.dirname, '../backends');
  for (const name of readdirSync(folder).filter((one) => one.endsWith('.yaml'))) {
    expect(secretsIn(parse(readFileSync(join(folder, name), 'utf8'))), name).toEqual([]);
  }
});

test('the secrets go back as they were', () => {
  const piece = fc.oneof(fc.constantFrom('--password ', 'token=', 'redis://:', '@', ' ', "'", '"', '$&'), fc.string());
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(fc.record({ password: text, source: text, nodes: fc.nat() }, { noNullPrototype: true }), (spec) => {
      const { data, secrets } = withoutSecrets(spec);
      expect(withSecrets(data, secrets)).toEqual(spec);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('every variable that is missing or empty is named', () => {
  const { data } = withoutSecrets({ password: 'a', token: 'b', secret: 'c' });
  expect(variablesIn(data)).toHaveLength(3);
  expect(() => withSecrets(data, { FENCEPOST_SECRET_TOKEN: 'b', FENCEPOST_SECRET_SECRET: '' })).toThrow(
    'set FENCEPOST_SECRET_PASSWORD, FENCEPOST_SECRET_SECRET in the environment',
  );
});

test('more than 100 different secrets are refused', () => {
  const command = (count) => Array.from({ length: count }, (_, at) => `password=aB3xyz${at}`).join(' ');
  expect(secretsIn([command(100), command(100)])).toHaveLength(100);
  expect(() => secretsIn(command(101))).toThrow('more than 100 secrets');
});

test.each([
  [{ password: '/hunter/two' }, '/hunter/two'],
  [{ command: 'run --password=Zq7,b=c --fast' }, 'Zq7,b=c'],
  [{ command: 'run --password Zq7,b=c; true' }, 'Zq7,b=c'],
  [{ 'zk-digest': 'app:Zq7' }, 'app:Zq7'],
  [{ 'client-key-data': 'Zq7Zq7' }, 'Zq7Zq7'],
])('all of the secret in %j is taken out', (data, secret) => {
  expect(Object.values(withoutSecrets(data).secrets)).toEqual([secret]);
});
