# The commands of .ci/run, spread over hosted runners, and the quick suite on macOS too.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  quick:
    name: Tests, lint, types and dead code on Node 20
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - run: bash .ci/install quick
      # Ubuntu keeps user namespaces from all but root, and the sandbox is made of them.
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run deadcode

  full:
    name: Runtime tests and the full suite on Node 24
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
          cache-dependency-path: |
            package-lock.json
            test/full/package-lock.json
      - run: bash .ci/install quick && bash .ci/install full
      - run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run test:runtime
      - run: npm run test:full
      - run: npm run test:srt -- --testNamePattern 'unprivileged.*(codex|proxy)'
      # Without this, root would be only the root of a user namespace.
      - run: sudo env "PATH=$PATH" npx vitest run test/full/sandbox --testNamePattern 'as root'

  macos:
    name: Tests on macOS
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: npm test
