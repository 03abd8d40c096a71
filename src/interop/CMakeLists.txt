jitscope_layer(interop
  USES jitscope_analysis
  PRIVATE_USES jitscope_perf_readers PkgConfig::re2 ZLIB::ZLIB)
target_compile_definitions(jitscope_interop PRIVATE JITSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(jitscope_interop SYSTEM PUBLIC ${RAPIDJSON_INCLUDE_DIR} PRIVATE ${PROTOZERO_INCLUDE_DIR})
