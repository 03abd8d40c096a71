module.exports = {
  mode: 'production',
  entry: './src/index.mjs',
  devtool: 'source-map',
};
