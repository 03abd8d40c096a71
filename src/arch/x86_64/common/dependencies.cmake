# decoder.cpp loads Zydis at run time, so the layer needs only its headers and its name.
target_compile_definitions(jitscope_common PRIVATE JITSCOPE_ZYDIS="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")
target_include_directories(jitscope_common SYSTEM PRIVATE $<TARGET_PROPERTY:Zydis::Zydis,INTERFACE_INCLUDE_DIRECTORIES>)
