jitscope_layer(common
  SOURCES
    allocations.cpp class_outline.cpp file_url.cpp flat_string.cpp mapped_file.cpp patch.cpp snapshot.cpp
    symbol_rules.cpp
  USES jitscope_api)
