# What the program and the recorder share.
set(channel_sources calls/call_drain.cpp calls/ticks.cpp channel.cpp drain.cpp own_scheduling.cpp protocol.cpp
  ring.cpp)
jitscope_layer(channel SOURCES ${channel_sources} USES jitscope_writer jitscope_elf jitscope_injection)
target_compile_definitions(jitscope_channel PUBLIC JITSCOPE_VERSION="${PROJECT_VERSION}")

list(JOIN channel_sources "|" in_channel)
jitscope_layer(capture ALL_SOURCES EXCEPT "api/|${in_channel}"
  USES jitscope_api jitscope_channel jitscope_codemap jitscope_perf_files)

# The stubs call these with the program's vector registers still live. So they use none, whatever the flags of
# a project that builds us, and call nothing that the compiler adds.
set_source_files_properties(calls/entry_hook.cpp calls/tracer.cpp PROPERTIES COMPILE_OPTIONS
  "-O2;-mno-sse;-mno-mmx;-fno-sanitize=all;-fno-stack-protector;-fno-exceptions;-fno-lto")

jitscope_layer(entry_points
  SOURCES
    api/allocations.cpp api/attach.cpp api/calls.cpp api/code.cpp api/events.cpp api/exports.cpp api/fork.cpp
    api/heap_trace.cpp api/outputs.cpp api/snapshots.cpp
  USES jitscope_capture)
# Link-time optimisation would part the note from the table that it names.
set_source_files_properties(api/exports.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)

# Both libraries are made of the same objects.
foreach(layer entry_points capture channel writer elf codemap perf_files)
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

set_target_properties(jitscope PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
jitscope_in_process(jitscope ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(jitscope::jitscope ALIAS jitscope)

set_target_properties(jitscope_static PROPERTIES EXPORT_NAME static)
target_link_libraries(jitscope_static INTERFACE stdc++ m)  # A host in C does not link them by itself.
add_library(jitscope::static ALIAS jitscope_static)
