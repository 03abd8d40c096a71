jitscope_layer(common
  SOURCES
    allocations.cpp class_outline.cpp decoder.cpp file_url.cpp flat_string.cpp mapped_file.cpp patch.cpp prologue.cpp
    script_source.cpp snapshot.cpp symbol_rules.cpp
  USES jitscope_api ${CMAKE_DL_LIBS}
  PRIVATE_USES jitscope_script_text)

target_compile_definitions(jitscope_common PRIVATE JITSCOPE_ZYDIS="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")
target_include_directories(jitscope_common SYSTEM PRIVATE $<TARGET_PROPERTY:Zydis::Zydis,INTERFACE_INCLUDE_DIRECTORIES>)
