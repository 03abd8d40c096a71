jitscope_layer(interop
  SOURCES
    byte_source.cpp gzip.cpp input_file.cpp integer_run.cpp json_scanner.cpp profile_input.cpp text_lines.cpp
    importers.cpp collapsed_import.cpp perf_import.cpp pprof_import.cpp v8_profile_import.cpp
    heap_import.cpp dart_heap_import.cpp heap_stream_import.cpp v8_heap_import.cpp
    exporters.cpp chrome_export.cpp collapsed_export.cpp cpuprofile_export.cpp firefox_export.cpp firefox_memory.cpp
    flame_svg.cpp heap_trace_export.cpp perf_export.cpp pprof_export.cpp speedscope_export.cpp v8_heap_export.cpp
    thread_events.cpp v8_samples.cpp
  USES jitscope_analysis
  PRIVATE_USES jitscope_perf_readers ZLIB::ZLIB)
target_compile_definitions(jitscope_interop PRIVATE JITSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(jitscope_interop SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR} PRIVATE ${PROTOZERO_INCLUDE_DIR})
jitscope_precompile(jitscope_interop <fmt/format.h> <tsl/robin_map.h>)
