// Named sets for a sandbox's `hosts`. They hold exact names, since anyone can have a name under a
// shared domain such as githubusercontent.com.

const REGISTRIES = {
  '@npm': ['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  '@pypi': ['pypi.org', 'files.pythonhosted.org'],
  '@cargo': ['crates.io', 'index.crates.io', 'static.crates.io', 'static.rust-lang.org'],
  '@go': ['proxy.golang.org', 'sum.golang.org'],
  '@rubygems': ['rubygems.org', 'index.rubygems.org'],
  '@maven': ['repo.maven.apache.org', 'repo1.maven.org'],
  '@nuget': ['api.nuget.org', 'globalcdn.nuget.org'],
};

export const HOST_SETS = new Map(
  Object.entries({
    ...REGISTRIES,
    '@packages': Object.values(REGISTRIES).flat(),
    '@github': [
      'github.com',
      'api.github.com',
      'codeload.github.com',
      'raw.githubusercontent.com',
      'objects.githubusercontent.com',
      'release-assets.githubusercontent.com',
    ],
  }),
);
