jitscope_layer(symbols
  USES jitscope_arch jitscope_format jitscope_codemap
  PRIVATE_USES jitscope_script_text PkgConfig::libdw ${IBERTY_LIBRARY} ${MODP_LIBRARY})
target_include_directories(jitscope_symbols SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
