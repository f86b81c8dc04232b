import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { ESLint } from 'eslint';
import { execaCommand } from 'execa';
import { describe, it } from 'mocha';
import tseslint from 'typescript-eslint';
import { root, temporaryFolder } from '../support/cli.js';

describe('the linter', () => {
  // Types are slow to load, and the rules on imports need none.
  const eslint = new ESLint({
    cwd: root,
    overrideConfig: tseslint.configs.disableTypeChecked,
    ruleFilter: ({ ruleId }) => ruleId.includes('no-restricted-'),
  });

  for (const [file, code, complaint] of [
    ['helpers/kube/a.ts', "import { a } from '../run/a.js';", 'lines below your own'],
    ['helpers/history/a.ts', "import type { A } from '../report/a.js';", 'lines below your own'],
    ['helpers/run/a.ts', "import { a } from '../kube/a.js';", undefined],
    ['suites/static/a.ts', "import { a } from '../../helpers/scenario/judge.js';", 'A suite imports only'],
    ['suites/static/a.ts', "import type { A } from '../../helpers/kube/objects.js';", 'A suite imports only'],
    ['suites/static/a.ts', "export * from '../../helpers/kube/objects.js';", 'A suite imports only'],
    ['suites/static/a.ts', "type A = import('../../helpers/kube/objects.js').Pod;", 'A suite imports only'],
    ['suites/static/a.ts', "await import('../../helpers/kube/client.js');", 'A suite imports only'],
    ['suites/static/a.ts', "import { a } from '../request.js';", 'A suite imports only'],
    ['suites/static/a.ts', "import { a } from 'node:fs';", 'A suite imports only'],
    ['suites/static/a.ts', "import { a } from '../../helpers/scenario/index.js';", undefined],
    ['suites/static/a.ts', "import './b.js'; import '../reboot/b.js'; import '../shared.js';", undefined],
    ['suites/shared.ts', "import { a } from '../helpers/kube/client.js';", 'A suite imports only'],
    ['suites/shared.ts', "import { a } from '../helpers/scenario/index.js';", undefined],
    ['suites/mocha.ts', "import { a } from '../helpers/run/a.js';", undefined],
  ] as const) {
    it(`${complaint ? 'refuses' : 'allows'} in ${file}: ${code}`, async () => {
      const [{ messages }] = await eslint.lintText(code, { filePath: file });
      expect(messages).to.have.length(complaint ? 1 : 0);
      if (complaint) expect(messages[0].message).to.include(complaint);
    });
  }

  it('refuses a cycle in each source folder, also one of types alone', async () => {
    const folders = ['helpers', 'suites', 'scripts'];
    const cwd = temporaryFolder();
    copyFileSync(join(root, '.oxlintrc.json'), join(cwd, '.oxlintrc.json'));
    for (const folder of folders) {
      mkdirSync(join(cwd, folder));
      writeFileSync(join(cwd, folder, 'a.ts'), "import type { B } from './b.js';\nexport type A = B[];\n");
      writeFileSync(join(cwd, folder, 'b.ts'), "import type { A } from './a.js';\nexport type B = { a: A };\n");
    }
    const { lint } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).scripts;
    const command = lint.split(' && ').find((part) => part.startsWith('oxlint'));
    const options = { cwd, preferLocal: true, localDir: root, reject: false };
    const { exitCode, stdout } = await execaCommand(`${command} --format unix`, options);
    expect(exitCode).to.equal(1);
    for (const folder of folders) expect(stdout).to.match(new RegExp(`${folder}/a\\.ts.*no-cycle`));
  });
});
