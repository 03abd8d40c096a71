import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    maxWorkers: 2,
    // Its default also lists each test that happens to be slow.
    slowTestThreshold: 600_000,
    testTimeout: 600_000,
    coverage: { enabled: true, provider: 'v8', include: ['src/**', 'routes/**'], reporter: ['text', 'json', 'lcovonly'], thresholds: { lines: 80 } },
  },
});
