# The records alone are header-only, so that code in the profiled program needs no compressor.
jitscope_layer(records)
jitscope_layer(format
  SOURCES chunk.cpp reader.cpp sample_codec.cpp writer.cpp
  USES fmt::fmt
  PRIVATE_USES PkgConfig::zstd ZLIB::ZLIB)
