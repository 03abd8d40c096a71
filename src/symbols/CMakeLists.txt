jitscope_layer(symbols
  SOURCES
    annotator.cpp code_writer.cpp demangle.cpp dwarf_lines.cpp elf_symbols.cpp glob_matches.cpp native_symbols.cpp
    process_code.cpp source_map.cpp source_map_file.cpp symbolizer.cpp
  USES jitscope_format jitscope_codemap
  PRIVATE_USES PkgConfig::libdw ${IBERTY_LIBRARY})
target_include_directories(jitscope_symbols SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
