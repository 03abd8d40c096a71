# The reports cannot include the recorder's headers. Only the commands in record/ can.
jitscope_layer(cli EXCEPT "huge_pages|main|options/|record/" USES jitscope_interop)
target_compile_definitions(jitscope_cli PRIVATE JITSCOPE_VERSION="${PROJECT_VERSION}")
jitscope_layer(cli_record ONLY "record/" USES jitscope_cli jitscope_recorder jitscope_push)

add_executable(jitscope_program huge_pages.cpp main.cpp options/arguments.cpp options/record.cpp options/reports.cpp
  options/services.cpp)
set_target_properties(jitscope_program PROPERTIES UNITY_BUILD ${JITSCOPE_UNITY_BUILD})
# GCC takes a replaced operator delete that it can inline for a mismatch.
set_source_files_properties(huge_pages.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(jitscope_program PRIVATE jitscope_cli_record CLI11::CLI11)
set_target_properties(jitscope_program PROPERTIES
  OUTPUT_NAME jitscope RUNTIME_OUTPUT_DIRECTORY ${JITSCOPE_PROGRAM_DIR})
# CMake would otherwise pad the path with empty entries, which mean the working folder.
set_target_properties(jitscope_program PROPERTIES INSTALL_RPATH $ORIGIN/../lib/jitscope BUILD_WITH_INSTALL_RPATH ON)
target_link_options(jitscope_program PRIVATE -static-libstdc++ -static-libgcc)
add_dependencies(jitscope_program jitscope_agents)
add_custom_command(TARGET jitscope_program POST_BUILD BYPRODUCTS ${PROJECT_BINARY_DIR}/jitscope.1
  COMMAND jitscope_program __manual > ${PROJECT_BINARY_DIR}/jitscope.1)

# This layer formats results that others have computed. -O1 compiles it a third faster.
foreach(target jitscope_cli jitscope_cli_record jitscope_program)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
