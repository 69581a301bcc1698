import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  plugins: [
    {
      // Zod tries `new Function` as it loads, which the content security policy forbids.
      name: 'no-schemas',
      enforce: 'pre',
      resolveId(source, importer) {
        if (source === 'zod') this.error(`The console may import only types from ${importer}.`);
      },
    },
  ],
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The first versions with `light-dark()`, which the styles are built on.
    target: ['chrome123', 'firefox121', 'safari17.5'],
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    // It is served by the user's own gateway, so one file of this size loads at once.
    chunkSizeWarningLimit: 600,
    // virtua marks itself "use client", which means nothing outside server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: 'licenses.md' },
  },
});
