import { fileURLToPath } from 'node:url';
import { nightly } from './nightly/command.js';

const podlife = fileURLToPath(new URL('podlife.ts', import.meta.url));

process.exitCode = await nightly(process.argv.slice(2), [process.execPath, ...process.execArgv, podlife]);
