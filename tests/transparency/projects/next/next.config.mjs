export default {
  // Turbopack reads nothing outside its root, and node_modules is a link to another part of the disk.
  turbopack: { root: '/' },
  // No two builds write the same cache, so it could not be compared.
  experimental: { cpus: 1, turbopackFileSystemCacheForBuild: false },
};
