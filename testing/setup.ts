// Runs before each file of tests.
import { afterEach } from 'vitest';
import { storiesSince } from './stories.ts';

afterEach(({ task: { result } }) => {
  if (result?.state !== 'fail') return;
  // The clock of files lags behind that of processes by up to a tick.
  const stories = storiesSince(result.startTime - 10);
  if (stories) result.errors.push({ name: 'Runs during this test', message: `\n${stories}` });
});
