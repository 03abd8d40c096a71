add_library(fuzz_targets STATIC javascript_targets.cpp report_targets.cpp symbol_targets.cpp targets.cpp)
target_link_libraries(fuzz_targets PUBLIC jitscope_cli jitscope_elf jitscope_javascript jitscope_mono jitscope_dotnet)
jitscope_batch(fuzz_targets)
add_dependencies(fuzz_targets jitscope_viewer)

# `view` looks for the viewer in ../lib.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)

add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)

# Every build compiles it, but only Clang has libFuzzer.
add_library(fuzzer_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_entry PUBLIC fuzz_targets)
if(JITSCOPE_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry -fsanitize=fuzzer)
endif()

file(GLOB folders CONFIGURE_DEPENDS cases/*)
foreach(folder ${folders})
  get_filename_component(name ${folder} NAME)
  add_test(NAME fuzz.${name} COMMAND fuzz_replay ${folder})
  set_tests_properties(fuzz.${name} PROPERTIES
    LABELS unit TIMEOUT 300 ENVIRONMENT ASAN_OPTIONS=max_allocation_size_mb=1024)
endforeach()
