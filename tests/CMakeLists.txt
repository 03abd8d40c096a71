find_package(GTest REQUIRED)
include(GoogleTest)

# The tests' own code signs its return addresses, wherever the processor can.
if(JITSCOPE_ARCH STREQUAL aarch64)
  add_compile_options(-mbranch-protection=pac-ret+leaf)
endif()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
# unit/arch/ has a folder for each architecture. A test of an adapter that is not ported is left out with it.
set(adapters javascript v8 deno bun mono spidermonkey dart)
get_property(unported GLOBAL PROPERTY JITSCOPE_UNPORTED_FOLDERS)
list(REMOVE_ITEM adapters "" ${unported})
list(TRANSFORM adapters PREPEND jitscope_)
list(JOIN unported "|" unported_pattern)
foreach(source ${unit_sources})
  file(STRINGS ${source} unported_includes REGEX "^#include \"(${unported_pattern})/")
  if(unported_includes OR (source MATCHES "/unit/arch/([^/]+)/" AND NOT CMAKE_MATCH_1 STREQUAL JITSCOPE_ARCH))
    list(REMOVE_ITEM unit_sources ${source})
  endif()
endforeach()
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE unit unit/arch/${JITSCOPE_ARCH})
target_include_directories(unit_tests SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
# Only the files that need it get this path, so that ccache serves the others in any checkout.
set_source_files_properties(unit/runtimes/mono_test.cpp unit/interop/other_profilers_test.cpp PROPERTIES
  COMPILE_DEFINITIONS JITSCOPE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_link_libraries(unit_tests PRIVATE jitscope_cli_record jitscope_capture jitscope ZLIB::ZLIB
  ${adapters} GTest::gmock_main)
if(JITSCOPE_ARCH STREQUAL aarch64)
  pkg_check_modules(vixl REQUIRED IMPORTED_TARGET vixl)
  target_link_libraries(unit_tests PRIVATE PkgConfig::vixl)
endif()
# Optimising the tests would take a third of the whole build, and gain only seconds when they run.
target_compile_options(unit_tests PRIVATE -O0)
jitscope_batch(unit_tests)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 300)

# The parsers have no threads.
if(NOT JITSCOPE_SANITIZE STREQUAL thread)
  add_subdirectory(fuzz)
endif()

# The rest needs a recorder and hosts without sanitizers. sanitizers/agents.test.mjs tests the agents of this build.
if(JITSCOPE_SANITIZE)
  return()
endif()

add_subdirectory(weak_memory)

add_executable(native_host hosts/native_host.cpp)
target_compile_options(native_host PRIVATE -g -fomit-frame-pointer)
target_link_libraries(native_host PRIVATE jitscope)
add_executable(c_api hosts/c_api.c)
target_compile_options(c_api PRIVATE -std=c99 -pedantic)
target_link_libraries(c_api PRIVATE jitscope)
add_executable(static_host hosts/static_host.cpp)
target_link_libraries(static_host PRIVATE jitscope::static)
add_library(plugin MODULE hosts/plugin.c)
target_compile_options(plugin PRIVATE -std=c99 -pedantic)
target_link_libraries(plugin PRIVATE jitscope)
add_executable(perf_jit hosts/perf_jit.c)
target_compile_options(perf_jit PRIVATE -fno-omit-frame-pointer)
target_compile_definitions(perf_jit PRIVATE _GNU_SOURCE)
target_link_libraries(perf_jit PRIVATE ${CMAKE_DL_LIBS})
add_library(mischief MODULE hosts/mischief.c)
target_compile_definitions(mischief PRIVATE _GNU_SOURCE)
add_library(old_library MODULE hosts/old_library.c)
target_link_options(old_library PRIVATE -Wl,-soname,libjitscope.so.0)
add_executable(without_perf hosts/without_perf.c)
foreach(name busy contain frameless_jit signal_user spawner system_calls)
  add_executable(${name} hosts/${name}.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
endforeach()
target_compile_options(frameless_jit PRIVATE -O1)
target_link_options(busy PRIVATE -static)
foreach(name attach_target attach_target_calloc)
  add_executable(${name} hosts/attach_target.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
endforeach()
target_compile_definitions(attach_target_calloc PRIVATE SIGNALLING_CALLOC)
add_library(die_at_call MODULE hosts/die_at_call.c)
target_compile_definitions(die_at_call PRIVATE _GNU_SOURCE)

include(hosts/malloc/hosts.cmake)

add_library(clr_profiler MODULE hosts/clr_profiler.c)

pkg_check_modules(mono QUIET mono-2)
if(mono_FOUND)
  add_library(mono-profiler-slow MODULE hosts/slow_compiler.c)
  target_compile_definitions(mono-profiler-slow PRIVATE _GNU_SOURCE)
  target_include_directories(mono-profiler-slow SYSTEM PRIVATE ${mono_INCLUDE_DIRS})
endif()

include(hosts/mozjs_host.cmake)

# The example is a project of its own. Here its find_package gets the targets of this build.
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/jitscope-config.cmake "")
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/tiny_jit example)

find_program(JITSCOPE_TEST_NODE node REQUIRED DOC "The Node that runs the end-to-end tests")
# These compare times with a clock or with another run, which a busy neighbour would disturb. Others run side by side.
set(run_alone attach diff example known_shares lifecycle native rotation sampling shares stalls transparency)
file(GLOB end_to_end CONFIGURE_DEPENDS e2e/*.test.mjs)
foreach(file ${end_to_end})
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME e2e.${name} COMMAND ${JITSCOPE_TEST_NODE} --test-reporter=tap ${file})
  set_tests_properties(e2e.${name} PROPERTIES LABELS e2e TIMEOUT 1800 ENVIRONMENT JITSCOPE_BUILD=${PROJECT_BINARY_DIR})
  if(name IN_LIST run_alone)
    set_tests_properties(e2e.${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
