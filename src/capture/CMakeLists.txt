# What the program and the recorder share.
jitscope_layer(transport ONLY transport/ USES jitscope_writer jitscope_elf jitscope_injection)
target_compile_definitions(jitscope_transport PUBLIC JITSCOPE_VERSION="${PROJECT_VERSION}")

jitscope_layer(capture EXCEPT "api/|transport/"
  USES jitscope_api jitscope_transport jitscope_codemap jitscope_perf_files)

# The stubs call these with the program's vector registers still live. So they use none, whatever the flags of
# a project that builds us, and call nothing that the compiler adds.
set_source_files_properties(calls/counter.cpp calls/entry_hook.cpp calls/tracer.cpp PROPERTIES COMPILE_OPTIONS
  "-O2;${JITSCOPE_GENERAL_REGISTERS_ONLY};-fno-sanitize=all;-fno-stack-protector;-fno-exceptions;-fno-lto")

jitscope_layer(entry_points ONLY api/ USES jitscope_capture)
# Link-time optimisation would part the note from the table that it names.
set_source_files_properties(api/exports.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)

# Both libraries are made of the same objects.
foreach(layer entry_points capture transport writer elf codemap perf_files)
  list(APPEND objects $<TARGET_OBJECTS:jitscope_${layer}>)
endforeach()
add_library(jitscope SHARED ${objects})
add_library(jitscope_static STATIC ${objects})
set_target_properties(jitscope jitscope_static PROPERTIES
  OUTPUT_NAME jitscope LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${JITSCOPE_LIBRARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${JITSCOPE_LIBRARY_DIR})
foreach(library jitscope jitscope_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()

# Raise SOVERSION whenever a struct or a function of the API changes, so that the loader refuses older binaries.
# runtimes/preload/preload.c opens the library by this name.
set_target_properties(jitscope PROPERTIES VERSION 1.${PROJECT_VERSION} SOVERSION 1)
jitscope_in_process(jitscope ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(jitscope::jitscope ALIAS jitscope)

set_target_properties(jitscope_static PROPERTIES EXPORT_NAME static)
target_link_libraries(jitscope_static INTERFACE stdc++ m)  # A host in C does not link them by itself.
add_library(jitscope::static ALIAS jitscope_static)
