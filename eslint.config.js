import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// Top to bottom: a folder imports only from lines below its own.
const lines = [
  ['commands'],
  ['hunt', 'watch'],
  ['run'],
  ['fixtures', 'report'],
  ['operations', 'observers', 'diagnose', 'scenario', 'search', 'flakes'],
  ['cluster', 'node', 'rules', 'config'],
  ['model'],
  ['kube', 'history', 'platforms'],
  ['support'],
];
const touchesCluster = [
  'commands',
  'hunt',
  'watch',
  'run',
  'fixtures',
  'operations',
  'observers',
  'diagnose',
  'cluster',
  'node',
  'kube',
];
const clientNode = { name: '@kubernetes/client-node', allowTypeImports: true, message: 'This side loads no client.' };

const from = (folders) => `^(\\.\\./)+(helpers/)?(${folders.join('|')})/`;
const restrict = (files, options) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', options] },
});

const helperImports = lines.flatMap((line, depth) =>
  line.map((folder) => {
    const pure = !touchesCluster.includes(folder);
    const notBelow = [...lines.slice(0, depth + 1).flat(), 'suites', 'scripts'].filter((other) => other !== folder);
    const forbidden = pure ? notBelow.filter((other) => !touchesCluster.includes(other)) : notBelow;
    const patterns = [{ regex: from(forbidden), message: 'Import only from lines below your own.' }];
    if (pure) patterns.push({ regex: from(touchesCluster), allowTypeImports: true, message: 'Types only.' });
    return restrict([`helpers/${folder}/**`], { patterns, paths: pure ? [clientNode] : [] });
  }),
);

// These join the suites to the harness, and are no suites themselves.
const entryPoints = ['catalogue', 'mocha', 'request'];

/** `toSuites` is a pattern for the path from these files to suites/. */
const publicApiOnly = (files, toSuites) => {
  const publicApi = `${toSuites}\\.\\./helpers/scenario/index\\.js`;
  const sibling = `(\\./|${toSuites})(?!(${entryPoints.join('|')})\\.js)[\\w/-]+\\.js`;
  const message = 'A suite imports only helpers/scenario/index.js, as a user does, and other suites.';
  const { rules } = restrict(files, { patterns: [{ regex: `^(?!(${publicApi}|${sibling})$)`, message }] });
  return {
    files,
    ignores: entryPoints.map((name) => `suites/${name}.ts`),
    rules: { ...rules, 'no-restricted-syntax': ['error', { selector: 'ImportExpression, TSImportType', message }] },
  };
};

export default defineConfig(
  { ignores: ['dist', 'podlife-runs', 'podlife-history'] },
  js.configs.recommended,
  {
    files: ['{helpers,suites,scripts,manifests}/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['{test,examples}/**/*.ts'],
    extends: [tseslint.configs.recommended],
  },
  ...helperImports,
  publicApiOnly(['suites/*'], ''),
  publicApiOnly(['suites/*/**'], '\\.\\./'),
);
