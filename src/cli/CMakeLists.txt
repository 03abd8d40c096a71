jitscope_layer(cli
  SOURCES
    allocation_rate.cpp allocs.cpp leaks.cpp lifetimes.cpp object_report.cpp
    exact_json.cpp exact_lifetimes.cpp exact_report.cpp calls.cpp calls_json.cpp calls_text.cpp
    heap.cpp heap_diff.cpp heap_input.cpp heap_report.cpp heap_why.cpp
    view.cpp page/activity.cpp page/heap.cpp page/names.cpp page/objects.cpp page/source_excerpt.cpp
    completion.cpp examples.cpp manual_page.cpp
    control.cpp diff.cpp doctor.cpp export.cpp gc.cpp info.cpp jit.cpp markers.cpp output.cpp record.cpp
    report.cpp sharing.cpp terminal.cpp top.cpp top_json.cpp top_text.cpp
  USES jitscope_interop jitscope_launch)

add_executable(jitscope_program huge_pages.cpp main.cpp options/arguments.cpp options/record.cpp options/reports.cpp)
target_link_libraries(jitscope_program PRIVATE jitscope_cli CLI11::CLI11)
set_target_properties(jitscope_program PROPERTIES
  OUTPUT_NAME jitscope RUNTIME_OUTPUT_DIRECTORY ${JITSCOPE_PROGRAM_DIR})
add_dependencies(jitscope_program jitscope_agents)
add_custom_command(TARGET jitscope_program POST_BUILD BYPRODUCTS ${PROJECT_BINARY_DIR}/jitscope.1
  COMMAND jitscope_program __manual > ${PROJECT_BINARY_DIR}/jitscope.1)
