jitscope_layer(interop
  SOURCES
    byte_source.cpp chrome_export.cpp collapsed_export.cpp dart_heap_import.cpp exporters.cpp firefox_export.cpp
    firefox_memory.cpp
    heap_import.cpp heap_stream_import.cpp heap_trace_export.cpp json_scanner.cpp perf_export.cpp pprof_export.cpp
    v8_heap_export.cpp v8_heap_import.cpp
  USES jitscope_analysis
  PRIVATE_USES jitscope_perf_files ZLIB::ZLIB)
target_include_directories(jitscope_interop SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR} PRIVATE ${PROTOZERO_INCLUDE_DIR})
