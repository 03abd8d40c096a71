jitscope_layer(common
  USES jitscope_api jitscope_arch ${CMAKE_DL_LIBS}
  PRIVATE_USES jitscope_script_text)

target_compile_definitions(jitscope_common PRIVATE JITSCOPE_ZYDIS="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")
target_include_directories(jitscope_common SYSTEM PRIVATE $<TARGET_PROPERTY:Zydis::Zydis,INTERFACE_INCLUDE_DIRECTORIES>)
