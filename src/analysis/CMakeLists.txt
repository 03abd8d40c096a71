jitscope_layer(analysis
  USES jitscope_symbols tsl::robin_map
  PRIVATE_USES PkgConfig::re2 ZLIB::ZLIB)
