# What a program needs to write a recording of itself; it depends on no library.
jitscope_layer(writer SOURCES
  allocation_codec.cpp chunk.cpp crc32.cpp heap_stream.cpp sample_block.cpp sample_codec.cpp stack_tree.cpp writer.cpp)

if(JITSCOPE_BUILD_PROGRAM)
  jitscope_layer(format
    SOURCES compression.cpp reader.cpp
    USES jitscope_writer fmt::fmt
    PRIVATE_USES PkgConfig::zstd)
endif()
