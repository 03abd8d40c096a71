jitscope_layer(common SOURCES class_outline.cpp file_url.cpp flat_string.cpp mapped_file.cpp symbol_rules.cpp
  USES jitscope_api)
