# The compiler instruments these as for ThreadSanitizer, and hooks.cpp stands in for that sanitizer's library.
set(instrumented weak_memory_test.cpp
  ${PROJECT_SOURCE_DIR}/src/capture/transport/ring.cpp ${PROJECT_SOURCE_DIR}/src/codemap/live_map.cpp)
set_source_files_properties(${instrumented} PROPERTIES COMPILE_OPTIONS "-O1;-fsanitize=thread;-fno-builtin")

add_executable(weak_memory_tests hooks.cpp memory_model.cpp scheduler.cpp ${instrumented})
target_include_directories(weak_memory_tests PRIVATE
  $<TARGET_PROPERTY:jitscope_transport,INTERFACE_INCLUDE_DIRECTORIES>
  $<TARGET_PROPERTY:jitscope_codemap,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(weak_memory_tests PRIVATE GTest::gtest_main)
target_link_options(weak_memory_tests PRIVATE -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset)
gtest_discover_tests(weak_memory_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit TIMEOUT 300)
