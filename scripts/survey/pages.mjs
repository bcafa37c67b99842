import { join } from 'node:path';
import { replaceFile } from '../../dist/results/store/replace-file.js';
import { libraryNames } from '../../dist/runner/libraries/manifest.js';
import { bugsPage } from './bugs-page.mjs';
import { readSurvey } from './data.mjs';
import { librariesPage, unexplainedIn } from './libraries-page.mjs';

/** Writes both pages from the saved results, and names the violations that have no cause yet. */
export async function writePages() {
  const surveys = await Promise.all(libraryNames().map(readSurvey));
  const docs = join(import.meta.dirname, '../../docs/results');
  replaceFile(join(docs, 'libraries.md'), librariesPage(surveys));
  replaceFile(join(docs, 'library-bugs.md'), bugsPage(surveys));
  for (const survey of surveys)
    for (const violation of unexplainedIn(survey))
      console.error(`${survey.library.name} has no cause for ${violation}`);
}
