jitscope_layer(interop
  SOURCES collapsed_export.cpp exporters.cpp firefox_export.cpp firefox_memory.cpp perf_export.cpp pprof_export.cpp
  USES jitscope_analysis
  PRIVATE_USES jitscope_perf_files ZLIB::ZLIB)
target_include_directories(jitscope_interop SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR} PRIVATE ${PROTOZERO_INCLUDE_DIR})
