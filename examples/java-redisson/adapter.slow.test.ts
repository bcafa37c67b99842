import { execa } from 'execa';
import { beforeEach, test } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { needs } from '../../testing/needs.ts';
import { expectElectorToPass } from '../testing/elector.ts';

const cwd = import.meta.dirname;

beforeEach(
  needs('mvn and redis-server', (await missingPrograms({ mvn: 'mvn', 'redis-server': 'redis-server' })).length === 0),
);

test("Redisson's RLock passes through the Java bridge", { timeout: 600_000 }, async () => {
  await execa({ cwd })`cp ../../bridges/FencepostBridge.java src`;
  await execa({ cwd })`mvn --batch-mode --quiet`;
  await expectElectorToPass(
    'redis',
    "java -Xmx128m -XX:TieredStopAtLevel=1 -cp 'target/classes:target/dependency/*' RedissonElector",
    cwd,
  );
});
