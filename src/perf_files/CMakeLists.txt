jitscope_layer(perf_files SOURCES jitdump.cpp perf_map.cpp)

if(JITSCOPE_BUILD_PROGRAM)
  jitscope_layer(perf_readers SOURCES jitdump_reader.cpp USES jitscope_perf_files)
endif()
