// `npm run docs`: rewrites the generated page. A test fails while it is stale.
import { writeFileSync } from 'node:fs';
import { checksPage } from './docs/checks-page.js';

writeFileSync(new URL('../docs/checks.md', import.meta.url), await checksPage());
