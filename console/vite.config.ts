import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The first versions with `light-dark()`, which the styles are built on.
    target: ['chrome123', 'firefox121', 'safari17.5'],
    // The content security policy allows no `data:` URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    reportCompressedSize: false,
    // virtua marks itself "use client", which means nothing outside server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: 'licenses.md' },
  },
});
