export { againOf } from './run-text.ts';
