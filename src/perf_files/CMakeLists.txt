jitscope_layer(perf_files SOURCES jitdump.cpp perf_map.cpp)
